import { readLong } from '../decode/binary-reader.ts';
import { timestampWriter, writeClock } from '../decode/logical.ts';
import { FRACTION_DIGITS, SECONDS_PER_DAY } from '../runtime/calendar.ts';
import { memory } from '../runtime/memory.ts';
import type { ValueReader } from './scalars.ts';
import { asciiMaker } from './short-strings.ts';

const { text } = memory;

const CACHED_DAYS = 1024;
const days = new Float64Array(CACHED_DAYS).fill(-1);
const dayTexts = new Array<string>(CACHED_DAYS).fill('');

/** Joins the date of an earlier timestamp to a new time of day, which takes half the time of writing it all out. */
export function timestampReader(unit: 'millis' | 'micros', isLocal: boolean): ValueReader {
  const write = timestampWriter(unit, isLocal);
  const digits = FRACTION_DIGITS[unit];
  const perSecond = 10 ** digits;
  const clockText = asciiMaker(text, 'hh:mm:ss.'.length + digits + (isLocal ? 0 : 1));
  return () => {
    const count = readLong();
    if (typeof count !== 'number' || count < 0) return text.toString('latin1', 1, write(0, count) - 1);
    const seconds = Math.floor(count / perSecond);
    const day = Math.floor(seconds / SECONDS_PER_DAY);
    const slot = day & (CACHED_DAYS - 1);
    if (days[slot] !== day) {
      write(0, count);
      days[slot] = day;
      dayTexts[slot] = text.toString('latin1', 1, text.indexOf('T', 1) + 1);
    }
    text[writeClock(0, 0, (seconds - day * SECONDS_PER_DAY) | 0, (count - seconds * perSecond) | 0, digits)] = 0x5a;
    return dayTexts[slot] + clockText(1);
  };
}

import { ascii } from '../runtime/ascii.ts';
import { memory } from '../runtime/memory.ts';
import { isFloatTie, POWERS_OF_TEN } from '../runtime/numbers.ts';
import { writeLong, writeShortVarint } from './binary-writer.ts';
import type { ValueEncoder } from './faults.ts';
import { digitsValue, leadingDigits } from './json-number.ts';
import { doubleScalar, floatScalar, writeDouble, writeFloat } from './numeric.ts';
import { type Counts, encodeScalar, type Scalar } from './scalar.ts';

const { text, textView } = memory;
const { DOT, MINUS, ZERO } = ascii;
const powers = POWERS_OF_TEN;

const SHORT_RUN_LIMIT = 1e7;

/** Takes the commonest numbers, plain digits that cannot be wrong, and leaves all else to `encodeScalar`. */
export function scalarEncoder(scalar: Scalar): ValueEncoder {
  const { counts } = scalar;
  if (scalar === doubleScalar || scalar === floatScalar) return (at) => encodeFraction(at, scalar);
  if (counts === undefined) return (at) => encodeScalar(at, scalar);
  if (counts.least === 0 && counts.most >= SHORT_RUN_LIMIT) return (at) => encodeSmallCount(at, counts, scalar);
  return (at) => encodeCount(at, counts, scalar);
}

/** The value of up to seven digits, times 8, plus their count; 0 where there are none or more. */
const shortRun = (at: number): number => {
  const word = textView.getInt32(at, true);
  const count = leadingDigits(word);
  const value = digitsValue(word, count);
  if (count < 4) return (value << 3) | count;
  const nextWord = textView.getInt32(at + 4, true);
  const more = leadingDigits(nextWord);
  return more < 4 ? ((value * powers[more] + digitsValue(nextWord, more)) << 3) | (4 + more) : 0;
};

const goesOn = (next: number): boolean => next === DOT || (next | 0x20) === 0x65;

const encodeSmallCount = (start: number, counts: Counts, scalar: Scalar): number => {
  const run = shortRun(start);
  const end = start + (run & 7);
  if (run === 0 || goesOn(text[end]) || (text[start] === ZERO && run !== 1)) return encodeCount(start, counts, scalar);
  writeShortVarint((run >> 3) << 1);
  return end;
};

const encodeCount = (start: number, { least, most }: Counts, scalar: Scalar): number => {
  let value = 0;
  let end = start;
  for (let count = 4; count === 4; end += count) {
    const word = textView.getInt32(end, true);
    count = leadingDigits(word);
    value = value * powers[count] + digitsValue(word, count);
  }
  if (end === start || text[start] === ZERO || goesOn(text[end]) || value < least || value > most) {
    return encodeScalar(start, scalar);
  }
  writeLong(value);
  return end;
};

const encodeFraction = (start: number, scalar: Scalar): number => {
  const signLength = Number(text[start] === MINUS);
  const digitsAt = start + signLength;
  const whole = shortRun(digitsAt);
  const pointAt = digitsAt + (whole & 7);
  const fraction = text[pointAt] === DOT ? shortRun(pointAt + 1) : 0;
  const end = fraction === 0 ? pointAt : pointAt + 1 + (fraction & 7);
  if (whole === 0 || goesOn(text[end]) || (text[digitsAt] === ZERO && whole !== 1)) return encodeScalar(start, scalar);
  const scale = powers[fraction & 7];
  const value = (((whole >> 3) * scale + (fraction >> 3)) / scale) * (1 - 2 * signLength);
  if (scalar === doubleScalar) writeDouble(value);
  else if (isFloatTie(value)) return encodeScalar(start, scalar);
  else writeFloat(value);
  return end;
};

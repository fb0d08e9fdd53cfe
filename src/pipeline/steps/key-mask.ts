import { NULL_SPAN } from '../../log/record.ts';
import { fail } from '../../topics/cel/exact.ts';
import type { Datum } from '../../topics/cel/row.ts';
import { RecordRefusal } from '../../topics/write/record-error.ts';
import type { MaskConfig, StepConfig } from '../stage-config.ts';
import { hasher, keeper } from './declarative.ts';
import { pathOf } from './paths.ts';
import { scalarsOf, scalarsOfKey } from './scalars.ts';
import type { Input } from './source.ts';

/** From a key's text to the text that takes its place. Throws `RecordRefusal`. */
export type KeyMask = (text: string) => string;

interface Guard {
  readonly mask: KeyMask;
  /** Picks the masked fields from a value as it was read. */
  readonly atSource: (value: Datum) => Datum;
  /** What they held when the mask came to them, as earlier steps may have filled or changed them. */
  readonly atStep: WeakMap<Input, string[]>;
}

/** A shorter value could stand inside a key by chance. */
const MIN_CONTAINED_LENGTH = 8;

const NEEDS_HASH = 'the mask needs keyEnv, as it hides the key too, and keys must stay distinct';
const UNHASHED_KEY = refusal(
  'The key holds a masked value. Give the mask a keyEnv, so that the key is hashed, or "recordKey: keep".',
);
export const UNKNOWN_KEY = refusal(
  "Keys of this stage have held masked values, and a tombstone's may too. Give the mask a recordKey: hash or keep.",
);

/** Decides which keys would give a masked value away. Those get the mask's hash. */
export class KeyMasks {
  readonly #keyField: string | undefined;
  readonly #guards: Guard[] = [];
  /** For every key. */
  #always: KeyMask | undefined;

  /** `keyField` is the source topic's. */
  constructor(keyField: string | undefined) {
    this.#keyField = keyField;
  }

  /** Gives what to call with each value that reaches this mask. Throws `Fault`. */
  add(config: MaskConfig, earlier: readonly StepConfig[]): ((value: Datum, input: Input) => void) | undefined {
    if (config.recordKey === 'keep' || this.#always) return undefined;
    const mask = config.keyEnv === undefined ? UNHASHED_KEY : hasher(config.keyEnv);
    if (hidesEveryKey(config, earlier, this.#keyField)) {
      this.#always = config.keyEnv === undefined ? fail(NEEDS_HASH) : mask;
      return undefined;
    }
    const atStep = new WeakMap<Input, string[]>();
    this.#guards.push({ mask, atStep, atSource: keeper(sourceFields(config, earlier).map(pathOf)) });
    const pick = keeper(config.fields.map(pathOf));
    return (value, input) => {
      if (input.stored.keyStart === NULL_SPAN) return;
      atStep.set(input, [...(atStep.get(input) ?? []), ...scalarsOf(pick(value))]);
    };
  }

  /** Whether it takes a record's value to tell if its key is hashed. */
  get goByValue(): boolean {
    return this.#always === undefined && this.#guards.length > 0;
  }

  /** `output` is what the steps made of the input. A tombstone has none. */
  of(input: Input, output: Datum | undefined): KeyMask | undefined {
    if (!this.goByValue || output === undefined || input.stored.keyStart === NULL_SPAN) return this.#always;
    const parts = folded(scalarsOfKey(input.key()));
    const isInKey = (text: string): boolean =>
      parts.some((part) => part === text || (text.length >= MIN_CONTAINED_LENGTH && part.includes(text)));
    const source = input.value();
    return this.#guards.find(({ atSource, atStep }) => {
      const exposed = folded([...scalarsOf(atSource(source)), ...(atStep.get(input) ?? [])]).filter(isInKey);
      if (exposed.length === 0) return false;
      // An id that happens to equal a masked number tells nothing that the output does not, and must stay as it is.
      const shown = new Set(folded(scalarsOf(output)));
      return ![exposed, parts].some((texts) => texts.every((text) => shown.has(text)));
    })?.mask;
  }
}

export function keyMaskFault(
  step: StepConfig,
  earlier: readonly StepConfig[],
  keyField: string | undefined,
): string | undefined {
  const isStuck = 'mask' in step && step.mask.keyEnv === undefined && hidesEveryKey(step.mask, earlier, keyField);
  return isStuck ? NEEDS_HASH : undefined;
}

function hidesEveryKey(mask: MaskConfig, earlier: readonly StepConfig[], keyField: string | undefined): boolean {
  if (mask.recordKey !== undefined || keyField === undefined) return mask.recordKey === 'hash';
  return sourceFields(mask, earlier).some((field) => isWithin(keyField, field) || isWithin(field, keyField));
}

/** The masked fields under the names that they had before the earlier steps. */
function sourceFields({ fields }: MaskConfig, earlier: readonly StepConfig[]): readonly string[] {
  const renames = earlier.flatMap((step) => ('rename' in step ? Object.entries(step.rename) : []));
  return renames.reduceRight(
    (later, [from, to]) =>
      later.flatMap((field) => {
        if (isWithin(field, to)) return from + field.slice(to.length);
        if (isWithin(to, field)) return [field, from];
        return isWithin(field, from) ? [] : field;
      }),
    fields,
  );
}

function isWithin(path: string, outer: string): boolean {
  return path === outer || path.startsWith(`${outer}.`);
}

function folded(texts: readonly string[]): string[] {
  return texts.map((text) => text.toLowerCase());
}

function refusal(message: string): KeyMask {
  return () => {
    throw new RecordRefusal('', 'invalid-key', message);
  };
}

import type { SchemaObject } from 'ajv';

const TEXT = { type: 'string', minLength: 1 };
const PATH = { type: 'string', pattern: '^[^.]+(\\.[^.]+)*$' };
const PATHS = { type: 'array', items: PATH, minItems: 1, uniqueItems: true };
const SCALAR = { type: ['string', 'number', 'boolean', 'null'] };

function byPath(value: SchemaObject): SchemaObject {
  return { type: 'object', minProperties: 1, propertyNames: PATH, additionalProperties: value };
}

function shape(required: readonly string[], properties: Record<string, SchemaObject>): SchemaObject {
  return { type: 'object', additionalProperties: false, required, properties };
}

/** The JSON Schema of one entry of a stage's `steps`. `stepFault` says what it cannot: that there is one action. */
export const STEP_SCHEMA: SchemaObject = {
  ...shape([], {
    keep: PATHS,
    drop: PATHS,
    rename: byPath(PATH),
    set: byPath({ type: ['string', 'number', 'boolean', 'null'], minLength: 1 }),
    filter: TEXT,
    replace: {
      ...shape(['field'], {
        field: PATH,
        values: { type: 'object', minProperties: 1, additionalProperties: SCALAR },
        pattern: TEXT,
        with: { type: 'string' },
      }),
      dependencies: { pattern: ['with'], with: ['pattern'] },
    },
    mask: shape(['fields'], { fields: PATHS, keyEnv: TEXT, with: SCALAR, recordKey: { enum: ['hash', 'keep'] } }),
    module: TEXT,
    concurrency: { type: 'integer', minimum: 1, maximum: 10_000 },
    command: { type: 'array', items: { type: 'string' }, minItems: 1 },
    timeoutMs: { type: 'integer', minimum: 1, maximum: 3_600_000 },
  }),
  minProperties: 1,
};

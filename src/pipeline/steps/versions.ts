import { fieldNamed } from '../../avro/decode/field-path.ts';
import { defaultBytes } from '../../avro/default-value.ts';
import { branchesOf, type Field, type RecordSchema, type Schema } from '../../avro/schema.ts';
import type { Path } from './paths.ts';

/** The records that a path would lead into. */
function recordsIn(schema: Schema): RecordSchema[] {
  return branchesOf(schema).flatMap((branch) =>
    branch.type === 'array' ? recordsIn(branch.items) : branch.type === 'record' ? [branch] : [],
  );
}

function counterpart(record: RecordSchema, other: Schema | undefined): RecordSchema | undefined {
  const records = other ? recordsIn(other) : [];
  return records.length === 1 ? records[0] : records.find(({ fullName }) => fullName === record.fullName);
}

/** The writer's schema with the latest's names and the defaults of its further fields. No value is changed or lost. */
export function upToDate(writer: Schema, latest: Schema | undefined, made = new Map<Schema, Schema>()): Schema {
  if (writer.type === 'union')
    return { ...writer, branches: writer.branches.map((branch) => upToDate(branch, latest, made)) };
  if (writer.type === 'array') return { ...writer, items: upToDate(writer.items, latest, made) };
  const newer = writer.type === 'record' ? counterpart(writer, latest) : undefined;
  if (writer.type !== 'record' || newer?.name !== writer.name) return writer;
  const known = made.get(writer);
  if (known) return known;
  const fields: Field[] = [];
  made.set(writer, { ...writer, fields });
  const names = new Set(writer.fields.map(({ name }) => name));
  for (const field of writer.fields) {
    const match = fieldNamed(newer.fields, field.name);
    const name = match && !names.has(match.name) ? match.name : field.name;
    const aliases = [...field.aliases, ...(match?.aliases ?? [])].filter(
      (alias) => alias === field.name || !names.has(alias),
    );
    names.add(name);
    fields.push({ ...field, name, aliases, schema: upToDate(field.schema, match?.schema, made) });
  }
  const added = newer.fields.filter(
    (field) => !names.has(field.name) && field.default !== undefined && defaultBytes(field),
  );
  fields.push(...added.map((field) => ({ ...field, aliases: [] })));
  return made.get(writer) as Schema;
}

/** The fields that the target lacks, and that were added to the source or removed from it: those that some of `versions` lack. */
export function leftOutPaths(
  source: Schema,
  versions: readonly Schema[],
  target: Schema,
  within: readonly Schema[] = [],
): Path[] {
  return recordsIn(source).flatMap((record) => {
    const wanted = counterpart(record, target);
    if (wanted === undefined || within.includes(record)) return [];
    const others = versions.flatMap((version) => counterpart(record, version) ?? []);
    return record.fields.flatMap(({ name, aliases, schema }): Path[] => {
      const goal = fieldNamed(wanted.fields, name);
      const olds = others.flatMap((other) =>
        [name, ...aliases].flatMap((any) => fieldNamed(other.fields, any)?.schema ?? []).slice(0, 1),
      );
      if (goal === undefined) return olds.length < others.length ? [[name]] : [];
      return leftOutPaths(schema, olds, goal.schema, [...within, record]).map((path) => [name, ...path]);
    });
  });
}

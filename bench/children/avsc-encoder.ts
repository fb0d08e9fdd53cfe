import avsc from 'avsc';
import { LOGICAL_TYPES } from './avsc-logical-types.ts';
import type { Codec, Setup } from './codec-loop.ts';

type Fields = Record<string, unknown>;

export function createCodec({ schemaText, form }: Setup): Codec {
  const options = form === 'logical-text' ? { logicalTypes: LOGICAL_TYPES } : {};
  const type = avsc.Type.forSchema(JSON.parse(schemaText), options);
  const tag = form === 'bare-unions' ? unionTagger(type) : undefined;
  const run = ([body]: readonly Buffer[]): Buffer[] =>
    JSON.parse(body.toString()).map((record: Fields) => type.toBuffer(tag ? tag(record) : record));
  return { run, results: run };
}

/** avsc has no option for bare records in a union, so its user tells the branches apart, here by their first fields. */
function unionTagger(type: avsc.Type): (record: Fields) => Fields {
  const unions = (type as avsc.types.RecordType).fields
    .filter((field) => field.type.typeName === 'union:wrapped')
    .map(({ name, type }) => ({ name, branches: (type as unknown as { types: avsc.types.RecordType[] }).types }));
  return (record) => {
    for (const { name, branches } of unions) {
      const value = record[name] as Fields;
      record[name] = branches.find(({ fields }) => fields[0].name in value)?.wrap(value);
    }
    return record;
  };
}

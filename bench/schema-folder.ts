import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { printSchema } from '../src/avro/print.ts';
import { Linker, type SourceFile } from '../src/registry/schema-files.ts';
import { readSources, schemaFilesUnder } from '../src/registry/schema-folder.ts';

const ENDING = '.avsc';

/** The schemas in a folder and below it: each file's path, without its ending. */
export function schemaNames(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith(ENDING))
    .map((file) => file.slice(0, -ENDING.length))
    .sort();
}

/** As plain JSON that defines every type it uses. Those of other files are looked for beside it, and then all over. */
export function readSchema(folder: string, name: string): string {
  const path = join(folder, name + ENDING);
  const [source] = readSources(path);
  const linkedWithin = (root: string): string => {
    const neighbours = (): SourceFile[] => schemaFilesUnder(root).flatMap(readSources);
    return printSchema(new Linker([source], { neighbours }).link(source).schema);
  };
  try {
    return linkedWithin(dirname(path));
  } catch {
    return linkedWithin(folder);
  }
}

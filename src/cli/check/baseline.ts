import { printSchema } from '../../avro/print.ts';
import type { CompatibilityLevel } from '../../evolution/levels.ts';
import type { EarlierSchema } from '../../evolution/review.ts';
import type { SchemaFile, SourceFile } from '../../registry/schema-files.ts';
import type { CheckSettings } from './settings.ts';
import type { Target, WorkingFile } from './working-files.ts';

/** What a baseline knows of one valid file. */
export interface Past {
  readonly file: SchemaFile;
  readonly unchanged: boolean;
  /** Newest first. Empty for a new or unchanged file. */
  readonly earlier: readonly EarlierSchema[];
  readonly level: CompatibilityLevel;
  /** The registry's own answer, where it was asked. */
  readonly verdict?: { readonly accepts: boolean; readonly reason: string };
  /** The registry's version of an unchanged file. */
  readonly version?: number;
}

export interface Recollection {
  readonly pasts: readonly Past[];
  /** The baseline's files that have no successor. */
  readonly removed: readonly SourceFile[];
  readonly notes: readonly string[];
}

/** What files are compared with. */
export interface Baseline {
  /** It follows "against". */
  readonly description: string;
  /** Where it is on the disk, if it is. */
  readonly targets?: readonly Target[];
  /** Throws where it cannot tell, as a file that is wrongly taken for new passes. */
  recall(files: readonly WorkingFile[], settings: CheckSettings): Promise<Recollection>;
}

export function isUnchanged(file: SchemaFile, old: SchemaFile): boolean {
  return printSchema(file.schema) === printSchema(old.schema);
}

/** True only where it is plain without parsing the old file. */
export function isUntouched(file: SchemaFile, old: SourceFile): boolean {
  return file.uses.length === 0 && file.text === old.text;
}

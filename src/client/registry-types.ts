export interface SchemaReference {
  readonly name: string;
  readonly subject: string;
  readonly version: number;
}

export interface SchemaBody {
  readonly schema: string;
  /** Absent means AVRO. */
  readonly schemaType?: string;
  readonly references?: readonly SchemaReference[];
  readonly metadata?: object;
  readonly ruleSet?: object;
}

export interface SubjectVersion {
  readonly subject: string;
  readonly version: number;
}

export interface RegisteredVersion extends SchemaBody, SubjectVersion {
  readonly id: number;
  /** Since Confluent 8.0. */
  readonly guid?: string;
  /** The subjects that stand for this one. Only in a list of all schemas. */
  readonly aliases?: readonly string[];
}

export interface Verdict {
  readonly is_compatible: boolean;
  readonly messages?: readonly string[];
}

/** As it is read. The level is `compatibilityLevel`. */
export type RegistryConfig = Readonly<Record<string, unknown>>;

/** A subject, a context as `:.name:`, or `null` for the registry as a whole. */
export type Scope = string | null;

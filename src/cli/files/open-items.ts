import { compileEncoder } from '../../avro/encode/compile.ts';
import { printSchema } from '../../avro/print.ts';
import { resolve } from '../../avro/resolve.ts';
import type { Schema } from '../../avro/schema.ts';
import type { Query } from '../../client/http-client.ts';
import { HttpError } from '../../client/http-error.ts';
import { problemOf, RecordsClient } from '../../client/records-client.ts';
import { RegistryClient } from '../../client/registry-client.ts';
import { SchemaLoader } from '../../serde/schema-loader.ts';
import { clientOptions, registryOptions } from '../client-options.ts';
import type { ByteSource } from './byte-source.ts';
import type { ProduceFlags } from './command.ts';
import { MAGIC } from './container-format.ts';
import { containerItems } from './container-items.ts';
import { openContainer } from './container-reader.ts';
import { InputError } from './input-error.ts';
import type { Item, Items } from './item.ts';
import { JsonSplitter } from './json-splitter.ts';
import { lossesOf } from './losses.ts';

const BOM = Buffer.from('\ufeff');
/** How a line from a read starts, also after a script has printed it again with spaces. */
const READ_LINE = /^\{\s*"topic":\s*"[^"]*",\s*"partition":\s*\d+,\s*"offset":\s*\d+,[^{[]*"timestampType":/;
const READ_LINE_START_BYTES = 500;
/** A write that is merely checked waits less for a server that is not there. */
const LOOKUP_RETRIES = 3;

/** Tells the input's kind by its first bytes, and reads it as records for this topic. */
export async function openItems(topic: string, name: string, bytes: ByteSource, flags: ProduceFlags): Promise<Items> {
  const target = new Target(topic, flags);
  if (await bytes.startsWith(MAGIC)) return openContainerItems(target, bytes, flags);
  if (/\.avro$/i.test(name)) throw new InputError(`${name} does not start as an Avro container does.`);
  if (flags.register || flags.lossy) throw new Error('--register and --lossy are for .avro input, and this is JSON.');
  if (await bytes.startsWith(BOM)) await bytes.take(BOM.length);
  const schema = await target.schema(flags.type);
  const splitter = new JsonSplitter(
    schema !== undefined && !flags.envelope && compileEncoder(schema, { encoding: flags.encoding }).takesArrays,
  );
  const query: Record<string, Query[string]> = {};
  const fieldNames = schema?.type === 'record' ? schema.fields.map((field) => field.name) : [];
  let mayBeRead = flags.envelope === undefined && !fieldNames.includes('timestampType');
  async function* runs(): AsyncGenerator<Item[]> {
    for await (const chunk of bytes.rest()) yield noteEnvelopes(splitter.push(chunk));
    yield noteEnvelopes(splitter.end());
  }
  function noteEnvelopes(items: Item[]): Item[] {
    if (!mayBeRead || items.length === 0) return items;
    if (READ_LINE.test(items[0].text.toString('utf8', 0, READ_LINE_START_BYTES))) query.envelope = true;
    mayBeRead = false;
    return items;
  }
  return { runs: runs(), query, isArray: () => splitter.isArray };
}

async function openContainerItems(target: Target, bytes: ByteSource, flags: ProduceFlags): Promise<Items> {
  if (flags.envelope || flags.encoding) throw new Error('--envelope and --encoding are for JSON, and this is Avro.');
  const { schema: written, blocks } = await openContainer(bytes);
  if (flags.register) await target.register(written);
  let { type } = flags;
  let schema = await target.schema(type).catch((error: unknown) => {
    const isMissing = error instanceof HttpError && error.status === 404 && problemOf(error).detail !== undefined;
    if (!isMissing || flags.version !== undefined) throw error;
    throw new Error(`${problemOf(error).detail} With --register, the file's own schema is registered.`);
  });
  if (schema === undefined && written.type === 'record') {
    type = written.fullName;
    schema = await target.schema(type);
  }
  if (schema === undefined) throw new InputError('The topic has several types. Name one with --type.');
  const plan = resolve(written, schema);
  const losses = flags.lossy ? [] : lossesOf(plan);
  if (losses.length > 0) {
    const ways = "Add --register to register the file's schema, or --lossy to accept this";
    throw new InputError(`The topic's schema cannot hold all that the file's can: ${losses.join('; ')}. ${ways}.`);
  }
  const query = { encoding: 'avro-json', type, version: target.version };
  return { runs: containerItems(blocks, plan), query, isArray: () => false };
}

class Target {
  /** The version that `register` gave, or else the one asked for. */
  version: string | number | undefined;
  readonly #topic: string;
  readonly #records: RecordsClient;
  readonly #registry: RegistryClient;

  constructor(topic: string, flags: ProduceFlags) {
    this.version = flags.version;
    this.#topic = topic;
    this.#records = new RecordsClient({ ...clientOptions(flags), retries: LOOKUP_RETRIES });
    this.#registry = new RegistryClient(registryOptions(flags));
  }

  /** What a write would use, which the topic's config may pin. Undefined where each record has a choice of types. */
  async schema(type: string | undefined): Promise<Schema | undefined> {
    const query = { version: this.version, type, dryRun: true };
    const { schemaId } = await this.#records.write(this.#topic, '', { query, layout: 'ndjson' });
    return schemaId === null ? undefined : new SchemaLoader(this.#registry).load(schemaId);
  }

  async register(schema: Schema): Promise<void> {
    const subject = `${this.#topic}-value`;
    try {
      this.version = (await this.#registry.ensureVersion(subject, { schema: printSchema(schema) })).version;
    } catch (error) {
      if (!(error instanceof HttpError) || (error.status !== 409 && error.status !== 422)) throw error;
      throw new InputError(`The file's schema cannot be registered as ${subject}: ${error.reason}`);
    }
  }
}

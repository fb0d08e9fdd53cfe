import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type avsc from 'avsc';
import { keyFileText, newKey } from '../src/http/access/key-file.ts';
import { partitionForKey } from '../src/log/partitioner.ts';
import { keyBytes } from '../src/log/record.ts';
import { inTurn, type LoadResult, postRequest } from './load.ts';
import { measureLoad } from './measure-load.ts';
import { type Scratch, withScratch } from './scratch.ts';
import { type StartServer, startHeadgate, startPeer } from './servers.ts';
import { bodiesOf, type Shape } from './shapes.ts';
import { checkCommittedCount, checkCount, checkStored, storedAt } from './stored.ts';
import type { Contender, Context, Measurement, Suite } from './suite.ts';

/** More than a record's frame and its own fields in a batch take. */
const RECORD_OVERHEAD_BYTES = 24;
const KAFKA_DEFAULT_BATCH_BYTES = 1_048_588;
const API_KEY = newKey('bench', ['write:*']);
/** Fits no type that a schema is likely to have. */
const WRONG_VALUE = [[[{ wrong: [true] }]]];

export interface Traffic {
  readonly recordsPerRequest: number;
  readonly connections: number;
  readonly partitions?: number;
  readonly keyed?: boolean;
  readonly header?: 'Authorization' | 'Idempotency-Key';
}

export const SINGLES: Traffic = { recordsPerRequest: 1, connections: 64 };
export const BATCHES: Traffic = { recordsPerRequest: 1000, connections: 4 };

/** JSON over HTTP onto a Kafka topic with acks=all. Each measurement has a new server and topic. */
export const ingestSuites: readonly Suite[] = [
  againstStacks('ingest-1', SINGLES),
  againstStacks('ingest-1000', BATCHES),
  againstStacks('ingest-serial', { recordsPerRequest: 1, connections: 1 }),
  againstStacks('ingest-keyed', { ...BATCHES, keyed: true, partitions: 12 }),
  ...[SINGLES, BATCHES].flatMap((traffic) => [
    againstItself(
      'api-key',
      traffic,
      contender('with an API key', startWithKey, { ...traffic, header: 'Authorization' }),
    ),
    againstItself(
      'idempotent',
      traffic,
      contender('with Idempotency-Key', startHeadgate, { ...traffic, header: 'Idempotency-Key' }),
    ),
  ]),
  againstItself('invalid', BATCHES, { name: 'all invalid', measure: measureRefusals }),
];

export function describeTraffic({ recordsPerRequest, connections, keyed, partitions }: Traffic): string {
  return `${recordsPerRequest} a request on ${connections} connections${keyed ? `, keyed over ${partitions} partitions` : ''}`;
}

function againstStacks(name: string, traffic: Traffic): Suite {
  return {
    name,
    title: `HTTP to Kafka with acks=all, ${describeTraffic(traffic)}`,
    needsWarmBroker: true,
    shapes: (all) => all.filter((shape) => !traffic.keyed || keyField(shape) !== undefined),
    headgate: contender('headgate', startHeadgate, traffic),
    peers: ['plain', 'tuned'].map((kind) =>
      contender(`${kind} stack`, (setup) => startPeer(`${kind}-stack`, setup), traffic),
    ),
  };
}

function againstItself(name: string, traffic: Traffic, headgate: Contender): Suite {
  return {
    name: `${name}-${traffic.recordsPerRequest}`,
    title: `Headgate beside its own ordinary writes, ${describeTraffic(traffic)}`,
    needsWarmBroker: true,
    headgate,
    peers: [contender('ordinary', startHeadgate, traffic)],
  };
}

function contender(name: string, start: StartServer, traffic: Traffic): Contender {
  return { name, measure: (shape, context) => measure(start, traffic, shape, context) };
}

async function startWithKey(setup: Parameters<StartServer>[0]): ReturnType<StartServer> {
  const file = join(setup.folder, 'keys.json');
  writeFileSync(file, keyFileText([API_KEY.stored]));
  const server = await startHeadgate(setup, '--keys', file);
  const { status } = await fetch(`http://127.0.0.1:${server.port}/subjects`);
  if (status !== 401) throw new Error(`A request with no key got ${status}`);
  return server;
}

function measure(start: StartServer, traffic: Traffic, shape: Shape, context: Context): Promise<Measurement> {
  const { recordsPerRequest, partitions, keyed, header } = traffic;
  const settings = { partitions: partitions ?? 1, maxBatchBytes: batchLimit(shape, recordsPerRequest) };
  return withScratch(shape, context, settings, async (scratch) => {
    const path = `/v1/topics/${scratch.topic}/records${keyed ? `?key=${keyField(shape)}` : ''}`;
    const idempotent = header === 'Idempotency-Key';
    const headers = header && { [header]: idempotent ? randomUUID() : `Bearer ${API_KEY.secret}` };
    const next = inTurn(bodiesOf(shape, recordsPerRequest).map((body) => postRequest(path, body, headers)));
    const request = idempotent ? (number: number): Buffer => withNewKey(next(number)) : next;
    const { measurement, replies, samples } = await measureLoad(
      await scratch.start(start),
      { ...traffic, request },
      context,
    );
    await (idempotent ? checkCommittedCount : checkCount)(scratch, replies * recordsPerRequest);
    await checkSamples(scratch, shape, traffic, samples);
    return measurement;
  });
}

/** A copy, as another connection may still be sending the original. */
function withNewKey(request: Buffer): Buffer {
  const name = 'Idempotency-Key: ';
  const copy = Buffer.from(request);
  copy.write(randomUUID(), copy.indexOf(name) + name.length);
  return copy;
}

/** Each record's fault is in its last field, where it is found latest. */
function measureRefusals(shape: Shape, context: Context): Promise<Measurement> {
  const field = fieldsOf(shape).at(-1)?.name ?? 'unknown';
  const records = shape.records.map((record) => JSON.stringify({ ...JSON.parse(record), [field]: WRONG_VALUE }));
  return withScratch(shape, context, {}, async (scratch) => {
    const bodies = bodiesOf({ ...shape, records }, BATCHES.recordsPerRequest);
    const request = inTurn(bodies.map((body) => postRequest(`/v1/topics/${scratch.topic}/records`, body)));
    const server = await scratch.start(startHeadgate);
    const { measurement, samples } = await measureLoad(server, { ...BATCHES, request, status: 422 }, context);
    await checkCount(scratch, 0);
    for (const { body } of samples) {
      const errors: { record: number; pointer: string }[] = JSON.parse(body).errors;
      if (errors[0]?.record !== 0 || !errors.every(({ pointer }) => pointer.includes(`/${field}`)))
        throw new Error(`Expected faults in ${field}, but the reply was ${body}`);
    }
    return measurement;
  });
}

function fieldsOf({ type }: Shape): avsc.types.RecordType['fields'] {
  return (type as avsc.types.RecordType).fields;
}

function keyField(shape: Shape): string | undefined {
  return fieldsOf(shape).find(({ type }) => ['string', 'int', 'long'].includes(type.typeName))?.name;
}

/** kafkajs sends a request as one batch, so the limit is raised, for every contender, where that would not fit. */
function batchLimit({ encoded }: Shape, recordsPerRequest: number): number {
  let limit = KAFKA_DEFAULT_BATCH_BYTES;
  for (let first = 0; first < encoded.length; first += recordsPerRequest) {
    const request = encoded.slice(first, first + recordsPerRequest);
    limit = Math.max(
      limit,
      request.reduce((size, { length }) => size + length + RECORD_OVERHEAD_BYTES, 0),
    );
  }
  return limit;
}

/** At the offsets that each sampled reply gave, each partition must hold its share of the request, in order. */
async function checkSamples(
  scratch: Scratch,
  shape: Shape,
  traffic: Traffic,
  samples: LoadResult['samples'],
): Promise<void> {
  const { recordsPerRequest: size, partitions = 1 } = traffic;
  const field = traffic.keyed && keyField(shape);
  for (const { request, body } of samples) {
    const reply: { accepted: number; schemaId: number; offsets: { partition: number; first: number }[] } =
      JSON.parse(body);
    if (reply.accepted !== size) throw new Error(`Sent ${size} records, but the reply was ${body}`);
    const sent = Array.from({ length: size }, (_, at) => {
      const index = (request * size + at) % shape.records.length;
      const key = field ? Buffer.from(String(JSON.parse(shape.records[index])[field])) : null;
      return { index, key, partition: key ? partitionForKey(key, 0, key.length, partitions) : 0 };
    });
    for (const partition of new Set(sent.map((record) => record.partition))) {
      const share = sent.filter((record) => record.partition === partition);
      const first = reply.offsets.find((range) => range.partition === partition)?.first;
      if (first === undefined) throw new Error(`Partition ${partition} is missing from ${body}`);
      for (const [at, record] of (await storedAt(scratch, partition, first)).slice(0, share.length).entries()) {
        checkStored(record, reply.schemaId, shape, share[at].index);
        if (keyBytes(record)?.toString() !== share[at].key?.toString())
          throw new Error(`Offset ${record.offset} has the wrong key`);
      }
    }
  }
}

// The gateway that a good engineer would write in a day: node:http, avsc in place, and one send for many requests.
import { createServer, type ServerResponse } from 'node:http';
import avsc from 'avsc';
import { Kafka, logLevel, Partitioners } from 'kafkajs';

interface Waiting {
  readonly messages: { key?: string; value: Buffer; partition: number }[];
  readonly bytes: number;
  readonly response: ServerResponse;
}

const SLAB_BYTES = 4 * 1024 * 1024;
const FRAME_BYTES = 5;
/** Leaves room under Kafka's limit on a batch for what it adds to each record. */
const SEND_BYTES = 600_000;
const SENDS_AT_ONCE = 2;

const [port, brokers, registryUrl] = process.argv.slice(2);
const get = async <Reply>(path: string): Promise<Reply> => (await fetch(registryUrl + path)).json() as Promise<Reply>;
const [subject] = await get<string[]>('/subjects');
const { id: schemaId, schema } = await get<{ id: number; schema: string }>(`/subjects/${subject}/versions/latest`);
const topic = subject.slice(0, -'-value'.length);
const type = avsc.Type.forSchema(JSON.parse(schema));
const kafka = new Kafka({ brokers: brokers.split(','), logLevel: logLevel.ERROR });
const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
await producer.connect();
const admin = kafka.admin();
const [{ partitions: partitionMetadata }] = (await admin.fetchTopicMetadata({ topics: [topic] })).topics;
await admin.disconnect();
const partitioner = Partitioners.DefaultPartitioner();

const waiting: Waiting[] = [];
let slab = Buffer.allocUnsafe(SLAB_BYTES);
let used = 0;
let sends = 0;
let requests = 0;

function encode(record: unknown): Buffer {
  const start = used;
  const end = type.encode(record, slab, start + FRAME_BYTES);
  if (end < 0) {
    slab = Buffer.allocUnsafe(SLAB_BYTES);
    used = 0;
    return encode(record);
  }
  slab[start] = 0;
  slab.writeInt32BE(schemaId, start + 1);
  used = end;
  return slab.subarray(start, end);
}

async function send(): Promise<void> {
  await new Promise(setImmediate);
  while (waiting.length > 0) {
    let count = 1;
    for (let bytes = waiting[0].bytes; count < waiting.length; count++) {
      bytes += waiting[count].bytes;
      if (bytes > SEND_BYTES) break;
    }
    const batch = waiting.splice(0, count);
    const written = await producer.send({ topic, acks: -1, messages: batch.flatMap(({ messages }) => messages) });
    const next: number[] = [];
    for (const { partition, baseOffset } of written) next[partition] = Number(baseOffset);
    for (const { messages, response } of batch) {
      const offsets: { partition: number; first: number }[] = [];
      const isListed: boolean[] = [];
      for (const { partition } of messages) {
        if (!isListed[partition]) offsets.push({ partition, first: next[partition] });
        isListed[partition] = true;
        next[partition]++;
      }
      response.end(JSON.stringify({ accepted: messages.length, schemaId, offsets }));
    }
  }
  sends--;
}

createServer((request, response) => {
  if (request.method === 'GET') return void response.end();
  const chunks: Buffer[] = [];
  request.on('data', (chunk: Buffer) => chunks.push(chunk));
  request.on('end', () => {
    const body: unknown = JSON.parse(Buffer.concat(chunks).toString());
    const field = request.url?.split('?key=')[1];
    // A request's records without keys stay together, which makes the fewest batches.
    const turn = requests++ % partitionMetadata.length;
    const messages = (Array.isArray(body) ? body : [body]).map((record) => {
      const value = encode(record);
      if (!field) return { value, partition: turn };
      const key = String(record[field]);
      return { key, value, partition: partitioner({ topic, partitionMetadata, message: { key, value } }) };
    });
    waiting.push({ messages, bytes: messages.reduce((sum, { value }) => sum + value.length, 0), response });
    if (sends >= SENDS_AT_ONCE) return;
    sends++;
    void send();
  });
}).listen(Number(port), '127.0.0.1');

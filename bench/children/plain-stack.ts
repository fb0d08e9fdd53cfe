// The gateway that a Node team would write from the three libraries' own documentation.
import { SchemaRegistry } from '@kafkajs/confluent-schema-registry';
import express from 'express';
import { Kafka, logLevel, Partitioners } from 'kafkajs';

const [port, brokers, registryUrl] = process.argv.slice(2);

const registry = new SchemaRegistry({ host: registryUrl });
const kafka = new Kafka({ brokers: brokers.split(','), logLevel: logLevel.ERROR });
// Not idempotent, as kafkajs would then keep only one request in flight.
const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
await producer.connect();

const schemaIds = new Map<string, Promise<number>>();

const app = express().disable('etag').disable('x-powered-by');
app.get('/readyz', (_request, response) => response.end());
app.post('/v1/topics/:topic/records', express.json({ limit: '64mb' }), async (request, response) => {
  const { topic } = request.params;
  const lookup = schemaIds.get(topic) ?? registry.getLatestSchemaId(`${topic}-value`);
  schemaIds.set(topic, lookup);
  const schemaId = await lookup;

  const records: Record<string, unknown>[] = Array.isArray(request.body) ? request.body : [request.body];
  const values = await Promise.all(records.map((record) => registry.encode(schemaId, record)));
  const field = request.query.key as string | undefined;
  const messages = values.map((value, at) => ({ value, key: field && String(records[at][field]) }));
  const written = await producer.send({ topic, acks: -1, messages });
  const offsets = written.map(({ partition, baseOffset }) => ({ partition, first: Number(baseOffset) }));
  response.json({ accepted: records.length, schemaId, offsets });
});
app.post('/v1/decode', express.raw(), async ({ body }, response) => {
  response.json({ schemaId: body.readInt32BE(1), value: await registry.decode(body) });
});
app.listen(Number(port), '127.0.0.1');

import { availableParallelism, cpus } from 'node:os';
import { fileURLToPath } from 'node:url';
import { Command, InvalidArgumentError, Option } from 'commander';
import { type KafkaBroker, startKafka } from '../scripts/kafka-broker.ts';
import { ceilingSuite } from './ceiling-suite.ts';
import { runCheckSuite } from './check-suite.ts';
import { decodeSuite, encodeSuites } from './codec-suites.ts';
import { consumeSuite } from './consume-suite.ts';
import { runFilesSuite } from './files-suite.ts';
import { BATCHES, ingestSuites, SINGLES } from './ingest-suite.ts';
import { outsideServer } from './outside-server.ts';
import { proxySuite } from './proxy-suite.ts';
import { readSuite } from './read-suite.ts';
import { registryHttpSuites } from './registry-http-suites.ts';
import { runRegistrySuite } from './registry-suite.ts';
import { Table } from './report.ts';
import { readSchema, schemaNames } from './schema-folder.ts';
import type { Server } from './servers.ts';
import { type Shape, shapeOf } from './shapes.ts';
import { runStagesSuite } from './stages-suite.ts';
import type { Context, Suite } from './suite.ts';

const suitesAgainst = (registry?: Server, proxy?: Server): Suite[] => [
  ...encodeSuites,
  decodeSuite(false),
  decodeSuite(true),
  ...ingestSuites,
  consumeSuite,
  readSuite(false),
  readSuite(true),
  ...registryHttpSuites(registry),
  ...[SINGLES, BATCHES].map((traffic) => proxySuite(traffic, proxy)),
  ...[SINGLES, BATCHES].map(ceilingSuite),
];

const program = new Command('npm run bench --')
  .description(
    'Measures Headgate beside its peers, and checks what each one made. It starts its own Kafka, unless ' +
      'KAFKA_BROKERS names a throwaway one: the schemas that it registers there stay.',
  )
  .addOption(
    new Option('--suite <names...>', 'run only these suites').choices([
      ...suitesAgainst().map(({ name }) => name),
      'check',
      'files',
      'registry',
      'stages',
    ]),
  )
  .option('--shape <names...>', 'run only these schemas, named by their path in the folder without .avsc')
  .option('--schemas <folder>', 'a folder of .avsc files to run in place of the five shapes')
  .option('--seconds <seconds>', 'how long each measurement takes, after a warm-up as long', parseSeconds, 2.5)
  .option('--megabytes <size>', "the size of the files suite's input", Number, 1000)
  .option('--peer-registry <url>', 'a throwaway registry on this machine to compare with', parsePeerPort)
  .option('--peer-proxy <url>', 'a REST proxy on this machine that writes to KAFKA_BROKERS', parsePeerPort)
  .option('--peer-registry-pid <pid>', "that registry's process, for its CPU and memory (Linux)", Number)
  .option('--peer-proxy-pid <pid>', "that proxy's process, likewise", Number)
  .parse();
const options = program.opts<{
  suite?: string[];
  shape?: string[];
  schemas?: string;
  seconds: number;
  megabytes: number;
  peerRegistry?: number;
  peerProxy?: number;
  peerRegistryPid?: number;
  peerProxyPid?: number;
}>();
if (options.peerProxy && !process.env.KAFKA_BROKERS)
  program.error("--peer-proxy needs KAFKA_BROKERS to name the proxy's Kafka", { exitCode: 2 });
const suites = suitesAgainst(
  options.peerRegistry ? outsideServer(options.peerRegistry, options.peerRegistryPid) : undefined,
  options.peerProxy ? outsideServer(options.peerProxy, options.peerProxyPid) : undefined,
);

let kafka: Promise<KafkaBroker> | undefined;
const context: Context = {
  seconds: options.seconds,
  warmUpSeconds: options.seconds,
  async brokers(): Promise<string> {
    if (process.env.KAFKA_BROKERS) return process.env.KAFKA_BROKERS;
    // A run writes gigabytes, so a deleted topic must free its disk at once.
    kafka ??= startKafka({ javaOptions: ['-Xmx1g'], properties: { 'log.segment.delete.delay.ms': 0 } });
    return (await kafka).brokers;
  },
};

// Leaving through exit() ends the broker, and each child ends with its channel.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(2));
try {
  console.log(`Node ${process.version} on ${availableParallelism()} cores of ${cpus()[0]?.model}`);
  const shapes = loadShapes(options.schemas ?? fileURLToPath(new URL('schemas', import.meta.url)));
  for (const suite of suites) if (options.suite?.includes(suite.name) ?? true) await runSuite(suite, shapes);
  if (options.suite?.includes('check') ?? true) runCheckSuite();
  if (options.suite?.includes('files') ?? true) await runFilesSuite(shapes[0], options.megabytes, context);
  if (options.suite?.includes('registry') ?? true) await runRegistrySuite(context);
  if (options.suite?.includes('stages') ?? true) await runStagesSuite(context);
} catch (error) {
  console.error(error);
  process.exit(2);
}
await (await kafka)?.stop();

async function runSuite(
  { name, title, headgate, peers, needsWarmBroker, shapes: choose }: Suite,
  all: Shape[],
): Promise<void> {
  const shapes = choose?.(all) ?? all;
  if (shapes.length === 0) return;
  // Else whoever went first would pay for the broker's own warm-up.
  if (needsWarmBroker) await peers[0]?.measure(shapes[0], context);
  const table = new Table(
    `${name}: ${title}`,
    shapes.map((shape) => shape.name),
  );
  for (const shape of shapes) {
    const ours = await headgate.measure(shape, context);
    table.addHeadgate(shape.name, headgate.name, ours);
    for (const peer of peers) table.addPeer(peer.name, await peer.measure(shape, context), ours);
  }
  table.finish();
}

function loadShapes(folder: string): Shape[] {
  const names = schemaNames(folder);
  const unknown = options.shape?.find((name) => !names.includes(name));
  if (unknown) program.error(`There is no shape ${unknown}. The shapes are ${names.join(', ')}`, { exitCode: 2 });
  const shapes = (options.shape ?? names).flatMap((name) => {
    try {
      const shape = shapeOf(name, readSchema(folder, name));
      const mean = (items: readonly (string | Buffer)[]): number =>
        Math.round(items.reduce((sum, item) => sum + Buffer.byteLength(item), 0) / items.length);
      console.log(`${name}: a record has ${mean(shape.records)} bytes as JSON and ${mean(shape.encoded)} as Avro`);
      return [shape];
    } catch (error) {
      console.log(`${name}: left out, as ${(error as Error).message.split('\n')[0].slice(0, 200)}`);
      return [];
    }
  });
  if (shapes.length === 0) program.error(`${folder} has no schema to run`, { exitCode: 2 });
  return shapes;
}

function parsePeerPort(url: string): number {
  const port = /^http:\/\/(?:127\.0\.0\.1|localhost):(\d+)\/?$/.exec(url)?.[1];
  if (port) return Number(port);
  throw new InvalidArgumentError('Load goes to this machine only. Give http://127.0.0.1:PORT.');
}

function parseSeconds(text: string): number {
  const seconds = Number(text);
  if (seconds > 0 && seconds <= 600) return seconds;
  throw new InvalidArgumentError('Give a number above 0 and at most 600.');
}

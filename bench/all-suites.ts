import { ceilingSuite } from './ceiling-suite.ts';
import { checkSuite } from './check-suite.ts';
import { decodeSuite, encodeSuites, sdkEncodeSuite } from './codec-suites.ts';
import { consumeSuite } from './consume-suite.ts';
import { filesSuite } from './files-suite.ts';
import { inferSuite, typesSuite } from './generator-suites.ts';
import { httpDecodeSuite } from './http-decode-suite.ts';
import { idleSuite } from './idle-suite.ts';
import { ingestSuites } from './ingest-suites.ts';
import type { Options } from './options.ts';
import { outsideServer } from './outside-server.ts';
import { produceSuite } from './produce-suite.ts';
import { proxySuites } from './proxy-suites.ts';
import { readSuite } from './read-suite.ts';
import { registryHttpSuites } from './registry-http-suites.ts';
import { registrySuite } from './registry-suite.ts';
import { scaleSuites } from './scale-suites.ts';
import { stagesSuite } from './stages-suite.ts';
import type { OwnSuite, Suite } from './suite.ts';
import { BATCHES, SINGLES } from './traffic.ts';

export function allSuites(options: Partial<Options> = {}): (Suite | OwnSuite)[] {
  const { peerRegistry, peerRegistryPid, peerProxy, peerProxyPid, megabytes = 0 } = options;
  return [
    ...encodeSuites,
    sdkEncodeSuite,
    ...[false, true].map(decodeSuite),
    ...ingestSuites,
    ...proxySuites(peerProxy ? outsideServer(peerProxy, peerProxyPid) : undefined),
    ...[SINGLES, BATCHES].map(ceilingSuite),
    ...[SINGLES, BATCHES].map(produceSuite),
    consumeSuite,
    ...[false, true].map(readSuite),
    httpDecodeSuite,
    ...registryHttpSuites(peerRegistry ? outsideServer(peerRegistry, peerRegistryPid) : undefined),
    ...scaleSuites,
    idleSuite,
    stagesSuite,
    registrySuite,
    filesSuite(megabytes),
    checkSuite,
    typesSuite,
    inferSuite,
  ];
}

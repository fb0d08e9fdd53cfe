import type { Shape } from './shapes.ts';

export interface Measurement {
  readonly recordsPerSecond: number;
  /** Of the contender's whole process. */
  readonly cpuMicrosPerRecord: number;
  readonly p99Millis?: number;
  readonly peakBytes: number;
}

export interface Context {
  readonly seconds: number;
  readonly warmUpSeconds: number;
  /** Starts a broker when first called, unless KAFKA_BROKERS names one. */
  brokers(): Promise<string>;
}

export interface Contender {
  readonly name: string;
  /** Throws if what the contender made is not what was sent. */
  measure(shape: Shape, context: Context): Promise<Measurement>;
}

export interface Suite {
  readonly name: string;
  readonly title: string;
  readonly needsWarmBroker?: boolean;
  /** What it runs, given the folder's shapes. By default it runs those. */
  shapes?(all: readonly Shape[]): Shape[];
  readonly headgate: Contender;
  readonly peers: readonly Contender[];
}

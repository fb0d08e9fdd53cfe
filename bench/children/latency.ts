export interface Latency {
  readonly p50Millis: number;
  readonly p99Millis: number;
}

export function latencyOf(millis: readonly number[]): Latency {
  const sorted = Float64Array.from(millis).sort();
  const [p50Millis, p99Millis] = [0.5, 0.99].map((share) => sorted[Math.ceil(sorted.length * share) - 1]);
  return { p50Millis, p99Millis };
}

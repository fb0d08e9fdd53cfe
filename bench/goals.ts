import type { Goal, Pair } from './suite.ts';

export const speedRatio = ({ ours, theirs }: Pair): number => ours.recordsPerSecond / theirs.recordsPerSecond;
export const cpuRatio = ({ ours, theirs }: Pair): number => theirs.cpuMicrosPerRecord / ours.cpuMicrosPerRecord;

export function geometricMean(pairs: readonly Pair[], ratio: (pair: Pair) => number): number {
  return Math.exp(pairs.reduce((sum, pair) => sum + Math.log(ratio(pair)), 0) / pairs.length);
}

export function times(ratio: number): string {
  return Number.isNaN(ratio) ? '-' : `${ratio.toFixed(ratio < 10 ? 2 : 1)}x`;
}

/** The geometric mean of the shapes must reach `mean`, and each of them `floor`. With neither it only reports. */
export function faster(mean?: number, floor = 0): Goal {
  return (pairs) => {
    const [got, lowest] = [geometricMean(pairs, speedRatio), Math.min(...pairs.map(speedRatio))];
    const measured = times(got) + (pairs.length > 1 ? `, lowest ${times(lowest)}` : '');
    if (mean === undefined) return { measured };
    return {
      target: `${mean}x${floor ? `, none under ${floor}x` : ''}`,
      measured,
      met: got >= mean && lowest >= floor,
    };
  };
}

/** It shows the shape on which Headgate fares worst. */
export const noLater: Goal = (pairs) => {
  const lateness = ({ ours, theirs }: Pair): number =>
    Math.max(Number(ours.p50Millis) / Number(theirs.p50Millis), Number(ours.p99Millis) / Number(theirs.p99Millis));
  const worst = pairs.reduce((one, other) => (lateness(other) > lateness(one) ? other : one));
  const [ours, theirs] = [worst.ours, worst.theirs].map(
    ({ p50Millis, p99Millis }) => `${p50Millis?.toFixed(2)} and ${p99Millis?.toFixed(2)}`,
  );
  return { target: 'p50 and p99 no worse', measured: `${ours} against ${theirs} ms`, met: lateness(worst) <= 1 };
};

export function memoryUnder(megabytes: number): Goal {
  return (pairs) => {
    const peak = Math.max(...pairs.map(({ ours }) => ours.peakBytes)) / 1e6;
    return { target: `Under ${megabytes} MB`, measured: `${peak.toFixed(0)} MB`, met: peak < megabytes };
  };
}

/** Both costs count, as a record that waits costs time and no CPU. */
export function costWithin(percent: number): Goal {
  return (pairs) => {
    const rises = [cpuRatio, speedRatio].map((ratio) => 100 / geometricMean(pairs, ratio) - 100);
    const [cpu, time] = rises.map((rise) => `${rise < 0 ? '' : '+'}${rise.toFixed(0)}%`);
    const met = rises.every((rise) => rise <= percent);
    return { target: `Cost per record within ${percent}%`, measured: `CPU ${cpu}, time ${time}`, met };
  };
}

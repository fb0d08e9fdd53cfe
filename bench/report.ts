import { cpuRatio, geometricMean, speedRatio, times } from './goals.ts';
import type { Measurement, Pair, Verdict } from './suite.ts';

const HEADINGS = ['records/s', 'CPU µs/record', 'p50 ms', 'p99 ms', 'peak MB', 'speed ratio', 'CPU ratio'];
const CONTENDER_WIDTH = 22;
const WORST_SHOWN = 8;

/** Prints each row as it is measured. A peer's ratios say how many times better Headgate did. */
export class Table {
  readonly #shapeWidth: number;

  constructor(title: string, shapes: readonly string[]) {
    this.#shapeWidth = Math.max('geometric mean'.length, ...shapes.map(({ length }) => length)) + 2;
    console.log(`\n${title}`);
    this.#print('shape', 'contender', HEADINGS);
  }

  addHeadgate(shape: string, name: string, ours: Measurement): void {
    this.#print(shape, name, cellsOf(ours));
  }

  addPeer(name: string, pair: Pair): void {
    this.#print('', name, [...cellsOf(pair.theirs), times(speedRatio(pair)), times(cpuRatio(pair))]);
  }

  addFailure(shape: string, name: string, reason: string): void {
    this.#print(shape, name, [reason]);
  }

  summarize(name: string, pairs: readonly Pair[]): void {
    if (pairs.length < 2) return;
    const print = (label: string, figure: (ratio: (pair: Pair) => number) => number): void =>
      this.#print(label, name, ['', '', '', '', '', times(figure(speedRatio)), times(figure(cpuRatio))]);
    print('geometric mean', (ratio) => geometricMean(pairs, ratio));
    print('lowest', (ratio) => Math.min(...pairs.map(ratio)));
    if (pairs.length <= WORST_SHOWN) return;
    console.log(`The worst ${WORST_SHOWN} of ${pairs.length}:`);
    for (const pair of pairs.toSorted((one, other) => speedRatio(one) - speedRatio(other)).slice(0, WORST_SHOWN))
      print(pair.shape, (ratio) => ratio(pair));
  }

  #print(shape: string, contender: string, cells: readonly string[]): void {
    console.log(shape.padEnd(this.#shapeWidth) + contender.padEnd(CONTENDER_WIDTH) + under(HEADINGS, cells));
  }
}

/** Prints the headings, and returns what prints a row under them. */
export function startRows(headings: readonly string[]): (cells: readonly string[]) => void {
  const print = (cells: readonly string[]): void => console.log(under(headings, cells));
  print(headings);
  return print;
}

/** As Markdown. */
export function targetsTable(verdicts: readonly Verdict[]): string {
  const headings = ['Work', 'Against', 'Target', 'Measured', 'Met'];
  const rows = verdicts.map(({ work, against, target = '', measured, met }) => {
    return [work, against, target, measured, met === undefined ? '' : met ? 'Yes' : '**No**'];
  });
  const widths = headings.map((_, column) => Math.max(...[headings, ...rows].map((row) => row[column].length)));
  return [headings, widths.map((width) => '-'.repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`)
    .join('\n');
}

/** One line of an error, for a table. */
export function reasonOf(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).replace(/\s+/g, ' ').slice(0, 200);
}

function under(headings: readonly string[], cells: readonly string[]): string {
  return cells.map((cell, column) => cell.padStart(headings[column].length + 3)).join('');
}

function cellsOf({ recordsPerSecond, cpuMicrosPerRecord, p50Millis, p99Millis, peakBytes }: Measurement): string[] {
  return [
    Math.round(recordsPerSecond).toLocaleString('en-US'),
    fixed(cpuMicrosPerRecord, 2),
    fixed(p50Millis, 2),
    fixed(p99Millis, 2),
    fixed(peakBytes / 1e6, 0),
  ];
}

function fixed(figure: number | undefined, digits: number): string {
  return figure === undefined || Number.isNaN(figure) ? '-' : figure.toFixed(digits);
}

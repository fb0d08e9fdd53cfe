import type { TopicPartition } from './group.ts';
import { type AppendOutcome, LogError, type PartitionWrite } from './log.ts';
import type { LogRecord } from './record.ts';

export interface ClaimOptions extends TopicPartition {
  readonly group: string;
  /** That of the claimant's assignment. If it has ended the claim fails with `fenced`, and the new owner's stands. */
  readonly ticket?: string | undefined;
}

export interface TopicWrites {
  readonly topic: string;
  readonly writes: readonly PartitionWrite[];
}

/** Records that join a transaction last, in their topic's first partition, and so can say where the others went. */
export interface Postscript {
  readonly topic: string;
  /** Given the outcomes of each member of the output. It must not throw. */
  records(outcomes: readonly AppendOutcome[][]): LogRecord[];
}

export interface StoredBatch extends TopicPartition {
  readonly firstOffset: number;
  readonly count: number;
}

/**
 * The sole right to turn one partition's records into output for a group, exactly once. After any failure it is
 * finished, and the failed commit has happened whole or not at all: claim again, and resume from the new `offset`.
 * That holds for `fenced` too, for as long as the holder's assignment is not revoked.
 */
export interface Claim {
  /** The group's committed offset once every earlier claim was fenced; `undefined` if it had none. */
  readonly offset: number | undefined;
  /**
   * Stores the records, in topics that exist, and the group's next offset: all or nothing, durable and readable once it
   * resolves. Commits run in the order of the calls, so the next can be made at once; it fails if this one does.
   * A holder that reads nothing gives no offset, which saves Kafka two requests.
   */
  commit(output: readonly TopicWrites[], nextOffset: number | undefined, postscript?: Postscript): Promise<void>;
  /** Waits for the commits that were made. Later ones fail with `closed`. It never rejects. */
  release(): Promise<void>;
}

/** A claim over a back end's transaction, which runs one at a time and never again after it has failed. */
export function claimOf(offset: number | undefined, transact: Claim['commit']): Claim {
  let last = Promise.resolve();
  const enqueue = (step: () => Promise<void>): Promise<void> => {
    last = last.then(step);
    return last;
  };
  return {
    offset,
    commit: (...parts) => enqueue(() => transact(...parts)),
    release: () => enqueue(() => Promise.reject(new LogError('closed', 'The claim was released'))).catch(() => {}),
  };
}

/** Joins all writes to each partition, as every further batch costs a round trip. */
export function joinWrites(output: readonly TopicWrites[]): (PartitionWrite & TopicPartition)[] {
  const joined = new Map<string, TopicPartition & { records: LogRecord[] }>();
  for (const { topic, writes } of output) {
    for (const { partition, records } of writes) {
      const key = partitionKey({ topic, partition });
      const write = joined.get(key) ?? { topic, partition, records: [] };
      for (const record of records) write.records.push(record);
      if (records.length > 0) joined.set(key, write);
    }
  }
  return [...joined.values()];
}

export function partitionKey({ topic, partition }: TopicPartition): string {
  return `${topic}:${partition}`;
}

/** Shares out the batches, which are in order within each partition, among the writes that they were made of. */
export function outcomesOf(output: readonly TopicWrites[], batches: readonly StoredBatch[]): AppendOutcome[][] {
  const unused = new Map<string, { firstOffset: number; count: number }[]>();
  for (const { topic, partition, firstOffset, count } of batches) {
    const key = partitionKey({ topic, partition });
    unused.get(key)?.push({ firstOffset, count }) ?? unused.set(key, [{ firstOffset, count }]);
  }
  return output.map(({ topic, writes }) =>
    writes.flatMap(({ partition, records }) => {
      const runs = unused.get(partitionKey({ topic, partition })) ?? [];
      const outcomes: AppendOutcome[] = [];
      for (let index = 0; index < records.length; ) {
        const [run] = runs;
        const count = Math.min(run.count, records.length - index);
        outcomes.push({ status: 'stored', partition, index, count, firstOffset: run.firstOffset });
        index += count;
        run.firstOffset += count;
        run.count -= count;
        if (run.count === 0) runs.shift();
      }
      return outcomes;
    }),
  );
}

export function claimFenced({ group, topic, partition }: ClaimOptions): LogError {
  return new LogError('fenced', `The claim of group "${group}" on partition ${partition} of "${topic}" has ended`);
}

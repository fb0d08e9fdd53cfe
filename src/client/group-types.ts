/** By partition number. */
export type PartitionOffsets = Readonly<Record<number, number>>;

export interface PartitionProgress {
  readonly partition: number;
  readonly start: number;
  readonly end: number;
  /** The next offset that the group reads. */
  readonly committed: number | null;
  readonly lag: number;
}

export interface TopicProgress {
  readonly topic: string;
  readonly lag: number;
  readonly partitions: readonly PartitionProgress[];
}

export interface GroupProgress {
  readonly group: string;
  readonly topics: readonly TopicProgress[];
}

export interface MemberTimeouts {
  /** A member that gives no sign of life for this long loses its partitions. */
  readonly sessionTimeoutMs?: number;
  /** How long the group waits for a member to give its partitions up. */
  readonly rebalanceTimeoutMs?: number;
}

/** A line of a member's stream. */
export type MemberEvent =
  | { readonly event: 'joined'; readonly member: string }
  | { readonly event: 'assigned'; readonly ticket: string; readonly partitions: readonly number[] }
  | { readonly event: 'revoked'; readonly ticket: string }
  | { readonly event: 'alive' }
  | { readonly event: 'ended'; readonly status: number; readonly code: string; readonly message: string };

export const DEFAULT_SESSION_TIMEOUT_MS = 30_000;
const DEFAULT_REBALANCE_TIMEOUT_MS = 300_000;
/** Kafka's default for `group.min.session.timeout.ms`. */
const MIN_BROKER_SESSION_MS = 6000;

/** The timeouts as a broker takes them. */
export function brokerTimeouts({
  sessionTimeoutMs = DEFAULT_SESSION_TIMEOUT_MS,
  rebalanceTimeoutMs = DEFAULT_REBALANCE_TIMEOUT_MS,
}: MemberTimeouts): Required<MemberTimeouts> {
  return { sessionTimeoutMs: Math.max(sessionTimeoutMs, MIN_BROKER_SESSION_MS), rebalanceTimeoutMs };
}

export function groupNameFault(name: string): string | undefined {
  return /^(?!\.\.?$)[^\p{Cc}\p{Cs}]{1,249}$/u.test(name)
    ? undefined
    : 'The name of a group has 1 to 249 characters and no control character, and is not "." or "..".';
}

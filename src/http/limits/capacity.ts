import type { ServerResponse } from 'node:http';
import { Problem } from '../problem.ts';

/** What a request costs besides its body, so that many tiny ones fill the budget too. */
const REQUEST_BYTES = 4096;
const SMALL_REQUEST_BYTES = 256 * 1024;
/**
 * How far large requests may fill the budget. The rest is kept for small ones. Bodies stop sooner, as new ones would
 * otherwise take the room that earlier ones need for their records, and under overload none would finish.
 */
const LARGE_SHARES = { body: 1 / 2, records: 7 / 8 };
/** One request counts as no more than this, so that no budget shuts a valid body out for good. */
const ONE_REQUEST_SHARE = 3 / 4;
const SWEEP_MS = 100;

type Use = keyof typeof LARGE_SHARES;

/** What one request holds, until its reply is made. */
export class Holding {
  readonly response: ServerResponse;
  bytes = 0;
  isStream = false;
  /** Its place among those that hold anything, or -1. */
  slot = -1;

  constructor(response: ServerResponse) {
    this.response = response;
  }
}

/** The bytes and streams that requests hold. */
export class Capacity {
  readonly #maxBytes: number;
  readonly #maxStreams: number;
  /** Not a `Set`, whose outgrown tables would keep finished requests alive until a full collection. */
  readonly #holdings: Holding[] = [];
  #bytes = 0;
  #streams = 0;
  #sweeper: NodeJS.Timeout | undefined;

  constructor(maxBytes: number, maxStreams: number) {
    this.#maxBytes = maxBytes;
    this.#maxStreams = maxStreams;
  }

  checkRoom({ bytes: own }: Holding, bytes: number, use: Use): void {
    const others = this.#bytes - this.#counted(own);
    const share = own + bytes > SMALL_REQUEST_BYTES ? LARGE_SHARES[use] : 1;
    const isQuiet = others <= this.#maxBytes * (LARGE_SHARES.records - ONE_REQUEST_SHARE);
    if (isQuiet || others + this.#counted(own + bytes) <= this.#maxBytes * share) return;
    throw new Problem(503, 'overloaded', 'The server has too many bytes in flight to take this body. Send it again.');
  }

  take(holding: Holding, bytes: number, use: Use): void {
    this.checkRoom(holding, bytes, use);
    this.#enlist(holding);
    this.#resize(holding, (holding.bytes || REQUEST_BYTES) + bytes);
  }

  giveBack(holding: Holding, bytes: number): void {
    if (holding.slot >= 0) this.#resize(holding, holding.bytes - bytes);
  }

  openStream(holding: Holding): void {
    if (this.#streams >= this.#maxStreams) {
      throw new Problem(503, 'too-many-streams', `The server has its limit of ${this.#maxStreams} streams open.`);
    }
    this.#enlist(holding);
    holding.isStream = true;
    this.#streams++;
  }

  #counted(bytes: number): number {
    return Math.min(bytes, this.#maxBytes * ONE_REQUEST_SHARE);
  }

  #resize(holding: Holding, bytes: number): void {
    this.#bytes += this.#counted(bytes) - this.#counted(holding.bytes);
    holding.bytes = bytes;
  }

  #enlist(holding: Holding): void {
    if (holding.slot >= 0) return;
    holding.slot = this.#holdings.push(holding) - 1;
    holding.response.on('close', () => this.#releaseIfDone(holding));
    this.#sweeper ??= setInterval(() => this.#sweep(), SWEEP_MS).unref();
  }

  /** No event tells of a reply that is made after its sender has left, or that waits in a pipeline. */
  #sweep(): void {
    for (const holding of [...this.#holdings]) this.#releaseIfDone(holding);
    if (this.#holdings.length > 0) return;
    clearInterval(this.#sweeper);
    this.#sweeper = undefined;
  }

  /** A sender that leaves frees nothing: its records are in memory until the log has answered. */
  #releaseIfDone(holding: Holding): void {
    const { response, slot } = holding;
    if (slot < 0 || !response.headersSent) return;
    if (holding.isStream && !response.writableEnded && response.req.socket?.destroyed === false) return;
    const last = this.#holdings.pop() as Holding;
    if (last !== holding) this.#holdings[slot] = last;
    last.slot = slot;
    holding.slot = -1;
    this.#resize(holding, 0);
    if (holding.isStream) this.#streams--;
    holding.isStream = false;
  }
}

import type { IncomingMessage, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Problem } from '../problem.ts';
import { type Capacity, Holding } from './capacity.ts';
import type { Meter } from './meters.ts';
import { Turn } from './turn.ts';

const ALLOWANCE = Symbol('allowance');
/** So that a stream that is held back notices that its sender has left. */
const LONGEST_PAUSE_MS = 1000;

type Admitted = IncomingMessage & { [ALLOWANCE]?: Allowance };

export interface Patience {
  readonly stalledBodyMs: number;
  readonly stalledReaderMs: number;
}

/** One request's use of the server's limits. A method that finds no room throws a `Problem`. */
export class Allowance {
  readonly patience: Patience;
  readonly turn: Turn;
  readonly #response: ServerResponse;
  readonly #holding: Holding;
  readonly #capacity: Capacity;
  readonly #meters: readonly Meter[];

  constructor(response: ServerResponse, capacity: Capacity, meters: readonly Meter[], patience: Patience) {
    this.#response = response;
    this.#holding = new Holding(response);
    this.#capacity = capacity;
    this.#meters = meters;
    this.patience = patience;
    this.turn = new Turn(response);
  }

  static of(request: Admitted): Allowance | undefined {
    return request[ALLOWANCE];
  }

  grant(request: Admitted): void {
    request[ALLOWANCE] = this;
  }

  /** Holds nothing, so that a sender cannot fill the budget by announcing bodies. */
  expect(bytes: number): void {
    this.#capacity.checkRoom(this.#holding, bytes, 'body');
  }

  receive(bytes: number): void {
    this.#capacity.take(this.#holding, bytes, 'body');
  }

  /** For what is made from the body. */
  readonly hold = (bytes: number): void => this.#capacity.take(this.#holding, bytes, 'records');

  release(bytes: number): void {
    this.#capacity.giveBack(this.#holding, bytes);
  }

  openStream(): void {
    this.#capacity.openStream(this.#holding);
    this.watchReader();
  }

  async awaitTurn(): Promise<void> {
    // An empty body must take room too.
    this.receive(0);
    const { stalledBodyMs } = this.patience;
    if (await this.turn.wait(stalledBodyMs)) return;
    const reason = `waited ${stalledBodyMs} ms for those before it on its connection`;
    throw new Problem(503, 'overloaded', `This request ${reason}, and changed nothing. Send it again.`);
  }

  /** Cuts off a reply that is left unread. A stream with nothing to send is idle, not stalled. */
  watchReader(): void {
    const response = this.#response;
    response.setTimeout(this.patience.stalledReaderMs, () => response.writableLength > 0 && response.destroy());
  }

  /** Counts bytes against the rates. */
  spend(bytes: number): void {
    for (const meter of this.#meters) meter.spendBytes(bytes, performance.now());
  }

  /** A stream that has begun cannot get a 429, so it waits until what it has spent is within the rates. */
  async keepPace(): Promise<void> {
    const due = Math.max(0, ...this.#meters.map((meter) => meter.waitMs(0)));
    while (due > performance.now() && !this.#response.destroyed) {
      await sleep(Math.min(due - performance.now(), LONGEST_PAUSE_MS));
    }
  }

  /** The rest of a body that is given up would be taken for the next request. */
  closeAfterReply(): void {
    this.#response.shouldKeepAlive = false;
  }
}

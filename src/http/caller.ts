import type { IncomingMessage } from 'node:http';

const CALLER = Symbol('caller');

type Identified = IncomingMessage & { [CALLER]?: string };

/** Who sent a request: `key:NAME`, `jwt:SUBJECT`, or `anonymous` where the server asks for no credentials. */
export function callerOf(request: Identified): string {
  return request[CALLER] ?? 'anonymous';
}

export function setCaller(request: Identified, caller: string): void {
  request[CALLER] = caller;
}

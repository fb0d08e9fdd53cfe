import type { ServerResponse } from 'node:http';
import { sendText } from '../reply.ts';
import { identify } from '../telemetry/request-context.ts';

/** What became of a request's records. It is sent as it is whatever the status. */
export interface Reply {
  readonly status: number;
  readonly json: string;
}

export function sendReply(response: ServerResponse, type: string, { status, json }: Reply): void {
  if (status >= 400) identify(response);
  if (status === 503) response.setHeader('Retry-After', '1');
  sendText(response, status, type, json);
}

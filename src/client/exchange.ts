import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';

export type Response = IncomingMessage & { readonly statusCode: number };

interface Request {
  readonly method: string;
  readonly headers: OutgoingHttpHeaders;
  readonly signal: AbortSignal;
  readonly agent?: false;
  /** How long the server may say nothing. Without it, that is left to the caller's deadline. */
  readonly silenceMs?: number;
}

export const CONNECT_TIMEOUT = 'CONNECT_TIMEOUT';
const CONNECT_TIMEOUT_MS = 10_000;
const REDIRECTS = [301, 302, 303, 307, 308];
const MAX_REDIRECTS = 20;

/** Sends a request, and resolves at the head of its reply. Only a GET follows redirects. */
export async function exchange(url: URL, request: Request, body?: string | Uint8Array, hops = 0): Promise<Response> {
  const response = await sendOnce(url, request, body);
  const { location } = response.headers;
  const follows = request.method === 'GET' && REDIRECTS.includes(response.statusCode) && hops < MAX_REDIRECTS;
  if (!follows || location === undefined) return response;
  response.destroy();
  const next = new URL(location, url);
  const { authorization, ...anonymous } = request.headers;
  return exchange(next, next.origin === url.origin ? request : { ...request, headers: anonymous }, body, hops + 1);
}

function sendOnce(url: URL, request: Request, body: string | Uint8Array | undefined): Promise<Response> {
  const transport = process.getBuiltinModule(
    url.protocol === 'https:' ? 'node:https' : 'node:http',
  ) as typeof import('node:http');
  return new Promise((resolve, reject) => {
    const sent = transport.request(url, { ...request, timeout: request.silenceMs ?? CONNECT_TIMEOUT_MS }, (response) =>
      resolve(response as Response),
    );
    sent.on('timeout', () => {
      if (request.silenceMs) sent.destroy(new Error(`silent for ${request.silenceMs} ms`));
      else if (sent.socket?.connecting)
        sent.destroy(Object.assign(new Error('connecting timed out'), { code: CONNECT_TIMEOUT }));
    });
    sent.on('error', reject).end(body);
  });
}

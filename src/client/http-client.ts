import { text as readText } from 'node:stream/consumers';
import pRetry from 'p-retry';
import { type Credentials, type Endpoint, endpointOf } from './endpoint.ts';
import { exchange, type Response } from './exchange.ts';
import { HttpError, noReply, unwantedReply } from './http-error.ts';

export interface HttpOptions extends Credentials {
  /** May have a path prefix, and `user:password@`. */
  readonly url: string;
  /** For a whole call: its retries, and reading the reply. */
  readonly deadlineMs?: number;
  readonly retries?: number;
  /** Ends every call under way. */
  readonly signal?: AbortSignal;
}

export type Query = Readonly<Record<string, string | number | boolean | undefined>>;

export interface Call {
  readonly query?: Query;
  /** Sent as JSON. */
  readonly body?: unknown;
  /** Sent as it is, in place of `body`. */
  readonly content?: { readonly type: string; readonly text: string | Uint8Array };
  readonly headers?: Readonly<Record<string, string>>;
  /** Whether sending it again does no harm, after any failure or after this one. By default only a GET or PUT is retried. */
  readonly repeatable?: boolean | ((failure: HttpError) => boolean);
  readonly signal?: AbortSignal | undefined;
}

const DEFAULT_DEADLINE_MS = 10_000;
const DEFAULT_RETRIES = 3;
const FIRST_BACKOFF_MS = 50;
const MAX_BACKOFF_MS = 2000;

/** JSON over HTTP, with a deadline on every call. It fails with an `HttpError`. */
export class HttpClient {
  readonly #endpoint: Endpoint;
  readonly #options: HttpOptions;

  constructor(options: HttpOptions) {
    this.#endpoint = endpointOf(options.url, options);
    this.#options = options;
  }

  /** Safe to show. */
  get url(): string {
    return this.#endpoint.url;
  }

  get authorization(): string | undefined {
    return this.#endpoint.authorization;
  }

  json<Reply>(method: string, path: string, call: Call = {}): Promise<Reply> {
    return this.#call(method, path, call, async (response, url) => {
      const text = await readText(response);
      const json = parseJson(text);
      if (json !== undefined || response.statusCode === 204) return json as Reply;
      throw unwantedReply({ method, url, status: response.statusCode, body: text }, json);
    });
  }

  /** A GET whose body is read as it comes. The deadline is for its start, and a stream that is cut is an error. */
  async *stream(path: string, query: Query = {}, signal?: AbortSignal): AsyncGenerator<Uint8Array> {
    const body = await this.#call('GET', path, { query, signal }, async (response, url) => {
      if (!response.headers['content-type']?.startsWith('text/html')) return response;
      response.destroy();
      throw unwantedReply({ method: 'GET', url, status: response.statusCode }, undefined);
    });
    const signals = [signal, this.#options.signal];
    const stop = (): void => void body.destroy();
    for (const each of signals) each?.addEventListener('abort', stop);
    try {
      for (const each of signals) each?.throwIfAborted();
      yield* body;
    } catch (cause) {
      for (const each of signals) each?.throwIfAborted();
      throw new HttpError({ method: 'GET', url: this.url + path }, 'the stream was cut before its end', { cause });
    } finally {
      for (const each of signals) each?.removeEventListener('abort', stop);
      stop();
    }
  }

  async #call<Reply>(
    method: string,
    path: string,
    call: Call,
    read: (response: Response, url: string) => Promise<Reply>,
  ): Promise<Reply> {
    const { deadlineMs = DEFAULT_DEADLINE_MS, retries = DEFAULT_RETRIES } = this.#options;
    const { query = {}, repeatable = method === 'GET' || method === 'PUT' } = call;
    const url = this.url + path + queryText(query);
    const signals = [call.signal, this.#options.signal];
    for (const each of signals) each?.throwIfAborted();
    const ending = new AbortController();
    const end = (): void => ending.abort();
    const timer = setTimeout(end, deadlineMs);
    for (const each of signals) each?.addEventListener('abort', end);
    const attempt = async (): Promise<Reply> => {
      try {
        return await read(await this.#send(method, url, { ...call, repeatable }, ending.signal), url);
      } catch (error) {
        throw error instanceof HttpError ? error : noReply({ method, url }, error as Error);
      }
    };
    try {
      return await pRetry(attempt, {
        retries,
        minTimeout: FIRST_BACKOFF_MS,
        maxTimeout: MAX_BACKOFF_MS,
        randomize: true,
        signal: ending.signal,
        shouldRetry: ({ error }) =>
          error instanceof HttpError &&
          error.isTransient &&
          (typeof repeatable === 'boolean' ? repeatable : repeatable(error)),
      });
    } catch (error) {
      for (const each of signals) each?.throwIfAborted();
      throw ending.signal.aborted ? new HttpError({ method, url }, `no answer within ${deadlineMs} ms`) : error;
    } finally {
      clearTimeout(timer);
      for (const each of signals) each?.removeEventListener('abort', end);
    }
  }

  async #send(method: string, url: string, call: Call, signal: AbortSignal): Promise<Response> {
    const { authorization } = this.#endpoint;
    const { type, text: body } = call.content ?? { type: 'application/json', text: JSON.stringify(call.body) };
    const headers = {
      accept: 'application/json',
      'accept-encoding': 'identity',
      'user-agent': 'headgate',
      ...(body !== undefined && { 'content-type': type, 'content-length': Buffer.byteLength(body) }),
      ...(authorization && { authorization }),
      ...call.headers,
    };
    // A server may close a kept connection just as it is used again, so what cannot be repeated gets one of its own.
    const agent = call.repeatable ? undefined : false;
    const response = await exchange(new URL(url), { method, headers, signal, agent }, body);
    if (response.statusCode < 300) return response;
    const text = await readText(response);
    const json = parseJson(text);
    throw unwantedReply(
      { method, url, status: response.statusCode, body: json ?? text },
      json,
      this.#options.credentialSource,
    );
  }
}

function queryText(query: Query): string {
  const given = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) if (value !== undefined) given.set(name, String(value));
  return given.size === 0 ? '' : `?${given}`;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

import type { IncomingMessage, ServerResponse } from 'node:http';
import { paramsOf } from './path-params.ts';

export type Params = Readonly<Record<string, string>>;

/** A route that goes ahead of Express, which costs more per request than it does. */
export interface FastRoute {
  readonly method: 'GET' | 'POST';
  /** As Express spells it. */
  readonly path: string;
  serve(request: IncomingMessage, response: ServerResponse, params: Params): Promise<void>;
  fail(response: ServerResponse, error: unknown): void;
}

/** The result serves a request, and returns false if no route is for it. */
export function fastRouter(
  routes: readonly FastRoute[],
): (request: IncomingMessage & { route?: FastRoute }, response: ServerResponse) => boolean {
  const patterns = routes.map(({ path }) => new RegExp(`^${path.replace(/\/:(\w+)/g, '/(?<$1>[^/?#]+)')}/?(?:\\?|$)`));
  return (request, response) => {
    for (let index = 0; index < routes.length; index++) {
      const route = routes[index];
      const match = route.method === request.method && patterns[index].exec(request.url ?? '');
      if (!match) continue;
      // Where Express leaves it, for the metrics.
      request.route = route;
      const fail = (error: unknown): void => route.fail(response, error);
      try {
        route.serve(request, response, paramsOf(match)).catch(fail);
      } catch (error) {
        fail(error);
      }
      return true;
    }
    return false;
  };
}

import type { Request, RequestHandler, Router } from 'express';
import { allowOnly } from './allow-only.ts';

/** Given the path's `:name`. */
export type Answer = (name: string, request: Request) => Promise<unknown>;

/** Adds routes under `base` that each have one method, and answer with JSON. */
export function namedRoutes(
  router: Router,
  base: string,
): (method: 'get' | 'post', path: string, answer: Answer) => void {
  return (method, path, answer) => {
    const handler: RequestHandler<{ name: string }> = async (request, response) =>
      response.json(await answer(request.params.name, request));
    router
      .route(base + path)
      [method](handler)
      .all(allowOnly(method));
  };
}

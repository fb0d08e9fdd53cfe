import type { Registry } from '../../registry/registry.ts';
import type { FastRoute } from '../fast-routes.ts';
import { Call } from './call.ts';
import { answer, sendRegistryError } from './protocol.ts';
import { schemaById } from './schema-routes.ts';

/** Every consumer calls it. */
export function schemaByIdRoute(registry: Registry): FastRoute {
  return {
    method: 'GET',
    path: '/schemas/ids/:id',
    serve: (request, response, params) =>
      answer(request, response, () => schemaById(registry, new Call(request, params))),
    fail: sendRegistryError,
  };
}

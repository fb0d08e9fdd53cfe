import { Router } from 'express';
import type { LetterChoice } from '../client/dead-letter-types.ts';
import { objectSchema } from '../pipeline/object-schema.ts';
import type { DeadLetters } from '../pipeline/replay/dead-letters.ts';
import { deadTopicOf } from '../topics/dead-letters/letter.ts';
import { rightsOf } from './access/grants.ts';
import { readControlBody } from './json-body.ts';
import { namedRoutes } from './named-routes.ts';
import { letterOptionsOf } from './records/query.ts';

const CHOICE = objectSchema({
  offsets: { type: 'array', items: { type: 'integer', minimum: 0 } },
  corrections: {
    type: 'object',
    propertyNames: { pattern: '^(0|[1-9][0-9]{0,14})$' },
    additionalProperties: { type: 'string' },
  },
  cause: { type: 'string' },
  all: { type: 'boolean' },
  dryRun: { type: 'boolean' },
});

export function deadLetterRouter(letters: DeadLetters, closing: AbortSignal): Router {
  const router = Router();
  const route = namedRoutes(router, '/v1/dead-letters');
  route('get', '', async (_, request) =>
    (await letters.names()).filter((name) => rightsOf(request).onTopic('describe', deadTopicOf(name))),
  );
  route('get', '/:name', (name, { originalUrl }) => letters.list(name, letterOptionsOf(originalUrl), closing));
  route('get', '/:name/causes', (name) => letters.causes(name, closing));
  for (const action of ['replay', 'discard'] as const) {
    route('post', `/:name/${action}`, async (name, request) =>
      letters[action](name, await readControlBody<LetterChoice>(request, CHOICE), closing),
    );
  }
  return router;
}

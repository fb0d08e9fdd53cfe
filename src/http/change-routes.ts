import { Router } from 'express';
import { type ChangeFilter, type ChangeServices, listChanges } from '../pipeline/changes.ts';
import { EVERYTHING, rightsOf } from './access/grants.ts';
import { allowOnly } from './allow-only.ts';
import { count, queryParser } from './records/query.ts';

const MAX_CHANGES = 1000;

const optionsOf = queryParser<{ offset?: number; limit?: number }>({ offset: count, limit: count });

/** A caller sees the changes to what it administers. */
export function changeRouter(services: ChangeServices): Router {
  const router = Router();
  router
    .route('/v1/changes')
    .get(async (request, response) => {
      const { offset = 0, limit = MAX_CHANGES } = optionsOf(request.originalUrl);
      const rights = rightsOf(request);
      const administered: ChangeFilter = {
        subject: (name) => rights.onSubject('admin', name),
        stage: (source) => rights.onTopic('admin', source ?? EVERYTHING),
      };
      response.json(await listChanges(services, administered, { offset, limit: Math.min(limit, MAX_CHANGES) }));
    })
    .all(allowOnly('get'));
  return router;
}

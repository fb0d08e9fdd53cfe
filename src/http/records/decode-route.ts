import { MAX_AVRO_BYTES } from '../../avro/runtime/limits.ts';
import type { Registry } from '../../registry/registry.ts';
import { frameOf } from '../../serde/frame.ts';
import type { Topics } from '../../topics/topics.ts';
import { rightsOf } from '../access/grants.ts';
import { requireSchema } from '../access/schema-rights.ts';
import { readBody } from '../body.ts';
import type { FastRoute } from '../fast-routes.ts';
import { sendProblem } from '../problem.ts';
import { sendText } from '../reply.ts';
import { decodeOptionsOf } from './query.ts';

export function decodeRoute(topics: Topics, registry: Registry | undefined): FastRoute {
  const serve: FastRoute['serve'] = async (request, response) => {
    const options = decodeOptionsOf(request.url ?? '');
    const message = await readBody(request, MAX_AVRO_BYTES);
    const ref = options.guid ?? frameOf(message, 0, message.length)?.ref;
    if (ref !== undefined) await requireSchema(registry, request, ref);
    if (options.subject !== undefined) rightsOf(request).requireSubject('describe', options.subject);
    const { schemaId, json } = await topics.decode(message, options);
    sendText(response, 200, 'application/json', `{"schemaId":${schemaId ?? null},"value":${json}}`);
  };
  return { method: 'POST', path: '/v1/decode', serve, fail: sendProblem };
}

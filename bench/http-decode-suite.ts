import { inTurn, postRequest } from './load.ts';
import { measureLoad } from './measure-load.ts';
import { withScratch } from './scratch.ts';
import { startHeadgate, startPeer } from './servers.ts';
import { framed, type Shape } from './shapes.ts';
import { checkAvscValues, checkHeadgateValues } from './stored.ts';
import type { Context, Measurement, Suite } from './suite.ts';
import { describeTraffic, SINGLES } from './traffic.ts';

const HEADERS = { 'Content-Type': 'application/octet-stream' };

export const httpDecodeSuite: Suite = {
  name: 'decode-http',
  title: `a framed message to JSON with POST /v1/decode, ${describeTraffic(SINGLES)}`,
  headgate: { name: 'headgate', measure: (shape, context) => measure(false, shape, context) },
  peers: [{ name: 'plain stack', measure: (shape, context) => measure(true, shape, context) }],
};

function measure(isPlain: boolean, shape: Shape, context: Context): Promise<Measurement> {
  return withScratch(shape, context, {}, async (scratch) => {
    const server = await scratch.start(isPlain ? startPeer('plain-stack') : startHeadgate);
    const request = inTurn(shape.encoded.map((avro) => postRequest('/v1/decode', framed(avro), HEADERS)));
    const { measurement, samples } = await measureLoad(server, { ...SINGLES, request }, context);
    const values = samples.map(({ request, body }) => ({
      index: request % shape.encoded.length,
      value: JSON.parse(body).value,
    }));
    if (isPlain) checkAvscValues(shape, values);
    else await checkHeadgateValues(scratch, server, shape, values);
    return measurement;
  });
}

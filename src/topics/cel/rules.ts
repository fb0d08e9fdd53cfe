import { pointerSegment } from '../../avro/encode/report.ts';
import { excerpt } from '../../avro/excerpt.ts';
import type { TopicRule } from '../topic-config.ts';
import { RecordRefusal } from '../write/record-error.ts';
import { Fault, faultIn } from './exact.ts';
import { Expression, type Surroundings } from './expression.ts';
import type { Datum } from './row.ts';
import { truth } from './values.ts';

/** Throws `RecordRefusal`. */
export type RuleCheck = (value: Datum, record: Surroundings) => void;

export function compileRule(given: TopicRule): RuleCheck {
  const { rule, message = `The record breaks the rule ${excerpt(rule)}` } =
    typeof given === 'string' ? { rule: given } : given;
  const expression = new Expression(rule);
  const [path = []] = expression.paths;
  const isOfOneField = expression.paths.every((other) => other.every((name, depth) => name === path[depth]));
  const pointer = isOfOneField ? path.map(pointerSegment).join('') : '';
  return (value, record) => {
    try {
      if (truth(expression.evaluate(value, record))) return;
    } catch (thrown) {
      if (!(thrown instanceof Fault)) throw thrown;
      throw new RecordRefusal(
        pointer,
        'rule',
        `The rule ${excerpt(rule)} cannot be evaluated: ${excerpt(thrown.message)}.`,
      );
    }
    throw new RecordRefusal(pointer, 'rule', message);
  };
}

export function ruleFault(rule: TopicRule): string | undefined {
  return faultIn(() => compileRule(rule));
}

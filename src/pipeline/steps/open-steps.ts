import { Fault, fail } from '../../topics/cel/exact.ts';
import { printed } from '../../topics/cel/row.ts';
import { headersJson } from '../../topics/read/text-or-bytes.ts';
import type { CommandConfig, StageConfig, StepConfig } from '../stage-config.ts';
import type { Action, Step } from './batch.ts';
import { retyped } from './code-values.ts';
import { CommandStep } from './command.ts';
import { compileStep } from './declarative.ts';
import type { CodeStep } from './flow.ts';
import type { KeyMasks } from './key-mask.ts';
import { loadModule } from './module.ts';
import { stepFault, stepLabel } from './step-fault.ts';

export interface StepContext {
  readonly name: string;
  readonly config: StageConfig;
  /** Kept from commands. */
  readonly secretVariables?: readonly string[];
  readonly warn: (message: string) => void;
}

/** Rejects if a step can never run. */
export async function openSteps(context: StepContext, keyMasks: KeyMasks): Promise<Step[]> {
  const configs = context.config.steps ?? [];
  const steps: Step[] = [];
  for (const [index, config] of configs.entries()) {
    const label = stepLabel(config, index);
    try {
      steps.push({ label, ...(await actionOf(config, configs.slice(0, index), context, keyMasks)) });
    } catch (thrown) {
      await closeSteps(steps);
      throw thrown instanceof Fault ? new Error(`${label}: ${thrown.message}`) : thrown;
    }
  }
  return steps;
}

async function actionOf(
  step: StepConfig,
  earlier: readonly StepConfig[],
  context: StepContext,
  keyMasks: KeyMasks,
): Promise<Action> {
  const fault = stepFault(step);
  if (fault) fail(fault);
  if ('module' in step) return { code: await loadModule(step, context.config.folder ?? '.') };
  if ('command' in step) return { code: commandStep(step, context) };
  const apply = compileStep(step);
  const note = 'mask' in step && keyMasks.add(step.mask, earlier);
  if (!note) return { apply };
  return {
    apply: (value, input) => {
      note(value, input);
      return apply(value, input);
    },
  };
}

function commandStep(step: CommandConfig, { name, config, secretVariables, warn }: StepContext): CodeStep {
  const command = new CommandStep(step, { folder: config.folder ?? '.', stage: name, secretVariables, warn });
  return {
    run: async (items, destination, signal) => {
      const lines = items.map(({ value, record }) => ({
        key: printed(record.key()),
        value: printed(value),
        headers: headersJson(record.headers),
      }));
      return (await command.run(lines, signal)).map((reply, at) =>
        'failure' in reply
          ? new Fault(reply.failure)
          : reply.values.map((json) => retyped(json.toString().trim(), items[at].value, destination)),
      );
    },
    close: () => command.close(),
  };
}

export async function closeSteps(steps: readonly Step[]): Promise<void> {
  await Promise.all(steps.map((step) => ('code' in step ? step.code.close() : undefined)));
}

#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { SchemaError } from '../avro/schema-error.ts';
import { InferError } from '../evolution/infer/infer-error.ts';
import { fileFault } from '../http/file-fault.ts';
import { RegistryError } from '../registry/registry-error.ts';
import { TransferError } from '../registry/transfer/transfer-error.ts';
import { checkCommands } from './check/command.ts';
import { deadLetterCommands } from './dead-letter-commands.ts';
import { demoCommand } from './demo-command.ts';
import { fileCommands } from './files/command.ts';
import { InputError } from './files/input-error.ts';
import { inferCommand } from './infer/command.ts';
import { keyCommands } from './key-commands.ts';
import { registryCommand } from './registry-command.ts';
import type { ServeFlags } from './serve.ts';
import { SERVE_OPTIONS } from './serve-options.ts';
import { stageCommands } from './stage-commands.ts';
import { typesCommand } from './types/command.ts';

const INPUT_AT_FAULT = 1;
const COULD_NOT_RUN = 2;

const { version, description } = createRequire(import.meta.url)('../../package.json');
const program = new Command('headgate').description(description).version(version).exitOverride();

// Each command's code is imported when it runs, so that none pays for the others at start.
const serve = program
  .command('serve')
  .description('run the registry and the gateway')
  .action(async (flags: ServeFlags) => (await import('./serve.ts')).serve(flags));
for (const option of SERVE_OPTIONS) serve.addOption(option);
checkCommands(program);
fileCommands(program);
inferCommand(program);
typesCommand(program);
stageCommands(program);
deadLetterCommands(program);
registryCommand(program);
keyCommands(program);
demoCommand(program);

// An env file with CRLF or a trailing space would otherwise name another folder or topic.
for (const { envVar = '' } of SERVE_OPTIONS) {
  const value = process.env[envVar];
  if (value !== undefined) process.env[envVar] = value.trim();
}

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : COULD_NOT_RUN;
  } else {
    console.error(`error: ${messageOf(error as Error)}`);
    process.exitCode = [SchemaError, InferError, InputError, RegistryError, TransferError].some(
      (type) => error instanceof type,
    )
      ? INPUT_AT_FAULT
      : COULD_NOT_RUN;
  }
}

/** Also rewords a failure on a file that no command expected, such as a broken link among the schemas. */
function messageOf(error: NodeJS.ErrnoException): string {
  if (error.syscall && error.path) return `Cannot use ${error.path}: ${fileFault(error)}.`;
  const cause: NodeJS.ErrnoException = Object(error.cause);
  return cause.syscall && cause.path ? error.message.replace(cause.message, fileFault(cause)) : error.message;
}

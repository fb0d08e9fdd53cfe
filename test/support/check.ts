import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { runIn } from './run-in.ts';
import { tempFolder } from './temp-folder.ts';

/** Without the variables of a CI job that runs these tests, and without the user's git config. */
const ENV = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };

type Files = Record<string, string | Buffer | object | null>;

/** A folder in which the built command runs. */
export function project(files: Files = {}) {
  const folder = tempFolder();

  /** `null` deletes a file. */
  function write(changes: Files) {
    for (const [name, content] of Object.entries(changes)) {
      if (content === null) rmSync(join(folder, name), { recursive: true });
      else cpSync(tempFolder({ [name]: content }), folder, { recursive: true });
    }
  }

  function git(...args: string[]) {
    const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
    return execFileSync('git', [...identity, ...args], { cwd: folder, env: ENV, stdio: 'pipe' })
      .toString()
      .trim();
  }

  function commit(changes: Files = {}) {
    write(changes);
    git('add', '-A');
    git('commit', '--allow-empty', '-m', 'Change');
    return git('rev-parse', 'HEAD');
  }

  function run(args: string[], { env = {}, cwd = '.' } = {}) {
    return runIn(join(folder, cwd), args, '', { ...ENV, ...env });
  }

  /** `errors` and `warnings` have each finding as "rule subject pointer". */
  async function check(args: string[] = [], options = {}) {
    const outcome = await run(['check', ...args, '--format', 'json'], options);
    const findings: Record<string, unknown>[] = outcome.stdout ? JSON.parse(outcome.stdout).findings : [];
    const having = (wanted: string) =>
      findings
        .filter(({ severity }) => severity === wanted)
        .map(({ rule, subject, pointer }) => `${rule} ${subject} ${pointer}`.trim())
        .sort();
    return { ...outcome, findings, errors: having('error'), warnings: having('warning') };
  }

  write(files);
  return { folder, write, git, commit, run, check, read: (name: string) => readFileSync(join(folder, name), 'utf8') };
}

/** With these files committed on main. */
export function repository(files: Files) {
  const made = project();
  made.git('init', '-b', 'main');
  made.commit(files);
  return made;
}

export function inFolder(folder: string, files: Files): Files {
  return Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));
}

export const couldNotRun = (message: RegExp) => ({ status: 2, stdout: '', stderr: expect.stringMatching(message) });

import { exec } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { InputError } from '../errors.js';

/**
 * Runs the user's shell command on a candidate, with `{}` standing for its file. The result is the number on the last
 * line of the output or, from a command that prints nothing, the seconds that it took.
 */
export async function measureWith(
  command: string,
  fileName: string,
  content: string | Uint8Array,
  limits: { readonly timeout: number; readonly signal: AbortSignal },
): Promise<number> {
  const folder = await mkdtemp(join(tmpdir(), 'ms-tune-'));
  try {
    const path = join(folder, fileName);
    await writeFile(path, content);
    const start = performance.now();
    const options = { ...limits, maxBuffer: Infinity, env: { ...process.env, MS_CANDIDATE: path } };
    const { stdout } = await promisify(exec)(command.replaceAll('{}', '"$MS_CANDIDATE"'), options).catch((error) => {
      const cause = error.killed ? 'it ran out of time' : error.stderr?.trim() || `exit status ${error.code}`;
      throw new InputError(`the --measure command failed: ${cause}`);
    });
    const lastLine = stdout.trim().split('\n').at(-1) ?? '';
    if (lastLine === '') return (performance.now() - start) / 1000;
    const numbers = lastLine.match(/(?<![\w.])-?\d*\.?\d+(?:e[-+]?\d+)?/gi) ?? [];
    if (numbers.length === 1) return Number(numbers[0]);
    throw new InputError(`the last line that the --measure command prints must hold one number, but is: ${lastLine}`);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

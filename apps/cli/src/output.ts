import { once } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import { checkUnread } from '@ms/driver/internal/destinations';
import { writeWhole } from '@ms/llvm/internal/files';
import { causeOf, InputError, UsageError, warn } from './errors.js';

/** Writes a file whole or not at all. Without a path, or with `-`, writes to standard output. */
export async function writeOutput(path: string | undefined, data: string | Uint8Array): Promise<void> {
  if (path === undefined || path === '-') {
    if (!process.stdout.write(data)) await once(process.stdout, 'drain');
    return;
  }
  checkUnread(path);
  await writeWhole(path, data).catch((error) => {
    throw new InputError(`cannot write ${path}: ${causeOf(error)}`);
  });
}

const isTaken = (path: string): boolean => existsSync(path) && statSync(path).size > 0;

/** For a result that may be worse than what a file holds: a free name beside that. */
export function besideExisting(path: string | undefined, ending: string, why: string): string | undefined {
  if (path === undefined || path === '-' || !isTaken(path)) return path;
  let beside = `${path}.${ending}`;
  for (let count = 2; isTaken(beside); count++) beside = `${path}.${ending}.${count}`;
  warn(`${path} is kept, ${why} is in ${beside}`);
  return beside;
}

/** Refuses an output that a compile can't have. Returns its path; undefined for standard output. */
export function codeOutput({ output, json }: { output?: string; json?: boolean }): string | undefined {
  const path = output === '-' ? undefined : output;
  if (path !== undefined && !/\.[sSo]$/.test(path)) {
    throw new UsageError(`-o ${path}: the name must end in .s or .S, for assembly, or .o, for an object file`);
  }
  if (json && path === undefined) throw new UsageError('--json needs -o, as both go to standard output');
  return path;
}

export function formatJson(value: unknown): string {
  return `${JSON.stringify(value, undefined, 2)}\n`;
}

import { accessSync, constants, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { causeOf, InputError, UsageError } from './errors.js';

type Paths = readonly (string | undefined)[];

const filesAmong = (paths: Paths): string[] =>
  paths.filter((path) => path !== undefined).filter((path) => path !== '-');

/** Equal for two names of one file; undefined for a device or a pipe, which writing does not replace. */
function identityOf(path: string): string | undefined {
  try {
    const stats = statSync(path, { bigint: true });
    return stats.isFile() ? `${stats.dev}:${stats.ino}` : undefined;
  } catch {
    return resolve(path);
  }
}

/** Refuses, before any work is done, an output that would replace an input or another output, or that has no folder. */
export function checkDestinations(inputs: Paths, outputs: Paths): void {
  const taken = new Map<string | undefined, string>();
  for (const path of filesAmong(outputs)) {
    const identity = identityOf(path);
    if (identity === undefined) continue;
    if (taken.has(identity)) throw new UsageError(`writing ${path} would replace another output; use another name`);
    taken.set(identity, path);
    try {
      accessSync(dirname(path), constants.F_OK);
    } catch (error) {
      throw new InputError(`cannot write ${path}: ${causeOf(error)}`);
    }
  }
  for (const input of taken.size > 0 ? filesAmong(inputs) : []) {
    const output = taken.get(identityOf(input));
    if (output) throw new UsageError(`writing ${output} would replace the input ${input}; use another name`);
  }
}

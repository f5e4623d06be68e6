import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';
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

export const isSameFile = (a: string | undefined, b: string | undefined): boolean =>
  a !== undefined && b !== undefined && identityOf(a) === identityOf(b);

/** By identity, the files that the command is to replace. `wasRead` is one flag that all threads share. */
type Replaced = Map<string | undefined, { readonly path: string; readonly wasRead: Uint8Array }>;

/** Workers inherit the data under this key. */
const REPLACED = 'ms.replaced';
const replaced = (): Replaced | undefined => getEnvironmentData(REPLACED) as Replaced | undefined;

const clash = (output: string, input: string): UsageError =>
  new UsageError(`writing ${output} would replace the input ${input}; use another name`);

/** For a process that runs one command: its outputs are also held against the inputs that turn up while it reads. */
export const guardOutputs = (): void => setEnvironmentData(REPLACED, new Map());

/** If not, nothing is gained by finding out what is read. */
export const replacesFiles = (): boolean => Boolean(replaced()?.size);

/** For the files that the user did not name, such as those that are included or lie in a folder. */
export function checkFoundInputs(inputs: readonly string[]): void {
  for (const input of replacesFiles() ? inputs : []) {
    const output = replaced()?.get(identityOf(input));
    if (output === undefined) continue;
    output.wasRead.fill(1);
    throw clash(output.path, input);
  }
}

/** A command may go on after one of its inputs has failed, so it asks again as it writes. */
export function checkUnread(output: string): void {
  if (replaced()?.get(identityOf(output))?.wasRead[0]) throw new UsageError(`${output} was read, and is left as it is`);
}

/** Refuses, before any work is done, an output that would replace an input or another output, or that has no folder. */
export function checkDestinations(inputs: Paths, outputs: Paths): void {
  const taken = new Map<string | undefined, string>();
  for (const path of filesAmong(outputs)) {
    const identity = identityOf(path);
    if (identity === undefined) continue;
    if (taken.has(identity)) throw new UsageError(`writing ${path} would replace another output; use another name`);
    taken.set(identity, path);
    if (existsSync(path)) replaced()?.set(identity, { path, wasRead: new Uint8Array(new SharedArrayBuffer(1)) });
    try {
      accessSync(dirname(path), constants.F_OK);
    } catch (error) {
      throw new InputError(`cannot write ${path}: ${causeOf(error)}`);
    }
  }
  for (const input of taken.size > 0 ? filesAmong(inputs) : []) {
    const output = taken.get(identityOf(input));
    if (output) throw clash(output, input);
  }
}

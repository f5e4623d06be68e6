import { statSync } from 'node:fs';
import { join, normalize, resolve } from 'node:path';
import { glob, isDynamicPattern } from 'tinyglobby';
import { InputError, UsageError } from '../errors.js';
import { FINAL_ENDINGS, filesIn } from '../kernels/files.js';

/** Every `count`th file, from the one at `index`. */
export interface Shard {
  /** From 1. */
  readonly index: number;
  readonly count: number;
}

async function filesAt(path: string): Promise<string[]> {
  const found = statSync(path, { throwIfNoEntry: false });
  if (found?.isDirectory()) {
    const names = await glob('**/*.{mir,ll,llir,bc}', { cwd: path });
    if (names.length > 0) return names.map((name) => join(path, name));
    const others = await filesIn(path, FINAL_ENDINGS);
    if (others.length > 0) return others;
    throw new InputError(`${path} holds no .mir, .ll, .llir or .bc file, and no final code or source of a kernel`);
  }
  if (found) return [path];
  if (!isDynamicPattern(path)) throw new InputError(`cannot read ${path}: no such file or directory`);
  const matches = await glob(path, { absolute: path.startsWith('/'), expandDirectories: false });
  if (matches.length === 0) throw new InputError(`no file matches ${path}`);
  return matches;
}

/** The files that paths, folders and globs name, each once, in an order that is the same on every machine. */
export async function findInputs(paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) throw new UsageError('give at least one file or folder');
  const files = new Map<string, string>();
  for (const path of paths) for (const file of await filesAt(path)) files.set(resolve(file), normalize(file));
  return [...files.values()].sort();
}

export function shardOf(files: readonly string[], shard: Shard | undefined): string[] {
  if (shard && !(Number.isInteger(shard.index) && shard.index >= 1 && shard.index <= shard.count)) {
    throw new UsageError('a shard is I/N with I from 1 to N, such as 3/16');
  }
  return files.filter((_, position) => !shard || position % shard.count === shard.index - 1);
}

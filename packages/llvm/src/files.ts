// Files that appear whole or not at all, and the folder for those that can be made again.
import { accessSync, chmodSync, lstatSync, mkdirSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { homedir, userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { LlvmError } from './error.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const temporaries = new Set<string>();

const remove = (path: string): void => rmSync(path, { recursive: true, force: true });

/**
 * The listeners of `signal-exit`, which the lock library and many programs load. Like ours, they end the process only if
 * nobody else listens, so each would wait for the other. Its versions publish their counts to one another here.
 */
const yieldingListeners = (): number =>
  (Object(process).__signal_exit_emitter__?.count ?? 0) +
  (Object(globalThis)[Symbol.for('signal-exit emitter')]?.count ?? 0);

/** A program that handles the signal itself goes on, and so does the work on the temporaries. */
function onSignal(signal: NodeJS.Signals): void {
  if (process.listenerCount(signal) > 1 + yieldingListeners()) return;
  temporaries.forEach(remove);
  process.off(signal, onSignal).kill(process.pid, signal);
}

/** Lends an unused name in `folder`. What has that name is removed afterwards, or when a signal ends the process. */
export async function withTemporary<Result>(folder: string, use: (path: string) => Result): Promise<Awaited<Result>> {
  const path = join(folder, `.ms-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
  if (temporaries.size === 0) for (const signal of SIGNALS) process.prependListener(signal, onSignal);
  temporaries.add(path);
  try {
    return await use(path);
  } finally {
    remove(path);
    temporaries.delete(path);
    if (temporaries.size === 0) for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}

/**
 * Puts at `path` what `create` makes under another name, such as a compiler's output or a link. Other processes see the
 * old file or the new one. `write-file-atomic` and `atomically` would take a part for the whole when the disk fills up.
 */
export function replaceFile(path: string, create: (partial: string) => unknown): Promise<void> {
  mkdirSync(dirname(path), { recursive: true });
  // Beside the file, because a rename is atomic only within one file system.
  return withTemporary(dirname(path), async (partial) => {
    await create(partial);
    await rename(partial, path);
  });
}

/** Writes a user's file whole or not at all. A link, a device or a pipe stays one, and a file keeps its mode. */
export async function writeWhole(path: string, data: string | Uint8Array): Promise<void> {
  accessSync(dirname(path));
  const existing = statSync(path, { throwIfNoEntry: false });
  if (existing && !existing.isFile()) return writeFileSync(path, data);
  await replaceFile(existing ? realpathSync(path) : path, (partial) => {
    writeFileSync(partial, data);
    if (existing) chmodSync(partial, existing.mode);
  });
}

/** A folder that only the user can change, with no space in its path. */
export function privateDirectory(): string {
  const uid = process.getuid?.();
  const folder = `/tmp/ms-${uid}`;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  if (stats.isDirectory() && stats.uid === uid && !(stats.mode & 0o077)) return folder;
  throw new LlvmError(`${folder} is not private to you; remove it, or set XDG_CACHE_HOME to a path without spaces`);
}

/** The folder for what can be made again: `ms` under `XDG_CACHE_HOME` or `~/.cache`. */
export function cacheDirectory(): string {
  try {
    return join(process.env.XDG_CACHE_HOME || join(homedir() || userInfo().homedir, '.cache'), 'ms');
  } catch {
    // In a container, a user may have no home.
    return join(privateDirectory(), 'cache');
  }
}

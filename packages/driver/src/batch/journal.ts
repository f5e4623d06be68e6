import { appendFileSync, closeSync, fstatSync, ftruncateSync, openSync, realpathSync, statSync } from 'node:fs';
import { writeWhole } from '@ms/llvm/internal/files';
import { lockFile } from '@ms/llvm/internal/lock';
import { causeOf, InputError, onFile, UsageError } from '../errors.js';
import type { BatchRecord } from './records.js';
import { type Conditions, type Recovered, recover } from './recovery.js';

/** A run's file, which grows a whole input at a time and survives a kill at any byte. It has one writer at a time. */
export interface Journal {
  /** What the run that is resumed holds. */
  readonly earlier: Recovered | undefined;
  /** A run that is to be overwritten stays until there is a measurement to put in its place. */
  append(records: readonly BatchRecord[]): void;
  /** Whether that run is still there. */
  isKept(): boolean;
  /** Puts these in the place of all that it holds, in one step. Nothing can be appended after that. */
  replace(records: readonly BatchRecord[]): Promise<void>;
  close(): Promise<void>;
}

export interface JournalMode {
  /** Finishes the run in the output file, or replaces it. Without one of these, an existing run is left alone. */
  readonly resume?: boolean;
  readonly overwrite?: boolean;
}

const LOCKING = { staleMs: 2500, waitMs: 4000 };

export const linesOf = (records: readonly BatchRecord[]): string =>
  records.map((one) => `${JSON.stringify(one)}\n`).join('');

function lockRun(path: string): Promise<() => Promise<void>> {
  // A run that was suspended can lose its lock. It finds that out when it next appends.
  return lockFile(realpathSync(path), LOCKING).catch((error) => {
    const cause = error.code === 'ELOCKED' ? "another 'ms batch' is writing it" : causeOf(error);
    throw new InputError(`cannot write ${path}: ${cause}`);
  });
}

/** Only `resume` needs the conditions. */
export async function openJournal(
  path: string | undefined,
  mode: JournalMode,
  conditions?: Conditions,
): Promise<Journal | undefined> {
  if (mode.resume && mode.overwrite) throw new UsageError('--overwrite cannot be used with --resume');
  if (path === undefined && mode.resume)
    throw new UsageError('--resume needs the file of the earlier run: give it with -o');
  if (path === undefined) return undefined;

  const descriptor = onFile('write', path, () => openSync(path, 'a'));
  const isFile = statSync(path).isFile();
  const release = isFile ? await lockRun(path) : undefined;
  const { size } = fstatSync(descriptor);
  const close = async (): Promise<void> => {
    closeSync(descriptor);
    await release?.();
  };
  if (size > 0 && !mode.resume && !mode.overwrite) {
    await close();
    throw new UsageError(`${path} already exists; add --resume to finish that run, or --overwrite to replace it`);
  }
  const earlier =
    size > 0 && mode.resume && conditions
      ? await recover(path, conditions).catch((error) => close().then(() => Promise.reject(error)))
      : undefined;
  let length = earlier?.length ?? 0;
  const cut = (): void => onFile('write', path, () => ftruncateSync(descriptor, length));
  const write = (records: readonly BatchRecord[]): void =>
    onFile('write', path, () => {
      if (isFile && fstatSync(descriptor).size !== length) throw new Error('something else has written to it');
      const lines = linesOf(records);
      appendFileSync(descriptor, lines);
      length += Buffer.byteLength(lines);
    });
  let held: BatchRecord[] | undefined = isFile && size > 0 && mode.overwrite ? [] : undefined;
  if (isFile && !held) cut();
  return {
    earlier,
    append(records) {
      if (held === undefined) return write(records);
      held = held.concat(records);
      if (records.every((record) => 'error' in record)) return;
      cut();
      write(held);
      held = undefined;
    },
    isKept: () => held !== undefined,
    replace: (records) =>
      writeWhole(path, linesOf(records)).catch((error) => {
        throw new InputError(`cannot write ${path}: ${causeOf(error)}`);
      }),
    close,
  };
}

import { appendFileSync, closeSync, fstatSync, ftruncateSync, openSync, statSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { causeOf, InputError, UsageError } from '../errors.js';
import { writeOutput } from '../output.js';
import { type BatchRecord, parseRecord, readLines } from './records.js';

/** A run's file, which grows a whole input at a time and survives a kill at any byte. */
export interface Journal {
  has(file: string, strategy: string): boolean;
  append(records: readonly BatchRecord[]): Promise<void>;
  close(): void;
}

export interface JournalMode {
  readonly resume?: boolean;
  readonly overwrite?: boolean;
}

const keyOf = (file: string, strategy: string): string => `${file}\0${strategy}`;

const linesOf = (records: readonly BatchRecord[]): string => records.map((one) => `${JSON.stringify(one)}\n`).join('');

const OPENING = '{"version":';

/** What an earlier run finished, and how many bytes hold it. What follows them was cut short. */
async function recover(
  path: string,
  optionsOf: ReadonlyMap<string, object>,
): Promise<{ done: Set<string>; length: number }> {
  const done = new Set<string>();
  let length = 0;
  let offset = 0;
  let group = { key: '', missing: 0 };
  for await (const { text, where, bytes, isWhole } of readLines(path)) {
    offset += bytes;
    if (!isWhole && (text.startsWith(OPENING) || OPENING.startsWith(text))) break;
    if (!text) continue;
    const record = parseRecord(text, where);
    const options = optionsOf.get(record.strategy);
    if (options && !isDeepStrictEqual(options, record.options)) {
      throw new UsageError(
        `${where}: '${record.strategy}' was run with ${JSON.stringify(record.options)}, ` +
          `and now has ${JSON.stringify(options)}; resume with the same options, or write to another file`,
      );
    }
    const key = keyOf(record.file, record.strategy);
    if (group.missing === 0) group = { key, missing: 'error' in record ? 1 : record.functions };
    if (key !== group.key) throw new InputError(`${where}: records are missing before this line; run the batch afresh`);
    if (--group.missing > 0) continue;
    done.add(key);
    length = offset;
  }
  return { done, length };
}

/** `optionsOf` gives each strategy's options, which a resumed run must share with the earlier one. */
export async function openJournal(
  path: string | undefined,
  mode: JournalMode,
  optionsOf: ReadonlyMap<string, object>,
): Promise<Journal> {
  if (path === undefined || path === '-') {
    if (mode.resume) throw new UsageError('--resume needs the file of the earlier run: give it with -o');
    return { has: () => false, append: (records) => writeOutput(path, linesOf(records)), close() {} };
  }

  const existing = statSync(path, { throwIfNoEntry: false });
  const size = existing?.isFile() ? existing.size : 0;
  if (size > 0 && !mode.resume && !mode.overwrite) {
    throw new UsageError(`${path} already exists; add --resume to finish that run, or --overwrite to replace it`);
  }
  const earlier = size > 0 && mode.resume ? await recover(path, optionsOf) : undefined;
  const writing = <T>(action: () => T): T => {
    try {
      return action();
    } catch (error) {
      throw new InputError(`cannot write ${path}: ${causeOf(error)}`);
    }
  };
  const descriptor = writing(() => openSync(path, 'a'));
  if (fstatSync(descriptor).isFile()) writing(() => ftruncateSync(descriptor, earlier?.length ?? 0));
  return {
    has: (file, strategy) => earlier?.done.has(keyOf(file, strategy)) ?? false,
    append: async (records) => writing(() => appendFileSync(descriptor, linesOf(records))),
    close: () => closeSync(descriptor),
  };
}

// Reads the file of an earlier run, to go on where it stopped.
import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { InputError, UsageError } from '../errors.js';
import { buildOfMs } from '../identity.js';
import { installedLlvm } from '../input/llvm.js';
import { isPortable, type ModuleOptions } from '../plugins/files.js';
import { warn } from '../warnings.js';
import { type BatchRecord, parseRecord, readLines } from './records.js';

/** What decides the results of the run that resumes. The earlier one must have had the same. */
export interface Conditions {
  /** By label. `modules` is the digest of its plug-ins and models. */
  readonly strategies: ReadonlyMap<
    string,
    { readonly options: ModuleOptions; readonly recorded: object; readonly modules: string | undefined }
  >;
  /** Those of all shards. */
  readonly files: ReadonlySet<string>;
  inputDigest(file: string): string | undefined;
}

export interface Recovered {
  /** By strategy: the files that it has finished. */
  readonly done: ReadonlyMap<string, ReadonlySet<string>>;
  /** How many bytes hold those. What follows them was cut short. */
  readonly length: number;
  readonly hasMeasurements: boolean;
  /** The first. */
  readonly failure: string | undefined;
}

const OPENING = '{"version":';

function checkStrategy({ strategy, options, digests }: BatchRecord, where: string, conditions: Conditions): void {
  const now = conditions.strategies.get(strategy);
  if (now && !isPortable(now.options)) {
    throw new UsageError(
      `${where}: '${strategy}' has a plug-in that is given as a value, so nothing shows that it is unchanged; ` +
        'to resume a run, give each plug-in as the path of its file',
    );
  }
  if (now && !isDeepStrictEqual(now.recorded, options)) {
    throw new UsageError(
      `${where}: '${strategy}' was run with ${JSON.stringify(options)}, ` +
        `and now has ${JSON.stringify(now.recorded)}; resume with the same options, or write to another file`,
    );
  }
  if (now && digests && now.modules !== digests.modules) {
    throw new UsageError(
      `${where}: a plug-in or model of '${strategy}' has changed since this record was made; ` +
        'give the new version a --label of its own, or start again with --overwrite',
    );
  }
}

async function checkTools({ strategy, ms, llvm }: BatchRecord, where: string, conditions: Conditions): Promise<void> {
  if (!conditions.strategies.has(strategy)) return;
  const other =
    (ms && ms !== buildOfMs() && 'another build of ms') ||
    (llvm && llvm !== (await installedLlvm()).version && `LLVM ${llvm}`);
  if (other)
    throw new UsageError(
      `${where}: this record was made with ${other}; start again with --overwrite, or write to another file`,
    );
}

function checkInput({ file, digests }: BatchRecord, where: string, now: string | undefined): void {
  if (digests?.input === undefined || now === undefined || now === digests.input) return;
  throw new UsageError(
    `${where}: ${file} has changed since this record was made; ` +
      "delete that file's records to measure it again, or start again with --overwrite",
  );
}

/** Under a second name, a file would be measured again and count twice. */
function checkName({ file, digests }: BatchRecord, where: string, { files, inputDigest }: Conditions): void {
  if (files.has(file)) return;
  const [path, name, isGone] = [resolve(file), basename(file), !existsSync(file)];
  const isSame = (other: string): boolean =>
    isGone ? digests?.input !== undefined && inputDigest(other) === digests.input : resolve(other) === path;
  const alias = [...files].find((other) => basename(other) === name && isSame(other));
  if (alias === undefined) return;
  throw new UsageError(
    `${where}: ${alias} was measured as ${file}; resume with the same paths from the same folder, or write to another file`,
  );
}

export async function recover(path: string, conditions: Conditions): Promise<Recovered> {
  const done = new Map<string, Set<string>>();
  let length = 0;
  let offset = 0;
  let hasMeasurements = false;
  let failure: string | undefined;
  let group = { file: '', strategy: '', missing: 0 };
  let inputDigest: string | undefined;
  for await (const { text, where, bytes, isWhole } of readLines(path)) {
    offset += bytes;
    if (!isWhole && (text.startsWith(OPENING) || OPENING.startsWith(text))) break;
    if (!text) continue;
    const record = parseRecord(text, where);
    const { file, strategy } = record;
    if (!record.digests) warn(`${path} has records without digests, so changed files cannot be noticed for those`);
    if (file !== group.file) {
      checkName(record, where, conditions);
      inputDigest = conditions.inputDigest(file);
    }
    checkStrategy(record, where, conditions);
    await checkTools(record, where, conditions);
    checkInput(record, where, inputDigest);
    if (group.missing === 0) group = { file, strategy, missing: 'error' in record ? 1 : record.functions };
    if (file !== group.file || strategy !== group.strategy) {
      throw new InputError(`${where}: records are missing before this line; run the batch afresh`);
    }
    if (--group.missing > 0) continue;
    done.set(strategy, (done.get(strategy) ?? new Set<string>()).add(file));
    length = offset;
    if ('error' in record) failure ??= record.error;
    else hasMeasurements = true;
  }
  return { done, length, hasMeasurements, failure };
}

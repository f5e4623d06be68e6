import { availableParallelism } from 'node:os';
import { pMapIterable } from 'p-map';
import { type Control, call, type Progress, type Warned } from '../call.js';
import { InputError } from '../errors.js';
import { withPlainTarget } from '../input/host.js';
import type { StrategyChoice } from '../options.js';
import { createThreads, type Pool } from '../pool.js';
import { warn } from '../warnings.js';
import { InputFile, inputDigest } from './input-file.js';
import { findInputs, type Shard, shardOf } from './inputs.js';
import { type JournalMode, openJournal } from './journal.js';
import { checkOutput, type Entrant, entrantsOf, variantsOf } from './plan.js';
import type { BatchRecord } from './records.js';
import type { Search } from './sweep.js';
import type { Entry, MeasureOptions } from './variants.js';

/** Options of {@link batch}. The changes to a strategy that stand here apply to all. */
export interface BatchOptions extends Omit<MeasureOptions, 'strategy'>, Search, JournalMode, Control<Progress> {
  /** By default, the target's own alone. */
  readonly strategies?: readonly (StrategyChoice | Entry)[];
  /** The file of the run, which grows as it goes. */
  readonly output?: string;
  /** Gets each file's records, in order. */
  readonly onRecords?: (records: readonly BatchRecord[]) => unknown;
  readonly shard?: Shard;
  /** The most worker threads; by default, one for each core. */
  readonly jobs?: number;
}

/** The result of {@link batch}. */
export interface Batch {
  /** Empty with `output` or `onRecords`, so that memory does not grow with the run. */
  readonly records: readonly BatchRecord[];
  /** How many files this call took, and how many an earlier one had finished. */
  readonly files: number;
  readonly resumed: number;
  readonly measurements: number;
  readonly failures: number;
}

/** How many files per thread may finish while an earlier one, whose records must come first, is still running. */
const LEAD = 64;

/** Measures each function of many files under each strategy. A path is a file, a folder or a glob. */
export function batch(paths: string | readonly string[], options: BatchOptions = {}): Promise<Warned<Batch>> {
  const {
    strategies = ['default'],
    output,
    resume,
    overwrite,
    shard,
    jobs = availableParallelism(),
    ...rest
  } = options;
  const { signal, onProgress, onWarning, onRecords, search, trials, ...asked } = rest;
  let threads: Pool[] = [];
  return call(options, async () => {
    const common = await withPlainTarget(asked);
    const all = await findInputs([paths].flat());
    const files = shardOf(all, shard);
    threads = await createThreads(Math.max(1, Math.min(jobs, files.length)));
    const trying = { thread: threads[threads.length - 1], signal };
    const variants = await variantsOf(strategies, { ...common, search, trials }, all, trying);
    await checkOutput(output, variants, all);
    const entrants = await entrantsOf(variants, files, trying);
    const conditions = { strategies: new Map(entrants.map((it) => [it.label, it])), files: new Set(all), inputDigest };
    const journal = await openJournal(output, { resume, overwrite }, conditions);
    const earlier = journal?.earlier;
    const wanted = (file: string): Entrant[] => entrants.filter(({ label }) => !earlier?.done.get(label)?.has(file));
    const remaining = files.filter((file) => wanted(file).length > 0);
    const free = [...threads];
    const isTimed = common.metric?.includes('milliseconds') || !variants.some(({ sweep }) => sweep);
    const kept: BatchRecord[] = [];
    const counts = { measurements: 0, failures: 0 };
    let done = 0;
    let failure = earlier?.failure;
    const report = (): void => onProgress?.({ done: done++, total: remaining.length });
    const measure = async (path: string): Promise<BatchRecord[]> => {
      const thread = free.pop() as Pool;
      const file = new InputFile(path, common, wanted(path).length > 1);
      const records: BatchRecord[][] = [];
      for (const entrant of wanted(path)) {
        records.push(await file.recordsOf(entrant, thread, { keeps: isTimed ? undefined : 'until-next', signal }));
      }
      free.push(thread);
      report();
      return records.flat();
    };
    try {
      report();
      for await (const records of pMapIterable(remaining, measure, { concurrency: jobs, backpressure: LEAD * jobs })) {
        signal?.throwIfAborted();
        for (const record of records) {
          counts['error' in record ? 'failures' : 'measurements']++;
          if (!('error' in record)) continue;
          failure ??= record.error;
          warn(`${record.file} under ${record.strategy}: ${record.error}`);
        }
        journal?.append(records);
        await onRecords?.(records);
        if (!journal && !onRecords) kept.push(...records);
      }
      if (failure && counts.measurements === 0 && !earlier?.hasMeasurements)
        throw new InputError(`no file could be measured: ${failure}`);
      if (journal?.isKept()) throw new InputError(`there is nothing to measure, so ${output} is left as it is`);
    } finally {
      await journal?.close();
    }
    return { records: kept, files: remaining.length, resumed: files.length - remaining.length, ...counts };
  }).finally(() => Promise.all(threads.map((thread) => thread.close())));
}

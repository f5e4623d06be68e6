import { availableParallelism } from 'node:os';
import { bridgePlugin } from '@ms/llvm/internal';
import { pMapIterable } from 'p-map';
import { type Control, call, type Progress, type Warned } from '../call.js';
import { checkDestinations } from '../destinations.js';
import { failureOf, InputError, UsageError } from '../errors.js';
import { buildOfMs, digestOf, modulesDigest } from '../identity.js';
import { withPlainTarget } from '../input/host.js';
import { isFinal, isMir, kindAt } from '../input/kind.js';
import { installedLlvm } from '../input/llvm.js';
import { readSource } from '../input/mir.js';
import { type Request, requestFor } from '../input/request.js';
import { checkTarget } from '../input/target.js';
import { launchFileOf } from '../input/triton.js';
import { checkNumbers, llcSchedulerOf, type StrategyChoice } from '../options.js';
import { isPortable, moduleFiles } from '../plugins/files.js';
import { createPool, type Pool, THIS_THREAD } from '../pool.js';
import { loadScheduler } from '../schedule/scheduler.js';
import { warn } from '../warnings.js';
import { findInputs, type Shard } from './inputs.js';
import { type JournalMode, openJournal } from './journal.js';
import type { FunctionResult } from './metrics.js';
import { type BatchRecord, RECORD_VERSION } from './records.js';
import { type Entry, type MeasureOptions, type Variant, variantsOf } from './variants.js';

/** Options of {@link batch}. The changes to a strategy that stand here apply to all. */
export interface BatchOptions extends Omit<MeasureOptions, 'strategy'>, JournalMode, Control<Progress> {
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

/** A variant, with the digest of its plug-ins and models. */
interface Entrant extends Variant {
  readonly modules: string | undefined;
}

/** How many files per thread may finish while an earlier one, whose records must come first, is still running. */
const LEAD = 64;

/** With a limit below 2 GiB, V8 collects when a heap has doubled, and not only when it has grown fourfold. */
const LEAN_HEAP_MB = 2000;

const inputDigest = (file: string): string | undefined =>
  digestOf([file, (/\.(llir|amdgcn|hsaco)$/.test(file) && launchFileOf(file)) || []].flat());

/** Only what several tasks need is read here. */
async function prepare(file: string, common: MeasureOptions, isShared: boolean) {
  if (isFinal(kindAt(file))) return { request: { ...common, file } as Request & MeasureOptions, source: undefined };
  const request = await requestFor(file, common);
  return { request, source: isShared || request.ir ? await readSource(request) : undefined };
}

async function measureOn(
  pool: Pool,
  job: Awaited<ReturnType<typeof prepare>>,
  signal?: AbortSignal,
): Promise<FunctionResult[]> {
  const { timeout } = job.request;
  const limits = { signal, timeoutMs: timeout && timeout * 1000 };
  return (isPortable(job.request) ? pool : THIS_THREAD).run('measure', job, limits).catch(async (error) => {
    if (failureOf(error).code !== 'memory') throw error;
    const roomy = await createPool(1);
    return roomy.run('measure', job, limits).finally(roomy.close);
  });
}

async function recordsOf(file: string, entrants: Entrant[], common: MeasureOptions, pool: Pool, signal?: AbortSignal) {
  const input = inputDigest(file);
  const prepared = prepare(file, common, entrants.length > 1);
  const records: BatchRecord[] = [];
  for (const { label, options, recorded, modules } of entrants) {
    const head = { version: RECORD_VERSION, file, strategy: label } as const;
    const tail = { options: recorded, digests: { input, modules }, ms: buildOfMs() };
    try {
      const { request, source } = await prepared;
      const llvm = (request.llvm ?? (llcSchedulerOf(options) ? await installedLlvm() : undefined))?.version;
      const { strategy, mutation, set, direction, seed, aliasAnalysis, model, llvmRelease } = options;
      const changes = { strategy, mutation, set, direction, seed, aliasAnalysis, model, llvmRelease };
      const own = { ...request, ...changes, effort: undefined };
      const results = await measureOn(pool, { request: own, source }, signal);
      for (const one of results) records.push({ ...head, functions: results.length, ...one, ...tail, llvm });
    } catch (error) {
      const { message, code } = failureOf(error);
      if (code === 'usage' || signal?.aborted) throw error;
      records.push({ ...head, error: message, ...tail });
    }
  }
  return records;
}

/** Finds what would fail for every file. */
async function checkedEntrants(variants: readonly Variant[], files: string[], output: string | undefined) {
  const modules = await Promise.all(variants.map(({ options }) => moduleFiles(options)));
  checkDestinations([...files, ...files.map(launchFileOf), ...modules.flat()], [output]);
  for (const { options } of variants) {
    const notIr = options.final ? files.find(isMir) : undefined;
    if (notIr) throw new UsageError(`--final needs .ll or .bc files, as MIR cannot be compiled faithfully: ${notIr}`);
    checkNumbers(options);
    checkTarget(options);
    if (options.final || llcSchedulerOf(options)) await installedLlvm();
    if (llcSchedulerOf(options)) continue;
    await loadScheduler(options);
    // Its first build would count towards a file's time.
    if (options.final) await bridgePlugin(await installedLlvm());
  }
  return variants.map((variant, index): Entrant => ({ ...variant, modules: modulesDigest(modules[index]) }));
}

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
  const { signal, onProgress, onWarning, onRecords, ...asked } = rest;
  return call(options, async () => {
    const common = await withPlainTarget(asked);
    const variants = variantsOf(strategies, common);
    const files = await findInputs([paths].flat(), shard);
    const entrants = await checkedEntrants(variants, files, output);
    const conditions = { strategies: new Map(entrants.map((it) => [it.label, it])), inputDigest };
    const journal = await openJournal(output, { resume, overwrite }, conditions);
    const wanted = (file: string): Entrant[] => entrants.filter(({ label }) => !journal?.has(file, label));
    const remaining = files.filter((file) => wanted(file).length > 0);
    const pool = await createPool(Math.min(jobs, remaining.length), LEAN_HEAP_MB);
    const kept: BatchRecord[] = [];
    const counts = { measurements: 0, failures: 0 };
    let done = 0;
    const report = (): void => onProgress?.({ done: done++, total: remaining.length });
    try {
      report();
      const measure = (file: string) => recordsOf(file, wanted(file), common, pool, signal).finally(report);
      for await (const records of pMapIterable(remaining, measure, { concurrency: jobs, backpressure: LEAD * jobs })) {
        signal?.throwIfAborted();
        for (const record of records) {
          counts['error' in record ? 'failures' : 'measurements']++;
          if ('error' in record) warn(`${record.file} under ${record.strategy}: ${record.error}`);
        }
        journal?.append(records);
        await onRecords?.(records);
        if (!journal && !onRecords) kept.push(...records);
      }
    } finally {
      await journal?.close();
      await pool.close();
    }
    const resumed = files.length - remaining.length;
    if (counts.failures > 0 && counts.measurements + resumed === 0) throw new InputError('no file could be measured');
    return { records: kept, files: remaining.length, resumed, ...counts };
  });
}

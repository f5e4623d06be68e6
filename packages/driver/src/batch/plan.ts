// What a batch or a watch is to measure: its files, and its strategies with their sweeps multiplied out.
import { existsSync, statSync } from 'node:fs';
import { bridgePlugin } from '@ms/llvm/internal';
import type { OptionSpec } from '@ms/scheduler';
import { checkPlanOptions } from '../build/plan.js';
import { checkDestinations } from '../destinations.js';
import { DriverError, failureOf, UsageError } from '../errors.js';
import { modulesDigest } from '../identity.js';
import { isFinal, isMir, kindAt } from '../input/kind.js';
import { installedLlvm } from '../input/llvm.js';
import { requestFor } from '../input/request.js';
import { checkTarget } from '../input/target.js';
import { launchFileOf } from '../input/triton.js';
import { checkNumbers, judged, llcSchedulerOf, type StrategyChoice, withStrategy } from '../options.js';
import { isPortable, moduleFiles, pluginsOf } from '../plugins/files.js';
import { type Pool, THIS_THREAD } from '../pool.js';
import type { MeasureJob } from './measure-file.js';
import { checkMetrics } from './metrics.js';
import { isRun } from './records.js';
import { fixedAmong, type Search, sweepOf } from './sweep.js';
import type { TrialJob } from './trial.js';
import { type Entry, entryOf, type MeasureOptions, nameOf, type Variant, variantOf } from './variants.js';

/** A variant, with the digest of its plug-ins and models. */
export interface Entrant extends Variant, Pick<MeasureJob, 'conditions'> {
  readonly modules: string | undefined;
}

/** Where plug-ins are tried: off the calling thread, which one that hangs, exits or throws later would take with it. */
export interface Trying extends Pick<TrialJob, 'edition'> {
  readonly thread: Pool;
  readonly signal: AbortSignal | undefined;
}

/** In seconds. A plug-in is compiled as it loads, which a short limit for each file does not allow for. */
const LOADING = { least: 10, byDefault: 600 };

async function tried(job: TrialJob, { thread, signal, edition }: Trying): Promise<Record<string, OptionSpec>> {
  const plugins = pluginsOf(job.options);
  const seconds = Math.max(LOADING.least, job.options.timeout ?? LOADING.byDefault);
  const pool = plugins.length > 0 && isPortable(job.options) ? thread : THIS_THREAD;
  try {
    return await pool.run(
      'trial',
      { ...job, edition: pool === thread ? edition : undefined },
      { signal, timeoutMs: seconds * 1000 },
    );
  } catch (error) {
    if (failureOf(error).code !== 'timeout' || pool !== thread) throw error;
    throw new DriverError(`${plugins.join(' or ')} did not load within ${seconds} s`, 'timeout');
  }
}

/** `files` are those of all shards. A search changes the last strategy, unless others have ranges. */
export async function variantsOf(
  strategies: readonly (StrategyChoice | Entry)[],
  { search, trials, ...common }: MeasureOptions & Search,
  files: readonly string[],
  trying: Trying,
): Promise<Variant[]> {
  if (strategies.length === 0) throw new UsageError('give at least one strategy');
  if (trials !== undefined && search === undefined) throw new UsageError('--trials is for --search METRIC');
  checkMetrics([...(common.metric ?? []), ...(search ? [search] : [])], common.final);
  const metric = common.metric && search ? [...new Set([search, ...common.metric])] : common.metric;
  const fixed = { ...common, metric, set: fixedAmong(common.set) };
  const entries = strategies.map(entryOf);
  const settingsOf = (entry: Entry): string[] => [...(common.set ?? []), ...(entry.set ?? [])];
  const hasRanges = (entry: Entry): boolean => fixedAmong(settingsOf(entry)).length < settingsOf(entry).length;
  const variants: Variant[] = [];
  for (const entry of entries) {
    const base = { ...entry, set: fixedAmong(entry.set) };
    const plain = variantOf(base, fixed);
    const isSearched = entries.some(hasRanges) ? hasRanges(entry) : entry === entries.at(-1);
    const how = { search: isSearched ? search : undefined, trials, seed: common.seed };
    const sweep = await sweepOf(settingsOf(entry), how, () => tried({ options: plain.options, files }, trying));
    // The first strategy is what the others are compared with, and a setting that was drawn at random is no baseline.
    if (sweep === undefined || (search && entry === entries[0])) variants.push(plain);
    for (const set of sweep ?? []) {
      const label = entry.label && [entry.label, ...set].join(' ');
      variants.push({ ...variantOf({ ...base, label, set: [...base.set, ...set] }, fixed), sweep: { metric: search } });
    }
  }
  const twice = variants.find(({ label }, index) => variants.findIndex((other) => other.label === label) < index);
  if (twice) throw new UsageError(`two strategies are called '${twice.label}'; give one a --label`);
  return variants;
}

async function conditionsOf({ options }: Variant): Promise<Entrant['conditions']> {
  const { strategy, postRaStrategy, aliasAnalysis, seed, llvmRelease, direction, model } = options;
  const judge = judged(options).model;
  const second = postRaStrategy ?? (strategy === 'interleave' ? strategy : undefined);
  const digestOf = async (used: MeasureOptions) => modulesDigest(await moduleFiles(used));
  return {
    judging: JSON.stringify([judge, await digestOf({ model: judge }), aliasAnalysis]),
    compiling: JSON.stringify([
      llcSchedulerOf(options) && [strategy, direction],
      second && [nameOf(second), model, seed, llvmRelease, await digestOf({ strategy: second, model })],
    ]),
  };
}

/** By variant, the files of its plug-ins and models. The settings of a sweep share theirs. */
export function modulesOf(variants: readonly Variant[]): Promise<string[][]> {
  return Promise.all(variants.map(({ options }) => moduleFiles(options)));
}

/** Finds what would fail for every file. */
export async function entrantsOf(
  variants: readonly Variant[],
  files: readonly string[],
  trying: Trying,
): Promise<Entrant[]> {
  const modules = await modulesOf(variants);
  const conditions = await Promise.all(variants.map(conditionsOf));
  const entrants: Entrant[] = [];
  for (const [index, variant] of variants.entries()) {
    const { options } = variant;
    const { final, postRaStrategy } = options;
    const notIr = final && index === 0 ? files.find(isMir) : undefined;
    if (notIr) throw new UsageError(`--final needs .ll or .bc files, as MIR cannot be compiled faithfully: ${notIr}`);
    if (postRaStrategy && !final) throw new UsageError('--post-ra-strategy changes only the final code; add --final');
    checkNumbers(options);
    checkPlanOptions(options);
    checkTarget(options);
    if (final || llcSchedulerOf(options)) await installedLlvm();
    if (!llcSchedulerOf(options)) await tried({ options }, trying);
    if (postRaStrategy) await tried({ options: withStrategy(options, postRaStrategy) }, trying);
    // Its first build would count towards a file's time.
    if (final && (postRaStrategy || !llcSchedulerOf(options))) await bridgePlugin(await installedLlvm());
    entrants.push({ ...variant, modules: modulesDigest(modules[index]), conditions: conditions[index] });
  }
  return entrants;
}

/** A run's file is cut short before the inputs are read, so what they include has to be found first. */
export async function checkOutput(output: string | undefined, variants: readonly Variant[], files: readonly string[]) {
  checkDestinations([...files, ...files.map(launchFileOf), ...(await modulesOf(variants)).flat()], [output]);
  if (output === undefined || !existsSync(output) || !statSync(output).isFile() || (await isRun(output))) return;
  const [{ options }] = variants;
  for (const file of files.filter((each) => !isMir(each))) {
    try {
      if (kindAt(file) === 'source') await requestFor(file, options);
      if (!isFinal(kindAt(file))) continue;
      const { eachKernelFile, loadOptionsOf } = await import('../kernels/index.js');
      await eachKernelFile(file, loadOptionsOf(options), () => {});
    } catch (error) {
      if (failureOf(error).code === 'usage') throw error;
    }
  }
}

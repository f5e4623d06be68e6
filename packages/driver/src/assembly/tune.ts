// Tunes assembly or a code object, through the loop that IR goes through.

import { basename } from 'node:path';
import { readAssembly, repairAssembly } from '@ms/assembly';
import { assemble } from '@ms/llvm/internal';
import type { Outcome, TuneAssemblyOptions } from '@ms/search';
import { optionsFor, versionsIn } from '@ms/search/internal';
import { timeAssembly } from '@ms/timing';
import type { Code } from '../build/build.js';
import { DriverError, failureOf, UsageError } from '../errors.js';
import { installedLlvm } from '../input/llvm.js';
import { tritonWavesOf } from '../input/triton.js';
import { withFits } from '../kernels/traces.js';
import { type Options, timingOf } from '../options.js';
import { isPortable } from '../plugins/files.js';
import { createPool, type Pool, THIS_THREAD } from '../pool.js';
import { judge } from '../tune/judges.js';
import type { TuneOptions } from '../tune/options.js';
import { rankedOf, type Tuned } from '../tune/result.js';
import { warn } from '../warnings.js';
import { assemblyProfile, createReorderer } from './compiler.js';
import { type Editable, readEditable } from './editable.js';
import type { StrategyJob } from './strategy.js';

/** An estimate of the seconds that a search takes at the usual effort, over the share of a budget that it may have. */
const BUDGET_PER_EFFORT = 40;

function checkFitsAssembly(file: string, { goal, waves, start, baseline, saves }: TuneOptions): void {
  const given = { [`goal ${goal}`]: goal === 'occupancy', waves, start, baseline, save: saves };
  const [option] = Object.entries(given).find(([, value]) => value) ?? [];
  if (option) throw new UsageError(`--${option} needs IR or source code, and ${file} is final code`);
}

/** The text in the order of the user's strategy, if the options name one. */
async function ownOrder(job: StrategyJob, pool: Pool, signal: AbortSignal | undefined): Promise<string | undefined> {
  const { strategy, mutation, set, direction, timeout } = job.options;
  if ([strategy, mutation, set, direction].every((it) => it === undefined)) return undefined;
  const limits = { signal, timeoutMs: timeout && timeout * 1000 };
  return (isPortable(job.options) ? pool : THIS_THREAD).run('strategy', job, limits).catch((error) => {
    if (failureOf(error).code !== 'timeout') throw error;
    throw new DriverError(`${job.reading.file}: the strategy was stopped after ${timeout} s`, 'timeout');
  });
}

function assemblerFor({ text, reading }: Editable, cpu: string, { mtriple, mattr, timeout }: Options) {
  const triple = /\.amdgcn_target "(amdgcn-\w*-\w*)/.exec(text)?.[1] ?? mtriple ?? 'amdgcn-amd-amdhsa';
  const target = { triple, cpu, features: mattr, timeoutMs: timeout && timeout * 1000 };
  // The input is assembled first, so an error that is the user's has the input's line.
  return async (assembly: string): Promise<Uint8Array> =>
    assemble(await installedLlvm(), assembly, target, assembly === text ? reading.file : `${reading.file} (as tuned)`);
}

async function pageOf(file: string, texts: Record<'tuned' | 'input', string>, options: TuneAssemblyOptions) {
  const { reportWithBuilds } = await import('@ms/report/internal');
  const input = readAssembly(texts.input, options);
  const builds = Object.entries(texts).map(([label, assembly]) => {
    const read = readAssembly(assembly, options);
    const timing = timeAssembly(read, { ...optionsFor(read, input, options), timeline: true, ranges: true });
    return { label, assembly, timing, attributeWaves: tritonWavesOf(file) };
  });
  return reportWithBuilds([], builds, basename(file));
}

export async function tuneFinalCode(file: string, options: TuneOptions & { readonly jobs: number }): Promise<Tuned> {
  const { signal, onProgress, onWarning, measure, ...asked } = options;
  const { budget, top, strategy, effort = Math.min(1, (budget ?? Infinity) / BUDGET_PER_EFFORT) } = asked;
  checkFitsAssembly(file, options);
  const editable = await readEditable(file, await withFits(asked), true);
  const { reading, launched, encoding } = editable;
  const { text, repaired } = repairAssembly(editable.text, reading);
  for (const { line, message } of repaired.slice(0, 1))
    warn(`${reading.file}:${line}: the input is unsafe, so it was repaired first: ${message}`);
  const [given, safe] = [editable.text, text].map((each) => readAssembly(each, reading));
  const settings = { ...optionsFor(safe, given, { ...reading, ...timingOf(launched) }), effort };
  const pool = await createPool(options.jobs);
  try {
    const own = await ownOrder({ text, reading, options: launched }, pool, signal);
    const compiler = await createReorderer(text, settings, {
      pool,
      signal,
      assemble: options.object ? assemblerFor(editable, safe.cpu, asked) : undefined,
      isMeasured: measure !== undefined,
    });
    compiler.warnings.forEach(warn);
    const maker = (typeof strategy === 'string' ? strategy : strategy?.name) ?? 'default';
    const starts = own === undefined ? [] : [compiler.planOf(versionsIn(own, text, settings), maker)];
    const verdict = await judge(compiler, 'speed', options, { profile: assemblyProfile(top), starts });
    const { product, runnersUp = [], candidates, failures, measurement, measures = [] } = verdict;
    const codeOf = ({ assembly, object }: Code): Code => ({ assembly, object });
    const functions = verdict.functions.map(({ name, best: found, ranked }) => {
      const best = rankedOf(found, measures[1]);
      const llc = rankedOf(compiler.plain.functions.get(name) as Outcome, measures[0]);
      const notes = compiler.notesOn(name, found);
      return { name, llc, best, ms: best, notes, ranked: ranked?.map((it) => rankedOf(it)) };
    });
    return {
      ...codeOf(product),
      goal: 'speed',
      encoding,
      functions,
      target: { cpu: safe.cpu },
      top: top === undefined ? undefined : [product, ...runnersUp.map((it) => it.product)].slice(0, top).map(codeOf),
      report: options.report ? await pageOf(file, { tuned: product.assembly, input: text }, settings) : undefined,
      candidates,
      failures,
      baselineWins: false,
      measurement,
      interrupted: signal?.aborted === true,
    };
  } finally {
    await pool.close();
  }
}

import { availableParallelism } from 'node:os';
import { basename } from 'node:path';
import * as search from '@ms/search';
import { compareFigures } from '@ms/search/internal';
import type { Code } from '../build/build.js';
import { timeCode } from '../build/final-code.js';
import { formatSaved, startingPlan } from '../build/saved.js';
import { type Control, call, type Warned } from '../call.js';
import { UsageError } from '../errors.js';
import { irRequestFor } from '../input/request.js';
import { tritonLaunchOf } from '../input/triton.js';
import { withFits } from '../kernels/traces.js';
import { type Options, withStrategy } from '../options.js';
import { isPortable } from '../plugins/files.js';
import { createPool, THIS_THREAD } from '../pool.js';
import { tell } from '../warnings.js';
import { type Baseline, readBaseline } from './baseline.js';
import type { Product } from './candidate.js';
import { type Compiler, createCompiler } from './compiler.js';
import { findingsOf } from './findings.js';
import { benchFor, type Measure } from './measure.js';
import { type Measurement, rankedOf, type Tuned } from './result.js';
import { profileFor, recipeOf } from './strategies.js';
import { readSubject, type Subject } from './subject.js';

/** Where tuning stands: the candidates so far or, with a measure, a later stage. */
export type TuneProgress = (search.TuneProgress & { readonly stage: 'building' }) | search.SteerStatus;

/** Options of {@link tune}. A `strategy` is one more candidate, and an order for the searches to start from. */
export interface TuneOptions extends Omit<Options, 'postRa'>, Control<TuneProgress> {
  /** By default `speed`, or `latency` for a cooperative launch. */
  readonly goal?: 'speed' | 'occupancy' | 'latency';
  /** Asks for this many waves without spills, and then the fewest clocks. */
  readonly waves?: number;
  /** Steers by real timings, for `budget` seconds. */
  readonly measure?: Measure;
  readonly budget?: number;
  /** A thread trace of another version of the kernel, by whose latencies the model goes. */
  readonly measured?: string;
  /** A file of saved schedules, to start from too. */
  readonly start?: string;
  /** A file of another compiler's assembly of the same kernels. */
  readonly baseline?: string;
  /** How many of the best candidates to give. */
  readonly top?: number;
  readonly ignoreHints?: boolean;
  readonly object?: boolean;
  readonly report?: boolean;
  /** The most worker threads; by default, one for each core. */
  readonly jobs?: number;
}

/** What a judge has found, whether that is the model or a stopwatch. */
interface Verdict extends search.Tuned<Product> {
  readonly baselineWins: boolean;
  readonly measurement?: Measurement;
  /** Of the plain compile and of the result. */
  readonly measures?: readonly (number | undefined)[];
}

interface Contest {
  readonly compiler: Compiler;
  readonly baseline: Baseline | undefined;
  readonly common: Omit<search.TuneOptions, 'goal'>;
}

/** However small the budget, a candidate may take this long to build. */
const LEAST_CANDIDATE_MS = 20_000;
const DEFAULT_TIMEOUT = 600;

function checkGoal({ goal, waves, measure, budget }: TuneOptions): void {
  const problem = [
    ![undefined, 'speed', 'occupancy', 'latency'].includes(goal) && '--goal is one of speed, occupancy, latency',
    budget !== undefined && measure === undefined && '--budget is for --measure; without that, use --effort',
    typeof measure === 'string' && !measure.includes('{}') && "the --measure command needs {} for the candidate's file",
    waves !== undefined && (goal ?? 'occupancy') !== 'occupancy' && '--waves is a goal of its own; drop --goal',
    measure !== undefined && (waves !== undefined || (goal ?? 'speed') !== 'speed') && '--measure is a goal of its own',
  ].find(Boolean);
  if (problem) throw new UsageError(problem);
}

function goalOf(file: string, { goal, waves }: TuneOptions): search.Goal {
  if (waves !== undefined) return { waves };
  // A cooperative launch that loses a wave may not start.
  return goal ?? (tritonLaunchOf(file)?.isCooperative ? 'latency' : 'speed');
}

function checkFitsCpu(file: string, { goal, waves, baseline, ignoreHints, report, measured }: TuneOptions): void {
  const given = {
    'goal occupancy': goal === 'occupancy',
    waves,
    baseline,
    report,
    measured,
    'ignore-hints': ignoreHints,
  };
  const [option] = Object.entries(given).find(([, value]) => value) ?? [];
  if (option) throw new UsageError(`--${option} is for AMD GPUs, and ${file} is for a CPU`);
}

async function byModel({ compiler, baseline, common }: Contest, goal: search.Goal): Promise<Verdict> {
  const bars = baseline?.isSameCompile ? baseline.figures : undefined;
  const tuned = await search.tune(compiler.compile, { ...common, goal, baseline: bars });
  // The kernels of two compilers cannot share a file, so ours must win for one, and lose for none.
  const rankings = tuned.functions.flatMap(({ name, plain, best }) => {
    const theirs = baseline?.figures.get(name);
    return theirs ? compareFigures(goal, plain, best.figures, theirs, theirs) : [];
  });
  const isBehind = rankings.some((ranking) => ranking > 0);
  return { ...tuned, baselineWins: isBehind || (bars !== undefined && !rankings.some((ranking) => ranking < 0)) };
}

async function byStopwatch(contest: Contest, bench: search.Bench<Product>, options: TuneOptions): Promise<Verdict> {
  const { baseline, common } = contest;
  const isRivalForShow = !baseline?.isSameCompile;
  const rivalry = { rival: baseline?.product, isRivalForShow };
  const steered = await search.steer(bench, {
    ...common,
    ...rivalry,
    budget: options.budget,
    onStatus: options.onProgress,
  });
  const { comparison, isConfirmed: confirmed, isRivalAhead, timings, plainMeasure } = steered;
  return {
    ...steered,
    baselineWins: isRivalAhead && (isRivalForShow || !confirmed),
    measurement: { ...comparison, confirmed, timings, against: isRivalAhead && !isRivalForShow ? 'baseline' : 'plain' },
    measures: [plainMeasure, confirmed ? comparison?.measures[0] : plainMeasure],
  };
}

async function pageOf({ request }: Subject, products: Record<string, Product | undefined>): Promise<string> {
  const { reportWithBuilds } = await import('@ms/report/internal');
  const builds = Object.entries(products).flatMap(([label, product]) =>
    product ? { label, ...timeCode(request, product.assembly, { timeline: true }) } : [],
  );
  return reportWithBuilds([], builds, basename(request.file));
}

async function resultOf(subject: Subject, contest: Contest, verdict: Verdict, options: TuneOptions) {
  const { compiler, baseline } = contest;
  const { product, runnersUp = [], candidates, failures, baselineWins, measurement, measures = [] } = verdict;
  const kept = baselineWins && baseline?.isSameCompile ? baseline : undefined;
  const products = [...(kept ? [kept.product] : []), product, ...runnersUp.map((it) => it.product)];
  products[0].remarks.forEach(tell);
  const codeOf = ({ assembly, object }: Product): Code => ({ assembly, object });
  const findings =
    kept || options.signal?.aborted
      ? []
      : await findingsOf(subject, verdict.functions, compiler.plain.product.assembly, product.assembly);
  const functions = verdict.functions.map(({ name, best: found, ranked, withoutHints }, at) => {
    const llc = rankedOf(compiler.plain.functions.get(name) as search.Outcome, measures[0]);
    const best = rankedOf(found, measures[1]);
    const figures = baseline?.figures.get(name);
    const theirs = figures && { scheduler: 'baseline', ...figures };
    const ms = kept ? (theirs ?? { ...llc, scheduler: 'baseline' }) : best;
    return {
      name,
      llc,
      best,
      baseline: theirs,
      ms,
      ...findings[at],
      withoutHints: withoutHints && rankedOf(withoutHints),
      ranked: ranked?.map((it) => rankedOf(it)),
    };
  });
  const { triple, cpu, features } = subject.request.ir;
  const shown = { tuned: product, baseline: baseline?.product, llc: compiler.plain.product };
  return {
    ...codeOf(products[0]),
    functions,
    target: { triple, cpu, features, isInOrder: subject.cpuModel?.isInOrder },
    schedule: formatSaved(subject, verdict.functions),
    top: options.top === undefined ? undefined : products.slice(0, options.top).map(codeOf),
    report: options.report ? await pageOf(subject, shown) : undefined,
    candidates,
    failures,
    baselineWins,
    measurement,
  };
}

/**
 * Searches for the best final code of a file of IR or bitcode. Once there is a plain compile to fall back on, the signal
 * ends the search and not the call: the result is then the best so far.
 */
export function tune(file: string, options: TuneOptions = {}): Promise<Warned<Tuned>> {
  const { signal, onProgress, onWarning, measure, ...asked } = options;
  const { strategy, mutation, set, direction, effort, seed, top, budget, object = false } = asked;
  const { jobs = availableParallelism(), timeout = DEFAULT_TIMEOUT } = asked;
  return call(options, async () => {
    checkGoal(options);
    const request = await irRequestFor(file, withStrategy(await withFits(asked), 'default'));
    const goal = goalOf(request.file, options);
    const subject = await readSubject(request, signal);
    if (subject.cpuModel) checkFitsCpu(file, options);
    const starts = options.start === undefined ? [] : [startingPlan(options.start, subject)];
    const pool = await createPool(jobs);
    try {
      const compiler = await createCompiler(subject, {
        pool,
        object,
        signal,
        isMeasured: measure !== undefined,
        weighsDoubts: goal === 'speed' && measure === undefined,
        candidateMs: budget && Math.ceil(Math.max(LEAST_CANDIDATE_MS, (budget * 1000) / 2)),
      });
      if ([strategy, mutation, set, direction].some((it) => it !== undefined)) {
        const own = { strategy: strategy ?? 'default', mutation, set, direction };
        starts.push(await compiler.record(recipeOf(own), isPortable(own) ? pool : THIS_THREAD));
      }
      const baseline =
        options.baseline === undefined
          ? undefined
          : await readBaseline(options.baseline, request, compiler.plain.product, object);
      const common: Contest['common'] = {
        effort,
        seed,
        signal,
        starts,
        dropHints: options.ignoreHints,
        profile: profileFor(subject.cpuModel !== undefined, effort),
        runnersUp: top && top - 1,
        onProgress: (progress) => onProgress?.({ ...progress, stage: 'building' }),
      };
      const contest = { compiler, baseline, common };
      const deadline = budget && performance.now() + budget * 1000;
      const bench = measure && benchFor(compiler, { measure, timeoutMs: timeout * 1000, deadline, jobs, signal });
      const verdict = await (bench ? byStopwatch(contest, bench, options) : byModel(contest, goal));
      return { ...(await resultOf(subject, contest, verdict, options)), goal, interrupted: signal?.aborted === true };
    } finally {
      await pool.close();
    }
  });
}

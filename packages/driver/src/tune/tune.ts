import { availableParallelism } from 'node:os';
import { basename } from 'node:path';
import type * as search from '@ms/search';
import { tuneFinalCode } from '../assembly/tune.js';
import type { Code } from '../build/build.js';
import { timeCode } from '../build/final-code.js';
import { formatSaved, startingPlan } from '../build/saved.js';
import { call, type Warned } from '../call.js';
import { UsageError } from '../errors.js';
import { isAssembly } from '../input/kind.js';
import { irRequestFor } from '../input/request.js';
import { tritonLaunchOf, tritonWavesOf } from '../input/triton.js';
import { withFits } from '../kernels/traces.js';
import { withStrategy } from '../options.js';
import { isPortable } from '../plugins/files.js';
import { createPool, THIS_THREAD } from '../pool.js';
import { tell } from '../warnings.js';
import { type Baseline, readBaseline } from './baseline.js';
import type { Product } from './candidate.js';
import { type Compiler, createCompiler } from './compiler.js';
import { findingsOf } from './findings.js';
import { judge, type Verdict } from './judges.js';
import { forgoneNotes, type LastPhase, lastPhase } from './last-phase.js';
import { checkGoal, type TuneOptions } from './options.js';
import { rankedOf, type Tuned } from './result.js';
import { profileFor, recipeOf } from './strategies.js';
import { readSubject, type Subject } from './subject.js';

/** However small the budget, a candidate may take this long to build. */
const LEAST_CANDIDATE_MS = 20_000;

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

async function pageOf({ request }: Subject, products: Record<string, Product | undefined>): Promise<string> {
  const { reportWithBuilds } = await import('@ms/report/internal');
  const builds = Object.entries(products).flatMap(([label, product]) =>
    product
      ? {
          label,
          attributeWaves: tritonWavesOf(request.file),
          ...timeCode(request, product.assembly, { timeline: true }),
        }
      : [],
  );
  return reportWithBuilds([], builds, basename(request.file));
}

async function resultOf(
  subject: Subject,
  { compiler, baseline }: { readonly compiler: Compiler; readonly baseline: Baseline | undefined },
  verdict: Verdict,
  last: LastPhase | undefined,
  options: TuneOptions,
) {
  const { product, runnersUp = [], candidates, failures, measurement, measures = [] } = verdict;
  const applied = options.saves ? undefined : last;
  const { baselineWins } = applied ?? verdict;
  const kept = baselineWins && baseline?.isSameCompile ? baseline : undefined;
  const products = [
    ...[applied, kept].flatMap((it) => it?.product ?? []),
    product,
    ...runnersUp.map((it) => it.product),
  ];
  products[0].remarks.forEach(tell);
  const codeOf = ({ assembly, object }: Product): Code => ({ assembly, object });
  const findings =
    kept || applied?.functions[0].scheduler === 'baseline' || options.signal?.aborted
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
      ms: applied?.functions[at] ?? ms,
      notes: last && !applied ? forgoneNotes(name, ms, last.functions[at]) : undefined,
      ...findings[at],
      withoutHints: withoutHints && rankedOf(withoutHints),
      ranked: ranked?.map((it) => rankedOf(it)),
    };
  });
  const { triple, cpu, features } = subject.request.ir;
  const shown = { tuned: applied?.product ?? product, baseline: baseline?.product, llc: compiler.plain.product };
  return {
    ...codeOf(products[0]),
    functions,
    target: { triple, cpu, features, isInOrder: subject.cpuModel?.isInOrder },
    schedule: applied ? undefined : formatSaved(subject, verdict.functions),
    top: options.top === undefined ? undefined : products.slice(0, options.top).map(codeOf),
    report: options.report ? await pageOf(subject, shown) : undefined,
    candidates,
    failures,
    baselineWins,
    measurement,
  };
}

/**
 * Searches for the best final code of a file of IR, bitcode or GPU assembly, or of a code object. Once there is a plain compile to fall back on, the signal
 * ends the search and not the call: the result is then the best so far.
 */
export function tune(file: string, options: TuneOptions = {}): Promise<Warned<Tuned>> {
  const { signal, onProgress, onWarning, measure, ...asked } = options;
  const { strategy, mutation, set, direction, effort, budget, object = false } = asked;
  const { jobs = availableParallelism() } = asked;
  return call(options, async () => {
    checkGoal(options);
    if (isAssembly(file)) return tuneFinalCode(file, { ...options, jobs });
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
      const profile = profileFor(subject, effort);
      const verdict = await judge(compiler, goal, { ...options, jobs }, { profile, starts }, baseline);
      const last =
        goal === 'speed' && !measure ? await lastPhase(subject, verdict, baseline, pool, options) : undefined;
      const result = await resultOf(subject, { compiler, baseline }, verdict, last, options);
      return { ...result, goal, interrupted: signal?.aborted === true };
    } finally {
      await pool.close();
    }
  });
}

// Runs the tuning loop with one of its two judges, the model or a stopwatch, on IR and on assembly alike.
import * as search from '@ms/search';
import { compareFigures } from '@ms/search/internal';
import { warn } from '../warnings.js';
import type { Baseline } from './baseline.js';
import type { Product } from './candidate.js';
import { benchFor, type Contender } from './measure.js';
import type { TuneOptions } from './options.js';
import type { Measurement } from './result.js';

/** What a judge has found, whether that is the model or a stopwatch. */
export interface Verdict extends search.Tuned<Product> {
  readonly baselineWins: boolean;
  readonly measurement?: Measurement;
  /** Of the plain compile and of the result. */
  readonly measures?: readonly (number | undefined)[];
}

interface Contest {
  readonly compiler: Contender;
  readonly baseline: Baseline | undefined;
  readonly common: Omit<search.TuneOptions, 'goal'>;
}

/** In seconds. */
const DEFAULT_TIMEOUT = 600;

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
  const {
    comparison,
    isConfirmed: confirmed,
    isRivalAhead,
    timings,
    plainMeasure,
    bestMeasure,
    neededBudget,
    isStartDropped,
  } = steered;
  if (neededBudget)
    warn(`the budget was too small to time all first candidates; give it about ${neededBudget} seconds`);
  return {
    ...steered,
    baselineWins: isRivalAhead && (isRivalForShow || !confirmed),
    measurement: {
      ...comparison,
      confirmed,
      timings,
      against: isRivalAhead && !isRivalForShow ? 'baseline' : 'plain',
      ...(isStartDropped && { startDropped: true }),
    },
    measures: [plainMeasure, bestMeasure],
  };
}

export function judge(
  compiler: Contender,
  goal: search.Goal,
  options: TuneOptions & { readonly jobs: number },
  own: Pick<search.TuneOptions, 'profile' | 'starts'>,
  baseline?: Baseline,
): Promise<Verdict> {
  const { effort, seed, signal, top, onProgress, measure, budget, jobs, timeout = DEFAULT_TIMEOUT } = options;
  const common: Contest['common'] = {
    ...own,
    effort,
    seed,
    signal,
    dropHints: options.ignoreHints,
    runnersUp: top && top - 1,
    onProgress: (progress) => onProgress?.({ ...progress, stage: 'building' }),
  };
  const contest = { compiler, baseline, common };
  const deadline = budget && performance.now() + budget * 1000;
  const bench = measure && benchFor(compiler, { measure, timeoutMs: timeout * 1000, deadline, jobs, signal });
  return bench ? byStopwatch(contest, bench, options) : byModel(contest, goal);
}

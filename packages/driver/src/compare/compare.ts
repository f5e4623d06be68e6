import { type Control, call, type Progress, type Warned } from '../call.js';
import { InputError } from '../errors.js';
import {
  type Comparison,
  compareSeries,
  matchSeries,
  pairsOf,
  type Run,
  regressionsOf,
  type Selection,
} from './comparison.js';
import { checkAlike, checkGates, type Difference } from './likeness.js';
import { rankSweep, type Sweep } from './ranking.js';
import type { Pair } from './statistics.js';

/** Options of {@link compare}. */
export interface CompareOptions extends Selection, Control<Progress> {
  /** A second run, each strategy of which is compared with its namesake in the first. */
  readonly later?: Run;
  /** Shows, and gates on, only these. */
  readonly metric?: readonly string[];
  /** How many of the most hurt functions to name; 3 by default. */
  readonly worst?: number;
  /** What may differ between the sides, because it is what the comparison is about. */
  readonly experiment?: readonly Difference[];
  /** Fills `regressions`, and refuses sides that lack each other's figures for that. */
  readonly gate?: boolean;
  /** In percent: how much worse a total may get and still pass the gate. */
  readonly tolerance?: number;
}

/** The result of {@link compare}. */
export interface Compared {
  /** Of a sweep's settings, only the winner has one: the last, on the files that had no part in choosing it. */
  readonly comparisons: readonly Comparison[];
  readonly sweep?: Sweep;
  /** The functions behind each comparison. */
  readonly pairs: readonly (readonly Pair[])[];
  /** With `gate`: each total that got worse, and each result that was lost. */
  readonly regressions: readonly string[];
}

/** Says which strategy or run is better, and by how much. With one run, its strategies are compared with its first. */
export function compare(run: Run, options: CompareOptions = {}): Promise<Warned<Compared>> {
  const { metric, worst = 3, experiment = [], gate, tolerance = 0, signal, onProgress } = options;
  return call(options, async () => {
    const matches = await matchSeries(run, options.later, options);
    const all = matches.map(([baseline, other], index) => {
      signal?.throwIfAborted();
      checkAlike(baseline, other, experiment);
      if (gate) checkGates(baseline, other, metric);
      const comparison = compareSeries(baseline, other, metric, worst);
      onProgress?.({ done: index + 1, total: matches.length });
      return { comparison, pairs: pairsOf(baseline, other), other };
    });
    const comparisons = all.map(({ comparison }) => comparison);
    if (comparisons.every(({ functions }) => functions === 0)) {
      const [{ baseline, strategy, failures }] = comparisons;
      const cause = failures[0]?.error ?? 'functions are matched by file, name and processor; join shards with cat';
      throw new InputError(`no function has a result under both '${baseline}' and '${strategy}': ${cause}`);
    }
    const swept = options.later || options.strategy ? [] : all.map(({ other }) => other).filter((it) => it.sweep);
    const { sweep, winner } = swept.length > 1 ? rankSweep(matches[0][0], swept, metric, worst) : {};
    const shown = [...all.filter(({ other }) => !sweep || !other.sweep), ...(winner ? [winner] : [])];
    return {
      comparisons: shown.map(({ comparison }) => comparison),
      sweep,
      pairs: shown.map(({ pairs }) => pairs),
      regressions: gate ? comparisons.flatMap((one) => regressionsOf(one, metric, tolerance / 100)) : [],
    };
  });
}

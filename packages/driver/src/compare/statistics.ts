import { signTest } from '@ms/search/internal';
import { kindOf } from './metrics.js';
import { flipTest, meanInterval, meanOf } from './significance.js';

/** One function's metrics on both sides. */
export interface Pair {
  readonly file: string;
  readonly function: string;
  readonly cpu: string;
  readonly before: Readonly<Record<string, number>>;
  readonly after: Readonly<Record<string, number>>;
}

export interface Totals {
  readonly functions: number;
  readonly before: number;
  readonly after: number;
}

export interface Change {
  readonly file: string;
  readonly function: string;
  readonly cpu: string;
  readonly before: number;
  readonly after: number;
}

export type Verdict = 'unchanged' | 'inconclusive' | 'better' | 'worse' | 'higher' | 'lower';

export interface MetricComparison {
  readonly metric: string;
  readonly all: Totals;
  readonly affected: Totals;
  /** Null, as `hurt` is, where neither way is better. */
  readonly helped: number | null;
  readonly hurt: number | null;
  /** Of after over before, over all functions. */
  readonly geomean: number;
  /** The 95% confidence interval of `geomean`; null for a single function. */
  readonly interval: readonly [number, number] | null;
  /** The p-value of the sign test, over the functions that differ. */
  readonly signTest: number;
  readonly verdict: Verdict;
  /** The most hurt functions, worst first. */
  readonly worst: readonly Change[];
}

const ALPHA = 0.05;
/** Either of two tests gives a verdict, so each gets half of the chance that noise has of one. */
const ALPHA_EACH = ALPHA / 2;
/** Up to this many changes, the interval is too sure: two registers that each rise from 8 to 9 show no spread at all. */
const FEW_CHANGES = 14;

/** A count that leaves or reaches zero has no ratio, and must not drop out: both sides get one more. */
function ratioOf({ before, after }: { before: number; after: number }): number {
  return before > 0 && after > 0 ? after / before : (after + 1) / (before + 1);
}

function totalOf(sides: readonly Readonly<Record<string, number>>[], metric: string): number {
  const { meanOver } = kindOf(metric);
  let sum = 0;
  let count = 0;
  for (const side of sides) {
    const weight = meanOver === undefined ? 1 : (side[meanOver] ?? 1);
    sum += (side[metric] ?? 0) * weight;
    count += weight;
  }
  return meanOver === undefined || count === 0 ? sum : sum / count;
}

function totalsOf(pairs: readonly Pair[], metric: string): Totals {
  const total = (side: 'before' | 'after'): number =>
    totalOf(
      pairs.map((pair) => pair[side]),
      metric,
    );
  return { functions: pairs.length, before: total('before'), after: total('after') };
}

/** Each test votes 1 for a rise, -1 for a fall, or 0. So one is enough, unless the other contradicts it. */
function verdictOf(metric: string, votes: number): Verdict {
  if (votes === 0) return 'inconclusive';
  const way = votes > 0 ? 'higher' : 'lower';
  const { better } = kindOf(metric);
  if (!better) return way;
  return way === better ? 'better' : 'worse';
}

/** Undefined when no function has the metric on both sides. */
export function compareMetric(all: readonly Pair[], metric: string, worstCount: number): MetricComparison | undefined {
  const pairs = all.filter(({ before, after }) => metric in before && metric in after);
  if (pairs.length === 0) return undefined;
  const affected = pairs.filter(({ before, after }) => before[metric] !== after[metric]);
  const changes = pairs.map((pair): Change => ({ ...pair, before: pair.before[metric], after: pair.after[metric] }));

  const logRatios = changes.map((change) => Math.log(ratioOf(change)));
  const intervalAt = (alpha: number) =>
    pairs.length > 1 ? (meanInterval(logRatios, alpha).map(Math.exp) as [number, number]) : null;
  const [low, high] = intervalAt(ALPHA_EACH) ?? [1, 1];
  const rises = changes.filter(({ before, after }) => after > before).length;
  const falls = affected.length - rises;
  const chance = signTest(rises, falls);
  const shift = Number(low > 1) - Number(high < 1);
  const isLuck = () => affected.length <= FEW_CHANGES && flipTest(logRatios.filter((it) => it !== 0)) >= ALPHA_EACH;
  const bySize = shift === 0 || isLuck() ? 0 : shift;
  const byCount = chance < ALPHA_EACH ? Math.sign(rises - falls) : 0;

  const { better } = kindOf(metric);
  const harmOf = (change: Change): number => (better === 'higher' ? 1 / ratioOf(change) : ratioOf(change));
  const hurt = better ? changes.filter((change) => harmOf(change) > 1) : [];
  return {
    metric,
    all: totalsOf(pairs, metric),
    affected: totalsOf(affected, metric),
    helped: better ? affected.length - hurt.length : null,
    hurt: better ? hurt.length : null,
    geomean: Math.exp(meanOf(logRatios)),
    interval: intervalAt(ALPHA),
    signTest: chance,
    verdict: affected.length === 0 ? 'unchanged' : verdictOf(metric, bySize + byCount),
    worst: hurt.sort((a, b) => harmOf(b) - harmOf(a)).slice(0, worstCount),
  };
}

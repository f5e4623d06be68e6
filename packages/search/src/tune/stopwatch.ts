// Compares noisy timings. The noise comes in spells, so only timings that were taken side by side are ever compared.
import { signTest } from './sign-test.js';

/** A paired series, as ratios of one side's measure to the other's. */
export interface Comparison {
  /** The median. */
  readonly ratio: number;
  /** Its 95% interval, by the sign test. There is none with fewer than six pairs. */
  readonly interval: readonly [low: number, high: number] | undefined;
  readonly pairs: number;
  /** The median measure of each side. */
  readonly measures: readonly [number, number];
}

export const LEAST_PAIRS = 6;
const ALPHA = 0.05;

const DUEL_PAIRS = 10;
/** In standard errors: how far ahead a challenger must be to win early, and to win after the last pair. */
const CLEAR_LEAD = 2.5;
const LEAD = 1;

/** A measure that has repeated itself exactly so often, and never differed, is taken to have no noise. */
const EXACT_REPEATS = 4;
/** So many of the latest timings tell how noisy they are. */
const RECENT = 64;
/** The standard deviation of a normal variate, over its median absolute value. */
const DEVIATION = 1.48;

export const median = (values: readonly number[]): number => {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
};

/** Close to the logarithm of the ratio, but defined for any two numbers. */
const excessOf = (a: number, b: number): number => (a === b ? 0 : (2 * (a - b)) / (Math.abs(a) + Math.abs(b)));
const ratioOf = (excess: number): number => (2 + excess) / (2 - excess);

/** How many of the most extreme of `count` values lie outside the interval of their median, on each side. */
function outliers(count: number): number {
  let below = -1;
  while (signTest(below + 1, count - below - 1) <= ALPHA) below++;
  return below;
}

/** Times entrants, of which it knows nothing else. `isOver` ends any series early. */
export class Stopwatch<Entrant> {
  timings = 0;
  /** The last timing of each. Two of them may be from different spells. */
  readonly latest = new Map<Entrant, number>();
  /** How much each entrant's measure has changed from one timing to its next. */
  private readonly changes: number[] = [];

  constructor(private readonly measure: (entrant: Entrant) => Promise<number>) {}

  private get isExact(): boolean {
    return this.changes.length >= EXACT_REPEATS && !this.changes.some(Boolean);
  }

  /** An exact measure is not repeated, unless the timing must be fresh. */
  async time(entrant: Entrant, isFresh = false): Promise<number> {
    const before = this.latest.get(entrant);
    if (before !== undefined && !isFresh && this.isExact) return before;
    this.timings++;
    const value = await this.measure(entrant);
    if (before !== undefined) this.changes.push(Math.abs(excessOf(value, before)));
    this.latest.set(entrant, value);
    return value;
  }

  /** The best first. Every `turns` rounds, two at least, the worse half drops out, as does an entrant that fails. */
  async race(entrants: readonly Entrant[], isOver: () => boolean, turns = 2): Promise<Entrant[]> {
    const excesses = new Map(entrants.map((entrant): [Entrant, number[]] => [entrant, []]));
    const scoreOf = (entrant: Entrant): number => median(excesses.get(entrant) ?? []);
    const out: Entrant[] = [];
    let left = [...entrants];
    for (let round = 0; left.length > 1 && !isOver(); round++) {
      const values = new Map<Entrant, number>();
      for (const entrant of round % 2 ? left.toReversed() : left) {
        if (isOver()) break;
        await this.time(entrant).then(
          (value) => values.set(entrant, value),
          () => (left = left.filter((other) => other !== entrant)),
        );
      }
      const middle = median([...values.values()]);
      for (const [entrant, value] of values) excesses.get(entrant)?.push(excessOf(value, middle));
      left = left.filter((entrant) => excesses.get(entrant)?.length).sort((a, b) => scoreOf(a) - scoreOf(b));
      if ((round + 1) % Math.max(2, turns) === 0) out.unshift(...left.splice(Math.ceil(left.length / 2)));
    }
    return [...left, ...out];
  }

  /** Whether the challenger seems faster. One that falls behind is dropped at once. */
  async beats(challenger: Entrant, champion: Entrant, isOver: () => boolean): Promise<boolean> {
    const excesses: number[] = [];
    while (!isOver()) {
      excesses.push(excessOf(...(await this.pair(challenger, champion, excesses.length))));
      const lead = -median(excesses);
      const error = (DEVIATION * (median(this.changes.slice(-RECENT)) || 0)) / Math.sqrt(excesses.length);
      if (lead <= 0) return false;
      if (excesses.length >= 3 && lead > CLEAR_LEAD * error) return true;
      if (excesses.length === DUEL_PAIRS) return lead > LEAD * error;
    }
    return false;
  }

  /**
   * A fresh series. Its length must not depend on who leads, or the interval would not hold. A measure that still has
   * never differed gets the shortest.
   */
  async compare(a: Entrant, b: Entrant, pairs: number, isOver: () => boolean): Promise<Comparison | undefined> {
    const series: [number, number][] = [];
    while (series.length < pairs && !isOver() && !(series.length >= LEAST_PAIRS && this.isExact)) {
      series.push(await this.pair(a, b, series.length, true));
    }
    if (series.length === 0) return undefined;
    const excesses = series.map((pair) => excessOf(...pair)).sort((x, y) => x - y);
    const skipped = outliers(series.length);
    return {
      ratio: ratioOf(median(excesses)),
      interval: skipped < 0 ? undefined : [ratioOf(excesses[skipped]), ratioOf(excesses[series.length - 1 - skipped])],
      pairs: series.length,
      measures: [median(series.map(([value]) => value)), median(series.map(([, value]) => value))],
    };
  }

  /** The two take turns to go first, so that a drift favours neither. */
  private async pair(a: Entrant, b: Entrant, turn: number, isFresh = false): Promise<[number, number]> {
    if (turn % 2 === 0) return [await this.time(a, isFresh), await this.time(b, isFresh)];
    const second = await this.time(b, isFresh);
    return [await this.time(a, isFresh), second];
  }
}

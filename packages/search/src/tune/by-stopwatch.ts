// Judges whole modules by real timings.
import pLimit from 'p-limit';
import { Random } from '../random.js';
import { Field, type TunedFunction, type TuneOptions } from './field.js';
import { type Judge, runLoop, type Tuned } from './loop.js';
import { type Change, GPU } from './profile.js';
import type { Build, Compile, Outcome, Plan, Sketch } from './recipe.js';
import { type Comparison, LEAST_PAIRS, Stopwatch } from './stopwatch.js';
import { variationOf } from './vary.js';

/** What {@link steer} works with. */
export interface Bench<Product> {
  /** Every build must have a product, and each outcome a digest. */
  readonly compile: Compile<Product>;
  /** A build without figures, and the digest of a product. They are used if a timing costs less than the model's opinion. */
  readonly quick?: { sketch(plan: Plan): Promise<Sketch<Product>>; digestOf(product: Product): string };
  /** Lower is better. It is never called while anything else runs. */
  measure(product: Product): Promise<number>;
  /** In seconds, from any start. */
  now(): number;
  /** How many builds may run at once; 1 by default. */
  readonly width?: number;
}

/** Options of {@link steer}. */
export interface SteerOptions<Product> extends Omit<TuneOptions, 'goal' | 'baseline'> {
  /** In seconds. Without it, all first candidates are built, and the rest takes 30, or what racing them needs. */
  readonly budget?: number;
  /** What the user would otherwise run. If it is faster than a plain compile, a gain must be confirmed against it. */
  readonly rival?: Product;
  /** The rival cannot be delivered, so it is only raced against the result. */
  readonly isRivalForShow?: boolean;
  readonly onStatus?: (status: SteerStatus) => void;
}

/** Where steering stands. */
export interface SteerStatus {
  readonly stage: 'racing' | 'climbing' | 'confirming';
  readonly candidates: number;
  readonly timings: number;
  /** How often the best has been replaced. */
  readonly gains: number;
}

/** The end of steering. Unless a gain is confirmed or the run was interrupted, the result is the plain compile. */
export interface Steered<Product> extends Tuned<Product> {
  /** The best candidate against the plain compile, or the rival. Undefined if there was none, or no time. */
  readonly comparison: Comparison | undefined;
  readonly isConfirmed: boolean;
  /** Whether the comparison was with the rival or, if that is for show, whether it beats the result. */
  readonly isRivalAhead: boolean;
  /** From the last series if it was in that, and else its first timing. */
  readonly plainMeasure: number | undefined;
  /** Of the result: from the last series if it was in that, and else its last timing. */
  readonly bestMeasure: number | undefined;
  /** If the budget ended the first race before each had been timed: the seconds that it and the last series need. */
  readonly neededBudget?: number;
  /** A timing of one of the `starts` failed, so the result may be worse than that. */
  readonly isStartDropped: boolean;
  readonly timings: number;
}

const DEFAULT_BUDGET = 30;

/** As shares of the budget: when building the first candidates ends, and the most that the series and the races take. */
const GATHERING = 0.35;
const CONFIRMING = 0.2;
const FIRST_RACE = 0.02;
const FINAL_RACE = 0.06;
/** Builds that are under way are finished, which must not take this share of the budget from the timings. */
const TIMING = 0.5;
/** The last series gets this many times what it should take. */
const SLACK = 1.2;
/** How often the last series is begun, if timings fail. */
const SERIES = 3;
const MOST_PAIRS = 60;
const MOST_TURNS = 24;

/** When each kind of change ends, as a share of the climb. */
const CHANGE_ENDS: Record<Change, number> = { leap: 0.2, 'pre-ra': 0.8, 'post-ra': 1 };

/** A change that the model finds so much slower is not timed. */
const HOPELESS = 1.05;

/** The climb ends early after so many changes in a row that give no new code. */
const EXHAUSTED = 24;
const FINALISTS = 8;

/** Builds for each thread between two spells of timing, where they are quick. */
const SKETCHES = 3;

interface Entrant<Product> {
  readonly product: Product;
  /** Empty for the rival. */
  readonly plan: Plan;
  /** A sketch has none. */
  readonly functions?: ReadonlyMap<string, Outcome>;
}

const cyclesOf = ({ functions = new Map() }: Pick<Entrant<unknown>, 'functions'>): number =>
  [...functions.values()].reduce((sum, { figures }) => sum + figures.cycles, 0);

function entrantOf<Product>({ functions, product }: Build<Product>): Entrant<Product> {
  const plan = new Map([...functions].map(([name, { recipe }]) => [name, recipe]));
  return { functions, plan, product: product as Product };
}

/** Whatever else a sketch holds is not taken for figures. */
const sketchedOf = <Product>({ plan, product }: Sketch<Product>): Entrant<Product> => ({ plan, product });

class StopwatchJudge<Product> implements Judge<Product> {
  private readonly seen = new Set<string>();
  private readonly failed = new Set<Entrant<Product>>();
  private readonly watch = new Stopwatch<Entrant<Product>>((entrant) => this.measure(entrant));
  private readonly random: Random;
  private readonly plain: Entrant<Product>;
  private readonly rival: Entrant<Product> | undefined;
  /** What a gain must be confirmed against. */
  private reference: Entrant<Product>;
  /** The first candidates as they raced, and in the end all in the order of delivery. */
  private ranked: Entrant<Product>[] = [];
  /** Each that has been the best, the latest last. */
  private readonly champions: Entrant<Product>[] = [];
  /** By change: how many variations in a row gave no new code. */
  private readonly idle = new Map<Change, number>();
  /** In seconds. `build` is the least that one of the first candidates took. */
  readonly times = { build: Infinity, measuring: 0, pair: 0, climbStart: 0, climbEnd: 0, raceEnd: 0, end: 0 };
  /** The builds of the plans that the user gave. */
  readonly given = new Set<Build<Product>>();
  private budget = DEFAULT_BUDGET;
  private neededBudget: number | undefined;
  private pairs = LEAST_PAIRS;
  private firstMeasure: number | undefined;
  private comparison: Comparison | undefined;
  /** The other side of the comparison. */
  private compared: Entrant<Product> | undefined;
  private confirmed: Entrant<Product> | undefined;

  constructor(
    private readonly field: Field<Product>,
    private readonly bench: Bench<Product>,
    private readonly options: SteerOptions<Product>,
    private readonly began: number,
  ) {
    this.random = new Random(options.seed ?? 0);
    this.plain = entrantOf(field.builds[0]);
    this.reference = this.plain;
    this.rival = options.rival === undefined ? undefined : { product: options.rival, plan: new Map() };
  }

  async open(): Promise<void> {
    const { bench, options, watch, times, plain, rival } = this;
    const { signal } = options;
    // In the order of their promise, as the budget may not reach to all.
    const rankOf = (build: Build<Product>): number => (this.given.has(build) ? -1 : cyclesOf(build));
    const others = this.field.builds.slice(1).sort((a, b) => rankOf(a) - rankOf(b));
    const starts = [plain, ...others.map(entrantOf)].filter((entrant) => this.admits(entrant));
    const opened = bench.now();
    // A command that fails for the plain compile is the user's to mend.
    this.firstMeasure = await watch.time(plain).catch((error) => (signal?.aborted ? undefined : Promise.reject(error)));
    times.pair = 2 * times.measuring;
    // A race of halves, with two rounds for each, takes two pairs for each entrant.
    const needed = ((2 * starts.length + SLACK * LEAST_PAIRS) * times.pair) / (1 - FINAL_RACE);
    const budget = options.budget ?? Math.max(DEFAULT_BUDGET, needed);
    this.budget = budget;
    times.end =
      options.budget === undefined ? opened + budget : Math.max(this.began + budget, opened + TIMING * budget);
    this.pairs = Math.max(LEAST_PAIRS, Math.min(MOST_PAIRS, Math.floor((CONFIRMING * budget) / times.pair)));
    times.raceEnd = times.end - SLACK * this.pairs * times.pair;
    times.climbEnd = times.raceEnd - FINAL_RACE * budget;

    this.report('racing');
    if (rival && !options.isRivalForShow)
      [this.reference = plain] = await watch.race([rival, plain], this.until(times.climbEnd));
    this.ranked = (await this.race(starts, times.climbEnd, FIRST_RACE)).filter((it) => watch.latest.has(it));
    if (!signal?.aborted && starts.some((it) => !watch.latest.has(it) && !this.failed.has(it)))
      this.neededBudget = Math.ceil(Math.max(needed / (1 - GATHERING), SLACK * budget));
    this.champions.push(this.ranked[0] ?? plain);
    times.climbStart = bench.now();
  }

  async vary(change: Change): Promise<boolean> {
    const { bench, field, champions, random, times, idle } = this;
    const champion = (): Entrant<Product> => champions[champions.length - 1];
    const isOver = this.until(times.climbStart + CHANGE_ENDS[change] * (times.climbEnd - times.climbStart));
    if (change === 'leap' && !this.options.profile?.isGuided) return false;
    if ((idle.get(change) ?? 0) >= EXHAUSTED || isOver() || this.failed.has(champion())) return false;
    this.report('climbing');
    const quick = times.pair < times.build ? bench.quick : undefined;
    const parents = [champion(), ...(change === 'leap' ? this.ranked : [])];
    const builds = Array.from({ length: (bench.width ?? 1) * (quick ? SKETCHES : 1) }, () => {
      const plan = this.variation(parents[random.below(1 + random.below(parents.length))], change);
      const make = () => quick?.sketch(plan).then(sketchedOf) ?? bench.compile(plan, false).then(entrantOf);
      return field.count(plan, make, isOver);
    });
    for (const built of await Promise.all(builds)) {
      const entrant = built && this.admits(built) ? built : undefined;
      idle.set(change, entrant ? 0 : (idle.get(change) ?? 0) + 1);
      if (entrant === undefined || cyclesOf(entrant) > HOPELESS * cyclesOf(parents[0])) continue;
      if (await this.watch.beats(entrant, champion(), this.until(times.climbEnd)).catch(() => false))
        champions.push(entrant);
    }
    return true;
  }

  /** The winner of a last race meets the reference in a fresh series. */
  async close(): Promise<void> {
    const { watch, times, plain, reference, options } = this;
    const isSound = (entrant: Entrant<Product>): boolean => !this.failed.has(entrant);
    const sound = this.champions.filter(isSound);
    // One that lost to the best of its time may still be the second best.
    const fastest = [...watch.latest]
      .filter(([entrant]) => entrant !== this.rival && isSound(entrant))
      .sort(([, a], [, b]) => a - b)
      .slice(0, options.runnersUp ? 1 + options.runnersUp : 0)
      .map(([entrant]) => entrant);
    const finalists = [...new Set([...sound.slice(-FINALISTS).reverse(), ...fastest, ...sound.slice(0, 1)])];
    const ranked = [...(await this.race(finalists, times.raceEnd, FINAL_RACE)), ...finalists, ...this.ranked];
    const best = (): Entrant<Product> => ranked.find(isSound) ?? plain;
    this.report('confirming');
    // Only a timing that fails starts the series anew, so this gives luck no second chance.
    for (let series = 0; series < SERIES && !this.comparison && best() !== reference; series++) {
      this.compared = best();
      this.comparison = await watch
        .compare(best(), reference, this.pairs, this.until(times.end))
        .catch(() => undefined);
    }
    if ((this.comparison?.interval?.[1] ?? 1) < 1) this.confirmed = this.compared;
    const isKept = this.confirmed || options.signal?.aborted;
    this.ranked = [...new Set([isKept ? best() : plain, ...ranked.filter(isSound), plain])];
  }

  podium(): Plan[] {
    return this.ranked.map(({ plan }) => plan);
  }

  accept(final: Build<Product>): TunedFunction[] {
    const { functions = final.functions } = this.ranked[0];
    return this.field
      .progress()
      .functions.map(({ ranked, ...fn }) => ({ ...fn, best: functions.get(fn.name) as Outcome }));
  }

  /** Only the winner had its gain confirmed. */
  dropWinner(): boolean {
    const [winner] = this.ranked;
    this.ranked = [this.plain];
    return winner !== this.plain;
  }

  async verdict(): Promise<Omit<Steered<Product>, keyof Tuned<Product>>> {
    const { comparison, rival, reference, watch } = this;
    const [delivered] = this.ranked;
    const [leader] =
      rival && this.options.isRivalForShow ? await watch.race([delivered, rival], this.until(Infinity)) : [reference];
    const plainMeasure = (reference === this.plain ? comparison?.measures[1] : undefined) ?? this.firstMeasure;
    const inSeries = delivered === this.compared ? comparison?.measures[0] : undefined;
    return {
      comparison,
      isConfirmed: delivered === this.confirmed,
      plainMeasure,
      bestMeasure: delivered === this.plain ? plainMeasure : (inSeries ?? watch.latest.get(delivered)),
      neededBudget: this.neededBudget,
      isStartDropped: [...this.given].some(({ functions }) =>
        [...this.failed].some((it) => it.functions === functions),
      ),
      isRivalAhead: leader === rival,
      timings: watch.timings,
    };
  }

  private until(time: number): () => boolean {
    return () => this.options.signal?.aborted === true || this.bench.now() >= time;
  }

  /** `share` is the most of the budget that a round of it takes. */
  private race(entrants: readonly Entrant<Product>[], end: number, share: number): Promise<Entrant<Product>[]> {
    const turns = Math.floor((share * this.budget) / (this.times.pair * entrants.length));
    return this.watch.race(entrants, this.until(end), Math.min(MOST_TURNS, turns));
  }

  private report(stage: SteerStatus['stage']): void {
    const gains = Math.max(0, this.champions.length - 1);
    this.options.onStatus?.({ stage, candidates: this.field.candidates, timings: this.watch.timings, gains });
  }

  private async measure(entrant: Entrant<Product>): Promise<number> {
    const start = this.bench.now();
    try {
      const value = await this.bench.measure(entrant.product);
      this.times.measuring += this.bench.now() - start;
      return value;
    } catch (error) {
      if (!this.options.signal?.aborted) {
        this.failed.add(entrant);
        this.field.failures.push((error as Error).message);
      }
      throw error;
    }
  }

  /** False if the same code has been entered before. */
  private admits({ functions = new Map(), product }: Entrant<Product>): boolean {
    const digest = this.bench.quick?.digestOf(product) ?? [...functions.values()].map((it) => it.digest).join();
    return this.seen.size < this.seen.add(digest).size;
  }

  /** Changes one function, which is as likely as the model finds it costly. */
  private variation({ plan }: Entrant<Product>, change: Change): Plan {
    const { random } = this;
    const outcomes = [...(this.plain.functions ?? [])];
    const [name, { recipe }] =
      outcomes[random.weighted(outcomes.map(([, { figures }]) => figures.cycles))] ?? outcomes[0];
    return new Map(plan).set(name, variationOf(plan.get(name) ?? recipe, change, this.options.profile ?? GPU, random));
  }
}

/**
 * Tunes by real timings. It races diverse candidates, changes the best for as long as the budget lasts, and then
 * confirms the winner against the plain compile in a fresh series. A candidate whose measure fails is dropped.
 */
export async function steer<Product>(
  bench: Bench<Product>,
  options: SteerOptions<Product> = {},
): Promise<Steered<Product>> {
  const began = bench.now();
  const signal = {
    get aborted() {
      return options.signal?.aborted === true || bench.now() >= began + GATHERING * (options.budget ?? Infinity);
    },
  };
  // The queue is here, so that a candidate whose turn comes too late is not begun.
  const inTurn = pLimit(bench.width ?? 1);
  const compile: Compile<Product> = (plan, isFinal) =>
    inTurn(async () => {
      if (!isFinal && signal.aborted) throw new Error('there was no time left');
      const start = bench.now();
      const build = await bench.compile(plan, isFinal);
      judge.times.build = Math.min(judge.times.build, bench.now() - start);
      if (options.starts?.includes(plan)) judge.given.add(build);
      return build;
    });
  const field = new Field(compile, { ...options, goal: 'speed', signal }, await bench.compile(new Map(), false));
  const judge: StopwatchJudge<Product> = new StopwatchJudge(field, bench, options, began);
  return { ...(await runLoop(field, judge, options.signal ?? { aborted: false })), ...(await judge.verdict()) };
}

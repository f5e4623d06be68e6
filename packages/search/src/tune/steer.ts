import { Random } from '../random.js';
import { type Change, GPU } from './profile.js';
import type { Build, Compile, Outcome, Plan, Sketch } from './recipe.js';
import { type Comparison, LEAST_PAIRS, Stopwatch } from './stopwatch.js';
import { gather, type Tuned, type TuneOptions } from './tune.js';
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
  /** In seconds. Without it, all first candidates are built, and the rest takes 30. */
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
  readonly timings: number;
}

const DEFAULT_BUDGET = 30;

/** As shares of the budget: when building the first candidates ends, and the most that the series and the races take. */
const GATHERING = 0.35;
const CONFIRMING = 0.2;
const FIRST_RACE = 0.02;
const FINAL_RACE = 0.06;
const MOST_PAIRS = 60;
const MOST_TURNS = 24;

/** When each kind of change ends, as a share of the climb. One before allocation would undo those after it. */
const CHANGES: readonly [Change, number][] = [
  ['leap', 0.2],
  ['pre-ra', 0.8],
  ['post-ra', 1],
];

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

const cyclesOf = ({ functions = new Map() }: Entrant<unknown>): number =>
  [...functions.values()].reduce((sum, { figures }) => sum + figures.cycles, 0);

function entrantOf<Product>({ functions, product }: Build<Product>): Entrant<Product> {
  const plan = new Map([...functions].map(([name, { recipe }]) => [name, recipe]));
  return { functions, plan, product: product as Product };
}

class Steering<Product> {
  private readonly failures: string[] = [];
  private readonly seen = new Set<string>();
  private readonly starts: Entrant<Product>[] = [];
  /** Each that has been the best, the latest last. */
  private readonly champions: Entrant<Product>[] = [];
  private readonly failed = new Set<Entrant<Product>>();
  private readonly watch = new Stopwatch<Entrant<Product>>((entrant) => this.measure(entrant));
  private readonly random: Random;
  private candidates = 0;
  private measuringTime = 0;
  /** The least that one of the first candidates took. */
  private buildTime = Infinity;

  constructor(
    private readonly bench: Bench<Product>,
    private readonly options: SteerOptions<Product>,
  ) {
    this.random = new Random(options.seed ?? 0);
  }

  async run(): Promise<Steered<Product>> {
    const { bench, options, watch, champions } = this;
    const { budget = DEFAULT_BUDGET, signal } = options;
    const began = bench.now();
    await this.gather(options.budget === undefined ? Infinity : began + GATHERING * budget);
    const [plain] = this.starts;
    const end = (options.budget === undefined ? bench.now() : began) + budget;
    // A command that fails for the plain compile is the user's to mend.
    const firstMeasure = await watch
      .time(plain)
      .catch((error) => (signal?.aborted ? undefined : Promise.reject(error)));
    const pairTime = (2 * this.measuringTime) / Math.max(1, watch.timings);
    const pairs = Math.max(LEAST_PAIRS, Math.min(MOST_PAIRS, Math.floor((CONFIRMING * budget) / pairTime)));
    const raceEnd = end - 1.2 * pairs * pairTime;
    const climbEnd = raceEnd - FINAL_RACE * budget;

    const turnsFor = (share: number, field: readonly unknown[]): number =>
      Math.min(MOST_TURNS, Math.floor((share * budget) / (pairTime * field.length)));

    this.report('racing');
    const rival = options.rival === undefined ? undefined : { product: options.rival, plan: new Map() };
    const [reference = plain] =
      rival && !options.isRivalForShow ? await watch.race([rival, plain], this.until(climbEnd)) : [];
    const field = await watch.race(this.starts, this.until(climbEnd), turnsFor(FIRST_RACE, this.starts));
    champions.push(field[0] ?? plain);
    await this.climb(field, climbEnd, pairTime < this.buildTime ? bench.quick : undefined);
    const sound = champions.filter((each) => !this.failed.has(each));
    const finalists = [...new Set([...sound.slice(-FINALISTS).reverse(), ...sound.slice(0, 1)])];
    const ranked = [
      ...new Set([
        ...(await watch.race(finalists, this.until(raceEnd), turnsFor(FINAL_RACE, finalists))),
        ...finalists,
        ...field,
        plain,
      ]),
    ].filter((each) => !this.failed.has(each));

    this.report('confirming');
    const [best = plain] = ranked;
    const comparison =
      best === reference
        ? undefined
        : await watch.compare(best, reference, pairs, this.until(end)).catch(() => undefined);
    const isConfirmed = (comparison?.interval?.[1] ?? 1) < 1;
    const isKept = !this.failed.has(best) && (isConfirmed || signal?.aborted === true);
    const [delivered, tuned] = await this.deliver(isKept ? [...ranked, plain] : [plain, ...ranked], plain);
    const [leader] =
      rival && options.isRivalForShow ? await watch.race([delivered, rival], this.until(Infinity)) : [reference];
    return {
      ...tuned,
      comparison,
      isConfirmed: isConfirmed && delivered === best,
      plainMeasure: (reference === plain ? comparison?.measures[1] : undefined) ?? firstMeasure,
      isRivalAhead: leader === rival,
      timings: watch.timings,
    };
  }

  private until(time: number): () => boolean {
    return () => this.options.signal?.aborted === true || this.bench.now() >= time;
  }

  private report(stage: SteerStatus['stage']): void {
    const { candidates, champions, watch } = this;
    this.options.onStatus?.({ stage, candidates, timings: watch.timings, gains: Math.max(0, champions.length - 1) });
  }

  private async measure(entrant: Entrant<Product>): Promise<number> {
    const start = this.bench.now();
    try {
      const value = await this.bench.measure(entrant.product);
      this.measuringTime += this.bench.now() - start;
      return value;
    } catch (error) {
      if (!this.options.signal?.aborted) {
        this.failed.add(entrant);
        this.failures.push((error as Error).message);
      }
      throw error;
    }
  }

  /** False if the same code has been entered before. */
  private admits({ functions = new Map(), product }: Entrant<Product>): boolean {
    const outcomes = [...functions.values()];
    const digest = this.bench.quick?.digestOf(product) ?? outcomes.map((outcome) => outcome.digest).join();
    if (this.seen.has(digest)) return false;
    this.seen.add(digest);
    return true;
  }

  /** The first candidates are those of tuning by the model, the plain compile first. */
  private async gather(end: number): Promise<void> {
    const { bench } = this;
    const isOver = this.until(end);
    const compile: Compile<Product> = async (plan, isFinal) => {
      const start = bench.now();
      const build = await bench.compile(plan, isFinal);
      if (plan.size > 0) this.buildTime = Math.min(this.buildTime, bench.now() - start);
      this.starts.push(...[entrantOf(build)].filter((entrant) => this.admits(entrant)));
      return build;
    };
    const signal = {
      get aborted() {
        return isOver();
      },
    };
    const tuner = await gather(compile, { ...this.options, goal: 'speed', signal });
    const { candidates, failures } = tuner.progress();
    this.candidates = candidates;
    this.failures.push(...failures);
  }

  private async climb(field: readonly Entrant<Product>[], end: number, quick: Bench<Product>['quick']): Promise<void> {
    const { bench, champions, random } = this;
    const champion = (): Entrant<Product> => champions[champions.length - 1];
    const build = async (plan: Plan): Promise<Entrant<Product>> =>
      quick ? quick.sketch(plan) : entrantOf(await bench.compile(plan, false));
    const began = bench.now();
    for (const [change, share] of CHANGES) {
      if (change === 'leap' && !this.options.profile?.isGuided) continue;
      const isOver = this.until(began + share * (end - began));
      for (let idle = 0; idle < EXHAUSTED && !isOver() && !this.failed.has(champion()); ) {
        this.report('climbing');
        const parents = [champion(), ...(change === 'leap' ? field : [])];
        const builds = await Promise.allSettled(
          Array.from({ length: (bench.width ?? 1) * (quick ? SKETCHES : 1) }, () =>
            build(this.variation(parents[random.below(1 + random.below(parents.length))], change)),
          ),
        );
        this.candidates += builds.length;
        for (const built of builds) {
          if (built.status === 'rejected' && !isOver()) this.failures.push(built.reason.message);
          const entrant = built.status === 'fulfilled' && this.admits(built.value) ? built.value : undefined;
          idle = entrant ? 0 : idle + 1;
          if (entrant === undefined || cyclesOf(entrant) > HOPELESS * cyclesOf(parents[0])) continue;
          if (await this.watch.beats(entrant, champion(), this.until(end)).catch(() => false)) champions.push(entrant);
        }
      }
    }
  }

  /** Changes one function, which is as likely as the model finds it costly. */
  private variation({ plan }: Entrant<Product>, change: Change): Plan {
    const { random } = this;
    const [plain] = this.starts;
    const outcomes = [...(plain.functions ?? [])];
    let left = random.fraction() * cyclesOf(plain);
    const [name, { recipe }] =
      outcomes.find(([, { figures }]) => {
        left -= figures.cycles;
        return left < 0;
      }) ?? outcomes[0];
    return new Map(plan).set(name, variationOf(plan.get(name) ?? recipe, change, this.options.profile ?? GPU, random));
  }

  /** Builds the first that passes every check, and the runners-up after it. */
  private async deliver(
    ranked: readonly Entrant<Product>[],
    plain: Entrant<Product>,
  ): Promise<[Entrant<Product>, Tuned<Product>]> {
    const built: { entrant: Entrant<Product>; functions: Build<Product>['functions']; product: Product }[] = [];
    for (const entrant of new Set(ranked)) {
      if (built.length > (this.options.runnersUp ?? 0)) break;
      try {
        const { functions, product } = await this.bench.compile(entrant.plan, true);
        built.push({ entrant, functions, product: product as Product });
      } catch (error) {
        if (entrant === plain && built.length === 0) throw error;
        this.failures.push((error as Error).message);
        // Only the first had its gain confirmed.
        if (built.length === 0) return this.deliver([plain], plain);
      }
    }
    const [{ entrant, product, functions: final }, ...runnersUp] = built;
    const functions = [...(plain.functions ?? [])].map(([name, outcome]) => ({
      name,
      plain: outcome.figures,
      best: (entrant.functions ?? final).get(name) ?? outcome,
    }));
    return [entrant, { functions, product, runnersUp, candidates: this.candidates, failures: this.failures }];
  }
}

/**
 * Tunes by real timings. It races diverse candidates, changes the best for as long as the budget lasts, and then
 * confirms the winner against the plain compile in a fresh series. A candidate whose measure fails is dropped.
 */
export function steer<Product>(bench: Bench<Product>, options: SteerOptions<Product> = {}): Promise<Steered<Product>> {
  return new Steering(bench, options).run();
}

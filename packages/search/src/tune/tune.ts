import { Random } from '../random.js';
import type { Goal } from './goal.js';
import { GPU, type Profile } from './profile.js';
import { lineCount, Proposer, postRaSearch } from './proposer.js';
import type { Aids, Build, Compile, Figures, Outcome, Plan, Recipe } from './recipe.js';
import { Standings } from './standings.js';
import { variationOf } from './vary.js';

/** Where the candidates of each line of searches stand in the fixed list of all. */
const PLACES_PER_LINE = 100;

/** For `speed`, one line of searches is enough for a function whose loops are all this near to their floors. */
const AT_FLOOR = 1.04;

/** How many variations each round of the climb builds. */
const VARIATIONS = 4;
const FIRST_VARIATION = 100 * PLACES_PER_LINE;

/** Options of {@link tune}. */
export interface TuneOptions {
  readonly goal: Goal;
  /** Scales the work of each search and the variations on a CPU, and adds a line of searches for each doubling. 1 by default. */
  readonly effort?: number;
  readonly seed?: number;
  /** The candidates to try: by default, a GPU's. A CPU has only the goal `speed`. */
  readonly profile?: Profile;
  /** Further candidates, such as the result of an earlier run. They are built even after an interruption. */
  readonly starts?: readonly Plan[];
  /** By function, what the user would otherwise run. For `speed`, a candidate must not be slower than it either. */
  readonly baseline?: ReadonlyMap<string, Figures>;
  /** Adds a line of searches without the author's scheduling hints. */
  readonly dropHints?: boolean;
  /** How many of the next best candidates to build as well. */
  readonly runnersUp?: number;
  /** Stops trying candidates; the best so far is still built. An `AbortSignal` will do. */
  readonly signal?: { readonly aborted: boolean };
  /** Called after each candidate. */
  readonly onProgress?: (progress: TuneProgress) => void;
}

/** One function, before and after. */
export interface TunedFunction {
  readonly name: string;
  /** Of a plain compile. */
  readonly plain: Figures;
  readonly best: Outcome;
  /** Every candidate that is left, the best first. */
  readonly ranked?: readonly Outcome[];
}

/** Where tuning stands. */
export interface TuneProgress {
  readonly functions: readonly TunedFunction[];
  /** How many candidates were compiled, the plain compile and the failed ones included. */
  readonly candidates: number;
  /** Why each candidate that failed did. */
  readonly failures: readonly string[];
}

/** The end of tuning. */
export interface Tuned<Product> extends TuneProgress {
  readonly product: Product;
  /** The next best whose code differs, as far as there are any. */
  readonly runnersUp?: readonly Required<Build<Product>>[];
}

const isAtFloor = ({ loops = [] }: Figures): boolean =>
  loops.length > 0 && loops.every(({ clocks, floor, spills }) => clocks <= AT_FLOOR * floor && spills === 0);

const aided = (recipe: Recipe, aids: Aids): Recipe => ({ ...recipe, aids: { ...recipe.aids, ...aids } });

class Tuner<Product> {
  private candidates = 1;
  private readonly builds: Build<Product>[] = [];
  private readonly failures: string[] = [];
  private readonly standings = new Map<string, Standings>();

  constructor(
    private readonly compile: Compile<Product>,
    private readonly options: TuneOptions,
    plain: Build<Product>,
  ) {
    for (const [name, outcome] of plain.functions) {
      this.standings.set(name, new Standings(options.goal, outcome, options.baseline?.get(name)));
    }
    this.builds.push(plain);
    options.onProgress?.(this.progress());
  }

  /** A start wins a tie with any candidate but the plain compile. */
  async tryStarts(): Promise<void> {
    await Promise.all(
      this.options.starts?.map((plan, at, all) => this.attempt(plan, (at + 1) / (all.length + 1), true)) ?? [],
    );
  }

  /** Each of LLVM's schedulers as it is, and then the best of them with each aid that ours get. */
  async tryLlvm(): Promise<void> {
    const { schedulers, recipes } = this.options.profile ?? GPU;
    const renumbered: Recipe = { llvmScheduler: 'default', aids: { renumber: true } };
    await this.attemptAll(1, [
      ...recipes.map((recipe) => () => recipe),
      ...schedulers.map((llvmScheduler) => () => ({ llvmScheduler })),
      () => renumbered,
      ({ plain }) => plain.otherAccumulators && aided(renumbered, { accumulators: plain.otherAccumulators }),
    ]);
    await this.attemptAll(PLACES_PER_LINE / 2, [
      ({ ofLlvm }) => {
        const other = ofLlvm.find(({ recipe }) => schedulers.includes('steps' in recipe ? '' : recipe.llvmScheduler));
        return other && aided(other.recipe, { renumber: true });
      },
      ({ ofLlvm }) => this.squeezed(ofLlvm),
    ]);
  }

  async trySearches(): Promise<void> {
    const { goal, effort = 1, seed = 0, dropHints, profile = GPU } = this.options;
    const plainLines = lineCount(goal, effort, profile);
    /** Undefined where the function has no use for the line. */
    const aidsFor = (index: number, { figures, otherAccumulators: accumulators }: Outcome): Aids | undefined => {
      if (index < plainLines) return goal === 'speed' && index === 1 && isAtFloor(figures) ? undefined : {};
      return index === plainLines ? accumulators && { accumulators } : dropHints ? { dropHints } : undefined;
    };
    const follow = async (index: number): Promise<void> => {
      const proposers = new Map<string, Proposer>();
      for (const [name, { plain }] of this.standings) {
        const aids = aidsFor(index, plain);
        if (aids) proposers.set(name, new Proposer(goal, plain.figures, { index, aids, profile }, effort, seed));
      }
      for (let place = (index + 1) * PLACES_PER_LINE; ; place++) {
        const plan = this.planFor((_, name) => proposers.get(name)?.next());
        if (plan.size === 0 || this.options.signal?.aborted) return;
        const build = await this.attempt(plan, place);
        for (const name of plan.keys()) proposers.get(name)?.learn(build?.functions.get(name));
      }
    };
    await Promise.all(Array.from({ length: plainLines + 2 }, (_, index) => follow(index)));
  }

  /** Varies the best of each function, for as many rounds as the profile has. */
  async climb(): Promise<void> {
    const { effort = 1, seed = 0, profile = GPU } = this.options;
    const random = new Random(seed);
    for (const [change, rounds] of profile.rounds) {
      for (let round = 0; round < Math.floor(rounds * effort); round++) {
        const changed = ({ distinct }: Standings, at: number): Recipe | undefined => {
          const parent = distinct[change === 'leap' ? at % distinct.length : 0];
          return parent && variationOf(parent.recipe, change, profile, random);
        };
        await this.attemptAll(
          FIRST_VARIATION + this.candidates,
          Array.from({ length: VARIATIONS }, (_, at) => (standings) => changed(standings, at)),
        );
      }
    }
  }

  /** Holds the allocator to another wave, for the best of our orders that is near one. */
  async trySqueezing(): Promise<void> {
    const plan = this.planFor(({ all }) => this.squeezed(all.filter(({ recipe }) => 'steps' in recipe)));
    await this.attempt(plan, Number.MAX_SAFE_INTEGER);
  }

  /** Builds the winners together. Those that do not hold up are dropped for the next best, down to the plain compile. */
  async deliver(): Promise<Tuned<Product>> {
    const all = [...this.standings.values()];
    for (;;) {
      const ready = this.builds.find(({ functions }) =>
        [...this.standings].every(([name, { best }]) => functions.get(name) === best),
      );
      if (ready?.product !== undefined) return { ...this.progress(), product: ready.product };
      const tuned = all.filter(({ best, plain }) => best !== plain);
      try {
        const { functions, product } = await this.compile(
          this.planFor(({ best }) => best.recipe),
          true,
        );
        const results = this.progress().functions.map((fn) => ({
          ...fn,
          best: { ...fn.best, figures: { ...fn.best.figures, ...functions.get(fn.name)?.figures } },
        }));
        const worse = results.find(({ plain, best }, at) => all[at].compare(best.figures, plain) > 0);
        if (product === undefined) throw new Error('the final build has no product');
        if (worse === undefined || tuned.length === 0) return { ...this.progress(), functions: results, product };
        this.failures.push(`${worse.name} is worse than a plain compile once the best schedules are combined`);
      } catch (error) {
        if (tuned.length === 0) throw error;
        this.failures.push((error as Error).message);
      }
      for (const standings of tuned) standings.dropBest();
    }
  }

  /** A function that has no more candidates stays at its last. One that fails to build is passed over. */
  async buildRunnersUp(): Promise<Required<Build<Product>>[]> {
    const built: Required<Build<Product>>[] = [];
    const most = Math.max(...[...this.standings.values()].map(({ distinct }) => distinct.length));
    for (
      let rank = 1;
      rank < most && built.length < (this.options.runnersUp ?? 0) && !this.options.signal?.aborted;
      rank++
    ) {
      const plan = this.planFor(({ distinct }) => (distinct[rank] ?? distinct.at(-1))?.recipe);
      const { functions, product } = await this.compile(plan, true).catch((): Partial<Build<Product>> => ({}));
      if (functions !== undefined && product !== undefined) built.push({ functions, product });
    }
    return built;
  }

  /** The first of these that is near another wave, with the allocator held to it and what follows scheduled anew. */
  private squeezed(ranked: readonly Outcome[]): Recipe | undefined {
    const { goal, effort = 1, seed = 0 } = this.options;
    const near = ranked.slice(0, goal === 'occupancy' ? undefined : 1).find(({ nearWaves }) => nearWaves !== undefined);
    if (near === undefined || goal === 'latency') return undefined;
    const { recipe, nearWaves: leastWaves } = near;
    if (!('steps' in recipe)) return aided(recipe, { renumber: true, leastWaves });
    return aided({ ...recipe, steps: { ...recipe.steps, 'post-ra': postRaSearch(effort, seed) } }, { leastWaves });
  }

  private async attemptAll(
    firstPlace: number,
    proposals: readonly ((standings: Standings, name: string) => Recipe | undefined)[],
  ): Promise<void> {
    const plans = proposals.map((recipeOf) => this.planFor(recipeOf));
    await Promise.all(plans.map((plan, at) => this.attempt(plan, firstPlace + at)));
  }

  private async attempt(plan: Plan, place: number, isDue = false): Promise<Build<Product> | undefined> {
    const { signal, onProgress } = this.options;
    if (plan.size === 0 || (signal?.aborted && !isDue)) return undefined;
    let build: Build<Product> | undefined;
    try {
      build = await this.compile(plan, isDue);
      this.builds.push(build);
    } catch (error) {
      if (signal?.aborted && !isDue) return undefined;
      const [recipe] = plan.values();
      this.failures.push(`${'llvmScheduler' in recipe ? recipe.llvmScheduler : 'search'}: ${(error as Error).message}`);
    }
    this.candidates++;
    for (const [name, outcome] of build?.functions ?? [])
      if (plan.has(name)) this.standings.get(name)?.add(outcome, place);
    onProgress?.(this.progress());
    return build;
  }

  progress(): TuneProgress {
    const functions = [...this.standings].map(([name, { plain, best, all }]) => ({
      name,
      plain: plain.figures,
      best,
      ranked: all,
    }));
    return { functions, candidates: this.candidates, failures: this.failures.toSorted() };
  }

  private planFor(recipeOf: (standings: Standings, name: string) => Recipe | undefined): Plan {
    const entries = [...this.standings].map(([name, standings]) => [name, recipeOf(standings, name)] as const);
    return new Map(entries.filter((entry): entry is [string, Recipe] => entry[1] !== undefined));
  }
}

/** Builds the candidates that every tuning starts from. */
export async function gather<Product>(compile: Compile<Product>, options: TuneOptions): Promise<Tuner<Product>> {
  const tuner = new Tuner(compile, options, await compile(new Map(), false));
  await Promise.all([tuner.tryStarts(), tuner.tryLlvm(), tuner.trySearches()]);
  await tuner.trySqueezing();
  return tuner;
}

/**
 * Compiles candidates, learns from their final code, and builds the best of each function. LLVM's own schedulers are
 * among the candidates, so no function ends worse than a plain compile. A candidate that fails is counted and dropped.
 * `compile` is called for several plans at once, and limits its own parallelism; the result does not depend on it.
 */
export async function tune<Product>(compile: Compile<Product>, options: TuneOptions): Promise<Tuned<Product>> {
  const tuner = await gather(compile, options);
  await tuner.climb();
  const tuned = await tuner.deliver();
  return options.runnersUp ? { ...tuned, runnersUp: await tuner.buildRunnersUp() } : tuned;
}

import { compareFigures, type Goal } from './goal.js';
import { lineCount, Proposer } from './proposer.js';
import type { Build, Compile, Figures, Outcome, Plan, Recipe } from './recipe.js';

/** LLVM's GCN schedulers other than its default. */
const LLVM_SCHEDULERS = [
  'gcn-max-ilp',
  'gcn-max-memory-clause',
  'gcn-iterative-minreg',
  'gcn-iterative-ilp',
  'gcn-iterative-max-occupancy-experimental',
];

/** Where the candidates of each line of searches stand in the fixed list of all. */
const PLACES_PER_LINE = 100;

/** Options of {@link tune}. */
export interface TuneOptions {
  readonly goal: Goal;
  /** Scales the work of each search, and adds a line of searches for each doubling. 1 by default. */
  readonly effort?: number;
  readonly seed?: number;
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
}

class Tuner<Product> {
  private candidates = 1;
  private readonly builds: Build<Product>[] = [];
  private readonly failures: string[] = [];
  /** By function, with the place of each in the fixed list of candidates, so that timing decides no tie. */
  private readonly outcomes = new Map<string, { outcome: Outcome; place: number }[]>();

  constructor(
    private readonly compile: Compile<Product>,
    private readonly options: TuneOptions,
    private readonly plain: Build<Product>,
  ) {
    for (const [name, outcome] of plain.functions) this.outcomes.set(name, [{ outcome, place: 0 }]);
    this.builds.push(plain);
    options.onProgress?.(this.progress());
  }

  async tryLlvm(): Promise<void> {
    await Promise.all(
      LLVM_SCHEDULERS.map((llvmScheduler, i) =>
        this.attempt(
          this.planFor(() => ({ llvmScheduler })),
          1 + i,
        ),
      ),
    );
  }

  async trySearches(): Promise<void> {
    const { goal, effort = 1, seed = 0 } = this.options;
    const lines = lineCount(goal, effort);
    const follow = async (line: number): Promise<void> => {
      const proposerFor = (name: string): Proposer => new Proposer(goal, this.plainOf(name), line, effort, seed);
      const proposers = new Map(this.names().map((name) => [name, proposerFor(name)]));
      for (let place = (line + 1) * PLACES_PER_LINE; ; place++) {
        const plan = this.planFor((name) => proposers.get(name)?.next());
        if (plan.size === 0) return;
        const build = await this.attempt(plan, place);
        for (const name of plan.keys()) proposers.get(name)?.learn(build?.functions.get(name));
      }
    };
    await Promise.all(Array.from({ length: lines }, (_, line) => follow(line)));
  }

  /** Builds the winners together. Those that do not hold up are dropped for the next best, down to the plain compile. */
  async deliver(): Promise<Tuned<Product>> {
    for (;;) {
      const ready = this.builds.find(({ functions }) =>
        this.names().every((name) => functions.get(name) === this.ranked(name)[0]),
      );
      if (ready?.product !== undefined) return { ...this.progress(), product: ready.product };
      const plan = this.planFor((name) => this.ranked(name)[0].recipe);
      const tuned = this.names().filter((name) => this.ranked(name)[0] !== this.plain.functions.get(name));
      try {
        const { functions, product } = await this.compile(plan, true);
        const results = this.progress().functions.map(({ name, plain, best }) => ({
          name,
          plain,
          best: { ...best, figures: { ...best.figures, ...functions.get(name)?.figures } },
        }));
        const worse = results.find(
          ({ plain, best }) => compareFigures(this.options.goal, plain, best.figures, plain) > 0,
        );
        if (product === undefined) throw new Error('the final build has no product');
        if (worse === undefined || tuned.length === 0) return { ...this.progress(), functions: results, product };
        this.failures.push(`${worse.name} is worse than a plain compile once the best schedules are combined`);
      } catch (error) {
        if (tuned.length === 0) throw error;
        this.failures.push((error as Error).message);
      }
      for (const name of tuned) this.outcomes.get(name)?.shift();
    }
  }

  private async attempt(plan: Plan, place: number): Promise<Build<Product> | undefined> {
    const { signal, onProgress } = this.options;
    if (plan.size === 0 || signal?.aborted) return undefined;
    let build: Build<Product> | undefined;
    try {
      build = await this.compile(plan, false);
      this.builds.push(build);
    } catch (error) {
      if (signal?.aborted) return undefined;
      const [recipe] = plan.values();
      this.failures.push(`${'llvmScheduler' in recipe ? recipe.llvmScheduler : 'search'}: ${(error as Error).message}`);
    }
    this.candidates++;
    for (const [name, outcome] of build?.functions ?? []) {
      if (!plan.has(name)) continue;
      const compare = (a: Outcome, b: Outcome): number =>
        compareFigures(this.options.goal, this.plainOf(name), a.figures, b.figures);
      this.outcomes.get(name)?.push({ outcome, place });
      this.outcomes.get(name)?.sort((a, b) => compare(a.outcome, b.outcome) || a.place - b.place);
    }
    onProgress?.(this.progress());
    return build;
  }

  private progress(): TuneProgress {
    const functions = this.names().map((name) => ({ name, plain: this.plainOf(name), best: this.ranked(name)[0] }));
    return { functions, candidates: this.candidates, failures: this.failures.toSorted() };
  }

  private planFor(recipeOf: (name: string) => Recipe | undefined): Plan {
    const entries = this.names().map((name) => [name, recipeOf(name)] as const);
    return new Map(entries.filter((entry): entry is [string, Recipe] => entry[1] !== undefined));
  }

  private names(): string[] {
    return [...this.plain.functions.keys()];
  }

  private plainOf(name: string): Figures {
    return (this.plain.functions.get(name) as Outcome).figures;
  }

  private ranked(name: string): Outcome[] {
    return this.outcomes.get(name)?.map(({ outcome }) => outcome) ?? [];
  }
}

/**
 * Compiles candidates, learns from their final code, and builds the best of each function. LLVM's own schedulers are
 * among the candidates, so no function ends worse than a plain compile. A candidate that fails is counted and dropped.
 * `compile` is called for several plans at once, and limits its own parallelism; the result does not depend on it.
 */
export async function tune<Product>(compile: Compile<Product>, options: TuneOptions): Promise<Tuned<Product>> {
  const tuner = new Tuner(compile, options, await compile(new Map(), false));
  await Promise.all([tuner.trySearches(), tuner.tryLlvm()]);
  return tuner.deliver();
}

// The candidates that have been built, and how they stand by the model.
import type { Goal } from './goal.js';
import type { Profile } from './profile.js';
import type { Build, Compile, Figures, Outcome, Plan, Recipe } from './recipe.js';
import { Standings } from './standings.js';

/** Options of {@link tune}. */
export interface TuneOptions {
  readonly goal: Goal;
  /** Scales the work of each search and the variations on a CPU, and adds a line of searches for each doubling. 1 by default. */
  readonly effort?: number;
  readonly seed?: number;
  /** The candidates to try: by default, a GPU's. A CPU has only the goal `speed`. */
  readonly profile?: Profile;
  /** Further candidates, which the searches start from too. They are built even after an interruption. */
  readonly starts?: readonly Plan[];
  /** By function, what the user would otherwise run. For `speed`, a candidate must not be slower than it either. */
  readonly baseline?: ReadonlyMap<string, Figures>;
  /** Lets orders without the author's scheduling hints win. Otherwise they are only tried, to tell what they would gain. */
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
  /** The best without the author's hints, if that may not win. */
  readonly withoutHints?: Outcome;
}

/** Where tuning stands. */
export interface TuneProgress {
  readonly functions: readonly TunedFunction[];
  /** How many candidates were compiled, the plain compile and the failed ones included. */
  readonly candidates: number;
  /** Why each candidate that failed did. */
  readonly failures: readonly string[];
}

export type Proposal = (standings: Standings, name: string) => Recipe | undefined;

export class Field<Product> {
  candidates = 1;
  readonly failures: string[] = [];
  /** The plain compile first. */
  readonly builds: Build<Product>[];
  readonly standings = new Map<string, Standings>();

  constructor(
    readonly compile: Compile<Product>,
    readonly options: TuneOptions,
    plain: Build<Product>,
  ) {
    for (const [name, outcome] of plain.functions) {
      this.standings.set(name, new Standings(options.goal, outcome, options.baseline?.get(name)));
    }
    this.builds = [plain];
    options.onProgress?.(this.progress());
  }

  planFor(proposal: Proposal): Plan {
    const entries = [...this.standings].map(([name, standings]) => [name, proposal(standings, name)] as const);
    return new Map(entries.filter((entry): entry is [string, Recipe] => entry[1] !== undefined));
  }

  /** Counts a candidate, and notes why if it fails. Once `isOver`, none is begun, and a failure is put down to that. */
  async count<Made>(plan: Plan, make: () => Promise<Made>, isOver: () => boolean): Promise<Made | undefined> {
    if (plan.size === 0 || isOver()) return undefined;
    const made = await make().catch((error: Error) => {
      const [recipe] = plan.values();
      const maker = 'llvmScheduler' in recipe ? recipe.llvmScheduler : (recipe.maker ?? 'search');
      if (!isOver()) this.failures.push(`${maker}: ${error.message}`);
      return undefined;
    });
    if (made || !isOver()) this.candidates++;
    return made;
  }

  /** `place` is where the candidate stands in the fixed list of all, which decides ties. A due one is never cut short. */
  async attempt(
    plan: Plan,
    place: number,
    { isDue = false, isForShow = false } = {},
  ): Promise<Build<Product> | undefined> {
    const { signal, onProgress } = this.options;
    const isOver = (): boolean => !isDue && signal?.aborted === true;
    const build = await this.count(plan, () => this.compile(plan, isDue), isOver);
    if (build && !isForShow) this.builds.push(build);
    for (const [name, outcome] of build?.functions ?? [])
      if (plan.has(name)) this.standings.get(name)?.add(outcome, place, isForShow);
    if (plan.size > 0) onProgress?.(this.progress());
    return build;
  }

  async attemptAll(firstPlace: number, proposals: readonly Proposal[]): Promise<void> {
    const plans = proposals.map((proposal) => this.planFor(proposal));
    await Promise.all(plans.map((plan, at) => this.attempt(plan, firstPlace + at)));
  }

  progress(): TuneProgress {
    const functions = [...this.standings].map(([name, { plain, best, all, withoutHints }]) => ({
      name,
      plain: plain.figures,
      best,
      ranked: all,
      withoutHints,
    }));
    return { functions, candidates: this.candidates, failures: this.failures.toSorted() };
  }
}

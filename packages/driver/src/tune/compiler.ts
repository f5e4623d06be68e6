// What the tuning loop compiles with. It keeps each function to the recipes that are safe for it.
import type { Build, Compile, Plan } from '@ms/search';
import type { Sketch } from '@ms/search/internal';
import { OUR_DEFAULT, type Recipe } from '../build/plan.js';
import { DriverError, failureOf, InputError } from '../errors.js';
import type { Pool } from '../pool.js';
import { warn } from '../warnings.js';
import type { Candidate, CandidateJob, Product } from './candidate.js';
import type { Subject } from './subject.js';

export interface CompilerOptions {
  readonly pool: Pool;
  readonly object: boolean;
  /** Whether every candidate is run, and so needs its product. */
  readonly isMeasured: boolean;
  /** Whether the goal looks at the clocks under doubt. */
  readonly weighsDoubts: boolean;
  /** The most that a candidate may take, if less than the request's limit. */
  readonly candidateMs?: number;
  readonly signal: AbortSignal | undefined;
}

export interface Compiler {
  readonly compile: Compile<Product>;
  sketch(plan: Plan): Promise<Sketch<Product>>;
  /** Builds a recipe for every function, and gives the plan that repeats the result. */
  record(recipe: Recipe, pool: Pool): Promise<Plan>;
  /** What `compile` gives for an empty plan: the yardstick, and the result if nothing beats it. */
  readonly plain: Candidate;
}

/** One of LLVM's schedulers is taken never to end after this many times a plain compile's time, and so much more. */
const HANG = { times: 30, extraMs: 20_000 };

const DEFAULT_TIMEOUT_MS = 600_000;

/** A thread gets this long to end its own llc, which saves its warming up again. */
const GRACE_MS = 1000;

const BY_LLVM: Recipe = { llvmScheduler: 'default' };
const BY_US: Recipe = { maker: 'default', steps: { 'pre-ra': OUR_DEFAULT } };
const AS_WRITTEN: Recipe = { maker: 'source', steps: { 'pre-ra': { options: { strategy: 'source' } } } };

type Job = Omit<CandidateJob, 'subject'>;

async function runOn(pool: Pool, subject: Subject, job: Job, signal: AbortSignal | undefined): Promise<Candidate> {
  const timeoutMs = (job.object ? 2 : 1) * job.timeoutMs + GRACE_MS;
  try {
    return await pool.run('candidate', { subject, ...job }, { signal, timeoutMs });
  } catch (error) {
    if (signal?.aborted || failureOf(error).code !== 'timeout') throw error;
    const makers = new Set([...job.recipes.values()].flatMap((it) => it.maker ?? it.llvmScheduler ?? []));
    const compile = `the compile of ${subject.request.file} with ${[...makers].join(', ') || 'a searched order'}`;
    throw new DriverError(`${compile} was stopped after ${job.timeoutMs / 1000} s`, 'timeout');
  }
}

/** LLVM's own compile where that is right. Otherwise our default order stands in for it, or else the source's. */
async function buildPlain(subject: Subject, options: CompilerOptions, timeoutMs: number): Promise<Candidate> {
  const { pool, object, isMeasured, signal } = options;
  const attempt = (recipe: Recipe): Promise<Candidate> => {
    const entries = [...subject.functions].map(
      ([name, it]) => [name, it.unsafe && recipe === BY_LLVM ? BY_US : recipe] as const,
    );
    const job: Job = {
      recipes: new Map(entries),
      timeoutMs,
      object: object && isMeasured,
      verifies: 'around-schedulers',
    };
    return runOn(pool, subject, job, signal);
  };
  for (const { unsafe } of subject.functions.values()) if (unsafe) warn(`${unsafe}, so only our own orders compete`);
  return attempt(BY_LLVM).catch(async (error) => {
    const { message, code } = failureOf(error);
    for (const recipe of code === 'input' && !signal?.aborted ? [BY_US, AS_WRITTEN] : []) {
      const built = await attempt(recipe).catch(() => undefined);
      if (built === undefined) continue;
      warn(`the order '${recipe.maker}' stands in for a plain compile, as ${message.split('\n')[0]}`);
      return built;
    }
    throw error;
  });
}

export async function createCompiler(subject: Subject, options: CompilerOptions): Promise<Compiler> {
  const { pool, object, isMeasured, candidateMs = Infinity, signal } = options;
  const { timeoutMs = DEFAULT_TIMEOUT_MS } = subject.request.ir;
  const start = performance.now();
  const plain = await buildPlain(subject, options, timeoutMs);
  const hangMs = Math.min(timeoutMs, Math.ceil(HANG.times * (performance.now() - start) + HANG.extraMs));
  const toBeat = new Map(
    options.weighsDoubts ? [...plain.functions].map(([name, it]) => [name, it.figures.cycles]) : [],
  );

  const tripsByFunction = new Map(
    [...plain.functions].map(([name, { figures }]) => [
      name,
      figures.loops?.map(({ trips, tripsFrom }) => ({ trips, tripsFrom })),
    ]),
  );

  // A search would exploit whatever the check cannot see.
  const doubtOf = ({ unjudged }: Product, name: string): string | undefined =>
    unjudged.find((it) => it.function === name || !plain.plan.has(it.function as string))?.message;
  const untouched = [...plain.plan.keys()].filter((name) => doubtOf(plain.product, name));
  for (const name of untouched) {
    warn(`${name} keeps the plain compile, as no other order could be checked: ${doubtOf(plain.product, name)}`);
  }

  async function run(job: Job, limit: AbortSignal | undefined, on = pool): Promise<Candidate> {
    const candidate = await runOn(on, { ...subject, request: { ...subject.request, tripsByFunction } }, job, limit);
    const doubted = [...job.recipes.keys()].find(
      (name) => !untouched.includes(name) && doubtOf(candidate.product, name),
    );
    if (doubted) throw new InputError(`${doubted} is not known to be safe: ${doubtOf(candidate.product, doubted)}`);
    return candidate;
  }

  function allowed(name: string, recipe: Recipe | undefined): Recipe | undefined {
    // That aid changes the whole module.
    if (untouched.includes(name) || (untouched.length > 0 && recipe?.aids?.accumulators === 'vgprs')) return undefined;
    const { unsafe, countsOnOrder } = subject.functions.get(name) ?? {};
    // Another order of LLVM's may swap accesses that a wait counts, which no check of the final code can see.
    const isAsPlain =
      recipe?.llvmScheduler === 'default' && Object.keys(recipe.aids ?? {}).every((aid) => aid === 'renumber');
    if (countsOnOrder && !recipe?.steps && !isAsPlain) return undefined;
    if (!unsafe) return recipe;
    return recipe?.steps && recipe.aids?.leastWaves === undefined ? recipe : undefined;
  }

  function jobFor(plan: ReadonlyMap<string, Recipe>, isFinal: boolean): Job {
    const recipes = new Map([...plain.plan].map(([name, own]) => [name, allowed(name, plan.get(name)) ?? own]));
    const searches = [...plan.values()].some(({ steps }) => steps);
    return {
      recipes,
      toBeat,
      timeoutMs: isFinal ? timeoutMs : Math.min(candidateMs, searches ? timeoutMs : hangMs),
      verifies: isFinal ? 'everywhere' : 'around-schedulers',
      object: object && (isFinal || isMeasured),
    };
  }

  async function compile(plan: Plan, isFinal: boolean): Promise<Build<Product>> {
    const job = jobFor(plan, isFinal);
    const isPlain = !isFinal && [...job.recipes].every(([name, recipe]) => recipe === plain.plan.get(name));
    const { functions, product } = isPlain ? plain : await run(job, isFinal ? undefined : signal);
    return isFinal || isMeasured ? { functions, product } : { functions };
  }

  return {
    compile,
    sketch: (plan) => run({ ...jobFor(plan, false), verifies: undefined, isSketch: true }, signal),
    async record(recipe, on) {
      const job = jobFor(new Map([...plain.plan.keys()].map((name) => [name, recipe])), false);
      return (await run({ ...job, object: false, isSketch: true }, signal, on)).plan;
    },
    plain,
  };
}

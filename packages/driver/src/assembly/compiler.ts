// What the tuning loop compiles with when it has only assembly. A recipe then stands for a version of a function.
import * as search from '@ms/search';
import type { Version, Wish } from '@ms/search/internal';
import type { Recipe } from '../build/plan.js';
import type { Pool } from '../pool.js';
import type { Product } from '../tune/candidate.js';
import type { Contender } from '../tune/measure.js';
import type { Reordered } from './candidate.js';

export interface ReordererOptions {
  readonly pool: Pool;
  readonly signal: AbortSignal | undefined;
  /** There if candidates are to be objects. */
  readonly assemble?: (assembly: string) => Promise<Uint8Array>;
  /** Whether every candidate is run, and so needs its product. */
  readonly isMeasured?: boolean;
}

export interface Reorderer extends Contender {
  /** The input. */
  readonly plain: Required<search.Build<Product>>;
  readonly warnings: readonly string[];
  /** The plan of versions that something else has made. */
  planOf(versions: ReadonlyMap<string, Version>, maker: string | undefined): search.Plan;
  /** What there is to say of a function's best, in sentences. */
  notesOn(name: string, best: search.Outcome): string[];
}

/** No other scheduler can compete. `variations` are made for those who want more candidates than the searches give. */
export function assemblyProfile(variations = 0): search.Profile {
  const rounds = [['leap', Math.ceil(variations / 2)]] as const;
  return { ...search.GPU, schedulers: [], recipes: [], isGuided: true, rounds };
}

/** `input` has safe waits. */
export async function createReorderer(
  input: string,
  options: search.TuneAssemblyOptions,
  { pool, signal, assemble, isMeasured }: ReordererOptions,
): Promise<Reorderer> {
  const base = await pool.run('reorder', { input, wishes: new Map(), options });
  const first = new Map(base.functions.map(({ timing }) => [timing.name, timing]));
  const reasons = new Map<string, string>();
  // The loop hands a recording back unread, so an empty one can stand for a version.
  const versions = new WeakMap<object, Version>();

  function recipeOf(version: Version | undefined, maker = 'search'): search.Recipe {
    const recorded = { fingerprint: '', rematerialized: [], order: [] };
    if (version) versions.set(recorded, version);
    return { maker: version ? maker : 'input', steps: { 'pre-ra': { recorded } } };
  }

  function wishOf({ steps }: Recipe): Wish {
    const step = steps?.['pre-ra'] as search.Step;
    if ('recorded' in step) return { from: versions.get(step.recorded) };
    if (step.from !== undefined) return { from: versions.get(Object(step.from)), change: 'vary' };
    // One line of searches starts from the user's own order, and the others from the input.
    const [start] = step.settings.packed ? (step.starts ?? []) : [];
    return { from: start && versions.get(start), change: 'search' };
  }

  async function buildOf({ text, functions }: Reordered, plan: ReadonlyMap<string, Recipe>, isFinal: boolean) {
    const outcomes = functions.map(({ timing: { name }, figures, digest, version, kept }) => {
      if (kept !== undefined) reasons.set(name, kept);
      return [name, { figures, digest, recipe: recipeOf(version, plan.get(name)?.maker) }] as const;
    });
    const object = isFinal || isMeasured ? await assemble?.(text) : undefined;
    return { functions: new Map(outcomes), product: { assembly: text, object, remarks: [], unjudged: [] } };
  }

  const plain = await buildOf(base, new Map(), true);

  async function compile(plan: ReadonlyMap<string, Recipe>, isFinal: boolean): Promise<search.Build<Product>> {
    const wishes = new Map([...plan].map(([name, recipe]) => [name, wishOf(recipe)]));
    if ([...wishes.values()].every(({ from, change }) => !from && !change)) return plain;
    const [seed] = [...plan.values()].flatMap(({ steps = {} }) =>
      Object.values(steps).flatMap((step) => (step && 'seed' in step ? step.seed : [])),
    );
    const job = { input, wishes, first, options: { ...options, seed } };
    const build = await buildOf(await pool.run('reorder', job, isFinal ? {} : { signal }), plan, isFinal);
    return assemble && !build.product.object ? { functions: build.functions } : build;
  }

  return {
    compile,
    plain,
    warnings: base.warnings,
    planOf: (own, maker) => new Map([...first.keys()].map((name) => [name, recipeOf(own.get(name), maker)])),
    notesOn(name, { recipe }) {
      const { from } = wishOf(recipe);
      if (from === undefined) return reasons.has(name) ? [`${name} is not reordered, since ${reasons.get(name)}.`] : [];
      const lines = from.rotated.map((at) => first.get(name)?.loops[at].line);
      return lines.map((line) => `The loop at line ${line} is rotated: one trip is now before and after it.`);
    },
  };
}

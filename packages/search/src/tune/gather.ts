// The candidates that every tuning starts from.
import type { Field } from './field.js';
import { GPU } from './profile.js';
import { lineCount, Proposer, postRaSearch } from './proposer.js';
import type { Aids, Figures, Outcome, Recipe } from './recipe.js';

/** Where the candidates of each line of searches stand in the fixed list of all. */
export const PLACES_PER_LINE = 100;

/** For `speed`, one line of searches is enough for a function whose loops are all this near to their floors. */
const AT_FLOOR = 1.04;

/** Each of these gets a line of searches, for the functions that may use it. */
const LINE_AIDS = ['accumulators', 'dropHints', 'pipelined'] as const;

const isAtFloor = ({ loops = [] }: Figures): boolean =>
  loops.length > 0 && loops.every(({ clocks, floor, spills }) => clocks <= AT_FLOOR * floor && spills === 0);

const aided = (recipe: Recipe, aids: Aids): Recipe => ({ ...recipe, aids: { ...recipe.aids, ...aids } });

/** The first of these that is near another wave, with the allocator held to it and what follows scheduled anew. */
function squeezed({ options }: Field<unknown>, ranked: readonly Outcome[]): Recipe | undefined {
  const { goal, effort = 1, seed = 0 } = options;
  const near = ranked.slice(0, goal === 'occupancy' ? undefined : 1).find(({ nearWaves }) => nearWaves !== undefined);
  if (near === undefined || goal === 'latency') return undefined;
  const { recipe, nearWaves: leastWaves } = near;
  if (!('steps' in recipe)) return aided(recipe, { renumber: true, leastWaves });
  return aided({ ...recipe, steps: { ...recipe.steps, 'post-ra': postRaSearch(effort, seed) } }, { leastWaves });
}

/** Each of LLVM's schedulers and of our strategies as it is, and then the best of LLVM's with each aid that ours get. */
async function tryWithoutSearch(field: Field<unknown>): Promise<void> {
  const { schedulers, recipes } = field.options.profile ?? GPU;
  const renumbered: Recipe = { llvmScheduler: 'default', aids: { renumber: true } };
  // A saved schedule knows a function that the pipeliner has changed only by a recording.
  const pipelined: Recipe = {
    maker: 'default',
    steps: { 'pre-ra': { from: 'default', settings: { moves: 0 }, seed: 0 } },
    aids: { pipelined: true },
  };
  await field.attemptAll(1, [
    ...schedulers.map((llvmScheduler) => () => ({ llvmScheduler })),
    () => (schedulers.length > 0 ? renumbered : undefined),
    ({ plain: { mayUse } }) => mayUse?.accumulators && aided(renumbered, { accumulators: mayUse.accumulators }),
    ({ plain: { mayUse } }) => (mayUse?.pipelined ? pipelined : undefined),
    ...recipes.map((recipe) => () => recipe),
  ]);
  await field.attemptAll(PLACES_PER_LINE / 2, [
    ({ ofLlvm }) => {
      const other = ofLlvm.find(({ recipe }) => schedulers.includes('steps' in recipe ? '' : recipe.llvmScheduler));
      return other && aided(other.recipe, { renumber: true });
    },
    ({ ofLlvm }) => squeezed(field, ofLlvm),
  ]);
}

function firstPhaseOf(outcome: Outcome | undefined): Recipe | undefined {
  const recipe = outcome?.recipe;
  return recipe && 'steps' in recipe ? { steps: { 'pre-ra': recipe.steps['pre-ra'] } } : undefined;
}

/** The first `plainLines` have no aid. */
async function followLine(field: Field<unknown>, index: number, plainLines: number): Promise<void> {
  const { goal, effort = 1, seed = 0, dropHints, profile = GPU, starts = [], signal } = field.options;
  const aid = LINE_AIDS[index - plainLines];
  const proposers = new Map<string, Proposer>();
  for (const [name, { plain }] of field.standings) {
    if (aid ? !plain.mayUse?.[aid] : goal === 'speed' && index === 1 && isAtFloor(plain.figures)) continue;
    const aids = aid ? { [aid]: plain.mayUse?.[aid] } : {};
    const line = { index, aids, profile, starts: starts.flatMap((plan) => plan.get(name) ?? []) };
    proposers.set(name, new Proposer(goal, plain.figures, line, effort, seed));
  }
  for (let place = (index + 1) * PLACES_PER_LINE; !signal?.aborted; place++) {
    const plan = field.planFor((_, name) => proposers.get(name)?.next());
    if (plan.size === 0) return;
    const build = await field.attempt(plan, place, { isForShow: aid === 'dropHints' && !dropHints });
    // The first search is that of `--strategy search`, which leaves the second phase to LLVM.
    if (place === PLACES_PER_LINE && build && !profile.isGuided)
      await field.attemptAll(place + PLACES_PER_LINE / 2, [(_, name) => firstPhaseOf(build.functions.get(name))]);
    for (const name of plan.keys()) proposers.get(name)?.learn(build?.functions.get(name));
  }
}

export async function gather(field: Field<unknown>): Promise<void> {
  const { goal, effort = 1, profile = GPU, starts = [] } = field.options;
  const plainLines = lineCount(goal, effort, profile);
  await Promise.all([
    // A start wins a tie with any candidate but the plain compile.
    ...starts.map((plan, at) => field.attempt(plan, (at + 1) / (starts.length + 1), { isDue: true })),
    tryWithoutSearch(field),
    ...Array.from({ length: plainLines + LINE_AIDS.length }, (_, index) => followLine(field, index, plainLines)),
  ]);
  const ours = (all: readonly Outcome[]): Outcome[] => all.filter(({ recipe }) => 'steps' in recipe);
  await field.attemptAll(Number.MAX_SAFE_INTEGER, [({ all }) => squeezed(field, ours(all))]);
}

// Strategies as candidates, each built just as a compile with that strategy would build it.
import * as search from '@ms/search';
import { affordable } from '@ms/search/internal';
import { type PlanOptions, type Recipe, strategyPlan } from '../build/plan.js';
import { withStrategy } from '../options.js';
import type { Subject } from './subject.js';

/** Those that are not LLVM's own for the target, which compete as they are. The first of each seldom lose to the rest. */
const OWN = {
  gpu: [
    ['interleave', 'source'],
    ['converge', 'ilpmax', 'ilpmin', 'list-burr', 'si'],
  ],
  cpu: [['source'], ['list-burr', 'search']],
};

export function recipeOf(options: PlanOptions): search.Recipe {
  const { strategy } = options;
  const { steps, llvmScheduler, aids } = strategyPlan(options).otherwise;
  const maker = typeof strategy === 'string' ? strategy : strategy?.name;
  const recipe: Recipe = llvmScheduler
    ? { llvmScheduler }
    : { maker, steps: { ...steps, 'pre-ra': { options } }, aids };
  // A step of the driver's goes through the loop unread, and comes back as a recording.
  return recipe as search.Recipe;
}

export function profileFor({ cpuModel, largestBlock }: Subject, effort = 1): search.Profile {
  const [likely, others] = OWN[cpuModel ? 'cpu' : 'gpu'];
  const profile = affordable(cpuModel ? search.CPU : search.GPU, largestBlock);
  const own = [...likely, ...(effort < 1 ? [] : others)].map((name) => recipeOf(withStrategy({}, name)));
  return { ...profile, recipes: [...profile.recipes, ...own] };
}

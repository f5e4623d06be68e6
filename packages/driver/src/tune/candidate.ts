// One candidate: builds a plan, and gives its figures and what makes it again with no search. It can run on any thread.
import type { Outcome } from '@ms/search';
import { type BuildJob, type Built, build } from '../build/build.js';
import type { Recipe } from '../build/plan.js';
import type { Context } from '../call.js';
import { readCpuOutcomes, readGpuOutcomes } from './figures.js';
import type { Subject } from './subject.js';

export interface CandidateJob extends Pick<BuildJob, 'object' | 'verifies'> {
  readonly subject: Subject;
  /** For every function. */
  readonly recipes: ReadonlyMap<string, Recipe>;
  readonly timeoutMs: number;
  /** It is only to be timed, and so gets no figures. The gate checks each order as always, but not `ms check`. */
  readonly isSketch?: boolean;
  /** By function: the clocks beyond which a candidate cannot win, and so need not be timed under doubt. */
  readonly toBeat?: ReadonlyMap<string, number>;
}

export type Product = Pick<Built, 'assembly' | 'object' | 'remarks' | 'unjudged'>;

export interface Candidate {
  readonly plan: Map<string, Outcome['recipe']>;
  readonly functions: ReadonlyMap<string, Outcome>;
  readonly product: Product;
}

export async function buildCandidate(job: CandidateJob, context: Context): Promise<Candidate> {
  const { subject, recipes, timeoutMs, object, verifies, isSketch } = job;
  const request = { ...subject.request, ir: { ...subject.request.ir, timeoutMs } };
  const functions = new Map([...recipes].map(([name, recipe]) => [name, [recipe]]));
  const made = new Map(recipes);
  const expected = new Map<string, Outcome['predicted']>();
  const built = await build(
    {
      request,
      plan: { functions, otherwise: { llvmScheduler: 'default' } },
      object,
      verifies,
      checksApplied: !isSketch,
      figures: isSketch ? 'none' : undefined,
    },
    context,
    (name, phase, recorded, report) => {
      made.set(name, { ...made.get(name), steps: { ...made.get(name)?.steps, [phase]: { recorded } } });
      expected.set(name, report?.result.registers ?? expected.get(name));
    },
  );
  // A function that is never scheduled, as with `optnone`, has nothing recorded.
  const plan = new Map(
    [...made].map(([name, recipe]) => [
      name,
      recipe.steps && !expected.has(name) ? { llvmScheduler: 'default' } : recipe,
    ]),
  ) as Candidate['plan'];
  const product = { assembly: built.assembly, object: built.object, remarks: built.remarks, unjudged: built.unjudged };
  if (isSketch) return { plan, functions: new Map(), product };

  const outcomes = subject.cpuModel
    ? await readCpuOutcomes(subject, built)
    : readGpuOutcomes(subject, built, job.toBeat);
  const entries = built.functions.map(({ name }, index) => {
    const recipe = plan.get(name) ?? { llvmScheduler: 'default' };
    return [name, { recipe, predicted: expected.get(name), ...outcomes[index] }] as const;
  });
  return { plan, functions: new Map(entries), product };
}

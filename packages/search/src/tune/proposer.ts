import { LINES } from '../constants.js';
import type { RegisterEstimate } from '../function/budget.js';
import { BUILTIN_COUNT } from '../function/seeds.js';
import { type Goal, residentOf } from './goal.js';
import { GPU, type Profile } from './profile.js';
import type { Aids, Figures, Outcome, Recipe, Step } from './recipe.js';

export const postRaSearch = (effort: number, seed: number, { postRaEffort } = GPU): Step => ({
  settings: { effort: effort * postRaEffort },
  seed,
});

/** How many lines of searches tuning follows side by side, and so how many threads it can keep busy with them. */
export function lineCount(goal: Goal, effort: number, { extraLines }: Profile): number {
  return Math.max(1, (goal === 'latency' ? 1 : 2) + extraLines) + Math.max(0, Math.round(Math.log2(effort)));
}

/** The searches of one line: each is set up from what the final code of the one before has shown. */
export interface Line {
  readonly index: number;
  readonly aids: Aids;
  readonly profile: Profile;
  readonly starts: readonly Recipe[];
}

/** Proposes the searches of one line for one function. */
export class Proposer {
  private margin = 0;
  private scalarMargin = 0;
  private searches = 0;
  private isSatisfied = false;
  /** An order that needed more registers than was predicted, to be tried again with the allocator held to those. */
  private squeezed: { readonly step: Step; readonly predicted: RegisterEstimate } | undefined = undefined;

  constructor(
    private readonly goal: Goal,
    private readonly plain: Figures,
    private readonly line: Line,
    private readonly effort: number,
    private readonly seed: number,
  ) {}

  /** Undefined when no further search is worth its time. */
  next(): Recipe | undefined {
    const { effort, margin, scalarMargin, squeezed, line } = this;
    if (squeezed === undefined && (this.isSatisfied || this.searches >= (line.profile.searches ?? LINES.maxSearches)))
      return undefined;
    const seed = this.seed + line.index * LINES.maxSearches + this.searches;
    const after = line.profile.postRaEffort > 0 ? postRaSearch(effort, seed, line.profile) : undefined;
    if (squeezed) {
      return {
        steps: { 'pre-ra': squeezed.step, 'post-ra': after },
        aids: { ...line.aids, leastWaves: squeezed.predicted.waves },
      };
    }
    this.searches++;
    const aim = line.profile.aim(this.goal, this.plain, line.index);
    const builtins = line.index === 0 && this.searches === 1 ? BUILTIN_COUNT : LINES.builtins;
    const starts = line.starts.flatMap((recipe) => {
      const step = 'steps' in recipe ? recipe.steps['pre-ra'] : undefined;
      return step && 'recorded' in step ? [step.recorded] : [];
    });
    const settings = { builtins, effort, margin, 'scalar-margin': scalarMargin, ...aim };
    return {
      steps: { 'pre-ra': { settings, seed, starts }, 'post-ra': after },
      ...(Object.keys(line.aids).length > 0 && { aids: line.aids }),
    };
  }

  /** `outcome` is undefined if the latest proposal failed, and then the next has only another seed. */
  learn(outcome: Outcome | undefined): void {
    const { squeezed, goal } = this;
    this.squeezed = undefined;
    if (outcome === undefined) return;
    const { predicted = squeezed?.predicted, figures, recipe } = outcome;
    this.isSatisfied = true;
    if (predicted === undefined) return;
    const { vgprs = 0, spills, loops } = figures;
    const wanted = Math.min(
      predicted.residentWaves ?? predicted.waves,
      typeof goal === 'object' ? goal.waves : Infinity,
    );
    const lacksWaves = (residentOf(figures) ?? wanted) < wanted;
    const spillsCount = goal === 'speed' && loops?.length ? loops.some((loop) => loop.spills > 0) : spills > 0;
    // Once a search has failed to fit, another is only a new draw. That pays where spills count for most.
    this.isSatisfied = !lacksWaves && (!spillsCount || (predicted.excess > 0 && goal === 'speed'));
    if (this.isSatisfied) return;
    const step = 'steps' in recipe ? recipe.steps['pre-ra'] : undefined;
    if (lacksWaves && vgprs > predicted.vgprs && squeezed === undefined && step) this.squeezed = { step, predicted };
    else if (vgprs > predicted.vgprs || spills > 0) {
      this.margin += Math.min(LINES.maxStep, Math.max(1, vgprs - predicted.vgprs, Math.ceil(spills / 2)));
    } else this.scalarMargin += LINES.maxStep;
  }
}

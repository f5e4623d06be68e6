import { compareFigures, type Goal } from './goal.js';
import type { Figures, Outcome, Recipe } from './recipe.js';

/** LLVM's GCN schedulers other than its default. */
export const LLVM_SCHEDULERS = [
  'gcn-max-ilp',
  'gcn-max-memory-clause',
  'gcn-iterative-minreg',
  'gcn-iterative-ilp',
  'gcn-iterative-max-occupancy-experimental',
];

/** What the user asked for. */
export interface Request {
  readonly goal: Goal;
  readonly effort: number;
  readonly seed: number;
}

/** How many searches may follow the first when the final registers are not as predicted, at effort 1. */
const RETRIES = 2;

/** Proposes searches for one function, each from what the final code of the one before has shown. */
export class Proposer {
  private margin = 0;
  private scalarMargin = 0;
  private attempts = 0;
  /** 0 is as many as can be had. */
  private waves: number;
  private isSatisfied = false;

  constructor(
    private readonly request: Request,
    private readonly plain: Figures,
  ) {
    const { goal } = request;
    this.waves = goal === 'occupancy' ? 0 : goal === 'latency' ? (plain.waves ?? 0) : goal.waves;
  }

  /** Undefined when no further search is worth its time. */
  next(): Recipe | undefined {
    const { effort, seed } = this.request;
    const extra = Math.max(0, Math.round(Math.log2(effort)));
    if (this.attempts > (this.isSatisfied ? 0 : RETRIES) + extra) return undefined;
    const settings = { effort, waves: this.waves, margin: this.margin, 'scalar-margin': this.scalarMargin };
    return { steps: { 'pre-ra': { settings, seed: seed + this.attempts++ } } };
  }

  /** `outcome` is undefined if the latest proposal failed. */
  learn(outcome: Outcome | undefined): void {
    const predicted = outcome?.predicted;
    if (outcome === undefined || predicted === undefined) {
      this.isSatisfied = outcome !== undefined;
      return;
    }
    const { vgprs, spills, waves = predicted.waves } = outcome.figures;
    const wanted = Math.min(predicted.waves, this.waves || Infinity);
    const fellShort = waves < wanted || (spills > 0 && predicted.excess === 0);
    if (fellShort && (vgprs > predicted.vgprs || spills > 0)) {
      this.margin += Math.min(MAX_STEP, Math.max(1, vgprs - predicted.vgprs, Math.ceil(spills / 2)));
    } else if (fellShort) {
      this.scalarMargin += 4;
    }
    // Which values spill is erratic, so another draw may do better.
    this.isSatisfied = !fellShort && spills === 0 && compareFigures('occupancy', this.plain, { ...outcome.figures, cycles: 0 }, this.plain) <= 0;
  }
}
const MAX_STEP = 8;

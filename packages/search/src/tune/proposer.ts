import type { Goal } from './goal.js';
import type { Figures, Outcome, Recipe } from './recipe.js';

/** How many searches may follow the first when the final registers are not as predicted. */
const RETRIES = 3;

/** A search need not start from all of LLVM's schedulers, as each is a candidate of its own. */
const BUILTINS = 3;

/** Where a search leaves less than this share of the cycles, order matters so much that seeds differ widely too. */
const SENSITIVE = 0.8;
const SENSITIVE_DRAWS = 3;

/** The most that one surprise moves a margin, in registers: the allocator's waste is erratic. */
const MAX_STEP = 6;

/** The waves that the searches of one line aim at; 0 is as many as can be had. */
function wavesFor(goal: Goal, { waves = 0 }: Figures, line: number): number {
  if (goal === 'measured') return [0, waves, Math.max(1, waves - 1)][line % 3];
  return goal === 'occupancy' ? 0 : goal === 'latency' ? waves : goal.waves;
}

/** How many lines of searches tuning follows side by side, and so how many threads it can keep busy with them. */
export function lineCount(goal: Goal, effort: number): number {
  return (goal === 'measured' ? 3 : 1) + Math.max(0, Math.round(Math.log2(effort)));
}

/** One line of searches for one function: each is set up from what the final code of the one before has shown. */
export class Proposer {
  private readonly waves: number;
  private margin = 0;
  private scalarMargin = 0;
  private attempts = 0;
  private isSatisfied = false;

  constructor(
    private readonly goal: Goal,
    private readonly plain: Figures,
    private readonly line: number,
    private readonly effort: number,
    private readonly seed: number,
  ) {
    this.waves = wavesFor(goal, plain, line);
  }

  /** Undefined when no further search is worth its time. */
  next(): Recipe | undefined {
    if (this.isSatisfied || this.attempts > RETRIES) return undefined;
    const { effort, waves, margin, scalarMargin } = this;
    // The search aims at what will judge it.
    const timing = { 'joined-waits': this.goal !== 'measured' };
    const settings = { ...timing, builtins: BUILTINS, effort, waves, margin, 'scalar-margin': scalarMargin };
    const seed = this.seed + this.line * (RETRIES + 1) + this.attempts++;
    return {
      steps: { 'pre-ra': { settings, seed }, 'post-ra': { settings: { ...timing, effort: effort / 4 }, seed } },
    };
  }

  /** `outcome` is undefined if the latest proposal failed, and then the next has only another seed. */
  learn(outcome: Outcome | undefined): void {
    if (outcome === undefined) return;
    const { predicted, figures } = outcome;
    this.isSatisfied = true;
    if (predicted === undefined) return;
    const { vgprs, spills, cycles, waves = predicted.waves } = figures;
    const isSurprise =
      waves < Math.min(predicted.waves, this.waves || Infinity) || (spills > 0 && predicted.excess === 0);
    if (!isSurprise) {
      // A search that expected to lose a wave, or to spill more, gets one more draw.
      const isLoss = spills > this.plain.spills || waves < (this.plain.waves ?? 0);
      const isSensitive = cycles < SENSITIVE * this.plain.cycles && spills === this.plain.spills;
      this.isSatisfied = this.attempts >= (isSensitive ? SENSITIVE_DRAWS : isLoss ? 2 : 1);
      return;
    }
    this.isSatisfied = false;
    if (vgprs > predicted.vgprs || spills > 0) {
      this.margin += Math.min(MAX_STEP, Math.max(1, vgprs - predicted.vgprs, Math.ceil(spills / 2)));
    } else {
      this.scalarMargin += MAX_STEP;
    }
  }
}

import { fitsWithin, type Registers, vectorsOf } from '@ms/regpressure/internal';
import { ANNEALING, LENGTH } from '../constants.js';
import type { Solution } from '../region/anneal.js';
import type { Judge } from './judge.js';
import type { RegionSearch } from './region-search.js';
import type { Workspace } from './workspace.js';

/** One region's progress. Its order may be shorter than the one that the function has accepted. */
interface Trial {
  readonly index: number;
  readonly region: RegionSearch;
  solution: Solution;
  /** Below the function's cap where the allocator has been seen to waste registers. */
  cap: Registers;
  /** The share of the usual work for the next round. It halves with each round that gains little. */
  workShare: number;
}

/** Shortens every region as far as the function keeps its waves. */
export class LengthSearch {
  private readonly cap: Registers;
  private readonly trials: readonly Trial[];
  /** The weighted length of the function at the start. */
  private readonly total: number;

  constructor(
    private readonly workspace: Workspace,
    private readonly judge: Judge,
    private readonly effort: number,
    isIncluded: (region: RegionSearch) => boolean = () => true,
  ) {
    const { cap } = judge;
    this.cap = cap;
    this.trials = workspace.regions
      .map((region, index): Trial => {
        const solution = region.bestStart(region.current, cap);
        return { index, region, solution, cap, workShare: 1 };
      })
      .filter(({ region }) => isIncluded(region));
    this.total = workspace.length(workspace.current);
  }

  run(): void {
    for (let round = 0; round < LENGTH.maxRounds; round++) {
      const active = this.trials.filter(({ workShare }) => workShare >= LENGTH.leastShare);
      for (const trial of active) this.anneal(trial, 1 / (1 + round));
      const gainful = active.filter(({ region, solution }) => solution.length < region.current.length);
      this.adopt(gainful.sort((a, b) => vectorsOf(a.solution.peak) - vectorsOf(b.solution.peak)));
    }
  }

  /** Work goes where the function has the most to gain. */
  private anneal(trial: Trial, heat: number): void {
    const { region, solution, cap, workShare } = trial;
    const slack = solution.length - region.boundWithin(cap);
    if (slack <= 0 && fitsWithin(solution.peak, cap)) {
      trial.workShare = 0;
      return;
    }
    const { size, tick } = region.problem;
    const promise = Math.sqrt((region.weight * Math.max(slack, tick)) / Math.max(this.total, tick));
    const work = LENGTH.work * this.effort * workShare * promise * Math.sqrt(size * (size + ANNEALING.padding));
    const start = this.judge.estimate?.excess ? solution : region.relieve(solution, cap, work / 2, ANNEALING.gentle);
    trial.solution = region.shorten(start, cap, work, heat);
    trial.workShare = trial.solution.length < solution.length * (1 - LENGTH.worthwhile) ? 1 : workShare / 2;
  }

  /** Offers the trials together, and then by halves. Those that cost a wave alone get a lower cap. */
  private adopt(trials: readonly Trial[]): void {
    const { workspace, judge } = this;
    const choice = [...workspace.current];
    for (const { index, solution } of trials) choice[index] = solution;
    if (trials.length === 0 || judge.offer(choice)) return;
    if (trials.length > 1) {
      this.adopt(trials.slice(0, trials.length >> 1));
      this.adopt(trials.slice(trials.length >> 1));
      return;
    }
    const [trial] = trials;
    trial.cap = judge.tighten(trial.cap, trial.solution.peak, this.cap);
    trial.workShare = Math.max(trial.workShare, LENGTH.leastShare);
  }
}

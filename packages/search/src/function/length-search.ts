import { P, type Solution } from '../region/anneal.js';
import { fitsWithin, type Registers, vectorsOf } from '../region/problem.js';
import type { Judge } from './judge.js';
import type { RegionSearch } from './region-search.js';
import type { Workspace } from './workspace.js';

const log = (...a: unknown[]) => P.log && (globalThis as any).console.log(...a);

/** One region's progress. Its order may be shorter than the one that the function has accepted. */
interface Trial {
  readonly index: number;
  readonly region: RegionSearch;
  solution: Solution;
  /** Below the function's cap where the allocator has been seen to waste registers. */
  cap: Registers;
  /** Halves with each round that gains nothing. */
  hope: number;
}

/** Shortens every region as far as the function keeps its waves, in rounds, each checked against the allocator. */
export function shortenRegions(workspace: Workspace, judge: Judge, effort: number): void {
  const { regions, depths } = workspace;
  const { cap } = judge;
  const trials = regions
    .map((region, index): Trial => ({ index, region, solution: region.bestStart(region.current, cap), cap, hope: 1 }))
    // What an order that spills will cost is beyond the model.
    .filter(({ region }) => !judge.estimate?.excess || vectorsOf(region.current.peak) <= vectorsOf(cap));

  /** Work goes to deep loops, and to regions that are far from their bound. */
  const workFor = ({ region, solution, cap, hope }: Trial): number => {
    const slack = solution.length - region.boundWithin(cap);
    if (slack <= 0 && fitsWithin(solution.peak, cap)) return 0;
    const { size } = region.problem;
    const depth = Math.min(depths[region.graph.region.block.index], 3);
    return P.work * effort * hope * (1 + depth / 2) * Math.sqrt(size * Math.min(Math.max(slack, 1), size));
  };

  /** Offers the trials together, and then by halves. Those that cost a wave alone get a lower cap. */
  const adopt = (some: readonly Trial[]): void => {
    const choice = [...workspace.current];
    for (const { index, solution } of some) choice[index] = solution;
    if (some.length === 0 || judge.offer(choice)) return;
    if (some.length === 1) {
      some[0].cap = judge.tighten(some[0].cap, some[0].solution.peak, cap);
      some[0].hope = Math.max(some[0].hope, 0.5);
      log('  reject', some[0].index, vectorsOf(some[0].solution.peak), some[0].solution.length, some[0].region.current.length, judge.latest?.vgprs, vectorsOf(some[0].cap));
      return;
    }
    adopt(some.slice(0, some.length >> 1));
    adopt(some.slice(some.length >> 1));
  };

  for (let round = 0; round < P.rounds; round++) {
    for (const trial of trials) {
      const { region, solution, cap } = trial;
      const work = workFor(trial);
      if (work === 0) continue;
      const start = judge.estimate?.excess ? solution : region.relieve(solution, cap, work / 2, P.lowheat);
      trial.solution = region.shorten(start, cap, work, 1 / (1 + round * P.cool));
      trial.hope = trial.solution.length < start.length * (1 - P.gain) ? 1 : trial.hope / 2;
    }
    const gainful = trials.filter(({ region, solution }) => solution.length < region.current.length);
    adopt(gainful.sort((a, b) => vectorsOf(a.solution.peak) - vectorsOf(b.solution.peak)));
    log('round', round, workspace.cycles(workspace.current), JSON.stringify(judge.estimate));
  }
}

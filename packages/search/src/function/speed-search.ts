import { vectorsOf } from '@ms/regpressure/internal';
import type { FunctionTiming, LoopTiming, TimingOptions } from '@ms/timing';
import { CodeTimer, hedged, type Loop, longRunClocks } from '@ms/timing/internal';
import { WAVES } from '../constants.js';
import type { Budget } from './budget.js';
import { Judge } from './judge.js';
import { LengthSearch } from './length-search.js';
import { LoopSearch } from './loop-search.js';
import { OccupancySearch } from './occupancy-search.js';
import type { RegionSearch } from './region-search.js';
import { peakOf, type WaveAssumptions, type Workspace } from './workspace.js';

/** The assumptions that suit so many resident waves best, on the whole. */
export const assumptionsFor = (waves: number): WaveAssumptions => ({ waves, share: Math.ceil(waves / 2), caution: 1 });

/** The simulator's estimate of a workspace's current orders. */
export function simulate(
  workspace: Workspace,
  judge: Judge,
  options: TimingOptions = workspace.run.timing,
): FunctionTiming {
  const { code } = workspace.run;
  const waves = judge.estimate?.residentWaves ?? workspace.assumed.waves;
  return new CodeTimer(code, {}, { waves, ...options }).time(workspace.orderOf(workspace.current));
}

/** Shortens a function at several numbers of waves, and keeps what the simulator finds fastest. */
export class SpeedSearch {
  private judge: Judge;
  private best: number;

  constructor(
    private readonly workspace: Workspace,
    private readonly budget: Budget | undefined,
    private readonly effort: number,
  ) {
    this.judge = new Judge(workspace, budget, workspace.assumed.waves);
    this.best = this.verdict();
  }

  /** Gives the judge of the orders that it leaves. */
  run(): Judge {
    const first = this.workspace.assumed.waves;
    this.attempt(assumptionsFor(first));
    const levels = this.budget?.levels ?? [];
    let hasRisen = false;
    for (const waves of levels.filter((level) => level > first)) {
      if (!this.mayGainWith(waves)) continue;
      if (!this.attempt(assumptionsFor(waves))) break;
      hasRisen = true;
    }
    for (const waves of hasRisen ? [] : levels.filter((level) => level < first).reverse()) {
      if (!this.isHeldBack() || !this.attempt(assumptionsFor(waves))) break;
    }
    return this.judge;
  }

  /** Keeps the result if it is the best so far. */
  private attempt(assumed: WaveAssumptions): boolean {
    const { workspace, effort } = this;
    const restore = workspace.checkpoint();
    const judge = new Judge(workspace, this.budget, assumed.waves);
    new OccupancySearch(workspace, judge, effort).run();
    if ((judge.estimate?.residentWaves ?? Infinity) >= assumed.waves) {
      workspace.retime(assumed);
      const hot = this.hotLoops(judge);
      const isCold = ({ graph }: RegionSearch): boolean =>
        !hot.some(({ loop }) => loop.blocks.includes(graph.region.block.index));
      for (const { loop, floor } of hot) new LoopSearch(workspace, judge, loop).run(effort, floor);
      new LengthSearch(workspace, judge, effort, isCold).run();
      const verdict = this.verdict(judge);
      if (verdict <= this.best) {
        this.best = verdict;
        this.judge = judge;
        return true;
      }
    }
    restore();
    return false;
  }

  /** The innermost loops that take most of the time, the costliest first. */
  private hotLoops(judge: Judge): (LoopTiming & { loop: Loop })[] {
    const { nest } = this.workspace;
    const timing = simulate(this.workspace, judge);
    const total = longRunClocks(timing);
    return timing.loops
      .map((each, index) => ({
        ...each,
        loop: nest.loops[index],
        cost: longRunClocks({ clocks: each.weight * each.clocks, loops: [each] }),
      }))
      .filter(({ isInnermost, cost }) => isInnermost && cost >= WAVES.hot * total)
      .sort((a, b) => b.cost - a.cost);
  }

  /** Whether the present orders would be faster with so many waves, if those cost nothing. */
  private mayGainWith(waves: number): boolean {
    const { timing } = this.workspace.run;
    return this.clocks(this.judge, { ...timing, waves }) < (1 - WAVES.worthwhile) * this.clocks(this.judge, timing);
  }

  /** Whether more registers could take much off the clocks. */
  private isHeldBack(): boolean {
    const { workspace, judge } = this;
    const cap = vectorsOf(judge.cap);
    const waste = this.waste(judge);
    const lost = workspace.regions
      .filter(({ current }) => vectorsOf(current.peak) + waste >= WAVES.nearCap * cap)
      .reduce((sum, { weight, current, bound }) => sum + weight * (current.length - bound), 0);
    const hot = this.hotLoops(judge);
    const isAtFloor = hot.length > 0 && hot.every(({ clocks, floor }) => clocks * WAVES.nearFloor <= floor);
    return !isAtFloor && lost > WAVES.worthwhile * workspace.length(workspace.current);
  }

  /** The registers that the allocator uses beyond the highest pressure. */
  private waste({ estimate }: Judge): number {
    return Math.max(0, (estimate?.vgprs ?? 0) - vectorsOf(peakOf(this.workspace.current)));
  }

  private clocks(judge: Judge, options: TimingOptions): number {
    return longRunClocks(simulate(this.workspace, judge, options));
  }

  private verdict(judge: Judge = this.judge): number {
    const { run, regions } = this.workspace;
    const { longRun = [] } = simulate(this.workspace, judge, { ...run.timing, doubts: true });
    const { vgprs = 0, excess = 0 } = judge.estimate ?? {};
    const room = excess === 0 ? Infinity : vgprs - excess - this.waste(judge);
    const spilled = regions.reduce(
      (sum, { weight, current }) => sum + weight * Math.max(0, vectorsOf(current.peak) - room),
      0,
    );
    return hedged(longRun) + WAVES.spillClocks * spilled;
  }
}

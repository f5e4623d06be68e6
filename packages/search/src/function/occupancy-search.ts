import { fitsWithin, type Registers, scalarsOf, vectorsOf } from '@ms/regpressure/internal';
import { ANNEALING, OCCUPANCY } from '../constants.js';
import type { Judge } from './judge.js';
import type { RegionSearch } from './region-search.js';
import { type Shortfall, Sinking } from './sinking.js';
import { peakOf, type Workspace } from './workspace.js';

const shortfallOf = (count: Registers, cap: Registers): Shortfall => [
  Math.max(0, vectorsOf(count) - vectorsOf(cap)),
  Math.max(0, scalarsOf(count) - scalarsOf(cap)),
];

/** Removes spills, then adds waves one at a time, by reordering regions and by sinking cheap values. */
export class OccupancySearch {
  /** Reordering is tried first, since it adds no instruction to a loop, until it has been seen to do little. */
  private sinksFirst = false;

  constructor(
    private readonly workspace: Workspace,
    private readonly judge: Judge,
    private readonly effort: number,
  ) {}

  run(): void {
    const { judge } = this;
    while (judge.estimate && (judge.estimate.excess > 0 || judge.estimate.residentWaves < judge.wantedWaves)) {
      if (!this.reach(judge.estimate.residentWaves + (judge.estimate.excess > 0 ? 0 : 1))) return;
    }
  }

  /** Tries for this many waves without spills. If it fails, it keeps only what has lessened the spills. */
  private reach(waves: number): boolean {
    const { workspace, judge } = this;
    const goal = judge.capFor(waves);
    const isSpilling = (judge.estimate?.excess ?? 0) > 0;
    let restore = workspace.checkpoint();
    let cap = goal;
    let patience = OCCUPANCY.patience;
    for (let round = 0; round < OCCUPANCY.maxRounds && patience > 0; round++) {
      if (!this.clearEntries(cap) && !isSpilling && cap === goal) break;
      const hasProgressed = this.lowerPeaks(cap, isSpilling);
      const peak = peakOf(workspace.current);
      if ((isSpilling || fitsWithin(peak, goal)) && judge.reassess()) restore = workspace.checkpoint();
      if (judge.estimate?.excess === 0 && judge.estimate.residentWaves >= waves) return true;
      if (fitsWithin(peak, cap)) cap = judge.tighten(cap, peak, goal);
      else if (!hasProgressed) patience--;
    }
    restore();
    return false;
  }

  /** No order changes what enters a region. Returns false if sinking can't bring that within `cap`. */
  private clearEntries(cap: Registers): boolean {
    for (;;) {
      const [region] = this.worstFirst(({ problem }) => problem.entry, cap);
      if (region === undefined) return true;
      const shortfall = shortfallOf(region.problem.entry, cap);
      if (!this.sink(region, shortfall, this.judge.estimate?.excess ? [0, 0] : shortfall)) return false;
    }
  }

  /** Works on the regions that exceed `cap`, up to the first that still does. Returns whether that is worth repeating. */
  private lowerPeaks(cap: Registers, visitsAll: boolean): boolean {
    let hasProgressed = false;
    for (const region of this.worstFirst(({ current }) => current.peak, cap)) {
      const sinkForPeak = (): boolean => this.sink(region, shortfallOf(region.current.peak, cap), [0, 0]);
      const start = region.bestStart(region.current, cap);
      region.current = start;
      if (this.sinksFirst && !fitsWithin(start.peak, cap) && sinkForPeak()) return true;
      const relieved = region.relieve(
        start,
        cap,
        OCCUPANCY.work * this.effort * (region.problem.size + ANNEALING.padding),
      );
      // Spilling goes by whole tuples, and a shuffle that lowers no peak only parts their pieces.
      if (!visitsAll || !fitsWithin(start.peak, relieved.peak)) region.current = relieved;
      if (fitsWithin(relieved.peak, cap)) continue;
      const hasHelped = region.excess(relieved, cap) < OCCUPANCY.progress * region.excess(start, cap);
      hasProgressed ||= hasHelped;
      if (!hasHelped && sinkForPeak()) {
        this.sinksFirst = true;
        return true;
      }
      if (!visitsAll) break;
    }
    return hasProgressed;
  }

  /** Sinks values that enter a region, unless that frees nothing or less than `needed`. This replaces the regions. */
  private sink(region: RegionSearch, [vectors, scalars]: Shortfall, needed: Shortfall): boolean {
    const wanted: Shortfall = [
      vectors && vectors + OCCUPANCY.sinkingSurplus,
      scalars && scalars + OCCUPANCY.sinkingSurplus,
    ];
    const { instrs, gain } = new Sinking(this.workspace).choose(region.graph.region, wanted);
    if (instrs.length === 0 || gain.some((count, file) => needed[file] > 0 && count < needed[file])) return false;
    const moves = this.workspace.rematerialized.length;
    this.workspace.sink(instrs);
    return this.workspace.rematerialized.length > moves;
  }

  private worstFirst(pressureOf: (region: RegionSearch) => Registers, cap: Registers): RegionSearch[] {
    const lack = (region: RegionSearch): number => Math.max(...shortfallOf(pressureOf(region), cap));
    return this.workspace.regions.filter((region) => lack(region) > 0).sort((a, b) => lack(b) - lack(a));
  }
}

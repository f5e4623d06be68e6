import type { SUnit } from '@ms/dag';
import type { GenericTracker } from '@ms/regpressure/internal';
import type { Code } from '@ms/targets';
import { Changes, CRITICAL, EXCESS, type Gauge, PEAK, rankOf } from './gauge.js';

/** Measures candidates against a target's pressure sets. Each change names the first set that is concerned. */
export class SetGauge implements Gauge {
  readonly reachedLimit = undefined;
  private readonly changes = new Changes();
  private readonly limits: number[];
  /** For the sets that overflowed in the incoming order, the highest pressure scheduled so far; otherwise -1. */
  private readonly criticalPeaks: number[];

  constructor(
    code: Code,
    private readonly tracker: GenericTracker,
  ) {
    const liveThrough = tracker.liveThrough();
    // LLVM quirk: its limit for VGPRs has wrapped below zero, and enough live-through weight wraps it back.
    this.limits = tracker.sets.map((set, i) => (code.pressureLimit(set) + liveThrough[i]) >>> 0);
    this.criticalPeaks = tracker.sets.map((set, i) => (tracker.regionPeak[i] > code.pressureLimit(set) ? 0 : -1));
  }

  mayReport(): number {
    return EXCESS | CRITICAL | PEAK;
  }

  measure(node: SUnit, isTop: boolean, { excess, critical, peak }: Changes): void {
    const { tracker, limits, criticalPeaks } = this;
    const { sets, change, deadChange, regionPeak } = tracker;
    const frontier = tracker.frontierAt(isTop);
    if (isTop) tracker.previewTop(node);
    else tracker.estimateBottom(node);
    for (let i = 0; i < sets.length; i++) {
      const momentary = isTop ? deadChange[i] : 0;
      if (change[i] === 0 && momentary === 0) continue;
      const after = frontier.current[i] + change[i];
      const overflow = Math.max(after, limits[i]) - Math.max(frontier.current[i], limits[i]);
      if (overflow !== 0 && excess.set < 0) excess.assign(sets[i], overflow);
      const highest = after + momentary;
      if (highest <= frontier.peak[i]) continue;
      if (critical.set < 0 && criticalPeaks[i] >= 0 && highest > criticalPeaks[i]) {
        critical.assign(sets[i], highest - criticalPeaks[i]);
      }
      if (peak.set < 0 && highest > regionPeak[i]) peak.assign(sets[i], highest - frontier.peak[i]);
    }
  }

  rate(limit: number, isTop: boolean, nodes: Int32Array, count: number, ratings: Int32Array): void {
    const { changes } = this;
    for (let i = 0; i < count; i++) {
      this.measure(nodes[i], isTop, changes.clear());
      ratings[i] = rankOf(limit === EXCESS ? changes.excess : changes.critical);
    }
  }

  place(node: SUnit, isTop: boolean): boolean {
    const { tracker, criticalPeaks } = this;
    tracker.estimateBottom(node);
    tracker.place(node, isTop);
    const { peak } = tracker.frontierAt(isTop);
    for (let i = 0; i < criticalPeaks.length; i++) {
      if (criticalPeaks[i] >= 0 && tracker.change[i] !== 0) criticalPeaks[i] = Math.max(criticalPeaks[i], peak[i]);
    }
    return true;
  }
}

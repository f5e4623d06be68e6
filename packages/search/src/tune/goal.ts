import { hedged, slowsHotLoop } from '@ms/timing/internal';
import type { Figures } from './recipe.js';

/**
 * What to tune for. `speed` ranks by time alone. `occupancy` ranks by spills, then waves, then cycles; `{ waves }` does
 * the same, with nothing gained beyond that many. `latency` ranks by cycles, with no wave lost and no spill added.
 */
export type Goal = 'speed' | 'occupancy' | 'latency' | { readonly waves: number };

/** How much slower than what the user has a candidate may be when the model is wrong. */
const DOUBT_TOLERANCE = 1.02;

export const residentOf = ({ waves, residentWaves }: Figures): number | undefined => waves && (residentWaves ?? waves);

const hasMoreVgprs = ({ vgprs = 0 }: Figures, plain: Figures): boolean => vgprs > (plain.vgprs ?? 0);

/** The first that differs decides, and less is better. */
function speedKeys(figures: Figures, plain: Figures, baseline: Figures): number[] {
  const { cycles, longRun = [cycles], loops = [], spills, waves } = figures;
  const bars = [
    waves === undefined && hasMoreVgprs(figures, plain),
    cycles > plain.cycles,
    cycles > baseline.cycles,
    longRun.some((clocks, doubt) => clocks > DOUBT_TOLERANCE * (baseline.longRun?.[doubt] ?? Infinity)),
    slowsHotLoop(baseline.loops ?? [], loops, baseline.cycles),
  ];
  const overhead = (figures.accumulatorMoves ?? 0) + (figures.vsetvlis ?? 0);
  return [...bars.map(Number), hedged(longRun), spills, overhead];
}

/**
 * Negative if `a` is better than `b` for the goal, and 0 if neither is. `plain` is the function's plain compile, and
 * `baseline` what the user would otherwise run.
 */
export function compareFigures(goal: Goal, plain: Figures, a: Figures, b: Figures, baseline: Figures = plain): number {
  if (goal === 'speed') {
    const [ours, theirs] = [a, b].map((figures) => speedKeys(figures, plain, baseline));
    return ours.map((key, at) => key - theirs[at]).find((difference) => difference !== 0) ?? 0;
  }
  // A called function has no waves of its own, but its registers count towards its callers'.
  const costsWaves = (figures: Figures): boolean =>
    figures.waves === undefined ? hasMoreVgprs(figures, plain) : (residentOf(figures) ?? 0) < (residentOf(plain) ?? 0);
  if (goal === 'latency') {
    const isBarred = (figures: Figures): number => Number(costsWaves(figures) || figures.spills > plain.spills);
    return isBarred(a) - isBarred(b) || a.cycles - b.cycles;
  }
  const wavesOf = (figures: Figures): number =>
    Math.min(residentOf(figures) ?? -Number(costsWaves(figures)), goal === 'occupancy' ? Infinity : goal.waves);
  return a.spills - b.spills || wavesOf(b) - wavesOf(a) || a.cycles - b.cycles;
}

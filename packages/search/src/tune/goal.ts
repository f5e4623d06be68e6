import type { Figures } from './recipe.js';

/**
 * What to tune for. `occupancy` ranks by spills, then waves, then time. `latency` ranks by time, with no wave lost and
 * no spill added. `{ waves }` is `occupancy` with nothing gained beyond that many.
 */
export type Goal = 'occupancy' | 'latency' | { readonly waves: number };

export const timeOf = ({ measured, cycles }: Figures): number => measured ?? cycles;

/** Negative if `a` is better than `b` for the goal, and 0 if neither is. `plain` is the function's plain compile. */
export function compareFigures(goal: Goal, plain: Figures, a: Figures, b: Figures): number {
  // A called function has no waves of its own, but its registers count towards its callers'.
  const costsWaves = ({ waves, vgprs }: Figures): boolean =>
    waves === undefined ? vgprs > plain.vgprs : waves < (plain.waves ?? 0);
  const isBarred = (figures: Figures): number => Number(costsWaves(figures) || figures.spills > plain.spills);
  const byTime = timeOf(a) - timeOf(b);
  if (goal === 'latency') return isBarred(a) - isBarred(b) || byTime;
  const wavesOf = (figures: Figures): number =>
    Math.min(figures.waves ?? -Number(costsWaves(figures)), goal === 'occupancy' ? Infinity : goal.waves);
  return a.spills - b.spills || wavesOf(b) - wavesOf(a) || byTime;
}

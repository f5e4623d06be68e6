import type { Figures } from './recipe.js';

/**
 * What to tune for. `occupancy` ranks by spills, then waves, then cycles; `{ waves }` does the same, with nothing gained
 * beyond that many. `latency` ranks by cycles, with no wave lost and no spill added. `measured` ranks by that figure.
 */
export type Goal = 'occupancy' | 'latency' | 'measured' | { readonly waves: number };

/** Negative if `a` is better than `b` for the goal, and 0 if neither is. `plain` is the function's plain compile. */
export function compareFigures(goal: Goal, plain: Figures, a: Figures, b: Figures): number {
  if (goal === 'measured') return (a.measured ?? 0) - (b.measured ?? 0);
  // A called function has no waves of its own, but its registers count towards its callers'.
  const costsWaves = ({ waves, vgprs }: Figures): boolean =>
    waves === undefined ? vgprs > plain.vgprs : waves < (plain.waves ?? 0);
  if (goal === 'latency') {
    const isBarred = (figures: Figures): number => Number(costsWaves(figures) || figures.spills > plain.spills);
    return isBarred(a) - isBarred(b) || a.cycles - b.cycles;
  }
  const wavesOf = (figures: Figures): number =>
    Math.min(figures.waves ?? -Number(costsWaves(figures)), goal === 'occupancy' ? Infinity : goal.waves);
  return a.spills - b.spills || wavesOf(b) - wavesOf(a) || a.cycles - b.cycles;
}

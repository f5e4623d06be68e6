import { mainLoopOf } from './equal-work.js';

import type { LoopTiming } from './timings.js';

/** A loop is hot if it takes this share of its function's clocks. */
const HOT = 0.05;

/** How much slower a hot loop may get, for the sake of the rest or by the simulator's own unevenness. */
const LOOP_TOLERANCE = 1.03;

/** What two loops must have in common to be taken for the same, the strongest evidence first. */
const LIKENESS: readonly ((loop: LoopTiming) => string)[] = [
  ({ depth, isInnermost, matrixInstructions }) => `${depth} ${isInnermost} ${matrixInstructions}`,
  ({ depth, matrixInstructions }) => `${depth} ${matrixInstructions > 0}`,
];

/**
 * Pairs the loops of two versions of one function. Where both have the same nest, that is by position. Otherwise loops
 * of the same depth and matrix work pair by their floors, and the rest with nothing.
 */
export function pairLoops(
  before: readonly LoopTiming[],
  after: readonly LoopTiming[],
): [LoopTiming | undefined, LoopTiming | undefined][] {
  const shapeOf = (loops: readonly LoopTiming[]): string => loops.map(LIKENESS[1]).join();
  if (shapeOf(before) === shapeOf(after)) return before.map((loop, at) => [loop, after[at]]);
  const partners = new Map<LoopTiming, LoopTiming>();
  const unpaired = new Set(after);
  // Unrolling leaves a loop for the remainder, which is more like the original than the main loop is.
  const [old, now] = [before, after].map((loops) => mainLoopOf({ loops }));
  if (old && now && old.matrixInstructions + now.matrixInstructions === 0 && old.depth === now.depth) {
    partners.set(old, now);
    unpaired.delete(now);
  }
  for (const keyOf of LIKENESS) {
    for (const loop of before.filter((each) => !partners.has(each))) {
      const distance = (other: LoopTiming): number => Math.abs(other.floor - loop.floor);
      const [partner] = [...unpaired]
        .filter((other) => keyOf(other) === keyOf(loop))
        .sort((a, b) => distance(a) - distance(b));
      if (partner === undefined) continue;
      partners.set(loop, partner);
      unpaired.delete(partner);
    }
  }
  return [
    ...before.map((loop): [LoopTiming, LoopTiming | undefined] => [loop, partners.get(loop)]),
    ...[...unpaired].map((loop): [undefined, LoopTiming] => [undefined, loop]),
  ];
}

/** `clocks` are those of the loop's function. */
export const isHot = (loop: LoopTiming, clocks: number): boolean =>
  loop.isInnermost && loop.weight * loop.clocks >= HOT * clocks;

/** Whether a hot loop has become slower, as estimated or under any doubt that both versions were timed with. */
export function slowsHotLoop(before: readonly LoopTiming[], after: readonly LoopTiming[], clocks: number): boolean {
  return pairLoops(before, after).some(([old, now]) => {
    if (!old || !now || old.products !== now.products || !(isHot(old, clocks) || isHot(now, clocks))) return false;
    const limits = old.doubted ?? [old.clocks];
    return (now.doubted ?? [now.clocks]).some((each, at) => each > LOOP_TOLERANCE * (limits[at] ?? Infinity));
  });
}

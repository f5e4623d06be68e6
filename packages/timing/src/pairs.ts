import { mainLoopOf } from './equal-work.js';

import type { LoopTiming } from './timings.js';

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

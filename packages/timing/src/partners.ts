// Ping-pong kernels keep half of a workgroup at its matrix work while the other half loads. They do that in two ways.
import { Role } from './cost.js';
import type { Loop, LoopNest } from './loops.js';
import type { Program } from './program.js';

/**
 * The headers of the loops in which half of a workgroup runs one barrier behind the other. That is arranged with a
 * barrier that only some waves reach, and ended with another.
 */
export function staggeredHeaders({ blocks }: Program, { order, innermost }: LoopNest): Set<number> {
  const staggered = new Set<number>();
  let isStaggered = false;
  for (const block of order) {
    const { ops, successors } = blocks[block];
    const roles = ops
      .map(({ cost }) => cost.role)
      .filter((role) => ![Role.free, Role.wait, Role.branch].includes(role));
    const isSkippable = blocks[block - 1]?.successors.includes(successors[0]) && successors.length === 1;
    if (isSkippable && roles.length > 0 && roles.every((role) => role >= Role.barrier && role <= Role.barrierWait)) {
      isStaggered = !isStaggered;
    }
    if (isStaggered && innermost[block]?.header === block) staggered.add(block);
  }
  return staggered;
}

/** More loops with barriers than this are not compared with each other. */
const MOST_CANDIDATES = 16;

/**
 * For each loop that only half of a workgroup runs, the one that the other half does. Two such loops exclude each other
 * and have as many barriers, but their matrix work lies between different ones. Two versions of one loop have it alike.
 */
export function partnerLoops({ blocks }: Program, { loops }: LoopNest): Map<Loop, Loop> {
  const parents = new Set(loops.map(({ parent }) => parent));
  const candidates = loops.flatMap((loop) => {
    const phases = [0];
    for (const { cost } of parents.has(loop) ? [] : loop.blocks.flatMap((block) => blocks[block].ops)) {
      if (cost.role === Role.barrier || cost.role === Role.barrierWait) phases.push(0);
      else if (cost.role === Role.matrix) phases[phases.length - 1] = 1;
    }
    // What follows the last barrier runs on into what comes before the first.
    if (phases.length > 1) phases[0] |= phases.pop() as number;
    else return [];
    return { loop, phases: phases.join('') };
  });
  const reaches = (from: Loop, to: Loop): boolean => {
    const seen = new Set([from.header]);
    for (const block of seen)
      for (const next of blocks[block].successors) if (next !== from.parent?.header) seen.add(next);
    return seen.has(to.header);
  };
  const partners = new Map<Loop, Loop>();
  for (const a of candidates.length > MOST_CANDIDATES ? [] : candidates) {
    const b = candidates.find(
      ({ loop, phases }) =>
        loop.parent === a.loop.parent &&
        phases.length === a.phases.length &&
        phases !== a.phases &&
        !reaches(a.loop, loop) &&
        !reaches(loop, a.loop),
    );
    if (b) partners.set(a.loop, b.loop);
  }
  return partners;
}

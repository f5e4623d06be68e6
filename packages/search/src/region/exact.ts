import { fitsWithin, type Registers } from '@ms/regpressure/internal';
import { SoloClock } from '@ms/timing/internal';
import type { Margins } from './bounds.js';
import type { Problem } from './problem.js';

/** What placing one node costs, in the annealer's units of work. */
const PLACEMENT_WORK = 8;

/** The outcome of an exact search. */
export interface Proof {
  /** The best order found that keeps within the cap and is shorter than was asked for. */
  readonly order: Int32Array | undefined;
  /** The search ran to its end, so no better order exists. */
  readonly isComplete: boolean;
}

/** What to look for. */
export interface ExactQuery {
  readonly cap: Registers;
  /** In clocks. With Infinity, the first order that keeps within the cap ends the search. */
  readonly shorterThan: number;
  readonly work: number;
}

/** Depth-first branch and bound over the orders of a region of at most 30 nodes, whose set is one integer. */
export function solveExactly(
  problem: Problem,
  { issue, tail }: Margins,
  { cap, shorterThan, work }: ExactQuery,
): Proof {
  const { size, reads, weights, defined, transient } = problem;
  const maskOf = ({ start, items }: Problem['preds'], index: number): number =>
    items.subarray(start[index], start[index + 1]).reduce((mask, node) => mask | (1 << node), 0);
  const needs = issue.map((_, node) => maskOf(problem.preds, node));
  const readers = weights.map((_, value) => maskOf(problem.readers, value));
  const urgentFirst = Array.from(issue.keys()).sort((a, b) => tail[b] - tail[a]);
  const order = new Int32Array(size);
  const position = new Int32Array(size);
  const clock = new SoloClock(problem.stepTable, problem.ends, order, position);
  /** Pressure depends only on which nodes are scheduled, so a set that led nowhere once always will. */
  const overCap = new Set<number>();
  let best: Int32Array | undefined;
  let bestLength = shorterThan;
  let workLeft = work;

  /** The least length of any completion, by the same argument as `lengthBound`. */
  const completionBound = (scheduled: number, now: number): number => {
    let clocks = now;
    let bound = now;
    for (const node of urgentFirst) {
      if ((scheduled >> node) & 1) continue;
      clocks += issue[node];
      bound = Math.max(bound, clocks + tail[node]);
    }
    return bound;
  };

  /** Returns false only if no completion keeps within the cap. `floor` is a length that the prefix has made certain. */
  const extend = (at: number, scheduled: number, live: Registers, floor: number): boolean => {
    if (at === size) {
      if (clock.finish() < bestLength) {
        bestLength = shorterThan === Infinity ? 0 : clock.finish();
        best = order.slice();
      }
      return true;
    }
    let mayFit = false;
    for (const node of urgentFirst) {
      const next = scheduled | (1 << node);
      if (next === scheduled || (needs[node] & ~scheduled) !== 0 || overCap.has(next)) continue;
      if (floor >= bestLength || workLeft <= 0) return true;
      workLeft -= PLACEMENT_WORK;
      let after = live + defined[node];
      for (let i = reads.start[node]; i < reads.start[node + 1]; i++) {
        if ((readers[reads.items[i]] & ~next) === 0) after -= weights[reads.items[i]];
      }
      if (!fitsWithin(after + transient[node], cap)) continue;
      order[at] = node;
      position[node] = at;
      const now = clock.advance(at, at + 1);
      if (extend(at + 1, next, after, Math.max(floor, now + tail[node], completionBound(next, now)))) mayFit = true;
    }
    if (!mayFit) overCap.add(scheduled);
    return mayFit;
  };

  extend(0, 0, problem.entry, 0);
  return { order: best, isComplete: workLeft > 0 };
}

import { NEED_FIELDS, SoloClock } from '@ms/timing/internal';
import type { Lists, Problem } from './problem.js';

/** Times an order that its caller changes in place, one window at a time. */
export interface Clock {
  /** Of the accepted order. */
  readonly length: number;
  /** How many positions the latest attempt simulated. */
  readonly steps: number;
  /** Times the whole order afresh and accepts it. */
  reset(): void;
  /** The time that the accepted order loses just before a position. */
  stallAt(at: number): number;
  /** The length now that the positions from `first` to `last` have changed. `previous` is the accepted order. */
  attempt(first: number, last: number, previous: Int32Array): number;
  accept(): void;
}

/** What an annealer knows of time. */
export interface TimeModel {
  clockFor(order: Int32Array, position: Int32Array): Clock;
  /** The time of one simple instruction, to which prices are scaled. */
  readonly tick: number;
  /** What each node waits for: `fields` items for each cause, of which the first is a node. */
  readonly causes: Lists;
  readonly fields: number;
  /** Other than 0 for a node that takes long. Neighbours with the same value form a clause. */
  readonly kinds: Int32Array;
}

export const gpuTimeModel = ({ stepTable, ends, tick }: Problem): TimeModel => ({
  clockFor: (order, position) => new SoloClock(stepTable, ends, order, position),
  tick,
  causes: { start: stepTable.needStart, items: stepTable.needs },
  fields: NEED_FIELDS,
  kinds: stepTable.posts,
});

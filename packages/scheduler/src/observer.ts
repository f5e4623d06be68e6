import type { SUnit } from '@ms/dag';
import type { Instr } from '@ms/targets';
import type { Region, RegionGraph } from './region.js';
import type { Attempt, Run } from './strategy.js';

/** One comparison of two candidates. */
export interface Duel {
  readonly winner: SUnit;
  readonly loser: SUnit;
  /** Where the two stood: in one zone, or as the best of each. */
  readonly zone: 'top' | 'bottom' | 'across';
  /** The heuristic that decided. Undefined if none did, so that the first in the queue, or the bottom, kept its place. */
  readonly heuristic: string | undefined;
  readonly winnerValue: number | string | undefined;
  readonly loserValue: number | string | undefined;
}

/** One step of the picking loop. */
export interface Placement {
  readonly node: SUnit;
  readonly zone: 'top' | 'bottom';
  /** The zone's cycle when it chose. */
  readonly cycle: number;
  /** The comparisons that led here, in order; none if the node was the zone's only choice. */
  readonly duels: readonly Duel[];
  /** The zone's nodes that had their dependences met, but were held back by a hazard, latency or a full queue. */
  readonly pending: readonly SUnit[];
}

/** Is told what the scheduler does, as it happens. A method that is absent costs nothing. */
export interface Observer {
  /** Called before each stage starts. */
  stage?(name: string, run: Run): void;
  /** A graph that is about to be scheduled, after its mutations. */
  graph?(graph: RegionGraph): void;
  pick?(placement: Placement, graph: RegionGraph): void;
  /**
   * After a region's last pick: by heuristic, the picks in which it put a rival of the winner out. Several may do that in
   * one pick, and one that never did has 0. Unlike `pick`, this hardly slows the picking loop.
   */
  tally?(picks: ReadonlyMap<string, number>, graph: RegionGraph): void;
  /** A copy of a physical register, already placed, was moved next to its partner. */
  copyMoved?(copy: SUnit, partner: SUnit, graph: RegionGraph): void;
  attempt?(attempt: Attempt): void;
  revert?(attempt: Attempt, rule: string): void;
  /** An instruction was rematerialized, or moved back. `to` is undefined between two boundaries. */
  move?(instr: Instr, from: Region | undefined, to: Region | undefined): void;
  /** `copy` repeats `instr` in `region`. When it is taken back, this is called again without a region. */
  copy?(copy: Instr, instr: Instr, region: Region | undefined): void;
  /** LLVM would let `instr` move to `reader`, but on a GPU that is wrong. `reason` can follow "because". */
  refuseMove?(instr: Instr, reader: Instr, reason: string): void;
  /** A stage says that an input decided something; see `Run.cite`. */
  cite?(input: string, effect: string, region?: Region): void;
  /** Called after the last stage, before the function's MIR changes. */
  finish?(run: Run): void;
}

import type { SUnit } from '@ms/dag';
import type { Instr } from '@ms/targets';
import type { Candidate, PressureChange, Zone } from '../heuristic.js';

/** Bits for the three changes of a candidate. */
export const EXCESS = 1;
export const CRITICAL = 2;
export const PEAK = 4;

export class Change {
  set = -1;
  units = 0;

  assign(set: number, units: number): void {
    this.set = set;
    this.units = units;
  }
}

// A rank packs a set above a number of units, which fits in 16 bits as it does in LLVM.
const SET_STEP = 2 ** 16;
const NO_SET = 2 ** 12;
const RELIEF = 2 ** 29;

/** Any relief beats any load. Lower sets are smaller: it is better to load a larger set, and to relieve a smaller. */
export function rankOf({ set, units }: PressureChange): number {
  return (units < 0 ? RELIEF - set * SET_STEP : (set < 0 ? NO_SET : set) * SET_STEP) - units;
}

/** The rank of no change. */
export const NO_CHANGE = NO_SET * SET_STEP;

/** The rank of a load that just reaches the limit of a set. Each unit more takes one off. */
export function loadRank(set: number): number {
  return set * SET_STEP;
}

export class Changes {
  readonly excess = new Change();
  readonly critical = new Change();
  readonly peak = new Change();

  clear(): this {
    this.excess.assign(-1, 0);
    this.critical.assign(-1, 0);
    this.peak.assign(-1, 0);
    return this;
  }
}

/** Tells candidates how they would change register pressure. */
export interface Gauge {
  /** Whether any candidate so far has reached a limit; undefined if the gauge does not say. */
  readonly reachedLimit: boolean | undefined;
  /** The changes that a candidate of the zone can have now, as bits. */
  mayReport(isTop: boolean): number;
  /** Fills in changes that are clear. */
  measure(node: SUnit, isTop: boolean, changes: Changes): void;
  /** Gives the rank of one change, `EXCESS` or `CRITICAL`, for each of the first `count` nodes. */
  rate(limit: number, isTop: boolean, nodes: Int32Array, count: number, ratings: Int32Array): void;
  /** Returns whether this may have altered what the other zone's candidates measure. */
  place(node: SUnit, isTop: boolean): boolean;
}

/** A candidate that the loop fills in again and again. Its pressure is measured only if asked for. */
export class CandidateSlot implements Candidate {
  node: SUnit = -1;
  private isMeasured = false;
  private readonly changes = new Changes();

  constructor(
    readonly zone: Zone & { readonly reported: number },
    private readonly gauge: Gauge | undefined,
  ) {}

  get instr(): Instr {
    return this.zone.graph.instrs[this.node];
  }

  get excess(): PressureChange {
    return this.measure().excess;
  }

  get critical(): PressureChange {
    return this.measure().critical;
  }

  get peak(): PressureChange {
    return this.measure().peak;
  }

  assign(node: SUnit): void {
    this.node = node;
    this.isMeasured = false;
  }

  measure(): Changes {
    const { changes, zone } = this;
    if (this.isMeasured) return changes;
    this.isMeasured = true;
    changes.clear();
    if (zone.reported !== 0) this.gauge?.measure(this.node, zone.isTop, changes);
    return changes;
  }
}

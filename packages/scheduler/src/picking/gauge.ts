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

export interface Changes {
  readonly excess: Change;
  readonly critical: Change;
  readonly peak: Change;
}

/** Tells candidates how they would change register pressure. */
export interface Gauge {
  /** Whether any candidate so far has reached a limit; undefined if the gauge does not say. */
  readonly reachedLimit: boolean | undefined;
  /** The changes that a candidate of the zone can have now, as bits. */
  mayReport(isTop: boolean): number;
  /** Fills in changes that are clear. */
  measure(node: SUnit, isTop: boolean, changes: Changes): void;
  /** Returns whether this may have altered what the other zone's candidates measure. */
  place(node: SUnit, isTop: boolean): boolean;
}

/** A candidate that the loop fills in again and again. Its pressure is measured only if asked for. */
export class CandidateSlot implements Candidate {
  node: SUnit = -1;
  private isMeasured = false;
  private readonly changes: Changes = { excess: new Change(), critical: new Change(), peak: new Change() };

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
    changes.excess.assign(-1, 0);
    changes.critical.assign(-1, 0);
    changes.peak.assign(-1, 0);
    if (zone.reported !== 0) this.gauge?.measure(this.node, zone.isTop, changes);
    return changes;
  }
}

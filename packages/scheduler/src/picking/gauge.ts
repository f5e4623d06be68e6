import type { SUnit } from '@ms/dag';
import type { Instr } from '@ms/targets';
import type { Candidate, Zone } from '../heuristic.js';

export class Change {
  set = -1;
  units = 0;

  assign(set: number, units: number): void {
    this.set = set;
    this.units = units;
  }
}

/** A candidate that the loop fills in again and again. */
export class CandidateSlot implements Candidate {
  node: SUnit = -1;
  readonly excess = new Change();
  readonly critical = new Change();
  readonly peak = new Change();

  constructor(
    readonly zone: Zone,
    public instr: Instr,
  ) {}

  clearPressure(): void {
    this.excess.assign(-1, 0);
    this.critical.assign(-1, 0);
    this.peak.assign(-1, 0);
  }
}

/** Tells candidates how they would change register pressure. */
export interface Gauge {
  /** Whether any candidate so far has reached a limit. */
  readonly reachedLimit: boolean;
  /** False if no candidate of the zone can have a change now. */
  mayReport(isTop: boolean): boolean;
  /** Fills in the changes of a candidate whose changes are clear. */
  measure(candidate: CandidateSlot): void;
  place(node: SUnit, isTop: boolean): void;
}

import type { SUnit } from '@ms/dag';
import type { Liveness } from '@ms/regpressure';
import { type GenericTracker, InstrTrait } from '@ms/regpressure/internal';
import type { Code, Instr } from '@ms/targets';
import type { GcnLimits } from '../strategy.js';
import { type Changes, CRITICAL, EXCESS, type Gauge } from './gauge.js';

/** Within this many VGPRs of their limit, as many as a wide load can add at once, excess SGPRs go unreported. */
const VGPR_HEADROOM = 16;

/** The pressure sets of SGPRs and VGPRs, in that order. */
export function gcnPressureSets({ target }: Code): number[] {
  return ['SReg_32', 'VGPR_32'].map((name) => target.registers.pressureSets.findIndex((set) => set.name === name));
}

/**
 * Whether a {@link TupleCounter} surely stays below every limit, so that none is needed. It counts only the registers
 * that a region names: each once to begin with, and at worst once more for every reference, and for a candidate's.
 */
export function staysBelow(limits: GcnLimits, liveness: Liveness, nodes: readonly (Instr | undefined)[]): boolean {
  const { start, reg, traits } = liveness.references;
  const { virtualRegs } = liveness.code;
  let sgprsLeft = Math.min(limits.criticalSgprs, limits.excessSgprs);
  let vgprsLeft = Math.min(limits.criticalVgprs, limits.excessVgprs);
  for (let node = 0; node < nodes.length && sgprsLeft > 0 && vgprsLeft > 0; node++) {
    const id = nodes[node]?.id;
    if (id === undefined) continue;
    if (traits[id] & InstrTrait.trackedUnits) return false;
    for (let ref = start[id]; ref < start[id + 1]; ref++) {
      const { regClass, file } = virtualRegs[reg[ref]];
      const most = 3 * (regClass?.weight ?? 0);
      if (file !== 'vgpr') sgprsLeft -= most;
      if (file !== 'sgpr') vgprsLeft -= most;
    }
  }
  return sgprsLeft > 0 && vgprsLeft > 0;
}

/** Counts SGPRs and VGPRs, in that order, at the two ends of a schedule. */
export interface RegisterCounter {
  readonly change: ArrayLike<number>;
  /** A bound on what placing one node can add, if one is known. */
  readonly largestStep?: ArrayLike<number>;
  current(isTop: boolean): ArrayLike<number>;
  /** Fills in `change`. */
  preview(node: SUnit, isTop: boolean): void;
  /** Returns whether this may have altered previews at the other end. */
  place(node: SUnit, isTop: boolean): boolean;
}

/** Counts whole tuples with the generic tracker, as LLVM does by default. */
export class TupleCounter implements RegisterCounter {
  readonly change = new Int32Array(2);
  readonly largestStep: ArrayLike<number>;
  /** By node: its latest change at the top, then at the bottom. */
  private readonly previews: Int32Array;

  constructor(
    private readonly tracker: GenericTracker,
    private readonly instrs: readonly Instr[],
  ) {
    this.largestStep = tracker.largestStep();
    this.previews = new Int32Array(4 * instrs.length);
  }

  current(isTop: boolean): ArrayLike<number> {
    return this.tracker.frontierAt(isTop).current;
  }

  preview(node: SUnit, isTop: boolean): void {
    const at = 4 * node + (isTop ? 0 : 2);
    if (!this.tracker.isUnchanged(node, isTop)) this.previewAgain(node, isTop, at);
    this.change[0] = this.previews[at];
    this.change[1] = this.previews[at + 1];
  }

  place(node: SUnit, isTop: boolean): boolean {
    this.tracker.place(node, isTop);
    return this.tracker.touchesUnits(node);
  }

  private previewAgain(node: SUnit, isTop: boolean, at: number): void {
    const { tracker } = this;
    if (isTop) tracker.previewTop(node);
    else if (tracker.suitsEstimate(this.instrs[node])) tracker.estimateBottom(node);
    else tracker.previewBottom(node);
    tracker.watch(node, isTop);
    this.previews[at] = tracker.change[0];
    this.previews[at + 1] = tracker.change[1];
  }
}

/** Measures candidates against limits on SGPRs and VGPRs. A change is the distance past a limit, from 0 on reaching it. */
export class GcnGauge implements Gauge {
  reachedLimit = false;

  constructor(
    private readonly counter: RegisterCounter,
    private readonly limits: GcnLimits,
    private readonly sets: readonly number[],
  ) {}

  mayReport(isTop: boolean): number {
    const { limits, counter } = this;
    if (counter.largestStep === undefined) return EXCESS | CRITICAL;
    const current = counter.current(isTop);
    const sgprs = current[0] + counter.largestStep[0];
    const vgprs = current[1] + counter.largestStep[1];
    const mayExceed = current[0] >= limits.excessSgprs || vgprs >= limits.excessVgprs;
    return (mayExceed ? EXCESS : 0) | (sgprs >= limits.criticalSgprs || vgprs >= limits.criticalVgprs ? CRITICAL : 0);
  }

  measure(node: SUnit, isTop: boolean, { excess, critical }: Changes): void {
    const { counter, limits, sets } = this;
    const current = counter.current(isTop);
    counter.preview(node, isTop);
    const sgprs = current[0] + counter.change[0];
    const vgprs = current[1] + counter.change[1];
    if (current[1] + VGPR_HEADROOM >= limits.excessVgprs) {
      if (vgprs >= limits.excessVgprs) excess.assign(sets[1], vgprs - limits.excessVgprs);
    } else if (current[0] >= limits.excessSgprs && sgprs >= limits.excessSgprs) {
      excess.assign(sets[0], sgprs - limits.excessSgprs);
    }
    const sgprsOver = sgprs - limits.criticalSgprs;
    const vgprsOver = vgprs - limits.criticalVgprs;
    if (sgprsOver >= 0 && sgprsOver > vgprsOver) critical.assign(sets[0], sgprsOver);
    else if (vgprsOver >= 0) critical.assign(sets[1], vgprsOver);
    if (excess.set >= 0 || critical.set >= 0) this.reachedLimit = true;
  }

  place(node: SUnit, isTop: boolean): boolean {
    return this.counter.place(node, isTop);
  }
}

import type { SUnit } from '@ms/dag';
import { RegFlag } from '@ms/mir';
import type { GenericTracker } from '@ms/regpressure';
import type { Code, Instr } from '@ms/targets';
import type { GcnLimits } from '../strategy.js';
import type { CandidateSlot, Gauge } from './gauge.js';

/** Within this many VGPRs of their limit, as many as a wide load can add at once, excess SGPRs go unreported. */
const VGPR_HEADROOM = 16;

/** The pressure sets of SGPRs and VGPRs, in that order. */
export function gcnPressureSets({ target }: Code): number[] {
  return ['SReg_32', 'VGPR_32'].map((name) => target.registers.pressureSets.findIndex((set) => set.name === name));
}

/** Counts SGPRs and VGPRs, in that order, at the two ends of a schedule. */
export interface RegisterCounter {
  readonly change: readonly number[];
  /** A bound on what placing one node can add, if one is known. */
  readonly largestStep?: readonly number[];
  current(isTop: boolean): readonly number[];
  /** Fills in `change`. */
  preview(node: SUnit, isTop: boolean): void;
  place(node: SUnit, isTop: boolean): void;
}

function suitsEstimate({ operands }: Instr): boolean {
  for (let i = 0; i < operands.length; i++) {
    const { flags, physReg, hasSubReg } = operands[i];
    if ((flags & RegFlag.implicit) === 0 && (physReg !== 0 || (hasSubReg && flags & RegFlag.def))) return false;
  }
  return true;
}

/** Counts whole tuples with the generic tracker, as LLVM does by default. */
export class TupleCounter implements RegisterCounter {
  readonly change: readonly number[];
  readonly largestStep: readonly number[];
  private readonly isEstimated: boolean[];

  constructor(
    private readonly tracker: GenericTracker,
    instrs: readonly Instr[],
  ) {
    this.change = tracker.change;
    this.largestStep = tracker.largestStep();
    this.isEstimated = instrs.map(suitsEstimate);
  }

  current(isTop: boolean): readonly number[] {
    return this.tracker.frontierAt(isTop).current;
  }

  preview(node: SUnit, isTop: boolean): void {
    if (isTop) this.tracker.previewTop(node);
    else if (this.isEstimated[node]) this.tracker.estimateBottom(node);
    else this.tracker.previewBottom(node);
  }

  place(node: SUnit, isTop: boolean): void {
    this.tracker.place(node, isTop);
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

  mayReport(isTop: boolean): boolean {
    const { limits } = this;
    const current = this.counter.current(isTop);
    const step = this.counter.largestStep;
    return (
      step === undefined ||
      current[0] + step[0] >= Math.min(limits.criticalSgprs, limits.excessSgprs) ||
      current[1] + step[1] >= Math.min(limits.criticalVgprs, limits.excessVgprs)
    );
  }

  measure({ node, zone: { isTop }, excess, critical }: CandidateSlot): void {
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

  place(node: SUnit, isTop: boolean): void {
    this.counter.place(node, isTop);
  }
}

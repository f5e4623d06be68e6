import type { Liveness } from '@ms/regpressure';
import { InstrTrait, RefFlag } from '@ms/regpressure/internal';
import type { Instr } from '@ms/targets';
import type { GcnLimits } from '../strategy.js';

/** Tells, for the regions of one function, where counting tuples while picking would be wasted. */
export class PressureBound {
  /** By register: equals `stamp` once the region has named it. */
  private readonly namedIn: Int32Array;
  private stamp = 0;

  constructor(registerCount: number) {
    this.namedIn = new Int32Array(registerCount);
  }

  /**
   * Whether the generic tracker surely stays below every limit. It counts only the registers that a region names: each
   * once, and at worst twice more for each definition other than a first and whole one. A candidate adds at most twice
   * the weight of its own.
   */
  staysBelow(limits: GcnLimits, { references, code }: Liveness, nodes: readonly (Instr | undefined)[]): boolean {
    const { start, reg, flags, traits } = references;
    const { namedIn } = this;
    const stamp = ++this.stamp;
    let sgprsLeft = Math.min(limits.criticalSgprs, limits.excessSgprs);
    let vgprsLeft = Math.min(limits.criticalVgprs, limits.excessVgprs);
    let sgprStep = 0;
    let vgprStep = 0;
    for (let node = 0; node < nodes.length; node++) {
      const id = nodes[node]?.id;
      if (id === undefined) continue;
      if (traits[id] & InstrTrait.trackedUnits) return false;
      let sgprs = 0;
      let vgprs = 0;
      for (let ref = start[id]; ref < start[id + 1]; ref++) {
        const { regClass, file } = code.virtualRegs[reg[ref]];
        const weight = regClass?.weight ?? 0;
        const isFirst = namedIn[reg[ref]] !== stamp;
        const isPlain =
          flags[ref] === RefFlag.use || (isFirst && (flags[ref] & (RefFlag.use | RefFlag.subRegDef)) === 0);
        const most = weight * (Number(isFirst) + (isPlain ? 0 : 2));
        namedIn[reg[ref]] = stamp;
        if (file !== 'vgpr') {
          sgprsLeft -= most;
          sgprs += weight;
        }
        if (file !== 'sgpr') {
          vgprsLeft -= most;
          vgprs += weight;
        }
      }
      sgprStep = Math.max(sgprStep, 2 * sgprs);
      vgprStep = Math.max(vgprStep, 2 * vgprs);
      if (sgprsLeft <= sgprStep || vgprsLeft <= vgprStep) return false;
    }
    return true;
  }
}

import type { GcnSubtarget } from '@ms/machine-model';
import type { GcnFunction, Lanes, VirtualReg } from '@ms/targets';
import { bitCount, type LiveSet } from './live-set.js';

// One count of 32-bit registers per file, then one weight of live tuples per file.
const SGPR = 0;
const VGPR = 1;
const AGPR = 2;
const AVGPR = 3;
const FILES = 4;

/** In a unified file, AGPRs start at a multiple of this. */
const AGPR_ALIGNMENT = 4;

function fileOf(reg: VirtualReg): number {
  return reg.file === 'sgpr' ? SGPR : reg.file === 'agpr' ? AGPR : reg.file === 'avgpr' ? AVGPR : VGPR;
}

/** How many 32-bit registers these lanes of a virtual register occupy. */
export function registersCovered(reg: VirtualReg, lanes: Lanes): number {
  return bitCount(reg.isWide ? lanes : (lanes | (lanes >>> 1)) & 0x55555555);
}

/** The registers that live values need on GCN, in 32-bit pieces. A peak is the maximum of each count on its own. */
export class GcnPressure {
  private readonly counts: number[] = [0, 0, 0, 0, 0, 0, 0, 0];

  /** The pressure of a live set. */
  static of(live: LiveSet, virtualRegs: readonly VirtualReg[]): GcnPressure {
    const pressure = new GcnPressure();
    for (let i = 0; i < live.regs.length; i++) pressure.change(virtualRegs[live.regs[i]], 0, live.lanes[i]);
    return pressure;
  }

  get sgprs(): number {
    return this.counts[SGPR];
  }

  /** Includes the values that may be given either a VGPR or an AGPR. */
  get vgprs(): number {
    return this.counts[VGPR] + this.counts[AVGPR];
  }

  get agprs(): number {
    return this.counts[AGPR];
  }

  /** The whole weight of every scalar tuple that has a live lane. */
  get sgprTupleWeight(): number {
    return this.counts[FILES + SGPR];
  }

  /** The same for vector tuples, in the file that has more. */
  get vgprTupleWeight(): number {
    return Math.max(this.counts[FILES + VGPR] + this.counts[FILES + AVGPR], this.counts[FILES + AGPR]);
  }

  /** The count that decides occupancy: VGPRs and AGPRs together where they share a file, and otherwise the larger. */
  vectorRegisters(subtarget: GcnSubtarget): number {
    return vectorRegisters(subtarget, this.vgprs, this.agprs);
  }

  /** The waves that registers allow. */
  waves({ subtarget, dynamicVgprBlockSize }: GcnFunction): number {
    const byVectors = subtarget.wavesWithVgprs(this.vectorRegisters(subtarget), dynamicVgprBlockSize);
    return Math.min(byVectors, subtarget.wavesWithSgprs(this.sgprs));
  }

  /** Accounts for the live lanes of one register changing. */
  change(reg: VirtualReg, before: Lanes, after: Lanes): void {
    if (before === after) return;
    const file = fileOf(reg);
    this.counts[file] += registersCovered(reg, after) - registersCovered(reg, before);
    const { regClass } = reg;
    if (regClass === undefined || regClass.sizeInBits === 32) return;
    if (before === 0) this.counts[FILES + file] += regClass.weight;
    else if (after === 0) this.counts[FILES + file] -= regClass.weight;
  }

  /** @internal Raises each count to at least that of `other`. */
  raiseTo(other: GcnPressure): void {
    for (let i = 0; i < 2 * FILES; i++) if (other.counts[i] > this.counts[i]) this.counts[i] = other.counts[i];
  }

  equals(other: GcnPressure): boolean {
    return this.counts.every((count, i) => count === other.counts[i]);
  }

  copy(): GcnPressure {
    const copy = new GcnPressure();
    copy.raiseTo(this);
    return copy;
  }
}

export function vectorRegisters(subtarget: GcnSubtarget, vgprs: number, agprs: number): number {
  if (!subtarget.hasUnifiedRegisterFile || agprs === 0) return Math.max(vgprs, agprs);
  return Math.ceil(vgprs / AGPR_ALIGNMENT) * AGPR_ALIGNMENT + agprs;
}

import type { GcnPressure } from '@ms/regpressure';
import type { GcnFunction, VirtualReg } from '@ms/targets';

/** The most registers that a region may use. */
export class RegisterCeiling {
  private readonly sgprs: number;
  private readonly perVectorFile: number;
  private readonly vectors: number;

  constructor(
    private readonly gcn: GcnFunction,
    sgprs: number,
    vectors: number,
  ) {
    const { subtarget } = gcn;
    this.sgprs = Math.min(sgprs, subtarget.addressableSgprs);
    this.perVectorFile = Math.min(vectors, subtarget.addressableArchVgprs);
    this.vectors = subtarget.hasUnifiedRegisterFile
      ? Math.min(vectors, subtarget.addressableVgprs(gcn.dynamicVgprBlockSize))
      : Infinity;
  }

  /** Above this a function spills. */
  static available(gcn: GcnFunction): RegisterCeiling {
    return new RegisterCeiling(gcn, gcn.conservativeMaxSgprs, gcn.maxVgprs);
  }

  static forWaves(gcn: GcnFunction, waves: number): RegisterCeiling {
    const { subtarget, dynamicVgprBlockSize } = gcn;
    return new RegisterCeiling(gcn, subtarget.maxSgprs(waves, false), subtarget.maxVgprs(waves, dynamicVgprBlockSize));
  }

  /** Whether freeing a register of this file brings the pressure nearer to the ceiling. */
  needsRelief(pressure: GcnPressure, file: VirtualReg['file']): boolean {
    if (file === 'sgpr') return pressure.sgprs > this.sgprs;
    const inFile = file === 'agpr' ? pressure.agprs : pressure.vgprs;
    return inFile > this.perVectorFile || pressure.vectorRegisters(this.gcn.subtarget) > this.vectors;
  }

  isExceededBy(pressure: GcnPressure): boolean {
    return (
      this.needsRelief(pressure, 'sgpr') || this.needsRelief(pressure, 'vgpr') || this.needsRelief(pressure, 'agpr')
    );
  }

  /**
   * How many registers of a file are too many, by LLVM 23's count. SGPRs that spill take VGPRs.
   * LLVM quirk: it holds the two vector files together to the ceiling for one, even where they share a larger file.
   */
  excess(pressure: GcnPressure, file: VirtualReg['file']): { inFile: number; inBoth: number } {
    const { subtarget } = this.gcn;
    const sgprs = Math.max(0, pressure.sgprs - this.sgprs);
    if (file === 'sgpr') return { inFile: sgprs, inBoth: 0 };
    const forSpills = Math.ceil(sgprs / subtarget.wavefrontSize);
    const used = file === 'agpr' ? pressure.agprs : pressure.vgprs + forSpills;
    if (!subtarget.hasUnifiedRegisterFile) return { inFile: Math.max(0, used - this.perVectorFile), inBoth: 0 };
    return {
      inFile: Math.max(0, used - subtarget.addressableArchVgprs),
      inBoth: Math.max(0, pressure.vectorRegisters(subtarget) + forSpills - this.perVectorFile),
    };
  }
}

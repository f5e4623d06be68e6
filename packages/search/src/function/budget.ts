import type { Allocation } from '@ms/regpressure/internal';
import { type Registers, registers, scalarsOf, vectorsOf } from '@ms/regpressure/internal';
import type { GcnFunction } from '@ms/targets';
import type { RegisterUse } from '@ms/timing/internal';
import { OCCUPANCY } from '../constants.js';

/** What a function's registers are predicted to come to. */
export interface RegisterEstimate {
  /** As they count towards occupancy, AGPRs included. */
  readonly vgprs: number;
  readonly sgprs: number;
  /** The vector registers wanted beyond those that the function may have. */
  readonly excess: number;
  /** As LLVM counts them. */
  readonly waves: number;
  /** At the launch. */
  readonly residentWaves?: number;
}

export type Estimate = Required<RegisterEstimate>;

/** Turns register counts into waves and back. `margin` vector registers are kept in hand for what is not modelled. */
export class Budget {
  /** VCC and the like, which come on top of what the allocator hands out. */
  private readonly extraSgprs: number;

  constructor(
    private readonly gcn: GcnFunction,
    private readonly residentWith: (used: RegisterUse) => number,
    private readonly margin: number,
    private readonly scalarMargin: number,
    /** Whether the allocator will be given a limit, within which it closes most of the holes that it leaves. */
    private readonly isPacked: boolean,
  ) {
    const { features } = gcn.subtarget;
    this.extraSgprs = features.has('architected-flat-scratch') ? 6 : features.has('xnack-support') ? 4 : 2;
  }

  /** `peak` is the highest pressure. */
  estimate({ vgprs: loose, agprs, sgprs }: Allocation, peak: Registers): Estimate {
    const vgprs = this.isPacked && agprs === 0 ? Math.min(loose, vectorsOf(peak) + OCCUPANCY.packedWaste) : loose;
    const { subtarget, maxArchVgprs, maxAgprs, maxVgprs, maxSgprs, dynamicVgprBlockSize, occupancy } = this.gcn;
    // Scalars that do not fit go to the lanes of a vector register.
    const arch = vgprs + this.margin + Math.ceil(Math.max(0, sgprs - maxSgprs) / subtarget.wavefrontSize);
    const total =
      subtarget.hasUnifiedRegisterFile && agprs > 0 ? Math.ceil(arch / 4) * 4 + agprs : Math.max(arch, agprs);
    const scalars = Math.min(sgprs + this.scalarMargin, maxSgprs) + this.extraSgprs;
    const byVectors = subtarget.wavesWithVgprs(Math.min(total, maxVgprs), dynamicVgprBlockSize);
    return {
      vgprs: total,
      sgprs,
      excess: Math.max(0, arch - maxArchVgprs) + Math.max(0, agprs - maxAgprs),
      waves: Math.min(occupancy, byVectors, subtarget.wavesWithSgprs(scalars)),
      residentWaves: this.residentWith({ vgprs: Math.min(total, maxArchVgprs + maxAgprs), sgprs: scalars }),
    };
  }

  /** How many vector and scalar registers an estimate needs beyond a `cap`. */
  overshoot({ vgprs, sgprs }: RegisterEstimate, cap: Registers): [number, number] {
    return [vgprs - this.margin - vectorsOf(cap), sgprs - scalarsOf(cap)];
  }

  /** The numbers of resident waves that registers can decide between, the least first. */
  get levels(): number[] {
    const { subtarget, maxArchVgprs, maxAgprs } = this.gcn;
    const limits = Array.from({ length: subtarget.maxWaves }, (_, waves) => this.vectorsFor(waves + 1));
    return [...new Set(limits.map((vgprs) => this.residentWith({ vgprs: Math.min(vgprs, maxArchVgprs + maxAgprs) })))];
  }

  /** The most pressure that can give this many resident waves without spills, beside `agprs` AGPRs. */
  cap(waves: number, agprs: number): Registers {
    const { subtarget, maxArchVgprs, maxSgprs, wavesPerEu } = this.gcn;
    let least = Math.min(wavesPerEu[0], this.gcn.occupancy);
    while (least < subtarget.maxWaves && this.residentWith({ vgprs: this.vectorsFor(least) }) < waves) least++;
    const addressable = maxArchVgprs + (subtarget.hasUnifiedRegisterFile ? agprs : 0);
    let scalars = maxSgprs;
    while (
      scalars > 0 &&
      this.residentWith({ sgprs: scalars + this.extraSgprs }) < Math.min(waves, this.residentWith({}))
    )
      scalars--;
    return registers(
      Math.max(1, Math.min(addressable, this.vectorsFor(least)) - this.margin),
      Math.max(1, scalars - this.scalarMargin),
    );
  }

  private vectorsFor(waves: number): number {
    return this.gcn.subtarget.maxVgprs(waves, this.gcn.dynamicVgprBlockSize);
  }
}

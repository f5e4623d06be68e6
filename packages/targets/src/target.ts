import type { GcnSubtarget, MachineModel } from '@ms/machine-model';
import type { ExtractedTables, LlvmRelease, PhysReg } from '@ms/machine-model/internal';
import type { Instr, InstrOperand } from './instr.js';
import type { LlvmRules } from './releases.js';

/** Names a target, as llc's `-mtriple`, `-mcpu` and `-mattr` do. */
export interface TargetOptions {
  readonly triple: string;
  readonly cpu: string;
  /** The processor whose timing and tuning apply, as in `tune-cpu`. By default `cpu`, but `generic` for `x86-64`. */
  readonly tuneCpu?: string;
  /** Such as `+wavefrontsize64,-xnack`. */
  readonly features?: string;
  /** Changes the processor's timing or, with an `isa`, replaces the processor. */
  readonly model?: MachineModel;
  /** The release of LLVM whose scheduler is followed. By default `writtenBy`, or else 22. */
  readonly llvm?: LlvmRelease;
  /** The release that wrote the code, which decides what operands an opcode has. By default `llvm`. */
  readonly writtenBy?: LlvmRelease;
  /** One rule that is as in the other release, to see what it does. */
  readonly exceptRule?: keyof LlvmRules;
  /** @internal Those of another LLVM, in place of the built-in ones. */
  readonly tables?: ExtractedTables;
}

/** The end of a region from which its schedule grows. */
export type Direction = 'topdown' | 'bottomup' | 'bidirectional';

/** How a subtarget wants a region scheduled before allocation. */
export interface RegionPolicy {
  readonly direction: Direction;
  readonly tracksPressure: boolean;
  readonly disablesLatencyHeuristic: boolean;
}

/** An access decoded as base operands plus a constant. */
export interface Address {
  readonly bases: readonly InstrOperand[];
  /** In bytes. */
  readonly offset: number;
  /** In bytes; undefined when unknown. */
  readonly width: number | undefined;
}

/** Tells the scheduler which instructions would need wait states if they issued now. One serves one zone. */
export interface HazardRecognizer {
  hasHazard(instr: Instr): boolean;
  emit(instr: Instr): void;
  /** Moves one cycle in the zone's direction. */
  nextCycle(): void;
}

/** The limits that attributes and `machineFunctionInfo` put on a GCN function. */
export interface GcnFunction {
  readonly subtarget: GcnSubtarget;
  /** Before scheduling: the MIR's field, or what LLVM computes without one. */
  readonly occupancy: number;
  readonly wavesPerEu: readonly [number, number];
  readonly workgroupSizes: readonly [number, number];
  readonly ldsBytes: number;
  readonly isMemoryBound: boolean;
  readonly needsWaveLimiter: boolean;
  readonly dynamicVgprBlockSize: number;
  readonly maxMemoryClusterDwords: number;
  /** The most registers that the function may use, as `getMaxNumSGPRs` and `getMaxNumVGPRs` give for a function. */
  readonly maxSgprs: number;
  readonly maxVgprs: number;
  /** `maxSgprs` as LLVM estimates it from the IR function alone, with flat scratch always set aside. */
  readonly conservativeMaxSgprs: number;
  readonly llvmRules: LlvmRules;
  /** How `maxVgprs` divides between the two vector files. */
  readonly maxArchVgprs: number;
  readonly maxAgprs: number;
  /** Members of `sgpr_32` and `vgpr_32` that are not reserved. */
  readonly allocatableSgprs: number;
  readonly allocatableVgprs: number;
}

/** What a target makes of one function's attributes and frame. */
export interface FunctionLimits {
  /** Every register that overlaps one of these is reserved. */
  readonly reserved: readonly PhysReg[];
  /** A pressure set's limit before reserved registers are taken off; the table's where this is absent. */
  readonly pressureLimit?: (set: number) => number;
  readonly gcn?: GcnFunction;
}

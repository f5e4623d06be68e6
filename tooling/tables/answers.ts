// The shapes of what native/ask-llvm.cpp prints. Lane masks are in hexadecimal.

export interface Catalog {
  /** What each feature implies directly. */
  features: Record<string, string[]>;
  processors: Record<string, string[]>;
}

export interface Opcode {
  name: string;
  numDefs: number;
  flags: string[];
  targetFlagsLow: number;
  targetFlagsHigh: number;
  schedClass: number;
  operands: { name: number; type: number; regClass: number; isByMode: boolean; tiedTo: number }[];
  implicitDefs: number[];
  implicitUses: number[];
}

/** Opcode numbers by trait. */
export type Traits = Record<string, number[]>;

export interface Registers {
  /** From register 1. */
  registers: {
    name: string;
    units: number[];
    lanes: string[];
    encoding: number;
    isAllocatable: boolean;
    isConstant: boolean;
  }[];
  classes: {
    name: string;
    sizeInBits: number;
    isAllocatable: boolean;
    laneMask: string;
    hasDisjointSubRegs: boolean;
    weight: number;
    weightLimit: number;
    pressureSets: number[];
    targetFlags: number;
    members: number[];
    allocationOrder: number[];
    subClasses: number[];
  }[];
  units: { root: number; weight: number; pressureSets: number[] }[];
  /** From index 1. */
  subRegIndices: { name: string; offset: number; size: number; laneMask: string }[];
  pressureSets: { name: string; limit: number }[];
  masks: Record<string, number[]>;
}

export interface Timing {
  microOps: number;
  beginsGroup: boolean;
  endsGroup: boolean;
  writes: [latency: number, write: number][];
  readAdvances: [use: number, write: number, cycles: number][];
  resources: [resource: number, acquireAt: number, releaseAt: number][];
}

export interface Model {
  issueWidth: number;
  microOpBufferSize: number;
  loadLatency: number;
  highLatency: number;
  postRaScheduler: boolean;
  /** From resource 1. */
  resources: { name: string; units: number; bufferSize: number; members: number[] }[];
  classes: (Timing | 'invalid' | 'variant')[];
}

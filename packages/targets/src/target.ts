import type { GcnSubtarget, InstructionTable, RegisterTable, SchedModel } from '@ms/machine-model';
import type { Block, Code, Instr, InstrOperand } from './code.js';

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

/** A processor with its features: its tables, and the rules that are code rather than tables. */
export interface Target {
  readonly arch: string;
  readonly triple: string;
  readonly cpu: string;
  readonly features: ReadonlySet<string>;
  readonly instructions: InstructionTable;
  readonly registers: RegisterTable;
  readonly model: SchedModel;
  readonly gcn: GcnSubtarget | undefined;
  /** Dependences and liveness before allocation follow subregister lanes. */
  readonly tracksLanes: boolean;

  /** Whether `block.instrs[index]` ends a region. */
  isBoundary(code: Code, block: Block, index: number): boolean;
  regionPolicy(code: Code, instrCount: number): RegionPolicy;
  /** Cycles from a definition to a use, by operand index. `use` is undefined for a value that leaves the region. */
  dataLatency(def: Instr, defOperand: number, use: Instr | undefined, useOperand: number): number;
  /** The subtarget's last word on a data edge whose latency would otherwise be `latency`. */
  adjustDataLatency(def: Instr, defOperand: number, use: Instr | undefined, useOperand: number, latency: number): number;
  /** Cycles from a definition to a later one of the same register. */
  outputLatency(def: Instr, defOperand: number, next: Instr): number;
  address(code: Code, instr: Instr): Address | undefined;
  /** Whether `next` should join a cluster that `previous` ends, giving `size` accesses of `bytes` in all. */
  shouldCluster(code: Code, previous: Instr, next: Instr, size: number, bytes: number): boolean;
  /** Whether the two run faster back to back. Without `first`: whether `second` can end any such pair. */
  shouldFuse(code: Code, first: Instr | undefined, second: Instr): boolean;
  /** Whether recomputing `instr` elsewhere gives the same value, provided its register operands are unchanged. */
  isRematerializable(code: Code, instr: Instr): boolean;
  /** For scheduling after allocation; undefined where the target has none. */
  createHazardRecognizer(code: Code, direction: 'topdown' | 'bottomup'): HazardRecognizer | undefined;
}

import type { InstrDesc, PhysReg, RegClass, SchedClass, SubRegIndex } from '@ms/machine-model/internal';
import type { MachineBlock, MachineInstr, MemOperand, Operand, OperandKind } from '@ms/mir';

/**
 * Parts of a virtual register as a 32-bit mask. Up to 512 bits it is LLVM's lane mask, two lanes to 32 bits on GCN.
 * A wider register gets one lane per 32 bits, so that a mask is always one signed 32-bit integer.
 * Where the target tracks no lanes, or the class has no disjoint parts, every operand has all the register's lanes.
 */
export type Lanes = number;

/** An operand with its names resolved against a target. Some fields are getters, which a spread does not copy. */
export interface InstrOperand {
  readonly kind: OperandKind;
  /** `RegFlag` bits: a copy, which {@link Code.commit} writes back. */
  flags: number;
  /** The virtual register's index, or -1. */
  readonly virtualReg: number;
  /** 0 unless this is a physical register. */
  readonly physReg: PhysReg;
  /** The virtual register's class. */
  readonly regClass: RegClass | undefined;
  readonly subReg: SubRegIndex | undefined;
  readonly hasSubReg: boolean;
  /** The lanes of the virtual register that the operand names. */
  readonly lanes: Lanes;
  /** Covers only half of a wide register's lane, so a definition keeps, and depends on, the other half. */
  readonly isHalfLane: boolean;
  readonly value: number;
  readonly mir: Operand;
}

/**
 * An instruction with its names resolved. The facts of a bundle are those of its members taken together. Some fields are
 * getters, which a spread does not copy.
 */
export interface Instr {
  /** Index into {@link Code.instrs}; -1 for a bundle's member. */
  readonly id: number;
  readonly opcode: string;
  readonly desc: InstrDesc;
  /** As in the text, followed by any implicit operand of the opcode that the text leaves out. */
  readonly operands: readonly InstrOperand[];
  readonly memOperands: readonly MemOperand[];
  readonly bundled: readonly Instr[];
  /** `DBG_*` or a pseudo probe: never a node of the graph. */
  readonly isDebug: boolean;
  readonly isCopy: boolean;
  /** Expected to leave no code: copy-like or meta. */
  readonly isTransient: boolean;
  readonly isCall: boolean;
  readonly isTerminator: boolean;
  readonly mayLoad: boolean;
  readonly mayStore: boolean;
  readonly mayRaiseFpException: boolean;
  readonly hasSideEffects: boolean;
  /** Loads only from memory that is dereferenceable and never changes. */
  readonly isInvariantLoad: boolean;
  /** No access to memory may cross it. */
  readonly isMemoryBarrier: boolean;
  /** Undefined where the model says nothing about the opcode. */
  readonly schedClass: SchedClass | undefined;
  /** In cycles. */
  readonly latency: number;
  readonly microOps: number;
  readonly mir: MachineInstr;
}

/** A basic block of a {@link Code}. */
export interface Block {
  /** Index into {@link Code.blocks}. */
  readonly index: number;
  /** The current order: a copy, which {@link Code.commit} writes back. */
  instrs: Instr[];
  readonly successors: readonly number[];
  readonly predecessors: readonly number[];
  /** The units of the physical registers that are live on entry, in the order of the `liveins:` list. */
  readonly liveInUnits: readonly number[];
  readonly mir: MachineBlock;
}

/** What a target makes of a virtual register's class. */
export interface VirtualReg {
  /** Undefined only for a register that no instruction mentions. */
  readonly regClass: RegClass | undefined;
  readonly allLanes: Lanes;
  /** Has one lane per 32 bits; see {@link Lanes}. */
  readonly isWide: boolean;
  /** The GCN register file; `avgpr` may be given either kind of vector register. */
  readonly file: 'sgpr' | 'vgpr' | 'agpr' | 'avgpr' | undefined;
}

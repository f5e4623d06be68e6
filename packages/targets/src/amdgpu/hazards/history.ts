import type { GcnSubtarget } from '@ms/machine-model';
import type { PhysReg } from '@ms/machine-model/internal';
import type { Instr, InstrOperand } from '../../instr.js';
import { isDef, isImplicit, writesPhysReg } from '../../operands.js';
import type { GcnRegisters } from '../registers.js';

/** The longest wait that any hazard asks for. */
export const MAX_WAIT_STATES = 19;

/** What the checks know of the processor. */
export interface Hardware {
  readonly subtarget: GcnSubtarget;
  readonly registers: GcnRegisters;
  readonly usesXnack: boolean;
  readonly exec: PhysReg;
  readonly vcc: PhysReg;
}

/** How many more wait states `instr` needs if it issues next; 0 or less for none. */
export type HazardCheck = (instr: Instr, history: History) => number;

/** A number of wait states, or how to find it from the instruction that causes the hazard. */
type Wait = number | ((cause: Instr) => number);

export function isInlineAsm(instr: Instr): boolean {
  return instr.opcode === 'INLINEASM' || instr.opcode === 'INLINEASM_BR';
}

/** The wait states that pass while an instruction issues. */
export function waitStatesOf(instr: Instr): number {
  if (instr.opcode === 'S_NOP') return (instr.operands[0]?.value ?? 0) + 1;
  return instr.desc.isMeta ? 0 : 1;
}

type OperandWait = (operand: InstrOperand, index: number) => number;

/** The longest wait among the explicit register operands that `instr` reads. */
export function overUses(instr: Instr, wait: OperandWait): number {
  let longest = 0;
  for (let index = instr.desc.numDefs; index < instr.operands.length; index++) {
    const operand = instr.operands[index];
    if (operand.physReg !== 0 && !isImplicit(operand)) longest = Math.max(longest, wait(operand, index));
  }
  return longest;
}

/** The longest wait among the explicit results of `instr`. */
export function overDefs(instr: Instr, wait: OperandWait): number {
  let longest = 0;
  for (let index = 0; index < instr.operands.length; index++) {
    const operand = instr.operands[index];
    if (operand.physReg !== 0 && isDef(operand) && !isImplicit(operand))
      longest = Math.max(longest, wait(operand, index));
  }
  return longest;
}

/** What issued in the last few cycles. */
export class History {
  /** The latest first; undefined for a cycle in which nothing issued. */
  readonly slots: (Instr | undefined)[] = [];

  constructor(
    private readonly registers: GcnRegisters,
    /** How many slots are kept when an instruction issues. */
    readonly depth: number,
  ) {}

  stall(): void {
    // As in LLVM, a stall pushes older slots beyond `depth` without dropping them.
    if (this.slots.unshift(undefined) > 2 * MAX_WAIT_STATES) this.slots.pop();
  }

  issue(instr: Instr, stallsBefore: number, stallsAfter: number): void {
    for (let i = 0; i < Math.min(stallsBefore, this.depth - 1); i++) this.stall();
    this.slots.unshift(instr);
    for (let i = 0; i < Math.min(stallsAfter, this.depth - 1); i++) this.stall();
    if (this.slots.length > this.depth) this.slots.length = this.depth;
  }

  /** Whether any slot has an opcode with one of these `Trait` bits. */
  hasTrait(mask: number): boolean {
    for (const instr of this.slots) if (instr !== undefined && ((instr.desc.knownFlags ?? 0) & mask) !== 0) return true;
    return false;
  }

  /** What remains of `wait` since the latest instruction for which `isCause` holds. */
  after(isCause: (instr: Instr) => boolean, wait: Wait, elapsedBy = waitStatesOf): number {
    const limit = typeof wait === 'number' ? wait : MAX_WAIT_STATES;
    let elapsed = 0;
    for (let i = 0; i < this.slots.length && elapsed < limit; i++) {
      const instr = this.slots[i];
      if (instr === undefined) elapsed++;
      else if (isCause(instr)) return (typeof wait === 'number' ? wait : wait(instr)) - elapsed;
      else if (!isInlineAsm(instr)) elapsed += elapsedBy(instr);
    }
    return 0;
  }

  /** The same, for causes that write any part of `reg`. */
  afterWrite(reg: PhysReg, isWriter: (instr: Instr) => boolean, wait: Wait): number {
    return this.after((instr) => isWriter(instr) && writesPhysReg(this.registers.table, instr, reg), wait);
  }
}

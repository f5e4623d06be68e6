import type { DisjointRule } from '@ms/mir';
import type { Instr } from '../code.js';

/** What an architecture knows about the accesses of one function. */
export interface MemoryRules {
  /**
   * From opcodes and operands alone, for two accesses that are neither ordered nor have side effects. A base register
   * may be redefined between the two: the dependences on that register then keep them in order.
   */
  readonly areDisjoint?: (a: Instr, b: Instr) => boolean;
  readonly arePointersDisjoint?: DisjointRule;
  /** LLVM puts no aliasing question to the IR on this architecture. */
  readonly ignoresIr?: boolean;
}

import { RegFlag } from '@ms/mir';
import { type Code, type Instr, type InstrOperand, isDs, isFlat, isSmem, isVmem, operandsOf } from '@ms/targets';
import { Counter } from './problem.js';

export const ALL_COUNTERS = Counter.vector | Counter.local;

/** A bundle's members, or the instruction itself. */
export const membersOf = (instr: Instr): readonly Instr[] => (instr.bundled.length > 0 ? instr.bundled : [instr]);

export function counterOf(code: Code, instr: Instr): number {
  const [first] = membersOf(instr);
  if (code.gcn === undefined || !(first.mayLoad || first.mayStore)) return Counter.none;
  if (isDs(first) || isSmem(first)) return Counter.local;
  // From gfx10 on, stores have a counter of their own, which no load waits on.
  return isVmem(first) && (first.mayLoad || code.gcn.subtarget.generation < 10) ? Counter.vector : Counter.none;
}

export const hasFlatAddress = (instr: Instr): boolean => isFlat(membersOf(instr)[0]);

/** The counters that LLVM will wait on before an instruction, whatever its operands. */
export function drainedBy(code: Code, instr: Instr): number {
  if (code.gcn === undefined) return 0;
  const { features, generation } = code.gcn.subtarget;
  if (instr.opcode === 'ATOMIC_FENCE') return generation < 10 ? Counter.local : ALL_COUNTERS;
  const waitsForAll = instr.opcode === 'S_BARRIER' ? !features.has('back-off-barrier') : instr.isCall;
  return waitsForAll || instr.desc.isReturn ? ALL_COUNTERS : 0;
}

/** A virtual register as its index; a physical one as the complement of each of its units. */
export function locationsOf(code: Code, operand: InstrOperand): number[] {
  if (operand.virtualReg >= 0) return [operand.virtualReg];
  return operand.physReg === 0 ? [] : code.target.registers.units(operand.physReg).map((unit) => ~unit);
}

/** What an instruction writes, or else what it reads. */
export function touchedBy(code: Code, instr: Instr, isWritten: boolean): number[] {
  return operandsOf(code, instr).flatMap((operand) =>
    Boolean(operand.flags & RegFlag.def) === isWritten ? locationsOf(code, operand) : [],
  );
}

export function issueCycles(instr: Instr): number {
  if (
    instr.isDebug ||
    instr.opcode === 'ATOMIC_FENCE' ||
    (instr.isTransient && !instr.isCopy && instr.bundled.length === 0)
  )
    return 0;
  return membersOf(instr).reduce((cycles, { isDebug, microOps }) => cycles + (isDebug ? 0 : Math.max(1, microOps)), 0);
}

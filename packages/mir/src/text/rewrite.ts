// Changes to a parsed function that go beyond order and flags. Printing follows them.
import type { MachineBlock, MachineFunction } from '../model.js';
import { type ParsedFunction, ParsedInstr } from './spans.js';

/** No operand has these flags, so printing finds that the operand differs from its text. */
const REWRITTEN = 0xffff;

/** Makes an operand name another virtual register, and returns what takes that back. */
export function renameOperand(fn: ParsedFunction, instr: ParsedInstr, operand: number, virtualReg: number): () => void {
  const { table } = instr;
  const slot = instr.firstSlot + operand;
  const [oldReg, oldFlags, oldName] = [table.virtualRegs[slot], table.writtenFlags[slot], table.renamed.get(slot)];
  table.virtualRegs[slot] = virtualReg;
  table.writtenFlags[slot] = REWRITTEN;
  table.renamed.set(slot, fn.virtualRegisters[virtualReg]);
  instr.forgetOperands();
  return () => {
    table.virtualRegs[slot] = oldReg;
    table.writtenFlags[slot] = oldFlags;
    if (oldName === undefined) table.renamed.delete(slot);
    else table.renamed.set(slot, oldName);
    instr.forgetOperands();
  };
}

/** The same instruction again, in no block yet. It must not be a bundle. */
export function duplicateInstr(original: ParsedInstr): ParsedInstr {
  const { opcode, flags, table, memOperands, line, debugLocation, start, end } = original;
  const firstSlot = table.count;
  for (let slot = original.firstSlot; slot < original.endSlot; slot++) {
    const renamed = table.renamed.get(slot);
    if (renamed !== undefined) table.renamed.set(table.count, renamed);
    table.add(table.forms[slot], table.flags[slot], table.virtualRegs[slot], table.starts[slot]);
    table.writtenFlags[table.count - 1] = table.writtenFlags[slot];
  }
  const duplicate = new ParsedInstr(opcode, flags, table, firstSlot, memOperands, line, debugLocation, start, end);
  duplicate.isDuplicate = true;
  return duplicate;
}

/** Puts a scheduled function back as it was parsed. Returns false, instead, if it has gained operands or had one renamed. */
export function rewind(scheduled: MachineFunction): boolean {
  const fn = scheduled as ParsedFunction;
  const { operands, blocks } = fn;
  if (operands.renamed.size > 0 || blocks.some(hasDuplicate)) return false;
  for (const block of blocks) block.instructions = block.slots.slice();
  operands.flags.set(operands.writtenFlags);
  fn.occupancy = fn.writtenOccupancy;
  return true;
}

const hasDuplicate = ({ instructions }: MachineBlock): boolean =>
  instructions.some((instr) => (instr as ParsedInstr).isDuplicate);

/** All that scheduling can change. Two schedules of one text are the same if these numbers are. */
export function stateOf(scheduled: MachineFunction): (Int32Array | Uint16Array)[] {
  const { operands, blocks, occupancy = -1 } = scheduled as ParsedFunction;
  const order = [occupancy];
  for (const { instructions } of blocks) {
    order.push(instructions.length);
    for (const instr of instructions) order.push((instr as ParsedInstr).start);
  }
  return [
    Int32Array.from(order),
    ...[operands.flags, operands.virtualRegs].map((it) => it.subarray(0, operands.count)),
  ];
}

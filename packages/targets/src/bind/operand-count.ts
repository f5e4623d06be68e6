import type { InstrDesc } from '@ms/machine-model/internal';
import { type MachineFunction, type MachineInstr, RegFlag } from '@ms/mir';
import type { ParsedInstr } from '@ms/mir/internal';
import type { Target } from '../code.js';

/** How many more explicit operands the text has than the opcode takes; negative for fewer. */
export function surplusOperands({ table, firstSlot, endSlot }: ParsedInstr, desc: InstrDesc): number {
  let count = 0;
  for (let slot = firstSlot; slot < endSlot; slot++) {
    const { kind, name } = table.forms[slot];
    if (kind === 'register' && table.flags[slot] & RegFlag.implicit) continue;
    // Any instruction may end in register masks, metadata and symbols.
    const mayTrail = kind === 'registerMask' || (kind === 'other' && /^(!|<mcsymbol)/.test(name));
    if (count < desc.operands.length || !mayTrail) count++;
  }
  return desc.isVariadic ? Math.min(count - desc.operands.length, 0) : count - desc.operands.length;
}

/** Whether every opcode is the target's, with just the operands that it takes. */
export function hasExactOperands({ blocks }: MachineFunction, { instructions }: Target): boolean {
  const isExact = (instr: MachineInstr): boolean => {
    const desc = instructions.get(instr.opcode);
    return desc !== undefined && surplusOperands(instr as ParsedInstr, desc) === 0 && instr.bundled.every(isExact);
  };
  return blocks.every((block) => block.instructions.every(isExact));
}

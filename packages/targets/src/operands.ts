import type { PhysReg, RegisterTable } from '@ms/machine-model/internal';
import { RegFlag } from '@ms/mir';
import type { ParsedInstr } from '@ms/mir/internal';
import type { Code } from './code.js';
import type { Instr, InstrOperand } from './instr.js';

/** The operand that the target's description calls `name`, such as `vaddr`. */
export function namedOperand(instr: Instr, name: string): InstrOperand | undefined {
  const index = instr.desc.operandIndex(name);
  return index < 0 ? undefined : instr.operands[index];
}

export function isDef(operand: InstrOperand): boolean {
  return (operand.flags & RegFlag.def) !== 0;
}

export function isUse(operand: InstrOperand): boolean {
  return operand.kind === 'register' && (operand.flags & RegFlag.def) === 0;
}

export function isImplicit(operand: InstrOperand): boolean {
  return (operand.flags & RegFlag.implicit) !== 0;
}

/** Whether both name the same register and part of it, or the same stack slot, symbol or number. */
export function isSameOperand(a: InstrOperand, b: InstrOperand): boolean {
  if (a.kind !== b.kind) return false;
  if (a.kind === 'register') return a.virtualReg === b.virtualReg && a.physReg === b.physReg && a.subReg === b.subReg;
  return a.kind !== 'other' && a.value === b.value && a.mir.name === b.mir.name;
}

/** Whether `instr` defines or clobbers any part of `reg`. */
export function writesPhysReg(registers: RegisterTable, instr: Instr, reg: PhysReg): boolean {
  for (const operand of instr.operands) {
    if (operand.physReg !== 0) {
      if (isDef(operand) && (operand.physReg === reg || registers.overlaps(operand.physReg, reg))) return true;
    } else if (operand.kind === 'registerMask' && !registers.preservedBy(operand.mir.name)?.has(reg)) return true;
  }
  return false;
}

/** The same for an instruction of `code` outside a bundle. Few have to have their operands looked at. */
export function clobbers({ mentions, target: { registers } }: Code, instr: Instr, reg: PhysReg): boolean {
  const { table, firstSlot, endSlot } = instr.mir as ParsedInstr;
  if (instr.bundled.length > 0 || table.hasMaskIn(firstSlot, endSlot)) {
    return writesPhysReg(registers, instr, reg);
  }
  for (let at = mentions.start[instr.id]; at < mentions.start[instr.id + 1]; at++) {
    const isPhysicalDef = mentions.reg[at] < 0 && mentions.flags[mentions.slot[at]] & RegFlag.def;
    if (isPhysicalDef && registers.overlaps(~mentions.reg[at], reg)) return true;
  }
  return false;
}

/** Whether `instr` has a use, even an `undef` one, of any part of `reg`. */
export function readsPhysReg(registers: RegisterTable, instr: Instr, reg: PhysReg): boolean {
  for (const operand of instr.operands) {
    if (operand.physReg === 0 || isDef(operand)) continue;
    if (operand.physReg === reg || registers.overlaps(operand.physReg, reg)) return true;
  }
  return false;
}

/** Whether `instr` defines the register of `operand`: any part of a virtual one, or the whole of a physical one. */
export function definesRegisterOf(registers: RegisterTable, instr: Instr, operand: InstrOperand): boolean {
  if (operand.virtualReg >= 0) return instr.operands.some((own) => isDef(own) && own.virtualReg === operand.virtualReg);
  if (operand.physReg === 0) return false;
  const units = registers.units(operand.physReg);
  return instr.operands.some(
    (own) => isDef(own) && own.physReg !== 0 && units.every((unit) => registers.units(own.physReg).includes(unit)),
  );
}

/** The registers of these names; a name that the table lacks is a fault in the target's rules. */
export function physRegs(registers: RegisterTable, names: readonly string[]): PhysReg[] {
  return names.map((name) => {
    const reg = registers.lookup(name);
    if (reg === undefined) throw new Error(`the register table has no $${name}`);
    return reg;
  });
}

/** Those of the names that the table has. Releases of LLVM differ in their special registers. */
export function existingRegs(registers: RegisterTable, names: readonly string[]): PhysReg[] {
  return names.flatMap((name) => registers.lookup(name) ?? []);
}

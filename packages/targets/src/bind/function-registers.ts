import type { PhysReg, RegisterTable } from '@ms/machine-model';
import type { Code } from '../code.js';
import type { FunctionLimits } from '../target.js';

export function unitFlags(registers: RegisterTable, regs: Iterable<PhysReg>): Uint8Array {
  const flags = new Uint8Array(registers.unitCount);
  for (const reg of regs) for (const unit of registers.units(reg)) flags[unit] = 1;
  return flags;
}

export function hasFlaggedUnit(registers: RegisterTable, flags: Uint8Array, reg: PhysReg): boolean {
  for (const unit of registers.units(reg)) if (flags[unit] !== 0) return true;
  return false;
}

/** What the physical registers are to one function. */
export function functionRegisters(
  registers: RegisterTable,
  limits: FunctionLimits,
  definedRegs: Iterable<PhysReg>,
): Pick<Code, 'isReserved' | 'isConstant' | 'pressureLimit'> {
  const reservedUnits = unitFlags(registers, limits.reserved);
  const definedUnits = unitFlags(registers, definedRegs);
  const pressureLimits: (number | undefined)[] = [];
  // By register: 0 until asked, then 1 if it is free and 2 if it is reserved. Nearly every instruction asks.
  const reservations = new Uint8Array(registers.count);
  const isReserved = (reg: PhysReg): boolean => {
    reservations[reg] ||= hasFlaggedUnit(registers, reservedUnits, reg) ? 2 : 1;
    return reservations[reg] === 2;
  };
  const isAllocatable = (reg: PhysReg) => registers.inAllocatableClass(reg) && !isReserved(reg);

  function isConstant(reg: PhysReg): boolean {
    if (registers.isConstant(reg)) return true;
    if (hasFlaggedUnit(registers, definedUnits, reg) || isAllocatable(reg)) return false;
    for (const unit of registers.units(reg)) if (isAllocatable(registers.unitRoot(unit))) return false;
    return true;
  }

  function computePressureLimit(set: number): number {
    const limit = limits.pressureLimit?.(set) ?? registers.pressureSets[set].limit;
    const largest = registers.regClass(registers.pressureSets[set].largestClass);
    if (largest === undefined) return limit;
    let allocatable = 0;
    for (const reg of largest.allocationOrder) if (!isReserved(reg)) allocatable++;
    if (allocatable === 0) return limit;
    // To match LLVM, a limit that falls below zero wraps round, and so limits nothing.
    return (limit - largest.weight * (largest.members.length - allocatable)) >>> 0;
  }

  return { isReserved, isConstant, pressureLimit: (set) => (pressureLimits[set] ??= computePressureLimit(set)) };
}

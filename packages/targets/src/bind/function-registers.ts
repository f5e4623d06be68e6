import type { PhysReg, RegisterTable } from '@ms/machine-model/internal';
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
export class FunctionRegisters {
  private readonly reservedUnits: Uint8Array;
  private readonly definedUnits: Uint8Array;
  private readonly pressureLimits: (number | undefined)[] = [];
  /** By register: 0 until asked, then 1 if it is free and 2 if it is reserved. Nearly every instruction asks. */
  private readonly reservations: Uint8Array;

  constructor(
    private readonly registers: RegisterTable,
    private readonly limits: FunctionLimits,
    definedRegs: Iterable<PhysReg>,
  ) {
    this.reservedUnits = unitFlags(registers, limits.reserved);
    this.definedUnits = unitFlags(registers, definedRegs);
    this.reservations = new Uint8Array(registers.count);
  }

  readonly isReserved = (reg: PhysReg): boolean => {
    this.reservations[reg] ||= hasFlaggedUnit(this.registers, this.reservedUnits, reg) ? 2 : 1;
    return this.reservations[reg] === 2;
  };

  readonly isConstant = (reg: PhysReg): boolean => {
    const { registers } = this;
    if (registers.isConstant(reg)) return true;
    if (hasFlaggedUnit(registers, this.definedUnits, reg) || this.isAllocatable(reg)) return false;
    for (const unit of registers.units(reg)) if (this.isAllocatable(registers.unitRoot(unit))) return false;
    return true;
  };

  readonly pressureLimit = (set: number): number => {
    this.pressureLimits[set] ??= this.findPressureLimit(set);
    return this.pressureLimits[set];
  };

  private isAllocatable(reg: PhysReg): boolean {
    return this.registers.inAllocatableClass(reg) && !this.isReserved(reg);
  }

  private findPressureLimit(set: number): number {
    const { registers } = this;
    const limit = this.limits.pressureLimit?.(set) ?? registers.pressureSets[set].limit;
    const largest = registers.regClass(registers.pressureSets[set].largestClass);
    if (largest === undefined) return limit;
    let allocatable = 0;
    for (const reg of largest.allocationOrder) if (!this.isReserved(reg)) allocatable++;
    if (allocatable === 0) return limit;
    // To match LLVM, a limit that falls below zero wraps round, and so limits nothing.
    return (limit - largest.weight * (largest.members.length - allocatable)) >>> 0;
  }
}

import type { RegisterTable } from '@ms/machine-model/internal';
import type { Instr, InstrOperand } from '../instr.js';
import { isDef, isUse, readsPhysReg, writesPhysReg } from '../operands.js';

/** Members issue one a cycle, and the slowest may be the last. */
export function bundleLatency(members: readonly Instr[]): number {
  return Math.max(0, members.reduce((slowest, member) => Math.max(slowest, member.latency), 0) + members.length - 1);
}

function writes(registers: RegisterTable, instr: Instr, { virtualReg, physReg }: InstrOperand): boolean {
  if (virtualReg < 0) return writesPhysReg(registers, instr, physReg);
  return instr.operands.some((operand) => operand.virtualReg === virtualReg && isDef(operand));
}

function reads(registers: RegisterTable, instr: Instr, { virtualReg, physReg }: InstrOperand): boolean {
  if (virtualReg < 0) return readsPhysReg(registers, instr, physReg);
  return instr.operands.some((operand) => operand.virtualReg === virtualReg && isUse(operand));
}

/** The cycles that a register's value still needs once the bundle that writes it has issued. */
export function latencyOutOfBundle(registers: RegisterTable, bundle: Instr, register: InstrOperand): number {
  let latency = 0;
  for (const member of bundle.bundled) {
    latency = writes(registers, member, register) ? member.latency : Math.max(0, latency - 1);
  }
  return latency;
}

/** The latency of `def`, less the members that issue before the register's first reader. */
export function latencyIntoBundle(registers: RegisterTable, def: Instr, bundle: Instr, register: InstrOperand): number {
  let latency = def.latency;
  for (const member of bundle.bundled) {
    if (latency === 0 || reads(registers, member, register)) break;
    latency--;
  }
  return latency;
}

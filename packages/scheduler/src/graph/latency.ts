import type { SUnit } from '@ms/dag';
import type { Code, Instr } from '@ms/targets';
import type { RegionDag } from './graph.js';

/** Whether an operand index belongs to a bundle's member, and the header leaves that operand out. */
export function isMembers(instr: Instr, operand: number): boolean {
  return instr.bundled.length > 0 && operand >= instr.operands.length;
}

/** The latency of a data edge. It starts from 0 if either operand `isUndeclared` in its opcode's description. */
export function operandLatency(
  { target }: Code,
  dag: RegionDag,
  defNode: SUnit,
  defOperand: number,
  useNode: SUnit,
  useOperand: number,
  isUndeclared: boolean,
): number {
  const def = dag.items[defNode] as Instr;
  const use = dag.items[useNode] as Instr;
  if (isMembers(def, defOperand) || isMembers(use, useOperand)) return def.latency;
  const latency = isUndeclared ? 0 : target.dataLatency(def, defOperand, use, useOperand);
  return target.adjustDataLatency(def, defOperand, use, useOperand, latency);
}

/** The latency of an output edge. */
export function redefinitionLatency(
  { target }: Code,
  dag: RegionDag,
  defNode: SUnit,
  defOperand: number,
  nextNode: SUnit,
): number {
  const def = dag.items[defNode] as Instr;
  return isMembers(def, defOperand) ? 1 : target.outputLatency(def, defOperand, dag.items[nextNode] as Instr);
}

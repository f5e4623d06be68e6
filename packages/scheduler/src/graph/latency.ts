import type { Dag, SUnit } from '@ms/dag';
import type { Code, Instr } from '@ms/targets';

// An operand index past an instruction's own operands belongs to a bundle member that the header leaves out.

/** The latency of a data edge. It starts from 0 if either operand `isUndeclared` in its opcode's description. */
export function operandLatency(
  { target }: Code,
  dag: Dag<Instr | undefined>,
  defNode: SUnit,
  defOperand: number,
  useNode: SUnit,
  useOperand: number,
  isUndeclared: boolean,
): number {
  const def = dag.items[defNode] as Instr;
  const use = dag.items[useNode] as Instr;
  if (defOperand >= def.operands.length || useOperand >= use.operands.length) return def.latency;
  const latency = isUndeclared ? 0 : target.dataLatency(def, defOperand, use, useOperand);
  return target.adjustDataLatency(def, defOperand, use, useOperand, latency);
}

/** The latency of an output edge. */
export function redefinitionLatency(
  { target }: Code,
  dag: Dag<Instr | undefined>,
  defNode: SUnit,
  defOperand: number,
  nextNode: SUnit,
): number {
  const def = dag.items[defNode] as Instr;
  return defOperand < def.operands.length ? target.outputLatency(def, defOperand, dag.items[nextNode] as Instr) : 1;
}

import { EdgeKind, type SUnit } from '@ms/dag';
import type { Code, Instr } from '@ms/targets';
import type { RegionDag } from './graph.js';

/** Whether an operand index belongs to a bundle's member, and the header leaves that operand out. */
export function isMembers(instr: Instr, operand: number): boolean {
  return instr.bundled.length > 0 && operand >= instr.operands.length;
}

/**
 * Adds the edge from a definition to a use, and tells if it carries data. Its latency starts from 0 if either
 * operand `isUndeclared` in its opcode's description.
 */
export function connectUse(
  { target }: Code,
  dag: RegionDag,
  defNode: SUnit,
  defOperand: number,
  useNode: SUnit,
  useOperand: number,
  label: number,
  isUndeclared: boolean,
): boolean {
  const def = dag.items[defNode] as Instr;
  const use = dag.items[useNode] as Instr;
  let { latency } = def;
  if (!isMembers(def, defOperand) && !isMembers(use, useOperand)) {
    if (target.feeds?.(def, defOperand, use, useOperand) === false) {
      dag.connect(defNode, useNode, EdgeKind.artificial);
      return false;
    }
    const plain = isUndeclared ? 0 : target.dataLatency(def, defOperand, use, useOperand);
    latency = target.adjustDataLatency(def, defOperand, use, useOperand, plain);
  }
  dag.connect(defNode, useNode, EdgeKind.data, latency, label);
  return true;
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

import { type Edge, EdgeKind, type SUnit } from '@ms/dag';
import { type Instr, isExport } from '@ms/targets';
import type { Scratch } from '../scratch.js';
import { describeEdge, type Graph } from './graph.js';

function describe(instr: Instr): string {
  return `${instr.opcode} (line ${instr.mir.line})`;
}

/**
 * A dependence binds even if a mutation removed it. The exception is a barrier edge out of an export: exports count as
 * barriers only to keep their own order, which export clustering replaces.
 */
function binds({ dag, instrs, dependenceCount }: Graph, edge: Edge): boolean {
  const mayBeRemoved =
    edge >= dependenceCount || (dag.kind(edge) === EdgeKind.barrier && isExport(instrs[dag.from(edge)]));
  return !dag.isWeak(edge) && (!mayBeRemoved || dag.preds(dag.to(edge)).includes(edge));
}

/** What is wrong with an order, in words that follow the name of whoever made it; undefined if it is legal. */
export function findFault(graph: Graph, order: readonly SUnit[], scratch: Scratch): string | undefined {
  const { dag, instrs, exit } = graph;
  // From 1, so that 0 is for a node that has none.
  const positions = scratch.zeros(dag.size);
  for (let position = 0; position < order.length; position++) {
    const node = order[position];
    if (!Number.isInteger(node) || node < 0 || node >= exit) {
      return `gave an order with ${String(node)} in it, but the nodes are 0 to ${exit - 1}`;
    }
    if (positions[node] > 0) return `placed ${describe(instrs[node])} twice`;
    positions[node] = position + 1;
  }
  if (order.length < exit) return `left ${describe(instrs[positions.indexOf(0)])} out of its order`;
  positions[exit] = exit + 1;
  for (let edge = 0; edge < dag.edgeCount; edge++) {
    const from = dag.from(edge);
    const to = dag.to(edge);
    if (positions[from] < positions[to] || from === exit || !binds(graph, edge)) continue;
    return `put ${describe(instrs[to])} before ${describe(instrs[from])}, which breaks the ${describeEdge(graph, edge)}`;
  }
  return undefined;
}

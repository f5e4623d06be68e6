import { EdgeKind } from '@ms/dag';
import type { Mutation, RegionGraph } from '@ms/scheduler';
import { isValu } from '@ms/targets';

const LANE_READS = new Set(['V_READLANE_B32', 'V_READFIRSTLANE_B32']);

function carriesScalar(graph: RegionGraph, edge: number): boolean {
  const { virtualRegs, target } = graph.code;
  const virtualReg = graph.virtualRegOf(edge);
  if (virtualReg >= 0) return virtualRegs[virtualReg].file === 'sgpr';
  const regClass = target.registers.minimalClass(graph.physRegOf(edge));
  return regClass !== undefined && target.registerFile(regClass) === 'sgpr';
}

/**
 * gfx11 in wave64, under LLVM 23's rules: lengthens the edges on which one VALU instruction hands another an SGPR, since
 * the hazard pass will put a wait between them.
 */
export function hazardLatency(): Mutation {
  return {
    apiVersion: 1,
    name: 'hazard-latency',
    apply(graph) {
      const { code, dag, instrs, exit } = graph;
      const { gcn, llvmRules } = code.target;
      if (llvmRules.maskLatencyFactor === 1 || gcn?.generation !== 11 || gcn.wavefrontSize !== 64) return;
      for (const [node, instr] of instrs.entries()) {
        if (!isValu(instr) || LANE_READS.has(instr.opcode)) continue;
        for (const edge of dag.succs(node)) {
          const isToValu = dag.kind(edge) === EdgeKind.data && dag.to(edge) !== exit && isValu(instrs[dag.to(edge)]);
          // LLVM quirk: it changes only the copy of the edge that the writer holds.
          if (isToValu && carriesScalar(graph, edge))
            dag.setLatencyAhead(edge, dag.latency(edge) * llvmRules.maskLatencyFactor);
        }
      }
    },
  };
}

import { EdgeKind, type SUnit } from '@ms/dag';
import type { Mutation, RegionGraph } from '@ms/scheduler';
import { type Instr, isExport, mayAlias, namedOperand } from '@ms/targets';

/** The export targets `pos0` to `pos4`. */
const POSITION_TARGETS = { first: 12, last: 16 } as const;

function exportsPosition(instr: Instr): boolean {
  const target = namedOperand(instr, 'tgt')?.value ?? 0;
  return target >= POSITION_TARGETS.first && target <= POSITION_TARGETS.last;
}

function mustStayInOrder({ code, dag }: RegionGraph, earlier: SUnit, later: SUnit): boolean {
  const [a, b] = [dag.items[earlier], dag.items[later]];
  if (a === undefined || b === undefined) return false;
  if (a.isMemoryBarrier || b.isMemoryBarrier) return true;
  return (a.mayLoad || a.mayStore) && (b.mayLoad || b.mayStore) && (a.mayStore || b.mayStore) && mayAlias(code, a, b);
}

/**
 * An export counts as a memory barrier, but nothing has to wait for one. This removes those edges, and joins up what
 * was ordered through them.
 */
function releaseSuccessors(graph: RegionGraph, exports: ReadonlySet<SUnit>): void {
  const { dag } = graph;
  const isBarrier = (edge: number) => dag.kind(edge) === EdgeKind.barrier;
  /** What was ordered before an export only through earlier exports. */
  const inherited = new Map<SUnit, SUnit[]>();
  for (const node of exports) {
    const direct = dag.preds(node).flatMap((edge) => (isBarrier(edge) ? [dag.from(edge)] : []));
    const indirect = inherited.get(node) ?? [];
    for (const edge of dag.succs(node).filter(isBarrier)) {
      const later = dag.to(edge);
      dag.removeEdge(edge);
      if (exports.has(later)) {
        inherited.set(later, [...indirect, ...direct]);
        continue;
      }
      for (const earlier of direct) dag.addEdge(earlier, later, EdgeKind.barrier);
      // LLVM forgets these, which lets a load pass a store to the same place across two exports.
      for (const earlier of indirect) {
        if (mustStayInOrder(graph, earlier, later) && !dag.reaches(earlier, later)) {
          dag.addEdge(earlier, later, EdgeKind.barrier);
        }
      }
    }
  }
}

/** AMDGPU: issues a region's exports in one run, positions first, as the rasterizer waits for those. */
export function exportCluster(): Mutation {
  return {
    apiVersion: 1,
    name: 'export-cluster',
    apply(graph) {
      const { code, dag, instrs } = graph;
      if (code.gcn === undefined || !instrs.some(isExport)) return;
      const exports = new Set([...instrs.keys()].filter((node) => isExport(instrs[node])));
      releaseSuccessors(graph, exports);
      const chain = [...exports].sort(
        (a, b) => Number(exportsPosition(instrs[b])) - Number(exportsPosition(instrs[a])),
      );
      for (let i = 1; i < chain.length; i++) {
        for (const edge of dag.preds(chain[i])) {
          if (!dag.isWeak(edge) && !exports.has(dag.from(edge))) dag.addEdge(dag.from(edge), chain[0]);
        }
        dag.addEdge(chain[i - 1], chain[i], EdgeKind.barrier);
        dag.addEdge(chain[i - 1], chain[i], EdgeKind.cluster);
      }
    },
  };
}

import { EdgeKind, type SUnit } from '@ms/dag';
import type { Mutation, RegionGraph } from '@ms/scheduler';
import { followsInCluster, fuse, leadsInCluster } from './fuse.js';

/** The nearest loads that take a node's result, or that give it its operands; with `all`, every load that it follows. */
function loadsAround({ dag, exit, instrs }: RegionGraph, start: SUnit, which: 'fed' | 'feeding' | 'all'): Set<SUnit> {
  const [loads, seen, work] = [new Set<SUnit>(), new Set([exit]), [start]];
  for (const node of work) {
    for (const edge of which === 'fed' ? dag.succs(node) : dag.preds(node)) {
      const next = which === 'fed' ? dag.to(edge) : dag.from(edge);
      if (seen.has(next) || (which !== 'all' && dag.kind(edge) !== EdgeKind.data)) continue;
      seen.add(next);
      if (instrs[next].mayLoad) loads.add(next);
      if (which === 'all' || !instrs[next].mayLoad) work.push(next);
    }
  }
  return loads;
}

/** Tells whether a pair would put a load that `first` feeds behind one that feeds `second`, where it is not already. */
function loadChainer(graph: RegionGraph): (first: SUnit) => (second: SUnit) => boolean {
  // LLVM quirk: what it has found out about a node stands, though later pairs add edges.
  const known = new Map<SUnit, Set<SUnit>>();
  const before = (node: SUnit): Set<SUnit> => {
    const loads = known.get(node) ?? loadsAround(graph, node, graph.instrs[node].mayLoad ? 'all' : 'feeding');
    known.set(node, loads);
    return loads;
  };
  return (first) => {
    const fed = [...loadsAround(graph, first, 'fed')];
    return (second) => fed.some((later) => [...before(second)].some((earlier) => !before(later).has(earlier)));
  };
}

/**
 * After allocation, fuses each VALU instruction with the first later one that it can share a dual-issue (VOPD)
 * instruction with. It does nothing unless the target is gfx11 or later, in wave32.
 */
export function vopdPairing(): Mutation {
  return {
    apiVersion: 1,
    name: 'vopd-pairing',
    apply(graph) {
      const { code, dag, instrs } = graph;
      const { canDualIssue } = code.target;
      if (canDualIssue === undefined || graph.phase !== 'post-ra') return;
      const candidates: SUnit[] = [];
      for (let node = 0; node < instrs.length; node++) if (canDualIssue(undefined, instrs[node])) candidates.push(node);
      const chainer = code.target.llvmRules.vopdSparesLoads ? loadChainer(graph) : undefined;
      candidates.forEach((first, index) => {
        if (followsInCluster(dag, first) || leadsInCluster(dag, first)) return;
        const chainsLoads = chainer?.(first);
        for (let later = index + 1; later < candidates.length; later++) {
          const second = candidates[later];
          if (followsInCluster(dag, second) || !canDualIssue(instrs[first], instrs[second])) continue;
          if (!chainsLoads?.(second) && fuse(graph, first, second)) return;
        }
      });
    },
  };
}

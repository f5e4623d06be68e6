import type { SUnit } from '@ms/dag';
import type { Mutation } from '@ms/scheduler';
import { followsInCluster, fuse, leadsInCluster } from './fuse.js';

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
      candidates.forEach((first, index) => {
        if (followsInCluster(dag, first) || leadsInCluster(dag, first)) return;
        for (let later = index + 1; later < candidates.length; later++) {
          const second = candidates[later];
          if (canDualIssue(instrs[first], instrs[second]) && fuse(graph, first, second)) return;
        }
      });
    },
  };
}

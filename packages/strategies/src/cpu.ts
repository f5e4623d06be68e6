import { copyConstraint, loadCluster, macroFusion, storeCluster } from '@ms/mutations';
import type { Heuristic, Phase, Strategy } from '@ms/scheduler';
import type { Target } from '@ms/targets';
import { converge, postRaGeneric } from './generic.js';

/** Puts stores in the order of addresses that the target wants, whatever else speaks against it. */
const storeOrder: Heuristic = {
  name: 'store-order',
  acrossZones: true,
  compare: (challenger, best) => best.zone.graph.code.target.compareStores(challenger.instr, best.instr),
};

/** The generic scheduler with the mutations of a CPU target. */
export function cpuDefault(target: Target, phase: Phase): Strategy {
  const isAarch64 = target.arch === 'aarch64';
  if (phase === 'post-ra') {
    const generic = postRaGeneric();
    const heuristics = [...(isAarch64 ? [storeOrder] : []), ...(generic.heuristics ?? [])];
    return { ...generic, name: 'default', heuristics, mutations: [macroFusion()] };
  }
  const clustering = isAarch64 ? [loadCluster(), storeCluster()] : [];
  return { ...converge(), name: 'default', mutations: [copyConstraint(), ...clustering, macroFusion()] };
}

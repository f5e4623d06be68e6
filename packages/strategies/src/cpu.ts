import { copyConstraint, loadCluster, macroFusion, storeCluster } from '@ms/mutations';
import type { Strategy } from '@ms/scheduler';
import type { Target } from '@ms/targets';
import { converge, postRaGeneric } from './generic.js';

/** The generic scheduler with the mutations of a CPU target. */
export function cpuDefault(target: Target, postRa: boolean): Strategy {
  if (postRa) return { ...postRaGeneric(), name: 'default', mutations: [macroFusion()] };
  const clustering = target.arch === 'aarch64' ? [loadCluster(), storeCluster()] : [];
  return { ...converge(), name: 'default', mutations: [copyConstraint(), ...clustering, macroFusion()] };
}

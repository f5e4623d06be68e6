import { copyConstraint } from '@ms/mutations';
import type { Heuristic, Strategy } from '@ms/scheduler';
import { asLlvm } from './as-llvm.js';
import { heuristics } from './heuristics/index.js';

export const GENERIC_HEURISTICS: readonly Heuristic[] = [
  heuristics.physicalRegister,
  heuristics.excessPressure,
  heuristics.criticalPressure,
  heuristics.loopLatency,
  heuristics.stall,
  heuristics.cluster,
  heuristics.weakEdges,
  heuristics.peakPressure,
  heuristics.spareResource,
  heuristics.demandResource,
  heuristics.latency,
  heuristics.nodeOrder,
];

/** LLVM's generic scheduler, without any target's own mutations: `-misched=converge`. */
export function converge(): Strategy {
  return asLlvm({
    apiVersion: 1,
    name: 'converge',
    phase: 'pre-ra',
    heuristics: GENERIC_HEURISTICS,
    mutations: [copyConstraint()],
  });
}

/** LLVM's generic scheduler for after allocation, without any target's own mutations. */
export function postRaGeneric(): Strategy {
  return asLlvm({
    apiVersion: 1,
    name: 'post-ra-generic',
    phase: 'post-ra',
    heuristics: [
      heuristics.topStall,
      heuristics.cluster,
      heuristics.spareResource,
      heuristics.demandResource,
      heuristics.latency,
      heuristics.firstNode,
    ],
    mutations: [],
  });
}

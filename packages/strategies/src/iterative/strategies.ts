import { iglp, iglpOptions, loadCluster, macroFusion } from '@ms/mutations';
import type { Strategy } from '@ms/scheduler';
import { asLlvm } from '../as-llvm.js';
import { gcnStoreCluster } from '../gcn/mutations.js';
import { gcnMaxOccupancy } from '../gcn/strategies.js';
import { latencyOrder } from './latency-order.js';
import { minRegOrder } from './min-reg-order.js';
import { latencyStage, minRegStage, occupancyStage } from './stages.js';

const BASE = { apiVersion: 1, phase: 'pre-ra', options: iglpOptions } as const;

/** As few live registers as a depth-first order gives, whatever the stalls. */
export function gcnIterativeMinReg(): Strategy {
  return asLlvm({
    ...BASE,
    name: 'gcn-iterative-minreg',
    order: minRegOrder,
    mutations: [iglp()],
    stages: [minRegStage],
  });
}

/** Orders each region along its critical path, unless that costs the function waves. */
export function gcnIterativeIlp(): Strategy {
  return asLlvm({
    ...BASE,
    name: 'gcn-iterative-ilp',
    order: latencyOrder,
    mutations: [loadCluster(), gcnStoreCluster(), macroFusion(), iglp()],
    stages: [latencyStage],
  });
}

/** The heuristics of `gcn-max-occupancy`, falling back on a minimum-register order where they lose waves. */
export function gcnIterativeMaxOccupancy(): Strategy {
  const { heuristics, pendingHeuristics } = gcnMaxOccupancy();
  return asLlvm({
    ...BASE,
    name: 'gcn-iterative-max-occupancy-experimental',
    heuristics,
    pendingHeuristics,
    mutations: [loadCluster(), gcnStoreCluster(), iglp()],
    stages: [occupancyStage],
  });
}

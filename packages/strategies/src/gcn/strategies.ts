import {
  barrierLatency,
  exportCluster,
  hasPipelineHint,
  hazardLatency,
  iglp,
  iglpOptions,
  loadCluster,
  macroFusion,
  vopdPairing,
} from '@ms/mutations';
import type { OptionSpec, Stage, Strategy } from '@ms/scheduler';
import { asLlvm } from '../as-llvm.js';
import { GENERIC_HEURISTICS, postRaGeneric } from '../generic.js';
import { heuristics } from '../heuristics/index.js';
import { citeHintsOnly, gcnStoreCluster, hintsOnly } from './mutations.js';
import { rematerializationStage } from './rematerialization.js';
import {
  DEFAULT_METRIC_BIAS,
  ilpStage,
  initialStage,
  lowOccupancyStage,
  memoryClauseStage,
  unclusteredStage,
} from './stages.js';

/** The stages of the GCN strategies, for lists of one's own. */
export const gcnStages = {
  /** Schedules every region for the function's occupancy. */
  initial: initialStage,
  /** Tries for one more wave, or fewer spills, without clustering. */
  unclusteredHighPressure: unclusteredStage,
  /** Once occupancy has fallen, gives the regions that were held back the registers that this frees. */
  clusteredLowOccupancy: lowOccupancyStage,
  /** Moves cheap values to their users in other regions, against spills or for a wave. */
  rematerialization: rematerializationStage,
  /** Schedules every region, and reverts only what spills. */
  ilp: ilpStage,
  /** The same, with every mutation even beside scheduling hints. */
  memoryClause: memoryClauseStage,
} as const;

const PRESSURE_OPTIONS: Readonly<Record<string, OptionSpec>> = {
  'relaxed-occupancy': { description: 'Aim for only four waves if the function is bound by memory', default: false },
  'gcn-trackers': { description: 'While picking, count live 32-bit pieces rather than whole tuples', default: false },
};

const BASE = {
  apiVersion: 1,
  phase: 'pre-ra',
  pendingHeuristics: [
    heuristics.physicalRegister,
    heuristics.excessPressure,
    heuristics.criticalPressure,
    heuristics.spareResource,
    heuristics.demandResource,
  ],
} as const;

/** The AMDGPU default: as many waves as registers allow, and then the fewest stalls. */
export function gcnMaxOccupancy(): Strategy {
  return asLlvm({
    ...BASE,
    name: 'gcn-max-occupancy',
    heuristics: GENERIC_HEURISTICS,
    mutations: [
      loadCluster(),
      gcnStoreCluster(),
      iglp(),
      macroFusion(),
      exportCluster(),
      barrierLatency(),
      hazardLatency(),
    ],
    stages: [initialStage, unclusteredStage, lowOccupancyStage, rematerializationStage],
    options: {
      'unclustered-stage': { description: 'Run the unclustered high-pressure stage', default: true },
      'clustered-stage': { description: 'Run the clustered low-occupancy stage', default: true },
      'rematerialization-stage': { description: 'Run the rematerialization stage', default: true },
      'metric-bias': {
        description: 'How much the unclustered stage favours waves over stalls; at 100 it ignores stalls',
        default: DEFAULT_METRIC_BIAS,
        min: 0,
      },
      ...PRESSURE_OPTIONS,
      ...iglpOptions,
    },
  });
}

/** Hides latency within one wave, at any cost in waves short of spilling. */
export function gcnMaxIlp(): Strategy {
  return asLlvm({
    ...BASE,
    name: 'gcn-max-ilp',
    heuristics: [
      heuristics.excessPressure,
      heuristics.physicalRegister,
      heuristics.stall,
      heuristics.spareResource,
      heuristics.demandResource,
      heuristics.criticalPath,
      heuristics.weakEdges,
      heuristics.cluster,
      heuristics.criticalPressure,
      heuristics.peakPressure,
      heuristics.nodeOrder,
    ],
    mutations: [iglp()],
    stages: [ilpStage],
    options: { ...PRESSURE_OPTIONS, ...iglpOptions },
  });
}

/** Keeps memory accesses together and long loads early, so that they form clauses. */
export function gcnMaxMemoryClause(): Strategy {
  return asLlvm({
    ...BASE,
    name: 'gcn-max-memory-clause',
    heuristics: [
      heuristics.physicalRegister,
      heuristics.excessPressure,
      heuristics.criticalPressure,
      heuristics.cluster,
      heuristics.loopLatency,
      heuristics.longLoad,
      heuristics.stall,
      heuristics.weakEdges,
      heuristics.peakPressure,
      heuristics.spareResource,
      heuristics.demandResource,
      heuristics.latency,
      heuristics.nodeOrder,
    ],
    mutations: [loadCluster(), gcnStoreCluster(), exportCluster(), barrierLatency(), hazardLatency()],
    stages: [memoryClauseStage],
    options: PRESSURE_OPTIONS,
  });
}

const postRaStage: Stage = {
  name: 'post-ra',
  start(run) {
    let { mutations } = run.strategy;
    let hinted: number | undefined;
    return {
      startRegion(region) {
        // LLVM quirk: the mutations that a region with hints goes without stay off for the rest of the function.
        if (hinted === undefined && hasPipelineHint(region)) [mutations, hinted] = [hintsOnly(mutations), region.index];
        if (hinted !== undefined) citeHintsOnly(run, region, `A pipeline hint in region ${hinted}`);
        return { mutations };
      },
    };
  },
};

/** The AMDGPU default after allocation: it fills the wait states of hazards, and rejoins clauses and VOPD pairs. */
export function gcnPostRa(): Strategy {
  return asLlvm({
    ...postRaGeneric(),
    name: 'gcn-post-ra',
    mutations: [
      loadCluster(),
      gcnStoreCluster(),
      iglp(),
      vopdPairing(),
      exportCluster(),
      barrierLatency(),
      hazardLatency(),
    ],
    stages: [postRaStage],
    options: iglpOptions,
  });
}

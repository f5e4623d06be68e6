import { cluster, firstNode, nodeOrder, physicalRegister, weakEdges } from './placement.js';
import { criticalPressure, excessPressure, peakPressure } from './pressure.js';
import {
  criticalPath,
  demandResource,
  latency,
  longLoad,
  loopLatency,
  spareResource,
  stall,
  topStall,
} from './timing.js';

/** The heuristics that the built-in strategies are made of. */
export const heuristics = {
  /** Keeps copies and constants next to the physical registers that they serve. */
  physicalRegister,
  /** Avoids needing more registers than exist. */
  excessPressure,
  /** Avoids passing the critical limit, which on GCN costs a wave. */
  criticalPressure,
  /** Avoids raising the region's peak. */
  peakPressure,
  /** Prefers the node that would wait least for its operands. */
  stall,
  /** The same, measured from the top in either zone, as LLVM does after allocation. */
  topStall,
  /** Follows the critical path. */
  criticalPath,
  /** Follows it while the zone is in danger of lengthening the region. */
  latency,
  /** Follows it, at the start of each cycle, in a loop whose iterations can't overlap enough. */
  loopLatency,
  /** Puts a load before a node of under a tenth of its latency. */
  longLoad,
  /** Spares the resource that limits this zone. */
  spareResource,
  /** Uses the resource that limits the rest of the region. */
  demandResource,
  /** Continues the cluster of the node placed last. */
  cluster,
  /** Prefers the node that breaks the fewest weak edges. */
  weakEdges,
  /** Keeps the incoming order. */
  nodeOrder,
  /** Prefers the earlier node in either zone, as LLVM does after allocation. */
  firstNode,
} as const;

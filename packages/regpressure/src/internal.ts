// For the other @ms packages. Unlike index.ts, this may change in any release.

export { allocatedRegisters } from './allocation/allocated.js';
export { type Allocation, Allocator } from './allocation/allocator.js';
export {
  fitsWithin,
  largerOf,
  lowestBit,
  piecesOf,
  type Registers,
  registers,
  scalarsOf,
  UNLIMITED,
  vectorsOf,
} from './allocation/registers.js';
export { checkLiveValues } from './block-liveness.js';
export { vectorRegisters } from './gcn-pressure.js';
export { comparePressure } from './gcn-ranking.js';
export { PressureWalk } from './gcn-trackers.js';
export { GenericTracker } from './generic-tracker.js';
export { occupancyOf } from './occupancy.js';
export { definesSubReg, normalizeFlags, repairUndefFlags } from './operand-flags.js';
export { PieceTracker } from './piece-tracker.js';
export { InstrTrait, lanesBefore, RefFlag } from './references.js';
export { RegionEnds } from './region-ends.js';
export type { TrackedRegion, UnitLiveness } from './region-registers.js';
export { countNames, namedCounts, peakCounts, raiseCounts, walkCounts } from './register-counts.js';

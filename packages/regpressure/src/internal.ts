// For the other @ms packages. Unlike index.ts, this may change in any release.
export { checkLiveValues } from './block-liveness.js';
export { comparePressure } from './gcn-ranking.js';
export { PressureWalk } from './gcn-trackers.js';
export { GenericTracker } from './generic-tracker.js';
export { definesSubReg, normalizeFlags, repairUndefFlags } from './operand-flags.js';
export { PieceTracker } from './piece-tracker.js';
export { InstrTrait } from './references.js';
export { RegionEnds } from './region-ends.js';
export type { TrackedRegion, UnitLiveness } from './region-registers.js';

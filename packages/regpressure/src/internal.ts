// For the other @ms packages. Unlike index.ts, this may change in any release.
export { checkLiveValues } from './block-liveness.js';
export { comparePressure } from './gcn-ranking.js';
export { type FrontierPressure, GenericTracker } from './generic-tracker.js';
export { PieceTracker } from './piece-tracker.js';
export type { TrackedRegion, UnitLiveness } from './region-registers.js';

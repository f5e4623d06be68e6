// For the other @ms packages. Unlike index.ts, this may change in any release.
export { countsOnOrder, miscounted } from './check/miscounted.js';
export type { Edit } from './edit.js';
export { describeEdge } from './graph/graph.js';
export { cycleBounds } from './metrics/bounds.js';
export { type LoopBounds, loopBounds } from './metrics/loop-bounds.js';
export { measureCode } from './metrics/measure.js';
export type { Stall } from './metrics/timeline.js';
export type { Duel, Placement } from './observer.js';
export { pickCounter } from './picking/tally.js';
export { QUEUE_LIMIT } from './picking/zone.js';
export { checkMutation, checkStrategy, DIRECTIONS, optionsOf, resolveSettings } from './plugin-check.js';
export { checkPhase } from './schedule.js';

// For the other @ms packages. Unlike index.ts, this may change in any release.

export { withClocks } from './assembly/excess.js';
export { type LoopTimer, loopTimer } from './assembly/loop-timer.js';
export type { StallCause } from './causes.js';
export { Pipe } from './cost.js';
export type { Unknown } from './doubts.js';
export { DOUBTS, hedged, longRunClocks } from './doubts.js';
export { loopBlocksOf } from './entries.js';
export { mainLoopOf, type WorkUnit } from './equal-work.js';
export { findLoops, type Loop, type LoopNest } from './loops.js';
export { familyWarning } from './machine.js';
export type { TracedFunction, TracedLoop } from './measured/index.js';
export type { Lending } from './measured/lend.js';
export { timingWarnings } from './mir/index.js';
export { CodeTimer, type Order, type RegisterUse, residencyOf } from './mir/timer.js';
export { isHot, slowsHotLoop } from './pairs.js';
export { SoloClock } from './solo/clock.js';
export { DEADLINE_FIELDS, type Ends, endsOf, type Place } from './solo/ends.js';
export {
  type Assumptions,
  NEED_FIELDS,
  Need,
  packSteps,
  type StepCost,
  type StepTable,
  stepTableOf,
  Trait,
} from './solo/steps.js';
export type { Trips } from './timings.js';

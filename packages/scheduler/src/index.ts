export { loopDepths } from '@ms/timing';
export { type ScheduledBlock, scheduleBlock } from './block.js';
export type { BlockInstruction, BlockValues, MemoryEffect } from './block-input.js';
export { checkSchedule } from './check/check-schedule.js';
export type { ScheduleProblem } from './check/problem.js';
export {
  type Candidate,
  type Heuristic,
  type PressureChange,
  prefer,
  type Score,
  type Tracker,
  type Zone,
} from './heuristic.js';
export { StdHeap, stdSort } from './libstdcxx.js';
export { type FunctionMetrics, measure } from './metrics/measure.js';
export { type Timeline, timeline } from './metrics/timeline.js';
export type { Observer } from './observer.js';
export { commonScores } from './picking/scores.js';
export { StrategyError } from './plugin-check.js';
export type { Mutation, Phase, Region, RegionGraph, Setting } from './region.js';
export { type ScheduleOptions, type ScheduleResult, schedule } from './schedule.js';
export type {
  Attempt,
  GcnLimits,
  OptionSpec,
  RegionPlan,
  Run,
  ScheduleMetrics,
  Stage,
  StageHooks,
  Strategy,
} from './strategy.js';

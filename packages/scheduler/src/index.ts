export { loopDepths } from '@ms/timing';
export { type ScheduledBlock, scheduleBlock } from './block.js';
export type { BlockInstruction, BlockValues, MemoryEffect } from './block-text.js';
export { checkSchedule } from './check/check-schedule.js';
export type { ScheduleProblem } from './check/problem.js';
export type { Edit } from './edit.js';
export {
  type Candidate,
  type Comparison,
  type Heuristic,
  type PressureChange,
  prefer,
  type Score,
  type Tracker,
  type Zone,
} from './heuristic.js';
export { StdHeap, stdSort } from './libstdcxx.js';
export type { LoadMetrics } from './metrics/loads.js';
export { type FunctionMetrics, measure, type RegionMetrics } from './metrics/measure.js';
export type { RegisterCounts } from './metrics/registers.js';
export { type Stall, type Timeline, timeline } from './metrics/timeline.js';
export type { Duel, Observer, Placement } from './observer.js';
export { commonScores } from './picking/scores.js';
export { StrategyError } from './plugin-check.js';
export type { Mutation, Phase, Region, RegionGraph, Setting, UseDef } from './region.js';
export type { StageOutcome } from './run/function-run.js';
export { type ScheduleOptions, type ScheduleResult, schedule } from './schedule.js';
export type {
  Attempt,
  GcnLimits,
  OptionSpec,
  RegionCrossing,
  RegionPlan,
  RuleOverrides,
  Run,
  ScheduleMetrics,
  Stage,
  StageHooks,
  Strategy,
} from './strategy.js';

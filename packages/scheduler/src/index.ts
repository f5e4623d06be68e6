export { type Candidate, type Heuristic, type PressureChange, prefer, type Zone } from './heuristic.js';
export type { Duel, Observer, Placement } from './observer.js';
export type { Mutation, Phase, Region, RegionGraph } from './region.js';
export type {
  Attempt,
  GcnLimits,
  OptionSpec,
  RegionPlan,
  Run,
  ScheduleMetrics,
  Setting,
  Stage,
  StageHooks,
  Strategy,
} from './strategy.js';

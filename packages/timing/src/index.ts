export {
  type AssemblyOptions,
  type AssemblyTiming,
  timeAssembly,
} from './assembly/index.js';
export type { StallCause } from './causes.js';
export { DEVICES, type Device } from './devices.js';
export type { Unknown } from './doubts.js';
export { type EqualWork, equalWork, type WorkUnit } from './equal-work.js';
export { TimingError } from './error.js';
export { type Hardware, hardwareOf } from './hardware.js';
export { type FlowGraph, findLoops, type Loop, type LoopNest, loopDepths, loopWeight } from './loops.js';
export type { AccessFigures, TimingOptions } from './machine.js';
export {
  type MeasuredWait,
  type TracedFunction,
  type TracedLoop,
  type TraceTiming,
  timeTrace,
} from './measured/index.js';
export type { Fit, Lending } from './measured/lend.js';
export { readThreadTrace, type ThreadTrace, type TraceOptions } from './measured/trace.js';
export { type CodeOptions, type CodeTiming, type InstrClocks, instrClocks, timeCode } from './mir/index.js';
export { pairLoops } from './pairs.js';
export type { Span, Wait } from './steady.js';
export type { FunctionTiming, LoopTiming, Trips } from './timings.js';
export { perfettoTrace } from './trace.js';
export type { Unit } from './work.js';

export {
  type AssemblyOptions,
  type AssemblyTiming,
  timeAssembly,
} from './assembly/index.js';
export type { StallCause } from './causes.js';
export { TimingError } from './error.js';
export { type Hardware, hardwareOf } from './hardware.js';
export { type FlowGraph, findLoops, type Loop, type LoopNest, loopDepths, loopWeight } from './loops.js';
export type { TimingOptions } from './machine.js';
export { type CodeOptions, type CodeTiming, type InstrClocks, instrClocks, timeCode } from './mir/index.js';
export { pairLoops } from './pairs.js';
export type { Span, Wait } from './steady.js';
export type { FunctionTiming, LoopTiming } from './time.js';
export { perfettoTrace } from './trace.js';
export type { Unit } from './work.js';

export { type AppliedSchedule, type BridgeOptions, clangFlags, type Scheduler, serveCompiler } from './bridge.js';
export { type Compiled, type CompileOptions, compile } from './compile.js';
export { LlvmError } from './error.js';
export { estimateCycles, type FinalCode } from './final-code.js';
export { findLlvm, type Llvm, runTool } from './install.js';
export { type LlcOptions, lowerToMir, type Phase, runLlcOnMir } from './llc.js';
export { buildPlugin, cacheDirectory } from './native-build.js';
export type { RunLimits } from './process.js';

// For the other @ms packages. Unlike index.ts, this may change in any release.

export { assemble } from './assemble.js';
export type { AppliedSchedule } from './bridge.js';
export { bridgePlugin, orderAnswer } from './bridge.js';
export { clangFlags } from './clang.js';
export { type Job, runJob } from './compile.js';
export { cacheDirectory, replaceFile, withTemporary } from './files.js';
export type { FinalCode } from './final-code.js';
export { buildStamp, locateLlvm, runTool } from './install.js';
export {
  definedNames,
  flagName,
  foldFlags,
  followIr,
  type Input,
  lacksUseOrder,
  namedProcessors,
  readInput,
  readIr,
  withAttribute,
  withDemands,
} from './ir.js';
export { lower, runLlcOnMir } from './llc.js';
export { estimateLoops } from './loop-cycles.js';
export { buildPlugin } from './native-build.js';
export { readiness } from './needs.js';
export { encodeOrders, type Order, orderOf } from './order.js';
export type { RunLimits } from './process.js';
export { execute, run } from './process.js';
export {
  type Answer,
  converse,
  encodeEdits,
  type FinalRequest,
  type Finisher,
  type Request,
  type Responder,
} from './protocol.js';
export { tableSource } from './table-questions.js';

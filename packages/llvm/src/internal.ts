// For the other @ms packages. Unlike index.ts, this may change in any release.

export { assemble } from './assemble.js';
export { attributesOf, responderFor } from './bridge.js';
export { clangFlags } from './clang.js';
export { type Job, jobFor, runJob } from './compile.js';
export { runTool } from './install.js';
export { runLlcOnMir } from './llc.js';
export { estimateLoops } from './loop-cycles.js';
export { buildPlugin, cacheDirectory } from './native-build.js';
export { encodeOrder, orderOf } from './order.js';
export { run } from './process.js';
export {
  type Answer,
  converse,
  encodeEdits,
  type FinalRequest,
  type Finisher,
  type Request,
  type Responder,
} from './protocol.js';
export { replaceFile } from './replace-file.js';
export { buildStamp, locateLlvm, tableSource } from './table-questions.js';

// For the other @ms packages. Unlike index.ts, this may change in any release.

export { Queue, queuesOf } from './isa/accesses.js';
export { ACCESS_COUNTERS, Counter, capacityOf, decodeWait, type Limits, noLimits } from './isa/counters.js';
export { Decoder, type Instruction, type Operation } from './isa/decode.js';
export { type Opcode, opcodeLike } from './isa/opcode.js';
export { ADDEND, File, type Span, Special } from './isa/registers.js';
export { bundleParts, bundleTarget } from './read/dialects.js';
export { Symbols } from './read/expression.js';
export { BRANCH, branchTarget } from './read/flow.js';
export { successorOf } from './read/index.js';
export { CommentCutter, splitLines } from './read/lines.js';
export { applyEdits } from './repair/edits.js';
export { waitStateRows } from './rules/index.js';
export { type WaitStateRow, waitStatesOf } from './rules/wait-states.js';

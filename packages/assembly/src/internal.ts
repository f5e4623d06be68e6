// For the other @ms packages. Unlike index.ts, this may change in any release.

export { Analysis } from './check/analysis.js';
export { orderRules } from './check/excess.js';
export { type Subject, subjectsOf } from './check/subject.js';
export { Queue, queuesOf } from './isa/accesses.js';
export {
  ACCESS_COUNTERS,
  Counter,
  capacityOf,
  countersOf,
  decodeWait,
  type Limits,
  noLimits,
  printWait,
  readWait,
} from './isa/counters.js';
export { Decoder, type Instruction, type Operation, reads, touches, writes } from './isa/decode.js';
export { type Effectful, effectsOf, mayRelyOn, Space } from './isa/effects.js';
export { type Opcode, opcodeLike } from './isa/opcode.js';
export {
  ADDEND,
  File,
  isSgpr,
  isVector,
  nameOf,
  type Operand,
  overlap,
  replaceRegisters,
  type Span,
  Special,
} from './isa/registers.js';
export { bundleParts, bundleTarget } from './read/dialects.js';
export { Symbols } from './read/expression.js';
export { BRANCH, branchTarget, oppositeBranch } from './read/flow.js';
export { type AssemblyFunction, successorOf } from './read/index.js';
export { CommentCutter, type ExpandedLine, splitLines } from './read/lines.js';
export type { Metadata, Statement } from './read/listing.js';
export { applyEdits } from './repair/edits.js';
export { roughMender } from './repair/mend.js';
export { waitStateRows } from './rules/index.js';
export { CLOSED, type Rule } from './rules/rule.js';
export { staleSgprRules } from './rules/stale-sgprs.js';
export { type WaitStateRow, waitStateRule, waitStatesOf } from './rules/wait-states.js';
export { waitRule } from './rules/waits.js';

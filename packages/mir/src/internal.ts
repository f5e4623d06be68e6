// For the other @ms packages. Unlike index.ts, this may change in any release.
export { identifiedObjects, isIdentifiedObject, underlyingObject } from './alias/objects.js';
export type { AliasResult } from './alias/question.js';
export type { IrValue } from './ir/values.js';
export { MAX_MIR_LENGTH } from './parse.js';
export { NO_INTS, type OperandForm, operandForm, resized } from './text/operand-table.js';
export { duplicateInstr, renameOperand, rewind, stateOf } from './text/rewrite.js';
export type { ParsedFunction, ParsedInstr } from './text/spans.js';

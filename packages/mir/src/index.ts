export { aliasAnalysis } from './alias/analysis.js';
export { identifiedObjects, isIdentifiedObject, underlyingObject } from './alias/objects.js';
export type { AliasResult, DisjointRule } from './alias/pointers.js';
export { MirError, type Place } from './error.js';
export type { AliasMetadata, IrMetadata, IrValue } from './ir/values.js';
export * from './model.js';
export { MAX_MIR_LENGTH, parseMir } from './parse.js';
export { printInstr, printMir } from './print.js';
export { type SourceLocation, sourceLocation } from './source-location.js';

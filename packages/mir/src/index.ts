export { aliasAnalysis } from './alias/analysis.js';
export type { DisjointRule } from './alias/pointers.js';
export { MirError } from './error.js';
export * from './model.js';
export { parseMir } from './parse.js';
export { printInstr, printMir } from './print.js';
export { type SourceLocation, sourceLocation } from './source-location.js';

export { AssemblyError, type AssemblyErrorCode } from './error.js';
export type { AssemblyBlock, Gap } from './read/functions.js';
export { type Assembly, type AssemblyFunction, type ReadOptions, readAssembly } from './read/index.js';
export { ASSEMBLY_LIMITS, type ExpandedLine } from './read/lines.js';
export type { Metadata, Statement } from './read/listing.js';
export type { Resources } from './read/resources.js';

export { type Compiled, type CompileOptions, compile } from './compile.js';
export { LlvmError } from './error.js';
export { findLlvm, type Llvm } from './install.js';
export type { LlcOptions } from './ir.js';
export { lowerToMir, type Phase } from './llc.js';

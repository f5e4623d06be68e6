export type { Excess } from './check/excess.js';
export { type Checked, type CheckOptions, checkAssembly } from './check/index.js';
export type { Problem } from './check/problem.js';
export { AssemblyError } from './error.js';
export { type AssemblyText, type Proof, proveAssembly } from './prove/index.js';
export { type Assembly, type ReadOptions, readAssembly } from './read/index.js';
export { ASSEMBLY_LIMITS } from './read/lines.js';
export { type Repaired, repairAssembly } from './repair/index.js';

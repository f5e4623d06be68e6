// For the other @ms packages. Unlike index.ts, this may change in any release.

export { fenceScope } from './amdgpu/fences.js';
export { writesPartOfRegister } from './amdgpu/hazards/vector.js';
export { Encoding, hasEncoding, hasTrait, isLdsDma, Trait } from './amdgpu/kinds.js';
export { Extent, type Mentions } from './bind/mentions.js';
export { hasExactOperands } from './bind/operand-count.js';
export { type Split, splitRegisters } from './bind/split-registers.js';
export type { CounterRole, WaveRules } from './code.js';
export { archOfTriple } from './load-target.js';
export { AliasOracle, explainAlias, type MemoryObject, type MemorySite, memoryObjects } from './memory/index.js';
export { isDef } from './operands.js';
export type { Direction, HazardRecognizer } from './target.js';
export { defaultProcessor, likelyArchitecture } from './target-options.js';

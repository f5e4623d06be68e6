// For the other @ms packages. Unlike index.ts, this may change in any release.

export { type MemoryObject, memoryObjects } from './memory/index.js';
export { isDef } from './operands.js';

export { AliasOracle, explainAlias, type MemorySite, mayAlias } from './may-alias.js';
export { type MemoryObject, memoryObjects, sameUnderlyingObject } from './objects.js';

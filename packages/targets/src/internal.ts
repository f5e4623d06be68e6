// For the other @ms packages. Unlike index.ts, this may change in any release.

export { Extent, type Mentions } from './bind/mentions.js';
export { aliasTest, type MemoryObject, memoryObjects } from './memory/index.js';
export { isDef } from './operands.js';

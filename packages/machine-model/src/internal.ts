// For the other @ms packages. Unlike index.ts, this may change in any release.

export type { Ask } from './extract/answers.js';
export type { NameChanges, TableDifference } from './extract/difference.js';
export {
  addedProcessors,
  architectureOf,
  architectures,
  areAliases,
  chooseAmong,
  unknownFeatures,
} from './features.js';
export { GCN_MASKS } from './gcn-flags.js';
export { type ExtractedTables, TABLE_FORMAT } from './tables/format.js';
export { loadWriteNames, type WriteNames } from './tables/write-names.js';

/** What turns an LLVM's answers into tables. */
export const loadExtractor = (): Promise<typeof import('./extract/index.js')> => import('./extract/index.js');

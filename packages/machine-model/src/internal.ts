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
export type { PredicateInstr } from './custom/definition.js';
export type { InstrDesc, InstructionTable } from './instructions.js';
export type { PhysReg, RegClass, RegisterTable, SubRegIndex } from './registers.js';
export type { ResourceUse, SchedClass, SchedModel } from './sched-model.js';
export type { LlvmRelease } from './tables/format.js';

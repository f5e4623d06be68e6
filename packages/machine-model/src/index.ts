export {
  defineModel,
  type InstRW,
  type IsaDefinition,
  type MachineModel,
  type OpcodeDefinition,
  type PredicateInstr,
  type ProcResourceDefinition,
  type ReadAdvance,
  type SchedRead,
  type SchedReadWrite,
  type SchedVariant,
  type SchedWrite,
  type WriteRes,
} from './custom/definition.js';
export { ModelError } from './errors.js';
export { processorNames } from './features.js';
export { type GcnSubtarget, gcnSubtarget } from './gcn-subtarget.js';
export type { InstrDesc, InstructionTable, OperandDesc } from './instructions.js';
export { loadProcessor, type Processor, type ProcessorOptions } from './processor.js';
export type { PhysReg, PressureSet, RegClass, RegisterTable, SubRegIndex } from './registers.js';
export type { ProcResource, ResourceUse, SchedClass, SchedModel, TimingVariant } from './sched-model.js';
export type { Arch, LlvmRelease } from './tables/format.js';

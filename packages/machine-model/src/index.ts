export { ModelError } from './errors.js';
export { processorNames, unknownFeatures } from './features.js';
export { type GcnSubtarget, gcnSubtarget } from './gcn-subtarget.js';
export type { InstrDesc, InstructionTable, OperandDesc } from './instructions.js';
export { loadProcessor, type Processor, type ProcessorOptions } from './processor.js';
export type { PhysReg, PressureSet, RegClass, RegisterTable, SubRegIndex } from './registers.js';
export type { ProcResource, ResourceUse, SchedClass, SchedModel, TimingVariant } from './sched-model.js';
export type { Arch } from './tables/format.js';

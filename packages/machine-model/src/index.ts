export {
  defineModel,
  type InstRW,
  type MachineModel,
  type ReadAdvance,
  type SchedRead,
  type SchedVariant,
  type SchedWrite,
  type WriteRes,
} from './custom/definition.js';
export { ModelError } from './errors.js';
export { processorNames } from './features.js';
export { type GcnSubtarget, gcnSubtarget } from './gcn-subtarget.js';
export { loadProcessor, type Processor, type ProcessorOptions } from './processor.js';
export type { ProcResource } from './sched-model.js';
export type { Arch } from './tables/format.js';

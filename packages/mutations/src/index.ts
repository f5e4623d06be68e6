export { type BarrierLatencyOptions, barrierLatency } from './barrier-latency.js';
export { MUTATIONS } from './builtins.js';
export { copyConstraint } from './copy-constraint.js';
export { exportCluster } from './export-cluster.js';
export { hazardLatency } from './hazard-latency.js';
export {
  type GroupNote,
  hasPipelineHint,
  type IglpNotes,
  type IglpOptions,
  iglp,
  iglpNotes,
  iglpOptions,
} from './iglp/index.js';
export { type FusionOptions, macroFusion } from './macro-fusion.js';
export { type ClusterOptions, loadCluster, storeCluster } from './memory-cluster.js';
export { mfmaShadow } from './mfma-shadow.js';
export { vectorMask } from './vector-mask.js';
export { vopdPairing } from './vopd-pairing.js';

export { Dag } from './dag.js';
export { type Edge, EdgeKind, edgeKindName, type SUnit } from './edge.js';
export type { Mutation } from './mutation.js';

// For the other @ms packages. Unlike index.ts, this may change in any release.
export { describeEdge } from './graph/graph.js';
export { StdHeap, stdSort } from './libstdcxx.js';
export { commonScores } from './picking/scores.js';
export { checkMutation, checkStrategy, resolveSettings } from './plugin-check.js';

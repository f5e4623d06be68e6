// For the other @ms packages. Unlike index.ts, this may change in any release.
export type { Body } from './assembly/body.js';
export { Draft, obstacleIn } from './assembly/draft.js';
export { graphOf } from './assembly/graph.js';
export { optionsFor } from './assembly/options.js';
export { poolOf } from './assembly/rewrite.js';
export { headsOf, isRotatable, rotated } from './assembly/rotate.js';
export { makeVersions, type Version, versionsIn, type Wish } from './assembly/versions.js';
export { ANNEALING, LENGTH, LOOPS, OCCUPANCY, SINKING, WAVES } from './constants.js';
export { Budget } from './function/budget.js';
export { Random } from './random.js';
export { fingerprint } from './saved/record.js';
export { compareFigures, residentOf } from './tune/goal.js';
export { affordable } from './tune/profile.js';
export { signTest } from './tune/sign-test.js';
export { vary } from './tune/vary.js';

// For the other @ms packages. Unlike index.ts, this may change in any release.

export { bundleParts, bundleTarget } from './read/dialects.js';
export { Symbols } from './read/expression.js';
export { BRANCH, branchTarget } from './read/flow.js';
export { CommentCutter, splitLines } from './read/lines.js';

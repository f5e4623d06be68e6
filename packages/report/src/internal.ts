// For the other ms packages only: these may change in any release.

export { hintOutcomes } from './facts/hints/index.js';
export { originOf } from './facts/reasons.js';
export { comparisonPage, type PlottedComparison } from './html/comparison-page.js';
export type { FinalBuild } from './html/final-data.js';
export type { PageData } from './html/page-data.js';
export { isEntry, reportData } from './html/report-data.js';
export { reportWithBuilds } from './html/report-page.js';
export { Shown } from './html/schedule-data.js';
export { shortPaths } from './html/short-paths.js';
export { type CheckedFile, describeChecks } from './text/checks.js';
export {
  changeText,
  compareLoops,
  describeLoop,
  describeResidency,
  launchSentences,
  loopTable,
} from './text/clocks.js';
export { formatInstruction } from './text/instruction.js';
export { formatOrder, formatPicks, listPicks } from './text/listings.js';
export { grounds, PREFERENCES } from './text/pick-sentences.js';
export { SETS_SHOWN } from './text/registers.js';
export { type FinalFigures, formatSummary, type Topic } from './text/summary.js';
export {
  describeKernel,
  describePair,
  describeVersions,
  pairKernels,
  rankKernels,
  type TimedKernel,
  versionsOf,
} from './text/timed-kernels.js';
export { count, indent, joinLines, table } from './text/words.js';
export { PickLog } from './trace/picks.js';
export type { RecordOptions } from './trace/record.js';
export { takeSnapshot } from './trace/snapshot.js';

export { regionDot } from './dot.js';
export { explainInstructions, type InstructionQuery, type InstructionReasons } from './facts/reasons.js';
export { type Summary, summarize } from './facts/summary.js';
export { reportPage } from './html/report-page.js';
export { recordSchedule, type Trace } from './trace/record.js';

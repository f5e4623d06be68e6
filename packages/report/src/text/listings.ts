import { briefText, sourceOf } from '../instructions.js';
import type { Pick } from '../trace/picks.js';
import type { StageAttempt, Trace } from '../trace/record.js';
import { contestSentences } from './pick-sentences.js';
import { outcomeOf } from './summary-sentences.js';
import { indent, joinLines, named, table } from './words.js';

/** One attempt at a region, pick by pick. */
export interface PickList extends StageAttempt {
  readonly region: number;
  /** Empty where a stage ordered the region as a whole. */
  readonly picks: readonly Pick[];
}

/** Every attempt at a region, in turn. The trace must have been recorded with `allPicks`. */
export function listPicks(trace: Trace, region: number): PickList[] {
  const { attempts, picks } = trace.histories[region];
  if (picks.length < attempts.length) throw new TypeError('@ms/report: listPicks needs a trace recorded with allPicks');
  return attempts.map((attempt, i) => ({ region, ...attempt, picks: picks[i] }));
}

/** An attempt's picks as text for a terminal. */
export function formatPicks(list: PickList): string {
  const lines = list.picks.flatMap((pick) => [
    `${pick.step}. ${pick.zone}, cycle ${pick.cycle}: ${named(pick)}`,
    ...indent(contestSentences(pick)),
  ]);
  return joinLines([
    `Region ${list.region}, stage ${list.stage}, ${outcomeOf(list)}`,
    ...indent(lines.length > 0 ? lines : ['Ordered as a whole, without picks.']),
  ]);
}

/** A region's new order as text, with each instruction's line in the input and its estimated cycle. */
export function formatOrder(trace: Trace, region: number): string {
  const { graph, timeline } = trace.result.regions[region];
  const rows = graph.instrs.map((instr, node) => {
    const source = sourceOf(trace.code.fn, instr);
    return [instr.mir.line, timeline.issueCycles[node], briefText(instr) + (source ? `  ; ${source}` : '')];
  });
  return joinLines([
    `Order of region ${region} (bb.${graph.region.block.mir.number})`,
    ...indent(table([['line', 'cycle', 'instruction'], ...rows], [2])),
  ]);
}

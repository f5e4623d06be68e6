// A thread trace beside the model.
import type { Lending, StallCause, TracedLoop } from '@ms/timing/internal';
import { clocksText, shortened, table } from './words.js';

/** What it is of: the whole loop, a cause of stalls, or the instruction on a line. */
type Row = readonly [what: string | number, measured: number, estimated: number, fitted: number];

const LINES_SHOWN = 8;
/** A cause is left out if it never comes to this share of the loop. */
const LEAST_SHARE = 0.01;

/** Undefined for a loop that is of no trace, or that never ran. */
export function measuredRows(loop: TracedLoop): Row[] | undefined {
  const { measured, clocks, fitted = 0, measuredStalls = {}, stalls, fittedStalls = {}, measuredWaits = [] } = loop;
  if (measured === undefined) return undefined;
  const causes = (Object.keys({ ...measuredStalls, ...stalls }) as StallCause[])
    .map((cause): Row => [cause, measuredStalls[cause] ?? 0, stalls[cause] ?? 0, fittedStalls[cause] ?? 0])
    .filter(([, ...each]) => Math.max(...each) >= LEAST_SHARE * measured);
  const lines = measuredWaits.slice(0, LINES_SHOWN).map((it): Row => [it.line, it.measured, it.estimated, it.fitted]);
  return [['iteration', measured, clocks, fitted], ...causes, ...lines];
}

export function describeMeasured(loop: TracedLoop): string[] {
  const rows = measuredRows(loop) ?? [];
  const tableOf = (heading: string, type: 'string' | 'number'): string[] => {
    const cells = rows
      .filter(([what]) => typeof what === type)
      .map(([what, ...clocks]) => {
        const { text, cause, source } = loop.measuredWaits?.find(({ line }) => line === what) ?? {};
        const place = source ? `, ${source.replace(/.*[/\\]/, '')}` : '';
        return [...clocks.map(clocksText), text ? `line ${what}: ${shortened(text)} (${cause}${place})` : what];
      });
    return cells.length > 0 ? table([['measured', 'estimated', 'fitted', heading], ...cells], [3]) : [];
  };
  return [...tableOf('', 'string'), ...tableOf('where they part most', 'number')];
}

export function lendingSentences({ from, bySource, byInstruction, unmatched, otherLoops }: Lending): string[] {
  const lines = (some: readonly number[]): string => `${some.length > 1 ? 'lines' : 'line'} ${some.join(', ')}`;
  return [
    `Timed by the trace ${from}: of its accesses, ${bySource} are matched by instruction and source line, and ${byInstruction} by instruction alone.`,
    ...(unmatched.length > 0 ? [`Unmatched, and given their loop's mean: ${lines(unmatched)}.`] : []),
    ...(otherLoops.length > 0 ? [`No loop of the trace is like that at ${lines(otherLoops)}.`] : []),
  ];
}

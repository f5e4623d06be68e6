// A GPU loop in its steady state: what each wave and unit does, and what the waves wait for.
import type { StallCause } from '@ms/timing/internal';
import type { PageLoop, WaveSpan } from '../src/html/page-data.js';
import { clocksText, count } from '../src/text/words.js';
import { barOf } from './address.js';
import { type Child, card, disclosure, html, small, table } from './dom.js';
import { type Box, boxPaths, plot } from './plot.js';
import { classOfLine, keyOf, lineLink, selectedOn, type View } from './view.js';

const ROW_PIXELS = 18;
const WAITS_SHOWN = 5;

/** What a wave waits for, by the name of the cause. Each has a colour too, in the style sheet. */
export const CAUSE_TEXTS: Readonly<Record<string, string>> = {
  memory: 'an access to memory to end',
  lds: 'an access to LDS to end',
  'scalar-memory': 'a scalar load to end',
  export: 'an export to end',
  'matrix-pipe': 'the matrix pipe, which is busy',
  'vector-unit': 'the vector unit, which is busy',
  'lds-queue': 'room in the queue to LDS',
  'memory-queue': 'room in the queue to memory',
  'issue-port': 'its turn to issue',
  barrier: 'the other waves of its workgroup',
  dependence: 'an earlier result',
  'wait-states': 'the wait states that a hazard needs',
  'bank-conflict': 'a third operand from one bank of VGPRs',
  branch: 'the instructions after a taken branch',
} satisfies Record<StallCause, string>;

const classOfCause = (cause: string): string => `for-${cause} waiting`;

const causeOf = ([, , , , note]: WaveSpan): string | undefined => (note === 'wait' ? undefined : note);

const endOf = ({ spans }: PageLoop): number =>
  spans.reduce((end, [, start, clocks]) => Math.max(end, start + clocks), 1);

function wavePlot(view: View, side: number, { tracks, spans }: PageLoop, width: number): HTMLElement {
  const column = view.columns[side];
  const boxes = spans.map((span): Box => {
    const [track, x, width, line, note] = span;
    const cause = causeOf(span);
    if (cause) return { x, y: track + 0.35, width, height: 0.3, kind: classOfCause(cause) };
    return { x, y: track + 0.1, width, height: 0.8, kind: note ? 'other' : classOfLine(column, line) };
  });
  const { element, mark } = plot({
    label: `Waves and units under ${column.label}`,
    ...{ width, height: tracks.length, pixels: tracks.length * ROW_PIXELS, unit: 'clock' },
    labels: tracks.map((name, row) => [row + 0.5, name]),
    shapes: boxPaths(boxes, ''),
    targetAt(x, y) {
      const at = spans.findIndex(
        ([track, start, clocks]) => track === Math.floor(y) && x >= start && x < start + clocks,
      );
      const span = spans[at];
      if (span === undefined) return undefined;
      const [, start, clocks, line] = span;
      const what = `Clocks ${start} to ${start + clocks}${causeOf(span) ? `, a stall (${causeOf(span)}) at` : ','}`;
      const select = (): void => view.select(line, side, 'click', `clocks-${at}`);
      return { text: `${what} line ${line}: ${column.instrs[line]?.[0]}`, select };
    },
  });
  view.onSelect((selection, move) => {
    const selected = selectedOn(view, selection, side) ?? 0;
    const lines = [selected, ...((view.sides.length > 0 && view.fn.members[selected]) || [])];
    mark(
      boxes.filter((_, i) => lines.includes(spans[i][3])),
      boxes[barOf(selection, 'clocks', side) ?? -1],
      move === 'jump',
    );
  });
  return element;
}

function stallLegend({ stalls }: PageLoop): HTMLElement {
  const items = stalls.map(([cause, clocks]) =>
    html('span', { title: `It waits for ${CAUSE_TEXTS[cause]}` }, [
      html('i', { class: `swatch ${classOfCause(cause)}` }),
      `${cause} ${clocksText(clocks)}`,
    ]),
  );
  return html('div', { class: 'legend stalls' }, [
    html('span', {}, [items.length > 0 ? 'Stalls:' : 'Nothing stalls.']),
    ...items,
  ]);
}

function waitTable(view: View, side: number, { waits }: PageLoop): HTMLElement[] {
  const { instrs, label } = view.columns[side];
  const rowOf = ([line, clocks, cause, on]: PageLoop['waits'][number]): Child[][] => [
    [lineLink(view, line, `line ${line}`, side), ' ', html('code', {}, [instrs[line]?.[0] ?? ''])],
    [clocksText(clocks)],
    on === undefined ? [cause] : [`${cause}: `, lineLink(view, on, `line ${on}`, side)],
  ];
  if (waits.length === 0) return [];
  const heading = html('h3', { class: keyOf(view, side) }, [`Longest waits under ${label}`]);
  const tableOf = (some: typeof waits): HTMLElement =>
    table('waits', ['instruction', 'clocks', 'for'], some.map(rowOf));
  const rest = waits.slice(WAITS_SHOWN);
  const more = rest.length > 0 ? disclosure(count(rest.length, 'more wait'), () => [tableOf(rest)]) : '';
  return [html('div', {}, [heading, tableOf(waits.slice(0, WAITS_SHOWN)), more])];
}

function measuredTable(view: View, side: number, { measured }: PageLoop): HTMLElement[] {
  if (measured === undefined) return [];
  const { instrs, label } = view.columns[side];
  const rows = measured.map(([what, ...clocks]) => [
    typeof what === 'string'
      ? [what]
      : [lineLink(view, what, `line ${what}`, side), ' ', html('code', {}, [instrs[what]?.[0] ?? ''])],
    ...clocks.map((each) => [clocksText(each)]),
  ]);
  const heading = html('h3', { class: keyOf(view, side) }, [`The trace of ${label} beside the model`]);
  return [html('div', {}, [heading, table('waits', ['', 'measured', 'estimated', 'fitted'], rows)])];
}

/** Both sides share a scale. */
export function clocksCard(view: View): HTMLElement[] {
  const loops = view.columns.flatMap(({ loop, label }, side) => (loop ? { loop, label, side } : []));
  if (loops.length === 0) return [];
  const width = Math.max(...loops.map(({ loop }) => endOf(loop)));
  const plots = loops.flatMap(({ loop, label, side }) => [
    html('h3', { class: keyOf(view, side) }, [
      `${label}: ${clocksText(loop.clocks)} clocks per iteration `,
      small(loop.note),
    ]),
    ...(loop.spans.length > 0 ? [wavePlot(view, side, loop, width)] : []),
    stallLegend(loop),
  ]);
  const waits = html(
    'div',
    { class: 'pair' },
    loops.flatMap(({ loop, side }) => [...measuredTable(view, side, loop), ...waitTable(view, side, loop)]),
  );
  const note = html('p', { class: 'muted' }, [
    "About two iterations of each wave. Tall bars are instructions, and thin ones stalls. The figures are the SIMD's time, divided among its waves.",
  ]);
  const whose =
    view.sides.length > 0 ? 'of the loop around this region, predicted from MIR' : 'of this loop, estimated';
  return [card(['Clocks ', small(whose)], [...plots, waits, note], 'clocks')];
}

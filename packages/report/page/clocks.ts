// A GPU loop in its steady state: what each wave and unit does, and what the waves wait for.
import type { PageLoop, WaveSpan } from '../src/html/page-data.js';
import { clocksText } from '../src/text/words.js';
import { card, html, small, table } from './dom.js';
import { type Box, boxPaths, plot } from './plot.js';
import { classOfLine, keyOf, lineLink, selectedOn, type View } from './view.js';

const ROW_PIXELS = 18;
const WAITS_SHOWN = 5;

/** A stall has the colour of the instructions that it waits on. */
const CAUSE_CLASSES: Readonly<Record<string, string>> = {
  memory: 'load',
  'scalar-memory': 'load',
  export: 'store',
  'memory-queue': 'store',
  lds: 'lds-read',
  'lds-queue': 'lds-write',
  'matrix-pipe': 'matrix',
  barrier: 'barrier',
};

const classOfCause = (cause: string): string => `${CAUSE_CLASSES[cause] ?? 'stall'} waiting`;

export const causeOf = ([, , , , note]: WaveSpan): string | undefined => (note === 'wait' ? undefined : note);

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
      const span = spans.find(([track, start, clocks]) => track === Math.floor(y) && x >= start && x < start + clocks);
      if (span === undefined) return undefined;
      const [, , clocks, line] = span;
      const what = causeOf(span) ? `${clocks} clocks of stall (${causeOf(span)}) at` : `${clocks} clocks for`;
      return { text: `${what} line ${line}: ${column.instrs[line]?.[0]}`, select: () => view.select(line, side) };
    },
  });
  view.onSelect((selection) => {
    const selected = selectedOn(view, selection, side) ?? 0;
    const lines = [selected, ...((view.sides.length > 0 && view.fn.members[selected]) || [])];
    mark(boxes.filter((_, i) => lines.includes(spans[i][3])));
  });
  return element;
}

function stallLegend({ stalls }: PageLoop): HTMLElement {
  const items = stalls.map(([cause, clocks]) =>
    html('span', {}, [html('i', { class: `swatch ${classOfCause(cause)}` }), `${cause} ${clocksText(clocks)}`]),
  );
  return html('div', { class: 'legend stalls' }, [
    html('span', {}, [items.length > 0 ? 'Stalls:' : 'Nothing stalls.']),
    ...items,
  ]);
}

function waitTable(view: View, side: number, { waits }: PageLoop): HTMLElement[] {
  const { instrs, label } = view.columns[side];
  const rows = waits
    .slice(0, WAITS_SHOWN)
    .map(([line, clocks, cause, on]) => [
      [lineLink(view, line, `line ${line}`, side), ' ', html('code', {}, [instrs[line]?.[0] ?? ''])],
      [clocksText(clocks)],
      on === undefined ? [cause] : [`${cause}: `, lineLink(view, on, `line ${on}`, side)],
    ]);
  if (rows.length === 0) return [];
  const heading = html('h3', { class: keyOf(view, side) }, [`Longest waits under ${label}`]);
  return [html('div', {}, [heading, table('waits', ['instruction', 'clocks', 'for'], rows)])];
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

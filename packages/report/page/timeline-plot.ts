import { barOf } from './address.js';
import { html } from './dom.js';
import { type Box, boxPaths, contains, plot } from './plot.js';
import { classOfLine, type View } from './view.js';

const ROW_PIXELS = 14;
const MAX_BORDERED_CYCLES = 400;

interface Bar extends Box {
  readonly line: number | undefined;
  readonly text: string;
}

/** One side's cycles: a row for issue, one for stalls, and one for each resource. Both sides share a scale. */
export function timelinePlot(view: View, side: number): HTMLElement {
  const { fn, sides } = view;
  const { order, region, positions } = sides[side];
  const width = Math.max(1, ...sides.map((each) => each.region.cycles));
  const bar = (row: number, position: number, x: number, cycles: number, stall?: string): Bar => {
    const line = region.lines[position];
    const what = line === undefined ? 'the end of the region' : `line ${line}: ${fn.instrs[line][0]}`;
    const text = stall ? `${cycles} cycles of stall (${stall}) before ${what}` : `cycle ${x}, ${what}`;
    return { x, y: row + 0.1, width: cycles, height: 0.8, kind: stall ? 'stall' : classOfLine(fn, line), line, text };
  };
  const bars = [
    ...region.lines.map((_, position) => bar(0, position, region.issueCycles[position], 1)),
    ...region.stalls.map((stall) => bar(1, ...stall)),
    ...region.resources.flatMap(({ spans }, row) => spans.map((span) => bar(row + 2, ...span))),
  ];
  const rows = ['issue', 'stalls', ...region.resources.map(({ name }) => name)];
  const { element, mark } = plot({
    label: `Timeline of ${region.cycles} cycles under ${order.label}`,
    ...{ width, height: rows.length, pixels: rows.length * ROW_PIXELS, unit: 'cycle' },
    labels: rows.map((name, row) => [row + 0.5, name]),
    shapes: boxPaths(bars, width <= MAX_BORDERED_CYCLES ? 'bordered' : ''),
    targetAt(x, y) {
      const at = bars.findIndex((each) => contains(each, x, y));
      const found = bars[at];
      return (
        found && {
          text: found.text,
          select: () => found.line && view.select(found.line, side, 'click', `cycles-${at}`),
        }
      );
    },
  });
  view.onSelect((selection, move) => {
    const { line } = selection;
    const whole = region.lines[positions.get(line) ?? -1] ?? line;
    mark(
      bars.filter((each) => each.line === whole),
      bars[barOf(selection, 'cycles', side) ?? -1],
      move === 'jump',
    );
  });
  return html('div', {}, [
    html('h3', { class: `key side-${side}` }, [`${order.label}: ${region.cycles} cycles`]),
    element,
  ]);
}

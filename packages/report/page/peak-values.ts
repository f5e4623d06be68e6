import { type Child, card, fold, html, small, sourcePlace, table } from './dom.js';
import { keyOf, lineLink, type View } from './view.js';

const DEFINITIONS_SHOWN = 3;

function definitionLinks(view: View, lines: readonly number[]): Child[] {
  const links = lines.map((line) => lineLink(view, line, String(line)));
  const listed = (some: readonly Child[]): Child[] => some.flatMap((link, i) => (i > 0 ? [', ', link] : [link]));
  if (links.length <= DEFINITIONS_SHOWN) return listed(links);
  const more = fold(`${links.length - 2} more`, () => listed(links.slice(1, -1)));
  return listed([links[0], more, links[links.length - 1]]);
}

/** What fills the chosen register file where it is fullest, in the right order. */
export function peakValues(view: View): HTMLElement[] {
  const { order } = view.sides[1];
  const peak = order.peaks[view.state.file];
  if (!peak?.values.length) return [];
  const rows = peak.values.map(([name, registers, opcode, definitions, source, passesThrough]) => [
    [html('code', {}, [name]), passesThrough ? small(' only passes through') : ''],
    [String(registers)],
    [html('code', {}, [opcode])],
    definitionLinks(view, definitions),
    [source && sourcePlace(source)],
  ]);
  const passing = peak.values.reduce((sum, [, registers, , , , passes]) => sum + (passes ? registers : 0), 0);
  const intro = html('p', {}, [
    html('b', { class: keyOf(view, 1) }, [order.label]),
    ` peaks at ${peak.registers} ${view.fn.files[view.state.file].name} on `,
    lineLink(view, peak.line, `line ${peak.line}`),
    passing > 0 ? `. Of these, ${passing} only pass through its block, so no order there can free them.` : '.',
  ]);
  const headings = [
    'value',
    peak.note ? 'weight' : 'registers',
    'made by',
    'on line',
    peak.values.some(([, , , , source]) => source) ? 'source' : '',
  ];
  const list = html('div', { class: 'long' }, [table('values', headings, rows)]);
  return [card(['Live at the peak ', small('of the function')], [intro, list], 'peak')];
}

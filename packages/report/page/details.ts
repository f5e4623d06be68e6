import type { PageLoop } from '../src/html/page-data.js';
import { clocksText, count, folded } from '../src/text/words.js';
import type { Selection } from './address.js';
import { CAUSE_TEXTS } from './clocks.js';
import { disclosure, html, small, sourcePlace } from './dom.js';
import { isPaired } from './twins.js';
import { keyOf, lineLink, type Side, selectedOn, sentence, type View } from './view.js';

/** The nearest edges are in sight, and the others one click away. */
const EDGES_SHOWN = 8;

/** The position at its other end, and an index into the region's `edgeNotes`. */
type Edge = readonly [position: number, note: number];

function instructionItem(view: View, line: number, note: string): HTMLElement {
  const text = html('code', {}, [view.fn.instrs[line][0]]);
  return html('li', {}, [
    html('div', { class: 'clipped' }, [lineLink(view, line, `line ${line}`), ' ', text]),
    small(note),
  ]);
}

function edgeList(view: View, { region }: Side, heading: string, edges: readonly Edge[]): HTMLElement[] {
  if (edges.length === 0) return [];
  const item = ([position, note]: Edge): HTMLElement =>
    instructionItem(view, region.lines[position] ?? region.boundary, region.edgeNotes?.[note] ?? '');
  const listOf = (some: readonly Edge[]): HTMLElement => html('ul', { class: 'edges' }, some.map(item));
  const rest = edges.slice(EDGES_SHOWN);
  const more = disclosure(count(rest.length, 'more edge'), () => [listOf(rest)]);
  return [html('h3', {}, [heading]), listOf(edges.slice(0, EDGES_SHOWN)), ...(rest.length > 0 ? [more] : [])];
}

/** The edges into a position and out of it, the nearest first. */
function edgeLists(view: View, side: Side, position: number): HTMLElement[] {
  const { edges = [], lines, boundary } = side.region;
  const [after, before]: Edge[][] = [[], []];
  for (const [to, pairs] of edges.entries()) {
    if (to === lines.length && boundary === undefined) break;
    for (let at = 0; at < pairs.length; at += 2) {
      if (to === position) after.push([pairs[at], pairs[at + 1]]);
      if (pairs[at] === position) before.push([to, pairs[at + 1]]);
    }
  }
  after.sort((a, b) => b[0] - a[0]);
  return [...edgeList(view, side, 'It comes after', after), ...edgeList(view, side, 'It comes before', before)];
}

/** In the measure of the table of waits. */
function waitSentences(loop: PageLoop | undefined, lines: readonly number[]): string[] {
  const waits = loop?.waits ?? [];
  const own = waits
    .filter(([line]) => lines.includes(line))
    .map(([, clocks, cause, on]) => {
      const what = `${CAUSE_TEXTS[cause]} (${cause}${on === undefined ? '' : `: line ${on}`})`;
      return `It waits ${clocksText(clocks)} clocks per iteration, longest for ${what}.`;
    });
  const waiters = waits.filter(([line, , , on]) => !lines.includes(line) && lines.includes(on ?? 0));
  const held = waiters.map(([line, clocks]) => `line ${line} (${clocksText(clocks)} clocks)`);
  return [...own, ...(held.length > 0 ? [`It holds up ${folded(held, 4)}.`] : [])];
}

function placeOn(view: View, side: number, line: number): HTMLElement[] {
  const { order, region, positions } = view.sides[side];
  const position = positions.get(line);
  const heading = html('h3', { class: keyOf(view, side) }, [order.label]);
  if (position === undefined) return [heading, sentence(view, 'It is in another region.')];
  const stall = region.stalls.find(([waiting]) => waiting === position);
  const waited = stall ? `, after a stall of ${stall[2]} (${stall[3]})` : '';
  const texts = [
    `Number ${position + 1}, at cycle ${region.issueCycles[position]}${waited}.`,
    ...waitSentences(view.columns[side].loop, [line, ...(view.fn.members[line] ?? [])]),
    ...(region.reasons?.[position] ?? []),
  ];
  return [heading, ...texts.map((text) => sentence(view, text, side))];
}

function bundleDetails(view: View, line: number): HTMLElement[] {
  const [bundle] = Object.entries(view.fn.members).find(([, members]) => members.includes(line)) ?? [];
  if (bundle) return [sentence(view, `It moves with the bundle on line ${bundle}, of which the rest speaks.`)];
  const items = (view.fn.members[line] ?? []).map((member) => instructionItem(view, member, ''));
  return items.length > 0 ? [html('h3', {}, ['Its members']), html('ul', { class: 'edges' }, items)] : [];
}

/** An instruction that no region holds. */
function fixedDetails(view: View, line: number): HTMLElement[] {
  const closed = view.sides.findLast(({ region }) => region.boundary === line && region.edges);
  const isBoundary = view.sides[0].region.boundary === line;
  return [
    sentence(
      view,
      isBoundary ? 'It closes this region, and never moves.' : 'It is outside the regions, and never moves.',
    ),
    ...waitSentences(view.columns[1].loop, [line]).map((text) =>
      sentence(view, `Under ${view.columns[1].label}: ${text}`),
    ),
    ...(closed ? edgeLists(view, closed, closed.region.lines.length) : []),
  ];
}

function scheduledDetails(view: View, { line, side }: Selection): HTMLElement[] {
  if (!view.sides.some(({ positions }) => positions.has(line))) return fixedDetails(view, line);
  // The input has no reasons of its own, so its edges are those of the other side.
  const explained = [view.sides[side], view.sides[1 - side]].find((s) => s.region.edges && s.positions.has(line));
  return [
    ...placeOn(view, side, line),
    ...placeOn(view, 1 - side, line),
    ...(explained ? edgeLists(view, explained, explained.positions.get(line) ?? 0) : []),
  ];
}

function finalDetails(view: View, selection: Selection): HTMLElement[] {
  return [selection.side, 1 - selection.side].slice(0, view.columns.length).flatMap((side) => {
    const { label, loop: open, problems = [] } = view.columns[side];
    const line = selectedOn(view, selection, side);
    const heading = html('h3', { class: keyOf(view, side) }, [label]);
    if (line === undefined)
      return isPaired(view.columns[selection.side].instrs[selection.line][1])
        ? [heading, sentence(view, 'It has no counterpart here.')]
        : [];
    const loop = open ?? view.fn.finals[view.state.finals[side]].loops.findLast(({ lines }) => lines.includes(line));
    const waits = waitSentences(loop, [line]);
    const hasMoved = view.twins?.moved[side].has(line);
    const texts = [
      ...(side === selection.side ? [] : [`Its counterpart is line ${line}${hasMoved ? ', and it has moved' : ''}.`]),
      ...(waits.length > 0 ? waits : [loop ? 'It does not wait.' : 'It is in no loop, so its waits are not listed.']),
    ];
    const wrong = problems.filter(([at]) => at === line).map(([, message]) => sentence(view, `${message}.`, side));
    for (const paragraph of wrong) paragraph.className = 'problem';
    return [heading, ...wrong, ...texts.map((text) => sentence(view, text, side))];
  });
}

function instructionDetails(view: View, selection: Selection): HTMLElement[] {
  const { line, side } = selection;
  const [text, , source] = view.columns[side].instrs[line];
  return [
    html('h2', { class: 'line' }, [`Line ${line} `, source ? sourcePlace(source) : '']),
    html('pre', {}, [text]),
    ...(view.sides.length > 0
      ? [...bundleDetails(view, line), ...scheduledDetails(view, selection)]
      : finalDetails(view, selection)),
  ];
}

function history(view: View): HTMLElement[] {
  const side = view.sides.findLast(({ region }) => region.story?.length);
  const story = (side?.region.story ?? []).flatMap(({ heading, items }) => [
    html('h3', {}, [heading]),
    ...items.map((item) => sentence(view, item)),
  ]);
  return side ? [html('section', { class: 'card' }, [html('h2', {}, [`What ${side.order.label} did`]), ...story])] : [];
}

/** The reasons of the selected instruction, above what happened to the region as a whole. */
export function detailsPanel(
  view: View,
  arrange = (cards: HTMLElement[], _: View): HTMLElement[] => cards,
): HTMLElement {
  const purpose = view.sides.length > 0 ? 'why it is there' : 'what it waits for';
  const invitation = html('p', { class: 'muted' }, [`Select an instruction, in a list or a plot, to see ${purpose}.`]);
  const details = html('section', { class: 'card', id: 'details', tabindex: -1, 'aria-live': 'polite' }, [invitation]);
  const aside = html('aside', {}, arrange([details, ...history(view)], view));
  let shown = view.state.selection;
  if (shown) details.replaceChildren(...instructionDetails(view, shown));
  view.onSelect((selection) => {
    if (selection === shown) return;
    shown = selection;
    aside.scrollTop = 0;
    details.replaceChildren(...instructionDetails(view, selection));
  });
  return aside;
}

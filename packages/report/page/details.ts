import { EDGE_LIMIT, type PageEdge } from '../src/html/page-data.js';
import { html, small } from './dom.js';
import { lineLink, type Side, sentence, type View } from './view.js';

function edgeList(view: View, { region }: Side, heading: string, edges: readonly PageEdge[]): HTMLElement[] {
  if (edges.length === 0) return [];
  const items = edges.map(([line, latency, origin]) =>
    html('li', {}, [
      html('div', { class: 'clipped' }, [
        lineLink(view, line, `line ${line}`),
        ' ',
        html('code', {}, [view.fn.instrs[line][0]]),
      ]),
      small(`${region.origins?.[origin]}; latency ${latency}`),
    ]),
  );
  const title = html('h3', {}, [heading, edges.length === EDGE_LIMIT ? small(` the nearest ${EDGE_LIMIT}`) : '']);
  return [title, html('ul', { class: 'edges' }, items)];
}

function placeOn(view: View, index: number, line: number): HTMLElement[] {
  const { order, region, positions } = view.sides[index];
  const position = positions.get(line);
  const heading = html('h3', { class: `key side-${index}` }, [order.label]);
  if (position === undefined) return [heading, sentence(view, 'It is in another region.')];
  const stall = region.stalls.find(([waiting]) => waiting === position);
  const waited = stall ? `, after a stall of ${stall[2]} (${stall[3]})` : '';
  const place = `Number ${position + 1}, at cycle ${region.issueCycles[position]}${waited}.`;
  return [heading, ...[place, ...(region.reasons?.[position].why ?? [])].map((text) => sentence(view, text))];
}

function instructionDetails(view: View, line: number, side: number): HTMLElement[] {
  const [text, , source] = view.fn.instrs[line];
  // The input has no reasons of its own, so its edges are those of the other side.
  const explained = [view.sides[side], view.sides[1 - side]].find((s) => s.region.reasons && s.positions.has(line));
  const reasons = explained?.region.reasons?.[explained.positions.get(line) ?? 0];
  return [
    html('h2', {}, [`Line ${line} `, small(source ?? '')]),
    html('pre', {}, [text]),
    ...placeOn(view, 0, line),
    ...placeOn(view, 1, line),
    ...(explained && reasons ? edgeList(view, explained, 'It comes after', reasons.after) : []),
    ...(explained && reasons ? edgeList(view, explained, 'It comes before', reasons.before) : []),
  ];
}

/** The reasons of the selected instruction, above what happened to the region as a whole. */
export function detailsPanel(view: View): HTMLElement {
  const invitation = html('p', { class: 'muted' }, [
    'Select an instruction, in a list or a plot, to see why it is there.',
  ]);
  const details = html('section', { class: 'card', id: 'details', 'aria-live': 'polite' }, [invitation]);
  view.onSelect(({ line, side }) => {
    const hadFocus = details.contains(document.activeElement);
    details.replaceChildren(...instructionDetails(view, line, side));
    if (hadFocus) details.querySelector('a')?.focus();
  });
  const { order, region } = view.sides.findLast((side) => side.region.story) ?? view.sides[1];
  const story = (region.story ?? []).flatMap(({ heading, items }) => [
    html('h3', {}, [heading]),
    ...items.map((item) => sentence(view, item)),
  ]);
  const history = html('section', { class: 'card' }, [html('h2', {}, [`What ${order.label} did`]), ...story]);
  return html('aside', {}, story.length > 0 ? [details, history] : [details]);
}

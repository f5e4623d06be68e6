import { html, svg } from './dom.js';
import { classOfLine, type Selection, type View } from './view.js';

/** In pixels, as in the style sheet. */
const ROW = 18;
const GUTTER = 90;
const VISIBLE_ROWS = 26;
const SPARE_ROWS = 10;

const STEPS: Readonly<Record<string, number>> = {
  ArrowUp: -1,
  ArrowDown: 1,
  PageUp: -VISIBLE_ROWS,
  PageDown: VISIBLE_ROWS,
  Home: -Infinity,
  End: Infinity,
};

const rowId = ({ line, side }: Selection): string => `row-${side}-${line}`;

function row(view: View, side: number, position: number, selected: Selection | undefined): HTMLElement {
  const { lines, issueCycles } = view.sides[side].region;
  const line = lines[position];
  const [text, letter] = view.fn.instrs[line];
  const attributes = {
    id: rowId({ line, side }),
    role: 'option',
    class: `row${selected?.line === line ? ' same' : ''}`,
    'aria-selected': String(selected?.line === line && selected.side === side),
    'aria-posinset': position + 1,
    'aria-setsize': lines.length,
    style: `top:${position * ROW}px`,
    title: text,
  };
  const element = html('div', attributes, [
    html('span', { class: 'number' }, [String(line)]),
    html('span', { class: 'number' }, [`@${issueCycles[position]}`]),
    html('b', { class: classOfLine(view.fn, line) }, [letter]),
    html('span', { class: 'text' }, [text]),
  ]);
  element.addEventListener('click', () => view.select(line, side));
  return element;
}

function link({ fn, sides }: View, line: number, isSelected: boolean): SVGElement[] {
  const [from, to] = sides.map(({ positions }) => ((positions.get(line) ?? Number.NaN) + 0.5) * ROW);
  if (Number.isNaN(from + to)) return [];
  const d = `M0 ${from}C${GUTTER / 2} ${from} ${GUTTER / 2} ${to} ${GUTTER} ${to}`;
  return [svg('path', { d, class: `move ${classOfLine(fn, line)}${isSelected ? ' same' : ''}` })];
}

function afterKey({ sides }: View, key: string, selected: Selection | undefined): Selection | undefined {
  const side = key === 'ArrowLeft' ? 0 : key === 'ArrowRight' ? 1 : key in STEPS ? (selected?.side ?? 1) : undefined;
  if (side === undefined) return undefined;
  const { positions, region } = sides[side];
  const position = (positions.get(selected?.line ?? 0) ?? -1) + (STEPS[key] ?? 0);
  const line = region.lines[Math.max(0, Math.min(region.lines.length - 1, position))];
  return line === undefined ? undefined : { line, side };
}

/** The two orders, with each instruction linked to its twin. Only the rows in sight exist. */
export function orderLists(view: View): HTMLElement {
  const length = Math.max(...view.sides.map(({ region }) => region.lines.length));
  const columns = view.sides.map(({ order }) => html('div', { role: 'group', 'aria-label': order.label }));
  const links = svg('svg', { width: GUTTER, height: length * ROW, 'aria-hidden': 'true' });
  const attributes = {
    class: 'orders',
    role: 'listbox',
    tabindex: 0,
    'aria-label': 'Instructions',
    style: `max-height:${VISIBLE_ROWS * ROW}px`,
  };
  const list = html('div', attributes, [html('div', {}, [columns[0], links, columns[1]])]);
  let selected: Selection | undefined;

  function draw(): void {
    const first = Math.max(0, Math.floor(list.scrollTop / ROW) - SPARE_ROWS);
    const linked = new Set<number>();
    for (const [side, { region }] of view.sides.entries()) {
      const lines = region.lines.slice(first, first + VISIBLE_ROWS + 2 * SPARE_ROWS);
      for (const line of lines) linked.add(line);
      columns[side].replaceChildren(...lines.map((_, i) => row(view, side, first + i, selected)));
    }
    links.replaceChildren(...[...linked].flatMap((line) => link(view, line, line === selected?.line)));
  }

  list.addEventListener('scroll', draw);
  list.addEventListener('keydown', (event) => {
    const next = event.altKey || event.metaKey ? undefined : afterKey(view, event.key, selected);
    if (next === undefined) return;
    event.preventDefault();
    view.select(next.line, next.side);
  });
  view.onSelect((selection) => {
    selected = selection;
    const top = (view.sides[selection.side].positions.get(selection.line) ?? 0) * ROW;
    const isInSight = top >= list.scrollTop && top + ROW <= list.scrollTop + list.clientHeight;
    if (!isInSight) list.scrollTop = top - list.clientHeight / 2;
    list.setAttribute('aria-activedescendant', rowId(selection));
    draw();
  });
  draw();
  return list;
}

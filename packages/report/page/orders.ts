import type { Selection } from './address.js';
import { card, html, small, svg } from './dom.js';
import { isPaired } from './twins.js';
import { classOfLine, keyOf, selectedOn, type View } from './view.js';

/** In pixels, as in the style sheet. */
export const ROW = 18;
const VISIBLE_ROWS = 26;
/** Rows are made and dropped this many at a time, so that most frames of a scroll change nothing. */
const BATCH = 6;
const WINDOW_ROWS = VISIBLE_ROWS + 3 * BATCH;

const STEPS: Readonly<Record<string, number>> = {
  ArrowUp: -1,
  ArrowDown: 1,
  PageUp: -VISIBLE_ROWS,
  PageDown: VISIBLE_ROWS,
  Home: -Infinity,
  End: Infinity,
};

const rowId = ({ line, side }: Selection): string => `row-${side}-${line}`;

/** The cycle of an instruction of MIR, and the class of a row that has none of its own. */
function cycleOf({ sides }: View, side: number, line: number): { text: string; kind: string } {
  const { region, positions } = sides[side];
  const position = positions.get(line);
  if (position === undefined) return { text: 'end', kind: 'boundary' };
  return region.lines[position] === line
    ? { text: `@${region.issueCycles[position]}`, kind: '' }
    : { text: '', kind: 'member' };
}

/** On the left and on the right. */
const CHANGE_MARKS: Readonly<Record<string, string>> = { moved: '↕↕', alone: '−+' };

function changeOf({ twins, columns }: View, side: number, line: number): string {
  if (twins === undefined || !isPaired(columns[side].instrs[line][1])) return '';
  return twins.moved[side].has(line) ? 'moved' : twins.of[side].has(line) ? '' : 'alone';
}

function row(view: View, side: number, index: number, selected: Selection | undefined): HTMLElement {
  const column = view.columns[side];
  const line = column.rows[index];
  const [text, letter] = column.instrs[line];
  const cycle = view.sides.length > 0 ? cycleOf(view, side, line) : undefined;
  const problem = column.problems?.find(([at]) => at === line)?.[1];
  const change = changeOf(view, side, line);
  const attributes = {
    id: rowId({ line, side }),
    role: 'option',
    class: `row ${cycle?.kind ?? change}${problem ? ' problem' : ''}${selectedOn(view, selected, side) === line ? ' same' : ''}`,
    'aria-selected': String(selected?.line === line && selected.side === side),
    'aria-posinset': index + 1,
    'aria-setsize': column.rows.length,
    style: `top:${index * ROW}px`,
    title: problem ?? text,
  };
  // One line of padded text is laid out several times faster than a box for each column.
  const numbers = `${String(line).padStart(5)} ${cycle ? `${cycle.text.padStart(5)} ` : ''}`;
  const element = html('div', attributes, [
    html('span', { class: 'number' }, [numbers]),
    view.twins ? html('span', { class: 'change' }, [`${CHANGE_MARKS[change]?.[side] ?? ' '} `]) : '',
    html('b', { class: classOfLine(column, line) }, [`${letter || ' '} `]),
    html('span', { class: 'text' }, [text]),
  ]);
  element.addEventListener('click', () => view.select(line, side));
  return element;
}

/** From each instruction in the window to its twin. The drawing is 2 wide, and a row is 1 high. */
function links(view: View, first: number, selected: number | undefined): SVGElement {
  const { columns, sides, twins } = view;
  const [left, right] = columns.map(({ rows }) => rows.slice(first, first + WINDOW_ROWS));
  const twinOf = (side: number, line: number): number => (twins ? (twins.of[side].get(line) ?? 0) : line);
  const paths = [...new Set([...left, ...right.map((line) => twinOf(1, line))])].flatMap((line) => {
    const [from, to] = [line, twinOf(0, line)].map(
      (own, side) => (columns[side].rowOf.get(own) ?? Number.NaN) + 0.5 - first,
    );
    if (Number.isNaN(from + to) || (sides.length > 0 && cycleOf(view, 1, line).kind === 'member')) return [];
    const stays = twins && !twins.moved[0].has(line);
    const kind = `move ${classOfLine(columns[0], line)}${stays ? ' stays' : ''}${line === selected ? ' same' : ''}`;
    return svg('path', { d: `M0 ${from}C1 ${from} 1 ${to} 2 ${to}`, class: kind });
  });
  const style = `top:${first * ROW}px;height:${WINDOW_ROWS * ROW}px`;
  return svg('svg', { viewBox: `0 0 2 ${WINDOW_ROWS}`, preserveAspectRatio: 'none', style }, paths);
}

function afterKey(view: View, key: string, selected: Selection | undefined): Selection | undefined {
  const last = view.columns.length - 1;
  const side =
    key === 'ArrowLeft' ? 0 : key === 'ArrowRight' ? last : key in STEPS ? (selected?.side ?? last) : undefined;
  if (side === undefined) return undefined;
  const { rows, rowOf } = view.columns[side];
  const from =
    rowOf.get(selectedOn(view, selected, side) ?? 0) ??
    view.columns[selected?.side ?? side].rowOf.get(selected?.line ?? 0);
  const index = (from ?? -1) + (STEPS[key] ?? 0);
  const line = rows[Math.max(0, Math.min(rows.length - 1, index))];
  return line === undefined ? undefined : { line, side };
}

/** Only the rows in sight exist. */
function lists(view: View): HTMLElement {
  const length = Math.max(...view.columns.map(({ rows }) => rows.length));
  const groups = view.columns.map(({ label }) => html('div', { role: 'group', 'aria-label': label }));
  const gutter = html('div', { class: 'gutter', 'aria-hidden': 'true' });
  const attributes = {
    id: 'instructions',
    class: 'orders',
    role: 'listbox',
    tabindex: 0,
    'aria-label': 'Instructions',
  };
  const list = html('div', { ...attributes, style: `max-height:${VISIBLE_ROWS * ROW}px` }, [
    html('div', { style: `height:${length * ROW}px` }, groups.length > 1 ? [groups[0], gutter, groups[1]] : groups),
  ]);
  let selected = view.state.selection;
  /** The first row that exists, or NaN if all are out of date. */
  let drawn = Number.NaN;

  function draw(top: number): void {
    const first = Math.max(0, Math.floor(top / ROW / BATCH) - 1) * BATCH;
    if (first === drawn) return;
    for (const [side, group] of groups.entries()) {
      const rowsFrom = (from: number, to: number): HTMLElement[] =>
        view.columns[side].rows.slice(from, to).map((_, i) => row(view, side, from + i, selected));
      const kept = [...group.children].filter((_, i) => drawn + i >= first && drawn + i < first + WINDOW_ROWS);
      const start = kept.length > 0 ? Math.max(drawn, first) : first;
      for (const child of [...group.children]) if (!kept.includes(child)) child.remove();
      group.prepend(...rowsFrom(first, start));
      group.append(...rowsFrom(start + kept.length, first + WINDOW_ROWS));
    }
    if (groups.length > 1) gutter.replaceChildren(links(view, first, selectedOn(view, selected, 0)));
    drawn = first;
  }

  list.addEventListener('scroll', () => draw(list.scrollTop));
  list.addEventListener('keydown', (event) => {
    const next = event.altKey || event.metaKey ? undefined : afterKey(view, event.key, selected);
    if (next === undefined) return;
    event.preventDefault();
    view.select(next.line, next.side, 'step');
  });
  view.onSelect((selection, move) => {
    if (selection !== selected) drawn = Number.NaN;
    selected = selection;
    const index = view.columns[selection.side].rowOf.get(selection.line);
    const top = index === undefined ? list.scrollTop : index * ROW;
    const isInSight = top >= list.scrollTop && top + ROW <= list.scrollTop + list.clientHeight;
    if (!isInSight) list.scrollTop = top - list.clientHeight / 2;
    list.setAttribute('aria-activedescendant', rowId(selection));
    draw(list.scrollTop);
    if (move === 'jump' && !selection.bar) list.scrollIntoView({ block: 'nearest' });
    // The list may be taller than what is seen of it.
    if (!selection.bar && (move === 'jump' || document.activeElement === list))
      document.getElementById(rowId(selection))?.scrollIntoView({ block: 'nearest' });
  });
  draw(view.listTop);
  return list;
}

/** The instructions of each side. Each is linked to its twin. */
export function ordersCard(view: View): HTMLElement {
  const keys = view.columns.map(({ label, rows }, side) =>
    html('h3', { class: `clipped ${keyOf(view, side)}`, title: label }, [
      label,
      rows.length > 0 ? '' : small(' has nothing to match'),
    ]),
  );
  const isMir = view.sides.length > 0;
  return card(
    [
      isMir ? 'Orders ' : 'Assembly ',
      small(
        `${isMir ? 'line, cycle and instruction' : view.twins ? '↕ moved, − and + have no counterpart' : 'line and instruction'}; the arrow keys select`,
      ),
    ],
    [html('div', { class: 'order-keys' }, keys), lists(view)],
    keys.length === 1 ? 'single' : 'linked',
  );
}

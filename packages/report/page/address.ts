// What the page shows, and how that is written in its address.
import type { PageData, PageFunction } from '../src/html/page-data.js';
import { rowsOf } from './rows.js';

export interface Selection {
  readonly line: number;
  /** 0 is the left. */
  readonly side: number;
  /** The bar of a timeline by which it was selected: the plot, and which of its bars. */
  readonly bar?: `${'clocks' | 'cycles'}-${number}`;
}

/** A region of the schedule, a loop of the final code, or all of the final code. */
export interface Place {
  readonly kind: 'region' | 'loop' | 'code';
  readonly index: number;
}

export interface State {
  readonly fn: PageFunction;
  readonly place: Place;
  /** From left to right, as indices into the function's. A single compile has only one side. */
  readonly orders: readonly number[];
  readonly finals: readonly number[];
  readonly file: number;
  readonly zoom: number;
  readonly selection: Selection | undefined;
}

export const ZOOMS = [1, 4, 16, 64];

export const isSamePlace = (a: Place, b: Place): boolean => a.kind === b.kind && a.index === b.index;

export const sidesOf = ({ place, orders, finals }: State): readonly number[] =>
  place.kind === 'region' ? orders : finals;

/** The regions, and then the final code. Each kind has its costliest first. */
export function placesOf({ regions, loops, finals }: PageFunction): Place[] {
  const hasCode = finals[0]?.figures.clocks !== undefined;
  return [
    ...regions.map(({ index }): Place => ({ kind: 'region', index })),
    ...loops.map((_, index): Place => ({ kind: 'loop', index })),
    ...(hasCode ? [{ kind: 'code', index: 0 } as const] : []),
  ];
}

export function openingState(fn: PageFunction): State {
  const orders = [fn.orders.length > 2 ? 2 : 0, 1];
  const finals = fn.finals.length > 1 ? [1, 0] : [0];
  return { fn, place: placesOf(fn)[0], orders, finals, file: 0, zoom: 0, selection: undefined };
}

/** Moves to the place that holds the selected line. An instruction between regions is shown from anywhere. */
export function settle(state: State): State {
  const { fn, place, selection } = state;
  if (selection === undefined) return state;
  const { line } = selection;
  const isMir = place.kind === 'region';
  const sides = sidesOf(state);
  const side = Math.min(selection.side, sides.length - 1);
  const sizeAt = (at: Place, each: number): number => {
    const rows = rowsOf(fn, at, sides[each]);
    return rows.includes(line) ? rows.length : Infinity;
  };
  // Only the orders of MIR share their lines.
  const here = (isMir ? [side, 1 - side] : [side]).find((each) => sizeAt(place, each) < Infinity);
  if (here !== undefined) return { ...state, selection: { ...selection, side: here } };
  const [home] = placesOf(fn)
    .filter(({ kind }) => (kind === 'region') === isMir)
    .map((at) => ({ at, size: sizeAt(at, side) }))
    .filter(({ size }) => size < Infinity)
    .sort((a, b) => a.size - b.size);
  const exists = home !== undefined || (isMir && line in fn.instrs);
  return { ...state, place: home?.at ?? place, selection: exists ? { line, side } : undefined };
}

/** What is as the page opens is left out, but for the function and the place. */
export function addressOf(state: State): string {
  const { fn, place, selection } = state;
  const opening = openingState(fn);
  const fields = new URLSearchParams({ function: fn.name, [place.kind]: String(place.index) });
  for (const key of ['orders', 'finals', 'file', 'zoom'] as const) {
    const [value, usual] = [state[key], opening[key]].map((each) => [each].flat().join('-'));
    if (value !== usual) fields.set(key, value);
  }
  if (selection) fields.set('line', String(selection.line));
  if (selection && selection.side < sidesOf(state).length - 1) fields.set('side', 'left');
  if (selection?.bar) fields.set('bar', selection.bar);
  return `#${fields}`;
}

/** An address can be typed, or come from another version of the page. What does not fit this one is passed over. */
export function stateAt({ functions }: PageData, address: string): State {
  const fields = new URLSearchParams(address.slice(1));
  const fn = functions.find(({ name }) => name === fields.get('function')) ?? functions[0];
  const opening = openingState(fn);
  const indices = (key: string, among: readonly unknown[], usual: readonly number[]): readonly number[] => {
    const given = fields.get(key)?.split('-').map(Number);
    return given?.length === usual.length && given.every((index) => index in among) ? given : usual;
  };
  const line = Number(fields.get('line'));
  const bar = fields.get('bar')?.match(/^(clocks|cycles)-\d+$/)?.[0] as Selection['bar'];
  return settle({
    fn,
    place: placesOf(fn).find(({ kind, index }) => fields.get(kind) === String(index)) ?? opening.place,
    orders: indices('orders', fn.orders, opening.orders),
    finals: indices('finals', fn.finals, opening.finals),
    file: indices('file', fn.files, [0])[0],
    zoom: indices('zoom', ZOOMS, [0])[0],
    selection: line > 0 ? { line, side: fields.get('side') === 'left' ? 0 : 1, bar } : undefined,
  });
}

/** Which bar of this plot is selected, if any is. */
export const barOf = ({ bar, side }: Selection, plot: string, plotted: number): number | undefined =>
  side === plotted && bar?.startsWith(plot) ? Number(bar.split('-')[1]) : undefined;

import type { PageFinal, PageFunction, PageInstrs, PageLoop, PageOrder, PageRegion } from '../src/html/page-data.js';
import { FOLD } from '../src/text/words.js';
import { addressOf, type Selection, type State, sidesOf } from './address.js';
import { type Child, fold, html } from './dom.js';
import { loopAt, rowsOf } from './rows.js';
import { type Twins, twinsOf } from './twins.js';

/** One list of instructions on show. */
export interface Column {
  readonly label: string;
  readonly instrs: PageInstrs;
  /** Lines, from the top. */
  readonly rows: readonly number[];
  /** By line. */
  readonly rowOf: ReadonlyMap<number, number>;
  /** The loop that these are in, on a GPU. */
  readonly loop: PageLoop | undefined;
  readonly problems?: PageFinal['problems'];
}

/** What the scheduler knows of a column. */
export interface Side {
  readonly order: PageOrder;
  readonly region: PageRegion;
  /** By line. The members of a bundle have its position. */
  readonly positions: ReadonlyMap<number, number>;
}

/** `step` leaves nothing in the history, and `jump` scrolls to the list, or to the selected bar. */
export type Move = 'click' | 'step' | 'jump';

export type Go = (change: Partial<State>, move?: Move) => void;

/** One place in one or two versions. */
export interface View {
  readonly state: State;
  readonly fn: PageFunction;
  readonly columns: readonly Column[];
  /** One for each column of a region; none for final code. */
  readonly sides: readonly Side[];
  /** Of two versions of final code. Two orders of MIR share their lines. */
  readonly twins?: Twins;
  /** How far the lists are about to be scrolled, in pixels. */
  readonly listTop: number;
  readonly go: Go;
  /** Goes to another place if the line is there. */
  select(line: number, side: number, move?: Move, bar?: Selection['bar']): void;
  onSelect(listener: Listener): void;
}

export type Listener = (selection: Selection, move: Move) => void;

function sideOf({ members }: PageFunction, order: PageOrder, index: number): Side {
  const region = order.regions[index];
  const positions = region.lines.flatMap((line, position) =>
    [line, ...(members[line] ?? [])].map((each) => [each, position] as const),
  );
  return { order, region, positions: new Map(positions) };
}

export function makeView(state: State, go: Go, onSelect: View['onSelect'], listTop: number): View {
  const { fn, place } = state;
  const sides = place.kind === 'region' ? state.orders.map((order) => sideOf(fn, fn.orders[order], place.index)) : [];
  const columns = sidesOf(state).map((version, at): Column => {
    const rows = rowsOf(fn, place, version);
    const rowOf = new Map(rows.map((line, row) => [line, row]));
    if (sides.length === 0) return { ...fn.finals[version], rows, rowOf, loop: loopAt(fn, place, version) };
    const { order, region } = sides[at];
    return { label: order.label, instrs: fn.instrs, rows, rowOf, loop: order.loops[region.loop ?? -1] };
  });
  const select: View['select'] = (line, side, move, bar) => go({ selection: { line, side, bar } }, move);
  const twins = sides.length === 0 && columns.length > 1 ? twinsOf(columns) : undefined;
  return { state, fn, columns, sides, twins, listTop, go, select, onSelect };
}

/** The selected line as one side has it. */
export const selectedOn = (
  { sides, twins }: View,
  selection: Selection | undefined,
  side: number,
): number | undefined =>
  !selection || sides.length > 0 || selection.side === side
    ? selection?.line
    : twins?.of[selection.side].get(selection.line);

const KIND_CLASSES: Readonly<Record<string, string>> = {
  M: 'matrix',
  G: 'load',
  K: 'load',
  L: 'load',
  S: 'store',
  E: 'store',
  A: 'store',
  R: 'lds-read',
  X: 'lds-read',
  W: 'lds-write',
  B: 'barrier',
};

/** The class that colours a letter of the interleave. */
export const classOfKind = (letter: string): string => KIND_CLASSES[letter] ?? 'other';

export const classOfLine = ({ instrs }: { instrs: PageInstrs }, line: number | undefined): string =>
  classOfKind(instrs[line ?? 0]?.[1] ?? '');

/** The class that has the colour of a side. A single column is drawn as the right one. */
export const keyOf = ({ columns }: View, side: number): string => `key side-${columns.length > 1 ? side : 1}`;

/** Plain text if the line holds no instruction. */
export function lineLink(view: View, line: number, text: string, side = view.columns.length - 1): Child {
  const instr = view.columns[side].instrs[line];
  const href = addressOf({ ...view.state, selection: { line, side } });
  return instr ? html('a', { class: 'link', href, title: instr[0] }, [text]) : text;
}

function linked(view: View, text: string, side?: number): Child[] {
  const parts = text.split(/(\bline \d+|(?<=\blines (?:\d+, )*)\d+)/);
  return parts.map((part, i) => (i % 2 ? lineLink(view, Number(part.replace('line ', '')), part, side) : part));
}

/** A paragraph in which each `line N`, and each of `lines N, M`, selects that instruction, and a folded list opens. */
export function sentence(view: View, text: string, side?: number): HTMLElement {
  const parts = text.split(FOLD);
  const children = parts.flatMap((part, i) =>
    i % 3 === 0
      ? linked(view, part, side)
      : i % 3 === 1
        ? [' ', fold(part.trim(), () => linked(view, parts[i + 1], side))]
        : [],
  );
  return html('p', {}, children);
}

import type { PageFunction, PageOrder, PageRegion } from '../src/html/page-data.js';
import { type Child, html } from './dom.js';

/** One of the two orders on show. */
export interface Side {
  readonly order: PageOrder;
  readonly region: PageRegion;
  /** By line. */
  readonly positions: ReadonlyMap<number, number>;
}

export interface Selection {
  readonly line: number;
  /** 0 is the left. */
  readonly side: number;
}

/** One region in two orders, and the instruction that is selected. */
export interface View {
  readonly fn: PageFunction;
  readonly sides: readonly Side[];
  /** Goes to another region if the line is there. */
  select(line: number, side?: number): void;
  onSelect(listener: (selection: Selection) => void): void;
}

const KIND_CLASSES: Readonly<Record<string, string>> = {
  M: 'matrix',
  G: 'load',
  K: 'load',
  S: 'store',
  E: 'store',
  R: 'lds-read',
  W: 'lds-write',
  B: 'barrier',
};

/** The class that colours a letter of the interleave. */
export const classOfKind = (letter: string): string => KIND_CLASSES[letter] ?? 'other';

export const classOfLine = ({ instrs }: PageFunction, line: number | undefined): string =>
  classOfKind(line === undefined ? '' : instrs[line][1]);

export function lineLink(view: View, line: number, text: string): HTMLElement {
  const link = html('a', { class: 'link', href: '#', title: view.fn.instrs[line][0] }, [text]);
  link.addEventListener('click', (event) => {
    event.preventDefault();
    view.select(line);
  });
  return link;
}

/** A paragraph in which each `line N` selects that instruction. */
export function sentence(view: View, text: string): HTMLElement {
  const parts = text.split(/(line \d+)/).map((part, i): Child => {
    const line = Number(part.slice('line '.length));
    return i % 2 === 1 && line in view.fn.instrs ? lineLink(view, line, part) : part;
  });
  return html('p', {}, parts);
}

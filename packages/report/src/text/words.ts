import type { InstrRef } from '../instructions.js';

/** How many items of a list a short answer shows. */
export const FEW = 3;

export const count = (n: number, noun: string): string => `${n} ${noun}${n === 1 ? '' : 's'}`;

/** Whole clocks, but for small figures. */
export const clocksText = (clocks: number): string => String(clocks < 100 ? clocks : Math.round(clocks));

export const named = ({ line, opcode }: InstrRef): string => `line ${line} (${opcode})`;

/** The first few items, and how many are left. */
export function someOf(items: readonly (string | number)[], shown: number, total = items.length): string {
  const first = items.slice(0, shown);
  return first.join(', ') + (total > first.length ? ` and ${total - first.length} more` : '');
}

/** Writes a list of which only the first few must be in sight. */
export type Lister = typeof someOf;

/** The marks around what `folded` hides: how many, and then the items. */
export const FOLD = /\cB(.*?)\cC(.*?)\cD/;

/** For a page, on which the rest opens. */
export const folded: Lister = (items, shown, total = items.length) =>
  items.length <= shown
    ? someOf(items, shown, total)
    : `${items.slice(0, shown).join(', ')}\x02 and ${total - shown} more\x03, ${someOf(items.slice(shown), Infinity, total - shown)}\x04`;

export const indent = (lines: readonly string[]): string[] => lines.map((line) => (line ? `  ${line}` : ''));

/** Lines up columns. Those in `leftColumns` go to the left. */
export function table(rows: readonly (readonly (string | number)[])[], leftColumns: readonly number[]): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, String(cell).length);
  }
  const pad = (cell: string | number, column: number): string =>
    leftColumns.includes(column) ? String(cell).padEnd(widths[column]) : String(cell).padStart(widths[column]);
  return rows.map((row) => row.map(pad).join('  ').trimEnd());
}

/** Joins lines. Names from the input can hold control characters, which a terminal would obey. */
export const joinLines = (lines: readonly string[]): string =>
  lines.map((line) => `${line.replace(/\p{Cc}/gu, '\ufffd')}\n`).join('');

const TEXT_WIDTH = 48;

/** An instruction's text, for a table. */
export const shortened = (text: string): string =>
  text.length > TEXT_WIDTH ? `${text.slice(0, TEXT_WIDTH - 1)}…` : text;

// Pairs the instructions of two versions of final code, whose lines and registers may all differ.
import type { PageInstrs } from '../src/html/page-data.js';

interface Listing {
  readonly instrs: PageInstrs;
  readonly rows: readonly number[];
}

export interface Twins {
  /** For each side, by line: the line of its counterpart. */
  readonly of: readonly ReadonlyMap<number, number>[];
  /** For each side: the fewest lines that must be moved to give the other's order. */
  readonly moved: readonly ReadonlySet<number>[];
}

const REGISTER = /\b([vsa])(?:(\d+)|\[(\d+):(\d+)\])/g;
const HAS_NO_RESULT = /^(\w+_store|ds_write|s_(cmp|bitcmp|cbranch|branch|set)|v_cmpx|exp)/;

/** Labels and waits belong to their place, and do not move. */
export const isPaired = (kind: string): boolean => kind !== '' && kind !== '.';

const unitsOf = ([, file, only, first = only, last = only]: readonly string[]): string[] =>
  Array.from({ length: Number(last) - Number(first) + 1 }, (_, at) => `${file}${Number(first) + at}`);

/** For each instruction, ways to know it, the surest first. `numbers` gives equal computations equal numbers. */
function keysOf({ instrs, rows }: Listing, numbers: Map<string, number>): Map<number, string[]> {
  const values = new Map<string, number>();
  const keys = new Map<number, string[]>();
  for (const line of rows) {
    const [text, kind] = instrs[line];
    const shape = text.replace(REGISTER, '$1');
    const operands = [...text.matchAll(REGISTER)].map(unitsOf);
    const result = HAS_NO_RESULT.test(text) ? [] : (operands.shift() ?? []);
    const computation = `${shape} ${operands.map((units) => units.map((unit) => values.get(unit)))}`;
    if (!numbers.has(computation)) numbers.set(computation, numbers.size);
    const value = numbers.get(computation) as number;
    for (const unit of result) values.set(unit, value);
    if (isPaired(kind)) keys.set(line, [`${value} ${text}`, `${value}`, text, shape, text.split(' ')[0]]);
  }
  return keys;
}

/** Those that are not in a longest rising subsequence. */
function outOfOrder(places: readonly number[]): Set<number> {
  const ends: number[] = [];
  const previous = places.map((place, at) => {
    const length = ends.findLastIndex((end) => places[end] < place) + 1;
    ends[length] = at;
    return ends[length - 1];
  });
  const rest = new Set(places);
  for (let at = ends.at(-1); at !== undefined; at = previous[at]) rest.delete(places[at]);
  return rest;
}

export function twinsOf(listings: readonly Listing[]): Twins {
  const numbers = new Map<string, number>();
  const [left, right] = listings.map((listing) => keysOf(listing, numbers));
  const of = [new Map<number, number>(), new Map<number, number>()];
  for (const level of left.values().next().value?.keys() ?? []) {
    const waiting = new Map<string, number[]>();
    for (const [line, keys] of [...left].reverse()) {
      if (!of[0].has(line) && !waiting.get(keys[level])?.push(line)) waiting.set(keys[level], [line]);
    }
    for (const [line, keys] of right) {
      const twin = of[1].has(line) ? undefined : waiting.get(keys[level])?.pop();
      if (twin === undefined) continue;
      of[0].set(twin, line);
      of[1].set(line, twin);
    }
  }
  const moved = outOfOrder([...right.keys()].flatMap((line) => of[1].get(line) ?? []));
  return { of, moved: [moved, new Set([...moved].map((line) => of[0].get(line) as number))] };
}

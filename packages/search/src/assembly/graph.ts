// What must stay in order in a block of assembly.
import { Queue, Space, type Span } from '@ms/assembly/internal';
import { type Body, COUNTERS, type Item, queueOf } from './body.js';

/** `result`: the later one reads a register that the earlier writes. `ended`: it waits for its end for another reason. */
export type Reason = 'result' | 'ended' | 'order';

/** By place in the order that it was built from. All edges lead forward. */
export type Graph = readonly ReadonlyMap<number, Reason>[];

export const registersIn = (spans: readonly Span[]): number[] =>
  spans.flatMap(({ first, count }) => Array.from({ length: count }, (_, at) => first + at));

/** The spaces of memory count as registers below 0, and so does the priority, which every instruction reads. */
const PRIORITY = -4;
const spacesIn = (bits: number): number[] => [Space.lds, Space.memory].filter((it) => bits & it).map((it) => -it);

export function graphOf(order: readonly Item[], { atEnd }: Body): Graph {
  const successors = order.map(() => new Map<number, Reason>());
  const connect = (from: number | undefined, to: number, reason: Reason): void => {
    if (from === undefined || from === to) return;
    if ((successors[from].get(to) ?? 'order') === 'order') successors[from].set(to, reason);
  };
  const places = new Map(order.map(({ index }, place) => [index, place]));
  const writers = new Map<number, number>();
  const readers = new Map<number, number[]>();
  order.forEach(({ instruction: { opcode }, effects, reads, writes, needs }, place) => {
    const isPinned = effects.role === 'fixed' || opcode.name === 's_setprio';
    for (const cell of [...registersIn(reads), ...spacesIn(effects.loads), PRIORITY]) {
      connect(writers.get(cell), place, cell >= 0 ? 'result' : 'order');
      if (!readers.get(cell)?.push(place)) readers.set(cell, [place]);
    }
    for (const cell of [...registersIn(writes), ...spacesIn(effects.stores), ...(isPinned ? [PRIORITY] : [])]) {
      for (const other of [writers.get(cell), ...(readers.get(cell) ?? [])]) connect(other, place, 'order');
      writers.set(cell, place);
      readers.delete(cell);
    }
    for (const index of needs.flatMap(({ accesses }) => accesses)) connect(places.get(index), place, 'ended');
  });
  // The waits of other blocks count the accesses that outlast this one, so those stay last and in their order.
  for (const counter of COUNTERS) {
    const ended = new Set(atEnd.find((need) => need.counter === counter)?.accesses);
    let earlier: number[] = [];
    order.forEach((item, place) => {
      if (queueOf(item, counter) !== Queue.main) return;
      if (!ended.has(item.index)) {
        for (const other of earlier) connect(other, place, 'order');
        earlier = [];
      }
      earlier.push(place);
    });
  }
  return successors;
}

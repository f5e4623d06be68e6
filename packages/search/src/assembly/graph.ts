// What must stay in order in a block of assembly.
import { Queue, Space, type Span } from '@ms/assembly/internal';
import { type Body, COUNTERS, type Item, queueOf } from './body.js';

/** `result`: the later one reads a register that the earlier writes. `ended`: it waits for its end for another reason. */
export type Reason = 'result' | 'ended' | 'order';

/** By place in the order that it was built from. All edges lead forward. */
export type Graph = readonly ReadonlyMap<number, Reason>[];

export function registersIn(spans: readonly Span[], registers: number[] = []): number[] {
  for (const { first, count } of spans) for (let at = 0; at < count; at++) registers.push(first + at);
  return registers;
}

/** What keeps its side of each `s_setprio`. No result depends on a priority, so this only keeps what the author meant. */
export enum Pinned {
  all,
  matrixWork,
  barriers,
}

/** The spaces of memory count as registers below 0, and so do the priority and the end of the block. */
const PRIORITY = -4;
const END = -5;
const spacesIn = (bits: number): number[] => [Space.lds, Space.memory].filter((it) => bits & it).map((it) => -it);

export function graphOf(order: readonly Item[], { atEnd }: Body, pinned = Pinned.all): Graph {
  const successors = order.map(() => new Map<number, Reason>());
  const connect = (from: number | undefined, to: number, reason: Reason): void => {
    if (from === undefined || from === to) return;
    if ((successors[from].get(to) ?? 'order') === 'order') successors[from].set(to, reason);
  };
  const places = new Map(order.map(({ index }, place) => [index, place]));
  const writers = new Map<number, number>();
  const readers = new Map<number, number[]>();
  order.forEach(({ instruction: { opcode, results }, effects, reads, needs }, place) => {
    const isPinned = pinned === Pinned.all || opcode.is.barrier || (pinned === Pinned.matrixWork && opcode.is.mfma);
    const sets = effects.role === 'fixed' ? [END] : opcode.name === 's_setprio' ? [PRIORITY] : [];
    for (const cell of registersIn(reads, [...spacesIn(effects.loads), END, ...(isPinned ? [PRIORITY] : [])])) {
      connect(writers.get(cell), place, cell >= 0 ? 'result' : 'order');
      if (!readers.get(cell)?.push(place)) readers.set(cell, [place]);
    }
    for (const cell of registersIn(results, [...spacesIn(effects.stores), ...sets])) {
      connect(writers.get(cell), place, 'order');
      for (const other of readers.get(cell) ?? []) connect(other, place, 'order');
      writers.set(cell, place);
      readers.delete(cell);
    }
    for (const { accesses } of needs) for (const index of accesses) connect(places.get(index), place, 'ended');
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

/** Adds to some places all that must come before them. */
export function withAncestors(graph: Graph, places: Set<number>, from = 0): Set<number> {
  for (let place = Math.max(...places); place >= from; place--)
    for (const next of graph[place].keys()) if (places.has(next)) places.add(place);
  return places;
}

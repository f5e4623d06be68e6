// The waits that a new order needs for memory order, and for the loads of its own block. The rest are left to the repair.
import type { AssemblyFunction } from '@ms/assembly/internal';
import { capacityOf, noLimits, printWait, Queue } from '@ms/assembly/internal';
import { type Body, COUNTERS, type Item, type Need, queueOf } from './body.js';
import { registersIn } from './graph.js';

/** The items, with the text of a wait wherever one is needed. */
export function withWaits(order: readonly Item[], { atEnd }: Body, { subtarget }: AssemblyFunction): (Item | string)[] {
  // The accesses that end in order count from 1, so those from before the block have 0 and below.
  const states = new Map(
    COUNTERS.map((counter) => [
      counter as number,
      { numbers: new Map<number, number>(), ended: -Infinity, isDrained: false },
    ]),
  );
  const lines: (Item | string)[] = [];
  const satisfy = (needs: readonly Need[]): void => {
    const limits = noLimits();
    for (const { counter, accesses, earlier, drains } of needs) {
      const state = states.get(counter);
      if (state === undefined) continue;
      const { numbers } = state;
      const mustDrain = drains && !state.isDrained;
      const last = mustDrain
        ? numbers.size
        : Math.max(-earlier, ...accesses.map((index) => numbers.get(index) ?? -Infinity));
      if (last <= state.ended && !mustDrain) continue;
      limits[counter] = numbers.size - last;
      state.ended = last;
      state.isDrained ||= limits[counter] === 0;
    }
    // A full counter waits by itself.
    const held = limits.map((limit, counter) => (limit < capacityOf(counter, subtarget) ? limit : Infinity));
    const wait = printWait('s_waitcnt', held, subtarget);
    if (wait !== undefined) lines.push(wait);
  };
  /** By register: what a reader needs. */
  const loaded = new Map<number, Need>();
  for (const item of order) {
    const { sources, results, opcode } = item.instruction;
    // Two loads may fill the halves of one register with no wait between them.
    const own = opcode.is.half ? [] : registersIn(sources).flatMap((register) => loaded.get(register) ?? []);
    satisfy([...(item.effects.role === 'fixed' ? atEnd : item.needs), ...own]);
    lines.push(item);
    const counter = COUNTERS.find((each) => queueOf(item, each) === Queue.main);
    for (const register of registersIn(results)) {
      if (counter === undefined) loaded.delete(register);
      else loaded.set(register, { counter, accesses: [item.index], earlier: Infinity, drains: false });
    }
    for (const [counter, state] of states) {
      if (queueOf(item, counter) === Queue.main) state.numbers.set(item.index, state.numbers.size + 1);
      if (queueOf(item, counter) === Queue.any) state.isDrained = false;
    }
  }
  if (order.at(-1)?.effects.role !== 'fixed') satisfy(atEnd);
  return lines;
}

// The waits that a new order needs for memory order, and for the loads of its own block. The rest are left to the repair.
import type { AssemblyFunction } from '@ms/assembly/internal';
import { capacityOf, noLimits, printWait, Queue } from '@ms/assembly/internal';
import { type Body, COUNTERS, type Item, type Need, queueOf } from './body.js';
import { registersIn } from './graph.js';

/** By register: what a reader needs. */
type Loaded = ReadonlyMap<number, Need>;

/** The items, with the text of a wait wherever one is needed. */
export function withWaits(order: readonly Item[], body: Body, fn: AssemblyFunction): (Item | string)[] {
  const { lines, leaving } = oneTrip(order, body, fn, new Map());
  const endsInWait = lines.slice(-2).some((line) => typeof line === 'string');
  // The waits for the loads of the trip before may make one at the end needless.
  const looksAgain = endsInWait && leaving.size > 0 && fn.blocks[body.block].successors.includes(body.block);
  return looksAgain ? oneTrip(order, body, fn, leaving).lines : lines;
}

/** `entering` and `leaving` are of the loads that are under way at either end of the block. */
function oneTrip(order: readonly Item[], { atEnd }: Body, { subtarget }: AssemblyFunction, entering: Loaded) {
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
  const loaded = new Map(entering);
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
  const leaving = new Map<number, Need>();
  for (const [register, need] of loaded) {
    const state = states.get(need.counter);
    const number = state?.numbers.get(need.accesses[0]);
    if (state && number && number > state.ended)
      leaving.set(register, { ...need, accesses: [], earlier: state.numbers.size - number });
  }
  return { lines, leaving };
}

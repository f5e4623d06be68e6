import type { Registers } from '@ms/regpressure/internal';
import type { Ends, StepTable } from '@ms/timing/internal';

/** Lists of integers by index, end to end: list `i` is `items` from `start[i]` up to `start[i + 1]`. */
export interface Lists {
  readonly start: Int32Array;
  readonly items: Int32Array;
}

export function packLists(lists: readonly (readonly number[])[]): Lists {
  const start = new Int32Array(lists.length + 1);
  for (let i = 0; i < lists.length; i++) start[i + 1] = start[i] + lists[i].length;
  const items = new Int32Array(start[lists.length]);
  for (let i = 0; i < lists.length; i++) items.set(lists[i], start[i]);
  return { start, items };
}

/** One region, reduced to what decides its legal orders and their pressure. Nodes count from 0 in the order of the input. */
export interface Orders {
  readonly size: number;
  /** The binding dependences, each once. */
  readonly preds: Lists;
  readonly succs: Lists;

  /** Live before the first node. */
  readonly entry: Registers;
  /** What each node defines that is read later. */
  readonly defined: Int32Array;
  /** What it needs only while it runs: results that nothing reads, and operands that a result may not overwrite. */
  readonly transient: Int32Array;
  /** The values that each node reads, leaving out those that outlive the region. */
  readonly reads: Lists;
  readonly readers: Lists;
  /** The `Registers` of each value. */
  readonly weights: Int32Array;
}

/** A region of GPU code, with what decides its length too. */
export interface Problem extends Orders {
  /** Its nodes are the steps of the stretch. */
  readonly stepTable: StepTable;
  readonly ends: Ends;
  /** The clocks of one simple instruction. */
  readonly tick: number;
}

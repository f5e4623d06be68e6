// What the code around a stretch does to it: results that arrive late, and accesses that are waited for after its end.
import type { Instr } from '@ms/targets';
import { Pipe } from '../cost.js';
import type { LoopNest } from '../loops.js';
import type { MirOp } from '../mir/lower.js';
import type { CodeTimer, Order } from '../mir/timer.js';
import { type Assumptions, latencyOf, membersOf, Need, postsOf, type StepTable, stepOf } from './steps.js';

/** A deadline is three consecutive items. */
export const DEADLINE_FIELDS = 3;

export interface Ends {
  /** By step: the earliest that it can start. */
  readonly releases: Int32Array;
  /**
   * The stretch is not over until so many clocks after a step is done or, for `-Need`, after a counter's accesses end.
   * The third item is -1 or, in a loop, the step that waits in the next iteration: the time before that is deducted.
   */
  readonly deadlines: Int32Array;
}

/** Where a stretch is: from `start` up to `end` in a block of `order`. */
export interface Place {
  readonly order: Order;
  readonly nest: LoopNest;
  readonly block: number;
  readonly start: number;
  readonly end: number;
}

/** Code before or after the stretch, the nearest first, each with the least time between it and the stretch. */
interface Surroundings {
  readonly passed: { readonly ops: readonly MirOp[]; readonly drains: number; readonly distance: number }[];
  /** The time that it takes to come back to the stretch, if that happens. */
  readonly roundTrip: number | undefined;
}

/** In bytes. */
const WIDEST_LOAD = 1024;

/** Beyond this many latencies of a load, nothing can matter. */
const HORIZON = 2;

/** Follows the path that stays in the deepest loop, and otherwise the layout. `direction` is 1 or -1. */
function surroundings(place: Place, direction: number, timer: CodeTimer, assumed: Assumptions): Surroundings {
  const { order, nest } = place;
  const passed: Surroundings['passed'] = [];
  const busy = [0, 0, 0];
  const horizon = HORIZON * assumed.caution * timer.machine.loadLatency(WIDEST_LOAD, 'plain');
  const seen = new Set<number>();
  let { block } = place;
  let at = direction > 0 ? place.end : place.start - 1;
  for (let distance = 0; distance < horizon; ) {
    if (block === place.block && seen.size > 0 && at === (direction > 0 ? place.start : place.end - 1)) {
      return { passed, roundTrip: distance };
    }
    if (at < 0 || at >= order[block].length) {
      const from = block;
      const depthOf = (other: number): number => nest.innermost[other]?.depth ?? 0;
      const { successors, predecessors } = timer.code.blocks[block];
      [block] = (direction > 0 ? successors : predecessors)
        .filter((other) => !seen.has(other))
        .sort((a, b) => depthOf(b) - depthOf(a) || Math.abs(a - from) - Math.abs(b - from));
      if (block === undefined) break;
      seen.add(block);
      at = direction > 0 ? 0 : order[block].length - 1;
      continue;
    }
    const ops = timer.lowering.opsOf(order[block][at]);
    const { issue, hold, pipe, service, drains } = stepOf(ops, timer, assumed);
    passed.push({ ops, drains, distance });
    busy[0] += issue;
    busy[1] += hold;
    if (pipe === Pipe.matrix) busy[2] += service;
    distance = Math.max(...busy);
    at += direction;
  }
  return { passed, roundTrip: undefined };
}

/** Counters share maps with registers, under negative keys. */
const counterKeys = (bits: number): number[] => [Need.memory, Need.local].flatMap((need) => (bits & need ? -need : []));

/** Who first needs each register or counter. */
class FirstUses extends Map<number, readonly [distance: number, step: number]> {
  add(ops: readonly MirOp[], drains: number, distance: number, step: number): void {
    for (const key of [...counterKeys(drains), ...ops.flatMap(({ reads }) => reads)]) {
      if (!this.has(key)) this.set(key, [distance, step]);
    }
  }
}

function releasesOf(
  lowered: readonly (readonly MirOp[])[],
  stepTable: StepTable,
  before: Surroundings,
  assumed: Assumptions,
): Int32Array {
  const arrivals = new Map<number, number>();
  let drained = 0;
  for (const { ops, drains, distance } of before.passed) {
    for (const { cost, writes } of ops.toReversed()) {
      const posts = postsOf(cost.counters) & ~drained;
      const arrival = posts === 0 ? 0 : cost.service * assumed.share + latencyOf(cost, assumed) - distance;
      for (const key of [...writes, ...counterKeys(posts)]) if (!arrivals.has(key)) arrivals.set(key, arrival);
    }
    drained |= drains;
  }
  return new Int32Array(lowered.length).map((_, step) => {
    const keys = [...lowered[step].flatMap(({ reads }) => reads), ...counterKeys(stepTable.drains[step])];
    const release = keys.reduce((latest, key) => Math.max(latest, arrivals.get(key) ?? 0), 0);
    for (const { writes } of lowered[step]) for (const register of writes) arrivals.delete(register);
    return release;
  });
}

/** `instrs` are those of `stepTable`, in the order of its steps. */
export function endsOf(
  instrs: readonly Instr[],
  stepTable: StepTable,
  place: Place,
  timer: CodeTimer,
  assumed: Assumptions,
): Ends {
  const lowered = instrs.map((instr) => timer.lowering.opsOf(instr));
  const { passed, roundTrip } = surroundings(place, 1, timer, assumed);
  const uses = new FirstUses();
  for (const { ops, drains, distance } of passed) uses.add(ops, drains, distance, -1);
  /** By register: the steps of the next iteration that read this one's value. Any of them may come first. */
  const carried = new Map<number, number[]>();
  const lastWriters = new Map<number, MirOp>();
  lowered.forEach((ops, step) => {
    if (roundTrip !== undefined) uses.add([], stepTable.drains[step], roundTrip, step);
    for (const op of ops) {
      for (const register of op.reads) {
        if (!lastWriters.has(register) && !carried.get(register)?.push(step)) carried.set(register, [step]);
      }
      for (const register of op.writes) lastWriters.set(register, op);
    }
  });

  const deadlines = new Map<string, number[]>();
  const add = (from: number, clocks: number, to: number): void => {
    if (clocks > (deadlines.get(`${from} ${to}`)?.[1] ?? -Infinity)) deadlines.set(`${from} ${to}`, [from, clocks, to]);
  };
  for (const [key, [distance, step]] of uses) if (key < 0) add(key, -distance, step);
  lowered.forEach((ops, step) => {
    membersOf(ops, step, assumed).forEach(({ early }, index) => {
      const { cost, writes } = ops[index];
      const clocks = latencyOf(cost, assumed) - early;
      for (const register of cost.counters === 0 ? [] : writes) {
        const use = uses.get(register);
        if (lastWriters.get(register) !== ops[index]) continue;
        if (use) add(step, clocks - use[0], -1);
        else if (roundTrip !== undefined)
          for (const to of carried.get(register) ?? []) add(step, clocks - roundTrip, to);
      }
    });
  });
  return {
    releases: releasesOf(lowered, stepTable, surroundings(place, -1, timer, assumed), assumed),
    deadlines: Int32Array.from([...deadlines.values()].flat()),
  };
}

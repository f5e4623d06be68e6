import { ACCESS_COUNTERS, Counter } from '@ms/assembly/internal';
import { type Cost, isAccess, Role } from './cost.js';
import type { Machine } from './machine.js';
import type { Op } from './program.js';

/** The instructions of one iteration as flat arrays, with the fields of their {@link Cost}s as columns. */
export interface Stream extends Readonly<Record<keyof Cost, Int32Array>> {
  readonly ops: readonly Op[];
  /** What instruction `i` waits for is `needs` from `needStart[i]` up to `needStart[i + 1]`, in pairs. */
  readonly needStart: Int32Array;
  /** A counter and its limit, or `RESULT` and an instruction. One that is not earlier belongs to the iteration before. */
  readonly needs: Int32Array;
}

export const RESULT = -1;

/** No result of an ALU takes longer than this many instructions do. */
const REACH = 40;

const DRAINED = [Counter.load, Counter.store, Counter.lds, Counter.scalar, Counter.sample, Counter.bvh];

/** Whether the hardware makes a reader wait for this result, where the next slot would be too early. */
export const isInterlocked = (cost: Cost, { subtarget }: Machine): boolean =>
  subtarget.generation >= 10 && !isAccess(cost) && cost.service + cost.latency > cost.issue;

export function streamOf(allOps: readonly Op[], machine: Machine): Stream {
  const ops = allOps.filter(({ cost }) => cost.role !== Role.free);
  const size = ops.length;
  const needStart = new Int32Array(size + 1);
  const needs: number[] = [];
  const writers = new Map<number, number>();
  const tracksResults = machine.subtarget.generation >= 10;
  for (let at = -Math.min(REACH, size); at < size; at++) {
    const { reads, writes, limits, cost } = ops.at(at) as Op;
    if (at >= 0) {
      const producers = new Set(tracksResults ? reads.map((register) => writers.get(register) ?? -Infinity) : []);
      for (const from of producers) {
        if (at - from <= REACH && isInterlocked((ops.at(from) as Op).cost, machine))
          needs.push(RESULT, (from + size) % size);
      }
      limits?.forEach((limit, counter) => {
        if (limit < Infinity && counter < ACCESS_COUNTERS) needs.push(counter, limit);
      });
      if (cost.role === Role.drain) for (const counter of DRAINED) needs.push(counter, 0);
      needStart[at + 1] = needs.length;
    }
    if (tracksResults) for (const register of writes) writers.set(register, at);
  }
  const column = (key: keyof Cost): Int32Array => new Int32Array(size).map((_, at) => ops[at].cost[key]);
  return {
    ops,
    needStart,
    needs: Int32Array.from(needs),
    role: column('role'),
    port: column('port'),
    issue: column('issue'),
    hold: column('hold'),
    pipe: column('pipe'),
    service: column('service'),
    latency: column('latency'),
    counters: column('counters'),
  };
}

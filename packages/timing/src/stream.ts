import { ACCESS_COUNTERS, Counter, File } from '@ms/assembly/internal';
import { type Cost, isAccess, Port, Role } from './cost.js';
import type { Machine } from './machine.js';
import { NOTHING, type Op } from './program.js';

/** The instructions of one iteration as flat arrays, with the fields of their {@link Cost}s as columns. */
export interface Stream extends Readonly<Record<Exclude<keyof Cost, 'products' | 'bytes'>, Int32Array>> {
  readonly ops: readonly Op[];
  /** What instruction `i` waits for is `needs` from `needStart[i]` up to `needStart[i + 1]`, in pairs. */
  readonly needStart: Int32Array;
  /** A counter and its limit, or `RESULT` and an instruction. One that is not earlier belongs to the iteration before. */
  readonly needs: Int32Array;
  /** Where a second loop starts, which every other wave of a workgroup runs; the length of `ops` if there is none. */
  readonly second: number;
}

export const RESULT = -1;

/** No result of an ALU takes longer than this many instructions do. */
const REACH = 40;

const DRAINED = [Counter.load, Counter.store, Counter.lds, Counter.scalar, Counter.sample, Counter.bvh];

/** Whether the hardware makes a reader wait for this result, where the next slot would be too early. */
export const isInterlocked = (cost: Cost, { subtarget }: Machine): boolean =>
  subtarget.generation >= 10 && !isAccess(cost) && cost.service + cost.latency > cost.issue;

const isReal = ({ cost }: Op): boolean => cost.role !== Role.free;

/** A scalar instruction waits this long for an SGPR from the vector ALU, on gfx9. [ATT] */
const SGPR_LATENCY = 20;

export function streamOf(own: readonly Op[], machine: Machine, partner: readonly Op[] = []): Stream {
  const first = own.filter(isReal);
  const ops = partner.length > 0 ? [...first, ...partner.filter(isReal)] : first;
  const size = ops.length;
  const needStart = new Int32Array(size + 1);
  const needs: number[] = [];
  const writers = new Map<number, number>();
  const isRdna = machine.subtarget.generation >= 10;
  const column = (key: keyof Cost): Int32Array => {
    const values = new Int32Array(size);
    for (let at = 0; at < size; at++) values[at] = ops[at].cost[key];
    return values;
  };
  const latency = column('latency');
  for (let at = -Math.min(REACH, size); at < size; at++) {
    const { reads, writes, limits, cost } = ops.at(at) as Op;
    if (at >= 0) {
      const mayWait = isRdna || cost.port === Port.scalar || cost.role === Role.branch || cost.role === Role.jump;
      for (const from of mayWait ? new Set(reads.map((register) => writers.get(register) ?? -Infinity)) : NOTHING) {
        if (at - from > REACH) continue;
        const made = (ops.at(from) as Op).cost;
        if (!isRdna && made.role === Role.vector) latency[(from + size) % size] = SGPR_LATENCY;
        if (isRdna ? isInterlocked(made, machine) : made.role === Role.vector) needs.push(RESULT, (from + size) % size);
      }
      limits?.forEach((limit, counter) => {
        if (limit < Infinity && counter < ACCESS_COUNTERS) needs.push(counter, limit);
      });
      if (cost.role === Role.drain) for (const counter of DRAINED) needs.push(counter, 0);
      needStart[at + 1] = needs.length;
    }
    for (const register of writes) if (isRdna || register >= File.s) writers.set(register, at);
  }
  return {
    ops,
    second: first.length,
    needStart,
    needs: Int32Array.from(needs),
    role: column('role'),
    port: column('port'),
    issue: column('issue'),
    hold: column('hold'),
    pipe: column('pipe'),
    service: column('service'),
    latency,
    traffic: column('traffic'),
    counters: column('counters'),
  };
}

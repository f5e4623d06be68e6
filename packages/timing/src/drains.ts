// Loads return in order, so a wait for one is a wait for every prefetch before it.
import { Counter } from '@ms/assembly/internal';
import { Role } from './cost.js';
import type { Op } from './program.js';

const limitOf = ({ limits }: Op): number => limits?.[Counter.load] ?? Infinity;
const countsAsLoad = ({ cost }: Op): boolean => (cost.counters & (1 << Counter.load)) !== 0;
export const loadsIntoLds = ({ cost, text }: Op): boolean => cost.role === Role.load && /[_ ]lds(_| |$)/i.test(text);
const needsLds = ({ cost }: Op): boolean => [Role.ldsLoad, Role.barrier, Role.barrierSignal].includes(cost.role);

/** How many loads into LDS the wait at `at` in a loop's body completes, though nothing needs them before the next wait. */
export function drainedBy(ops: readonly Op[], at: number): number {
  if (limitOf(ops[at]) === Infinity) return 0;
  const others = [...ops.slice(at + 1), ...ops.slice(0, at)];
  const next = others.find((op) => needsLds(op) || limitOf(op) < Infinity);
  if (next && needsLds(next)) return 0;
  const inFlight: Op[] = [];
  for (const op of others) {
    if (countsAsLoad(op)) inFlight.push(op);
    else inFlight.splice(0, inFlight.length - limitOf(op));
  }
  const completed = inFlight.slice(0, Math.max(0, inFlight.length - limitOf(ops[at])));
  const needed = completed.findLastIndex((op) => !loadsIntoLds(op));
  return completed.slice(0, needed + 1).filter(loadsIntoLds).length;
}

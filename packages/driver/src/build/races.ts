import type { MachineFunction, MachineInstr, Phase } from '@ms/mir';
import { schedule } from '@ms/scheduler';
import { miscounted } from '@ms/scheduler/internal';
import { builtinStrategy } from '@ms/strategies';
import type { Target } from '@ms/targets';

/**
 * Why an order from a file may race, if it may. `read` gives a fresh copy of the function as it was before. What the
 * default order does too is no reason, since that is what would take its place.
 */
export function raceIn(
  read: () => MachineFunction,
  after: MachineFunction,
  target: Target,
  phase: Phase,
  before = read(),
): string | undefined {
  const swapped = miscounted(before, after, target);
  if (swapped.length === 0) return undefined;
  const plain = read();
  schedule(plain, target, builtinStrategy('default', { fn: plain, target, phase }), { phase, trusted: true });
  const keyOf = (pair: readonly MachineInstr[]): string => pair.map(({ line }) => line).join();
  const usual = new Set(miscounted(before, plain, target).map(keyOf));
  const [first, second] = swapped.find((pair) => !usual.has(keyOf(pair))) ?? [];
  return (
    first &&
    `it puts a ${second.opcode} of '${before.name}' before a ${first.opcode}, and a wait in the source counts on their order`
  );
}

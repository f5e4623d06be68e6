import type { MachineFunction, MachineInstr } from '@ms/mir';
import { bindFunction, type Code, type Target } from '@ms/targets';
import { WaitDependences } from '../graph/wait-dependences.js';
import { pairInstructions } from './pairing.js';

/**
 * The pairs of `before` whose order an author's wait counts on, and which its schedule `after` has the other way round.
 * No check of the final code can find these, as it takes addresses to know which access a wait is for.
 */
export function miscounted(before: MachineFunction, after: MachineFunction, target: Target): MachineInstr[][] {
  if (target.waves === undefined) return [];
  const code = bindFunction(before, target);
  const { edges } = new WaitDependences(code, true);
  if (edges.length === 0) return [];
  const scheduled = bindFunction(after, target);
  const order = new Map(scheduled.blocks.flatMap(({ instrs }) => instrs).map((instr, place) => [instr, place]));
  const pairs = pairInstructions(code, scheduled).pairs.filter(({ isCopy }) => !isCopy);
  const places = new Map(pairs.map((pair) => [pair.before.instr, order.get(pair.after.instr)]));
  return edges
    .filter(([first, second]) => Number(places.get(first)) > Number(places.get(second)))
    .map((edge) => edge.map(({ mir }) => mir));
}

/** Whether an author's wait counts on the order of some accesses. LLVM's schedulers know nothing of that. */
export const countsOnOrder = (code: Code): boolean => new WaitDependences(code, true).edges.length > 0;

import type { Code, Instr } from '@ms/targets';
import type { Allocation } from './allocator.js';

/** After allocation on GCN: one more than the highest register of each file that a stretch names. */
export function allocatedRegisters(code: Code, instrs: readonly Instr[]): Allocation {
  const counts = { sgprs: 0, vgprs: 0, agprs: 0 };
  const { start, reg } = code.mentions;
  const named = new Set<number>();
  for (const { id, isDebug } of instrs) {
    for (let at = start[id]; !isDebug && at < start[id + 1]; at++) if (reg[at] < -1) named.add(~reg[at]);
  }
  for (const physReg of named) {
    const last = /([sva]gpr)(\d+)(?:_(?:lo|hi)16)?$/.exec(code.target.registers.name(physReg));
    const file = `${last?.[1]}s` as keyof Allocation;
    if (last !== null) counts[file] = Math.max(counts[file], Number(last[2]) + 1);
  }
  return counts;
}

import { allocatedRegisters } from './allocation/allocated.js';
import { type Allocation, Allocator } from './allocation/allocator.js';
import type { Liveness } from './liveness.js';

/**
 * The registers of a GCN function's final code. Before allocation this is an estimate for its current order, with the
 * holes that LLVM's allocator leaves and as if there were no limit: what is above the limit will be spilled.
 */
export function finalRegisters(liveness: Liveness): Allocation {
  const { code } = liveness;
  const named = allocatedRegisters(code, code.instrs);
  const expected = new Allocator(liveness).allocate(
    code.blocks.map(({ instrs }) => instrs.filter(({ isDebug }) => !isDebug)),
  );
  const most = (file: keyof Allocation): number => Math.max(named[file], expected[file]);
  return { vgprs: most('vgprs'), agprs: most('agprs'), sgprs: most('sgprs') };
}

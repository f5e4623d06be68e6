// What a kernel's code says of how much of their data its workgroups share.
import type { AssemblyFunction } from '@ms/assembly/internal';
import { File, type Instruction, type Span, Special } from '@ms/assembly/internal';
import { isMatrix } from '../classify.js';
import type { Sharing } from '../machine.js';

/** The SGPRs that each of a descriptor's `user_sgpr_*` takes, before the workgroup's number. */
const USER_SGPRS = {
  private_segment_buffer: 4,
  dispatch_ptr: 2,
  queue_ptr: 2,
  kernarg_segment_ptr: 2,
  dispatch_id: 2,
  flat_scratch_init: 2,
  private_segment_size: 1,
  kernarg_preload_length: 1,
};

function workgroupIdsOf({ descriptor, subtarget }: AssemblyFunction): number[] {
  if (subtarget.features.has('architected-sgprs')) return [Special.ttmp + 7, Special.ttmp + 9];
  const field = (name: string): number | undefined => descriptor?.get(name);
  const first =
    field('user_sgpr_count') ??
    Object.entries(USER_SGPRS).reduce((sum, [name, size]) => sum + size * (field(`user_sgpr_${name}`) ?? 0), 0);
  const axes = ['x', 'y', 'z'].filter((axis) => field(`system_sgpr_workgroup_id_${axis}`) ?? axis === 'x');
  return axes.map((_, at) => File.s + first + at);
}

const covers = (spans: readonly Span[], register: number): boolean =>
  spans.some(({ first, count }) => first <= register && register < first + count);

/** In doubt, it can: a called function and an atomic counter tell workgroups apart too. */
function tellsGroupsApart(fn: AssemblyFunction, blocks: readonly (readonly Instruction[])[]): boolean {
  if (fn.descriptor === undefined || blocks.flat().some(({ opcode }) => /atomic|^s_(swap_?pc|call)/.test(opcode.name)))
    return true;
  return workgroupIdsOf(fn).some((id) => {
    const reached = new Set([0]);
    for (const block of reached) {
      const first = blocks[block].find((it) => covers(it.sources, id) || covers(it.results, id));
      if (first && covers(first.sources, id)) return true;
      if (!first) for (const next of fn.blocks[block].successors) reached.add(next);
    }
    return false;
  });
}

export function sharingOf(fn: AssemblyFunction, blocks: readonly (readonly Instruction[])[]): Sharing {
  const hasProducts = blocks.some((block) => block.some(({ opcode }) => isMatrix(opcode.name)));
  return { hasProducts, hasSameData: !tellsGroupsApart(fn, blocks) };
}

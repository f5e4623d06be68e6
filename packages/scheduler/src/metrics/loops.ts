import type { Code } from '@ms/targets';

/** By block index: how many loops hold the block. Back edges to one header count as one loop. */
export function loopDepths({ blocks }: Code): number[] {
  const depths = blocks.map(() => 0);
  const entered = blocks.map(() => -1);
  /** The last `entered` within the block's subtree of the depth-first search. */
  const left = blocks.map(() => -1);
  const stack = blocks.length === 0 ? [] : [{ block: 0, next: 0 }];
  let clock = 0;
  while (stack.length > 0) {
    const frame = stack[stack.length - 1];
    if (frame.next === 0) entered[frame.block] = clock++;
    const { successors } = blocks[frame.block];
    if (frame.next >= successors.length) {
      left[frame.block] = clock - 1;
      stack.pop();
    } else if (entered[successors[frame.next++]] < 0) {
      stack.push({ block: successors[frame.next - 1], next: 0 });
    }
  }
  const countedFor = blocks.map(() => -1);
  for (const { index: header, predecessors } of blocks) {
    const isBelow = (block: number): boolean => entered[header] <= entered[block] && entered[block] <= left[header];
    const work = predecessors.filter(isBelow);
    if (work.length > 0) work.push(header);
    for (let block = work.pop(); block !== undefined; block = work.pop()) {
      if (countedFor[block] === header) continue;
      countedFor[block] = header;
      depths[block]++;
      if (block !== header) for (const pred of blocks[block].predecessors) if (isBelow(pred)) work.push(pred);
    }
  }
  return depths;
}

const ASSUMED_TRIP_COUNT = 10;

/** Deeper loops weigh no more, so that sums stay finite. */
const MAX_WEIGHTED_DEPTH = 100;

/** How many times code is taken to run inside so many loops. */
export function loopWeight(depth: number): number {
  return ASSUMED_TRIP_COUNT ** Math.min(depth, MAX_WEIGHTED_DEPTH);
}

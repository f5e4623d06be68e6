/** A natural loop. All back edges to one header make one loop. */
export interface Loop {
  readonly header: number;
  /** Its blocks and those of the loops inside it, each after its predecessors but for back edges. */
  readonly blocks: readonly number[];
  readonly parent: Loop | undefined;
  /** 1 for an outermost loop. */
  readonly depth: number;
}

/** The loops of a function. */
export interface LoopNest {
  /** Each before those inside it and those that follow it. */
  readonly loops: readonly Loop[];
  /** By block. */
  readonly innermost: readonly (Loop | undefined)[];
  /** The blocks that can be reached, in the order of {@link Loop.blocks}. */
  readonly order: readonly number[];
}

/** Whatever has blocks that list their successors by index, with its entry first. */
export interface FlowGraph {
  readonly blocks: readonly { readonly successors: readonly number[] }[];
}

/** A depth-first search: when it entered each block, the last such time in the block's subtree, and reverse postorder. */
function search({ blocks }: FlowGraph): { entered: number[]; left: number[]; order: number[] } {
  const entered = blocks.map(() => -1);
  const left = blocks.map(() => -1);
  const order: number[] = [];
  const enter = (block: number) => ({ block, rest: blocks[block].successors.toSorted((a, b) => a - b) });
  const stack = blocks.length === 0 ? [] : [enter(0)];
  for (let clock = 0; stack.length > 0; ) {
    const { block, rest } = stack[stack.length - 1];
    if (entered[block] < 0) entered[block] = clock++;
    const next = rest.pop();
    if (next === undefined) {
      left[block] = clock - 1;
      order.push(block);
      stack.pop();
    } else if (entered[next] < 0) stack.push(enter(next));
  }
  return { entered, left, order: order.reverse() };
}

/** Loops deeper than `maxDepth` are not looked for: the time grows with the square of the depth. */
export function findLoops(graph: FlowGraph, maxDepth = Infinity): LoopNest {
  const { entered, left, order } = search(graph);
  const predecessors = graph.blocks.map((): number[] => []);
  const rank = graph.blocks.map(() => -1);
  order.forEach((block, at) => {
    rank[block] = at;
    for (const next of graph.blocks[block].successors) predecessors[next].push(block);
  });
  const loops: Loop[] = [];
  const innermost: (Loop | undefined)[] = graph.blocks.map(() => undefined);
  for (const header of order) {
    const isBelow = (block: number): boolean => entered[header] <= entered[block] && entered[block] <= left[header];
    const work = predecessors[header].filter(isBelow);
    const parent = innermost[header];
    if (work.length === 0 || parent?.depth === maxDepth) continue;
    const blocks: number[] = [];
    const loop = { header, blocks, parent, depth: (parent?.depth ?? 0) + 1 };
    for (let block: number | undefined = header; block !== undefined; block = work.pop()) {
      if (innermost[block] === loop) continue;
      innermost[block] = loop;
      blocks.push(block);
      if (block !== header) for (const before of predecessors[block]) if (isBelow(before)) work.push(before);
    }
    blocks.sort((a, b) => rank[a] - rank[b]);
    loops.push(loop);
  }
  return { loops, innermost, order };
}

/** By block index: how many loops hold the block. Back edges to one header count as one loop. */
export function loopDepths(graph: FlowGraph): number[] {
  return findLoops(graph).innermost.map((loop) => loop?.depth ?? 0);
}

export const ASSUMED_TRIPS = 10;

/** Nothing weighs more, so that sums stay finite. */
export const MAX_WEIGHT = 1e100;

/** How many times code is taken to run inside so many loops. */
export function loopWeight(depth: number): number {
  return Math.min(ASSUMED_TRIPS ** depth, MAX_WEIGHT);
}

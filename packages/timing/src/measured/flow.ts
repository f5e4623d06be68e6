// How often each edge was taken follows from how often each block ran: what enters a block leaves it.
import type { Loop } from '../loops.js';
import type { Shape } from '../shape.js';
import type { ThreadTrace } from './trace.js';

interface Edge {
  readonly from: number;
  readonly to: number;
  count?: number;
}

/** What a trace says of a function's control flow. */
export interface MeasuredFlow {
  readonly branches: Map<number, number>;
  readonly tripsByLine: Map<number, number>;
  /** Of the loops that ran. */
  readonly iterations: Map<Loop, number>;
}

const sum = (edges: readonly Edge[]): number => edges.reduce((total, { count = 0 }) => total + count, 0);

export function flowOf(shape: Shape, { counts }: ThreadTrace): MeasuredFlow {
  const { blocks } = shape.program;
  // An instruction that takes no slot has no hits.
  const runs = blocks.map(({ ops }) =>
    ops.length === 0 ? undefined : ops.reduce((most, { line }) => Math.max(most, counts.get(line)?.hits ?? 0), 0),
  );
  const out: Edge[][] = blocks.map(({ successors }, from) => successors.map((to) => ({ from, to })));
  const into = blocks.map((): Edge[] => []);
  for (const edge of out.flat()) into[edge.to].push(edge);
  for (let isNews = true; isNews; ) {
    isNews = false;
    blocks.forEach((_, block) => {
      for (const edges of block === 0 ? [out[block]] : [into[block], out[block]]) {
        const open = edges.filter(({ count }) => count === undefined);
        if (runs[block] === undefined && open.length === 0) runs[block] = sum(edges);
        const rest = (runs[block] ?? Number.NaN) - sum(edges);
        if (open.length === 0 || !(open.length === 1 ? !Number.isNaN(rest) : rest <= 0)) continue;
        for (const edge of open) edge.count = Math.max(0, rest);
        isNews = true;
      }
    });
  }

  const flow: MeasuredFlow = { branches: new Map(), tripsByLine: new Map(), iterations: new Map() };
  out.forEach((edges, block) => {
    const line = blocks[block].ops.at(-1)?.line;
    const isKnown = edges.length === 2 && edges.every(({ count }) => count !== undefined) && sum(edges) > 0;
    if (line !== undefined && isKnown) flow.branches.set(line, sum([edges[1]]) / sum(edges));
  });
  for (const loop of shape.nest.loops) {
    const iterations = runs[loop.header] ?? 0;
    if (iterations === 0) continue;
    const inside = new Set(loop.blocks);
    const entered =
      loop.header === 0
        ? Math.min(...runs.flatMap((it) => it || []))
        : sum(into[loop.header].filter(({ from }) => !inside.has(from)));
    flow.iterations.set(loop, iterations);
    if (entered > 0) flow.tripsByLine.set(shape.lineOf(loop), Math.max(1, iterations / entered));
  }
  return flow;
}

// List scheduling of a block for one wave, on a rough clock. The search varies its figures and asks the timing model.
import { Counter, Queue } from '@ms/assembly/internal';
import { Random } from '../random.js';
import { type Item, queueOf } from './body.js';
import type { Graph, Reason } from './graph.js';

/** The least and the most of each figure that decides an order. All are in clocks, but for `inertia`. */
export const KNOBS = {
  ldsLatency: [16, 320],
  memoryLatency: [0, 1600],
  /** From one access to the next of its kind; for LDS, for each dword. */
  ldsGap: [0, 16],
  memoryGap: [0, 128],
  barrier: [0, 96],
  /** How early a load is wanted that outlasts the block. */
  prefetch: [0, 4000],
  /** The clocks of urgency that each place in the given order is worth. */
  inertia: [0, 12],
  /** The stall that is taken for a more urgent instruction. */
  patience: [0, 24],
  noise: [0, 48],
} as const;

export type Knobs = Readonly<Record<keyof typeof KNOBS | 'seed', number>>;

/** A wave issues an instruction at most this often, and an MFMA's pass takes as long. */
const ISSUE = 4;
/** The wait states after an MFMA beyond its passes, before anything but the next in its chain reads the result. */
const MFMA_DRAIN = 3;

type Pipe = 'matrix' | 'lds' | 'memory' | 'other';

function pipeOf({ instruction: { opcode } }: Item): Pipe {
  return opcode.mfma ? 'matrix' : opcode.unit === 'lds' ? 'lds' : opcode.is.vmem ? 'memory' : 'other';
}

function busyTime(item: Item, knobs: Knobs): number {
  const { opcode, sources, results } = item.instruction;
  const dwords = Math.max(1, ...[...sources, ...results].map(({ count }) => count));
  return { matrix: ISSUE * (opcode.mfma?.passes ?? 0), lds: dwords * knobs.ldsGap, memory: knobs.memoryGap, other: 0 }[
    pipeOf(item)
  ];
}

function issueTime({ instruction: { opcode } }: Item, knobs: Knobs): number {
  return opcode.is.barrier ? ISSUE + knobs.barrier : opcode.is.transcendental ? 4 * ISSUE : ISSUE;
}

function latency(from: Item, to: Item, reason: Reason, knobs: Knobs): number {
  const { mfma, is } = from.instruction.opcode;
  if (reason === 'order') return ISSUE;
  if (mfma) return ISSUE * (mfma.passes + (pipeOf(to) === 'matrix' ? 0 : MFMA_DRAIN));
  if (queueOf(from, Counter.load) !== Queue.none) return knobs.memoryLatency;
  if (queueOf(from, Counter.lds) !== Queue.none) return knobs.ldsLatency;
  return is.valu && pipeOf(to) === 'matrix' ? 3 * ISSUE : ISSUE;
}

/** The longest way from each to the end, if the matrix pipe takes its work in the given order. */
function urgencies(order: readonly Item[], graph: Graph, knobs: Knobs): number[] {
  const heights = order.map(() => 0);
  let matrixWork = 0;
  for (let place = order.length - 1; place >= 0; place--) {
    const item = order[place];
    const outlasts = pipeOf(item) === 'memory' && [...graph[place].values()].every((reason) => reason === 'order');
    let height = outlasts && item.effects.loads ? knobs.prefetch : 0;
    for (const [next, reason] of graph[place])
      height = Math.max(height, heights[next] + latency(item, order[next], reason, knobs));
    if (pipeOf(item) === 'matrix') {
      height = Math.max(height, matrixWork + busyTime(item, knobs));
      matrixWork = height;
    }
    heights[place] = height;
  }
  const random = new Random(knobs.seed);
  return heights.map((height, place) => height - place * knobs.inertia + random.fraction() * knobs.noise);
}

export function listOrder(order: readonly Item[], graph: Graph, knobs: Knobs): Item[] {
  const urgency = urgencies(order, graph, knobs);
  const pipes = order.map(pipeOf);
  const blockers = order.map(() => 0);
  for (const edges of graph) for (const next of edges.keys()) blockers[next]++;
  const ready = new Set(blockers.flatMap((count, place) => (count === 0 ? [place] : [])));
  const earliest = order.map(() => 0);
  const free: Record<Pipe, number> = { matrix: 0, lds: 0, memory: 0, other: 0 };
  const result: Item[] = [];
  let now = 0;
  const startOf = (place: number): number => Math.max(now, earliest[place], free[pipes[place]]);
  while (ready.size > 0) {
    let soonest = Infinity;
    for (const place of ready) soonest = Math.min(soonest, startOf(place));
    let best = -1;
    for (const place of ready)
      if (startOf(place) <= soonest + knobs.patience && (best < 0 || urgency[place] > urgency[best])) best = place;
    const [item, start] = [order[best], startOf(best)];
    ready.delete(best);
    result.push(item);
    now = start + issueTime(item, knobs);
    free[pipes[best]] = start + busyTime(item, knobs);
    for (const [next, reason] of graph[best]) {
      earliest[next] = Math.max(earliest[next], start + latency(item, order[next], reason, knobs));
      if (--blockers[next] === 0) ready.add(next);
    }
  }
  return result;
}

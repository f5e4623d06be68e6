// List scheduling of a block for one wave, on a rough clock. The search varies its figures and asks the timing model.
import { Counter, Queue } from '@ms/assembly/internal';
import { Random } from '../random.js';
import { type Item, queueOf } from './body.js';
import { type Graph, type Reason, registersIn, withAncestors } from './graph.js';

/** The least and the most of each figure that decides an order. All are in clocks, unless they say otherwise. */
const KNOBS = {
  ldsLatency: [16, 320],
  memoryLatency: [0, 1600],
  /** From one access to the next of its kind; for LDS, for each dword. */
  ldsGap: [0, 16],
  memoryGap: [0, 128],
  barrier: [0, 96],
  /** How early a load is wanted that outlasts the block. */
  prefetch: [0, 4000],
  /** How early a read of LDS is wanted that does. */
  preread: [0, 1000],
  /** The share of its latency that is left of such an access when the next iteration starts. */
  carried: [0, 1],
  /** From 0 to 1: how much of an MFMA's urgency those before it get. With less, one that holds other work up passes them. */
  matrixOrder: [0, 1],
  /** The clocks of urgency that each place in the given order is worth. */
  inertia: [0, 12],
  /** The stall that is taken for a more urgent instruction. */
  patience: [0, 24],
  noise: [0, 48],
} as const;

export type Knobs = Readonly<Record<keyof typeof KNOBS | 'seed', number>>;

export const FIRST_KNOBS: Knobs = {
  ldsLatency: 128,
  memoryLatency: 600,
  ldsGap: 4,
  memoryGap: 32,
  barrier: 16,
  prefetch: 2000,
  preread: 300,
  carried: 0.5,
  matrixOrder: 1,
  inertia: 0,
  patience: 0,
  noise: 0,
  seed: 0,
};

export function varied(knobs: Knobs, random: Random): Knobs {
  const share = random.fraction() < 0.3 ? 1 : 0.25;
  const entries = Object.entries(KNOBS)
    .filter(() => random.fraction() < share)
    .map(([name, [least, most]]) => [name, least + (most - least) * random.fraction() ** 2]);
  return { ...knobs, ...Object.fromEntries(entries), seed: random.below(2 ** 30) };
}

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

const outlasts = ({ effects }: Item, edges: Graph[number]): boolean =>
  effects.loads !== 0 && [...edges.values()].every((reason) => reason === 'order');

/** When each has what the iteration before has loaded for it. */
function arrivals(order: readonly Item[], graph: Graph, knobs: Knobs): number[] {
  const arrival = new Map<number, number>();
  order.forEach((item, place) => {
    if (!outlasts(item, graph[place])) return;
    const clocks = knobs.carried * (pipeOf(item) === 'lds' ? knobs.ldsLatency : knobs.memoryLatency);
    for (const register of registersIn(item.instruction.results)) arrival.set(register, clocks);
  });
  return order.map(({ reads, instruction }) => {
    const clocks = Math.max(0, ...reads.map(({ first }) => arrival.get(first) ?? 0));
    for (const register of registersIn(instruction.results)) arrival.delete(register);
    return clocks;
  });
}

/** The longest way from each to the end, if the matrix pipe takes its work in the given order. */
function urgencies(order: readonly Item[], graph: Graph, knobs: Knobs): number[] {
  const heights = order.map(() => 0);
  let matrixWork = 0;
  for (let place = order.length - 1; place >= 0; place--) {
    const item = order[place];
    let height = !outlasts(item, graph[place]) ? 0 : pipeOf(item) === 'lds' ? knobs.preread : knobs.prefetch;
    for (const [next, reason] of graph[place])
      height = Math.max(height, heights[next] + latency(item, order[next], reason, knobs));
    if (pipeOf(item) === 'matrix') {
      matrixWork += busyTime(item, knobs);
      height = Math.max(height, matrixWork);
      matrixWork += knobs.matrixOrder * (height - matrixWork);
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
  const earliest = arrivals(order, graph, knobs);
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

/** Moves some instructions in a row by a distance, up if that is below 0. They take along what they may not pass. */
export function shifted(order: readonly Item[], graph: Graph, start: number, count: number, distance: number): Item[] {
  const end = Math.min(order.length, start + count);
  const [from, to] = distance < 0 ? [Math.max(0, start + distance), end] : [start, end + distance];
  const moving = new Set(Array.from({ length: end - start }, (_, at) => start + at));
  if (distance < 0) withAncestors(graph, moving, from);
  else for (const place of moving) for (const next of graph[place].keys()) if (next < to) moving.add(next);
  const part = (moves: boolean): Item[] => order.slice(from, to).filter((_, at) => moving.has(from + at) === moves);
  return [...order.slice(0, from), ...part(distance < 0), ...part(distance >= 0), ...order.slice(to)];
}

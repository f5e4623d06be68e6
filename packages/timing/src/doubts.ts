// What the code leaves open. A loop's range spans these, and an order is worth having only if it gains under them too.

import { Role } from './cost.js';
import type { Machine } from './machine.js';
import type { Stream } from './stream.js';
import type { FunctionTiming } from './timings.js';

/** `memory`: how often the caches hit, and how busy other compute units keep them. `lds`: bank conflicts. */
export type Unknown = 'memory' | 'lds' | 'queues' | 'branches';

/** The factors by which some figures may be off. */
export interface Doubt {
  readonly unknown: Unknown;
  readonly loadLatency?: number;
  /** Of the time that an access takes from L2 and memory. */
  readonly traffic?: number;
  readonly ldsLatency?: number;
  readonly ldsService?: number;
  readonly queues?: number;
}

export const DOUBTS: readonly Doubt[] = [
  { unknown: 'memory', loadLatency: 1.5, traffic: 1.5 },
  { unknown: 'memory', loadLatency: 0.55, traffic: 0.55, ldsLatency: 0.55 },
  { unknown: 'lds', ldsLatency: 2, ldsService: 1.25 },
  { unknown: 'queues', queues: 0.5 },
];

/** How many times the assumed trips a hot loop is taken to make in a long run. */
const LONG_RUN = 10;

export function doubted(stream: Stream, machine: Machine, doubt: Doubt): [Stream, Machine] {
  const { loadLatency = 1, traffic = 1, ldsLatency = 1, ldsService = 1, queues = 1 } = doubt;
  const scaled = (column: Int32Array, ofLds: number, ofMemory: number): Int32Array =>
    column.map((clocks, at) => {
      const role = stream.role[at];
      return (
        clocks *
        (role === Role.load || role === Role.store
          ? ofMemory
          : role === Role.ldsLoad || role === Role.ldsStore
            ? ofLds
            : 1)
      );
    });
  return [
    {
      ...stream,
      latency: scaled(stream.latency, ldsLatency, loadLatency),
      service: scaled(stream.service, ldsService, 1),
      traffic: scaled(stream.traffic, 1, traffic),
    },
    {
      ...machine,
      ldsQueue: Math.ceil(machine.ldsQueue * queues),
      memoryQueue: Math.ceil(machine.memoryQueue * queues),
    },
  ];
}

/** The clocks with many more trips of the innermost loops whose trips are not known, where real kernels spend them. */
export function longRunClocks({ clocks, loops }: Pick<FunctionTiming, 'clocks' | 'loops'>): number {
  const guessed = loops.filter(({ isInnermost, tripsFrom }) => isInnermost && tripsFrom === 'assumed');
  return guessed.reduce((sum, loop) => sum + (LONG_RUN - 1) * loop.weight * loop.clocks, clocks);
}

/** The figure to rank by, of clocks as estimated and then under each doubt. The first counts as much as the rest. */
export function hedged([clocks, ...underDoubt]: readonly number[]): number {
  return underDoubt.length === 0
    ? clocks
    : (clocks + underDoubt.reduce((sum, each) => sum + each, 0) / underDoubt.length) / 2;
}

import type { Liveness, LiveSet } from '@ms/regpressure';
import { type RegionGraph, type Run, type Timeline, timeline } from '@ms/scheduler';
import type { Instr } from '@ms/targets';

/** One region in one order. */
export interface RegionSnapshot {
  /** Of true dependences alone, as `measure` builds it. Its nodes are in this order. */
  readonly graph: RegionGraph;
  readonly timeline: Timeline;
  readonly liveOut: LiveSet;
}

/** A function at one moment of its scheduling. */
export interface Snapshot {
  readonly liveness: Liveness;
  /** By block, without debug instructions. */
  readonly blocks: readonly (readonly Instr[])[];
  readonly regions: readonly RegionSnapshot[];
}

/** `known` has, by index, the regions that are as they were in an earlier snapshot of the run. */
export function takeSnapshot(run: Run, known: readonly (RegionSnapshot | undefined)[] = []): Snapshot {
  return {
    liveness: run.liveness,
    blocks: run.code.blocks.map(({ instrs }) => instrs.filter((instr) => !instr.isDebug)),
    regions: run.regions.map((region) => {
      const same = known[region.index];
      if (same) return same;
      // Mutations may keep state from one graph to the next, so applying them here would change the schedule.
      const graph = run.graph(region, { mutations: [] });
      return { graph, timeline: timeline(graph), liveOut: run.liveOut(region) };
    }),
  };
}

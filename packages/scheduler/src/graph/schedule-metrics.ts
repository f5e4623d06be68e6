import { EdgeKind, type SUnit } from '@ms/dag';
import type { RegionGraph } from '../region.js';
import type { ScheduleMetrics } from '../strategy.js';

/** Measures an order of a graph's nodes; by default, the order that the graph was built from. */
export function scheduleMetrics({ dag, instrs }: RegionGraph, order?: readonly SUnit[]): ScheduleMetrics {
  const issueCycles = new Int32Array(instrs.length);
  let length = 0;
  for (let i = 0; i < instrs.length; i++) {
    const node = order === undefined ? i : order[i];
    for (let edge = dag.firstPred(node); edge >= 0; edge = dag.nextPred(edge)) {
      const pred = dag.from(edge);
      if (dag.kind(edge) === EdgeKind.data) length = Math.max(length, issueCycles[pred] + instrs[pred].latency);
    }
    issueCycles[node] = length++;
  }
  return { length, bubbles: length - instrs.length };
}

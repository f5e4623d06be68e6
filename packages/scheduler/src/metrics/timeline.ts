import type { Edge, SUnit } from '@ms/dag';
import { resourceUses } from '../picking/workload.js';
import type { RegionGraph } from '../region.js';

/** Cycles in which a node was next but could not issue. Exactly one of `edge` and `resource` is set. */
export interface Stall {
  /** May be the exit, which waits for the results that leave the region. */
  readonly node: SUnit;
  readonly cycles: number;
  /** The edge whose latency it waited for. */
  readonly edge: Edge | undefined;
  /** The busy resource, as an index into the model's list. */
  readonly resource: number | undefined;
}

/** When each instruction of an order would issue. */
export interface Timeline {
  /** By node, the exit included. */
  readonly issueCycles: readonly number[];
  readonly stalls: readonly Stall[];
  /** Until everything has issued and the results that leave the region are ready. */
  readonly cycles: number;
}

/** The unit that is free soonest. */
function firstFree(freeCycles: readonly number[]): number {
  let first = 0;
  for (let unit = 1; unit < freeCycles.length; unit++) if (freeCycles[unit] < freeCycles[first]) first = unit;
  return first;
}

/**
 * Issues an order strictly in order, on the graph's latencies and the model's issue width and resources. It is an
 * estimate for comparing orders: it knows one wave, no caches and no reordering in hardware.
 */
export function timeline(graph: RegionGraph, order?: readonly SUnit[]): Timeline {
  const { dag, instrs, exit, code } = graph;
  const { issueWidth, resources } = code.target.model;
  const freeCycles = resources.map(({ units }) => new Array<number>(units).fill(0));
  const issueCycles = new Array<number>(dag.size).fill(0);
  const stalls: Stall[] = [];
  let cycle = 0;
  let issued = 0;
  for (let position = 0; position <= exit; position++) {
    const node = position === exit ? exit : (order?.[position] ?? position);
    const microOps = node === exit ? issueWidth : instrs[node].microOps;
    const uses = node === exit ? [] : resourceUses(instrs[node]);
    if (issued > 0 && issued + microOps > issueWidth) {
      cycle += Math.ceil(issued / issueWidth);
      issued = 0;
    }
    let ready = cycle;
    let edge: Edge | undefined;
    let resource: number | undefined;
    for (let pred = dag.firstPred(node); pred >= 0; pred = dag.nextPred(pred)) {
      const arrival = dag.isWeak(pred) ? 0 : issueCycles[dag.from(pred)] + dag.latency(pred);
      if (arrival <= ready) continue;
      ready = arrival;
      edge = pred;
    }
    for (const use of uses) {
      const units = freeCycles[use.resource];
      const free = units[firstFree(units)] - use.acquireAt;
      if (!(free > ready)) continue;
      ready = free;
      edge = undefined;
      resource = use.resource;
    }
    if (ready > cycle) {
      const idle = ready - cycle - Math.ceil(issued / issueWidth);
      if (idle > 0) stalls.push({ node, cycles: idle, edge, resource });
      issued = Math.max(0, issued - (ready - cycle) * issueWidth);
      cycle = ready;
    }
    for (const use of uses) {
      const units = freeCycles[use.resource];
      units[firstFree(units)] = cycle + use.releaseAt;
    }
    issueCycles[node] = cycle;
    issued += microOps;
  }
  return { issueCycles, stalls, cycles: cycle };
}

import type { SUnit } from '@ms/dag';
import type { RegionGraph } from '../region.js';

/** Why no order of a region has a shorter `timeline`. */
export interface CycleBounds {
  readonly lowerBound: number;
  readonly boundBy: 'critical-path' | 'issue-width' | 'resource';
  /** The node in which the critical path ends, and that path's length. */
  readonly pathEnd: SUnit;
  readonly pathCycles: number;
  /** The busiest first. */
  readonly resources: readonly { readonly name: string; readonly cycles: number }[];
}

/** `share` is the cycles of each of a resource's units, and `cycles` that rounded up. */
export function resourceLoads({
  instrs,
  code,
}: Pick<RegionGraph, 'instrs' | 'code'>): { name: string; share: number; cycles: number; bound: number }[] {
  const { resources } = code.target.model;
  const held = resources.map(() => 0);
  const longest = resources.map(() => 0);
  for (const { schedClass, microOps } of instrs) {
    for (const { resource, acquireAt, releaseAt } of schedClass?.resources ?? []) {
      held[resource] += releaseAt - acquireAt;
      longest[resource] = Math.max(longest[resource], releaseAt - Math.min(1, microOps));
    }
  }
  return resources
    .flatMap(({ name, units }, i) => {
      const cycles = Math.ceil(held[i] / units);
      // The region ends once its last instruction has issued, which may still hold the resource.
      return held[i] > 0 ? { name, share: held[i] / units, cycles, bound: cycles - longest[i] } : [];
    })
    .sort((a, b) => b.cycles - a.cycles);
}

export function cycleBounds(graph: RegionGraph): CycleBounds {
  const { dag, instrs, exit, code } = graph;
  const endOf = (node: SUnit): number => dag.depth(node) + (instrs[node]?.microOps > 0 ? 1 : 0);
  let pathEnd = exit;
  for (let node = 0; node < exit; node++) if (endOf(node) > endOf(pathEnd)) pathEnd = node;
  const loads = resourceLoads(graph);
  const microOps = instrs.reduce((sum, instr) => sum + instr.microOps, 0);
  const bounds: [CycleBounds['boundBy'], number][] = [
    ['critical-path', endOf(pathEnd)],
    ['issue-width', Math.ceil(microOps / code.target.model.issueWidth)],
    ['resource', loads[0]?.bound ?? 0],
  ];
  const [boundBy, lowerBound] = bounds.reduce((highest, next) => (next[1] > highest[1] ? next : highest));
  const resources = loads.map(({ name, cycles }) => ({ name, cycles }));
  return { lowerBound, boundBy, pathEnd, pathCycles: endOf(pathEnd), resources };
}

import type { SUnit } from '@ms/dag';
import type { RegionGraph } from '@ms/scheduler';
import type { Stall } from '@ms/scheduler/internal';
import { cycleBounds } from '@ms/scheduler/internal';
import { type InstrRef, membersOf, refOf } from '../instructions.js';
import type { RegionSnapshot } from '../trace/snapshot.js';

/** The idle cycles that have one cause. */
export interface StallCause {
  readonly cause: 'latency' | 'resource';
  /** The opcode whose result was awaited, or the resource that was busy. */
  readonly on: string;
  readonly cycles: number;
  /** The line of the instruction that waited longest; absent if that was the end of the region. */
  readonly worstLine?: number;
}

/** Where the estimated cycles of a region go. */
export interface CycleFacts {
  readonly cycles: number;
  /** No order of the region is shorter. */
  readonly lowerBound: number;
  /** `resource` is the busiest. */
  readonly boundBy: 'critical-path' | 'resource' | 'issue-width';
  /** The longest chain of latencies. Each step has the earliest cycle at which it could issue. */
  readonly criticalPath: { readonly cycles: number; readonly steps: readonly (InstrRef & { cycle: number })[] };
  /** The cycles for which each unit of a resource is held, the busiest first. */
  readonly resources: readonly { readonly name: string; readonly cycles: number }[];
  /** The largest first. */
  readonly stalls: readonly StallCause[];
}

export function causeOf(
  { dag, instrs, code }: RegionGraph,
  { edge, resource }: Stall,
): Pick<StallCause, 'cause' | 'on'> {
  if (edge === undefined) return { cause: 'resource', on: code.target.model.resources[resource ?? 0].name };
  const awaited = instrs[dag.from(edge)];
  return { cause: 'latency', on: (membersOf(awaited)[0] ?? awaited).opcode };
}

function stallsByCause({ graph, timeline }: RegionSnapshot): StallCause[] {
  const causes = new Map<string, StallCause>();
  for (const stall of timeline.stalls.toSorted((a, b) => b.cycles - a.cycles)) {
    const { cause, on } = causeOf(graph, stall);
    const worstLine = graph.instrs[stall.node]?.mir.line;
    const known = causes.get(cause + on) ?? { cause, on, cycles: 0, worstLine };
    causes.set(cause + on, { ...known, cycles: known.cycles + stall.cycles });
  }
  return [...causes.values()].sort((a, b) => b.cycles - a.cycles);
}

function pathTo({ dag, instrs, exit }: RegionGraph, last: SUnit): CycleFacts['criticalPath']['steps'] {
  const steps: (InstrRef & { cycle: number })[] = [];
  for (let node: SUnit | undefined = last; node !== undefined; ) {
    const cycle: number = dag.depth(node);
    if (node !== exit) steps.push({ ...refOf(instrs[node]), cycle });
    const edge: number | undefined = dag.preds(node).find((e) => dag.depth(dag.from(e)) + dag.latency(e) === cycle);
    node = edge === undefined || cycle === 0 ? undefined : dag.from(edge);
  }
  return steps.reverse();
}

export function cycleFacts(region: RegionSnapshot): CycleFacts {
  const { graph, timeline } = region;
  const { lowerBound, boundBy, pathEnd, pathCycles, resources } = cycleBounds(graph);
  const criticalPath = { cycles: pathCycles, steps: pathTo(graph, pathEnd) };
  return { cycles: timeline.cycles, lowerBound, boundBy, criticalPath, resources, stalls: stallsByCause(region) };
}

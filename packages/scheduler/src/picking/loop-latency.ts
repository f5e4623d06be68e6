import type { SUnit } from '@ms/dag';
import { type Liveness, RefFlag } from '@ms/regpressure';
import type { Block, Instr } from '@ms/targets';
import type { RegionGraph } from '../region.js';
import type { Workload } from './workload.js';

const writerCounts = new WeakMap<Liveness, Map<Block, Map<number, number>>>();

/** By register: how many of the instructions write it. */
function countWriters(
  instrs: readonly Instr[],
  { references: { start, reg, written } }: Liveness,
): Map<number, number> {
  const counts = new Map<number, number>();
  for (const { id } of instrs) {
    for (let ref = start[id]; ref < start[id + 1]; ref++) {
      if (written[ref] !== 0) counts.set(reg[ref], (counts.get(reg[ref]) ?? 0) + 1);
    }
  }
  return counts;
}

/** Counted once for all the regions of a block. */
function writersInBlock(block: Block, liveness: Liveness): Map<number, number> {
  const byBlock = writerCounts.get(liveness) ?? new Map<Block, Map<number, number>>();
  const counts = byBlock.get(block) ?? countWriters(block.instrs, liveness);
  writerCounts.set(liveness, byBlock.set(block, counts));
  return counts;
}

/** An estimate of the longest latency from one iteration of a single-block loop to the same point in the next. */
function cyclicPath(graph: RegionGraph, liveness: Liveness): number {
  const { dag, region, instrs } = graph;
  const { start, reg, written, flags } = liveness.references;
  const writers = new Map<number, { last: SUnit; count: number }>();
  const carriedReads: [reg: number, reader: SUnit][] = [];
  for (const [node, instr] of instrs.entries()) {
    for (let ref = start[instr.id]; ref < start[instr.id + 1]; ref++) {
      // LLVM quirk: with lanes, an instruction that updates a register in place is not among its readers.
      const reads = flags[ref] & RefFlag.use && !(graph.code.target.tracksLanes && flags[ref] & RefFlag.def);
      if (reads && !writers.has(reg[ref])) carriedReads.push([reg[ref], node]);
      if (written[ref] !== 0) writers.set(reg[ref], { last: node, count: (writers.get(reg[ref])?.count ?? 0) + 1 });
    }
  }
  let longest = 0;
  for (const [carried, reader] of carriedReads) {
    const own = writers.get(carried);
    // A write elsewhere in the block comes between this region's last write and its next read.
    if (own === undefined || own.count !== writersInBlock(region.block, liveness).get(carried)) continue;
    const writer = own.last;
    const slack = Math.min(dag.depth(writer) - dag.depth(reader), dag.height(reader) - dag.height(writer));
    longest = Math.max(longest, slack + instrs[writer].latency);
  }
  return longest;
}

/** Whether hiding a loop's critical path would take more micro-ops in flight than the processor can buffer. */
export function isLoopLatencyLimited(graph: RegionGraph, workload: Workload, criticalPath: number): boolean {
  const { block } = graph.region;
  const { model, remaining, ticksPerCycle, ticksPerUse } = workload;
  if (graph.liveness === undefined || model.microOpBufferSize <= 0 || !block.successors.includes(block.index))
    return false;
  const cyclic = cyclicPath(graph, graph.liveness);
  if (cyclic === 0 || cyclic >= criticalPath) return false;
  const iterationTicks = Math.max(cyclic * ticksPerCycle, remaining[0]);
  const inFlight = Math.ceil((criticalPath * ticksPerCycle * remaining[0]) / iterationTicks);
  return inFlight > model.microOpBufferSize * ticksPerUse[0];
}

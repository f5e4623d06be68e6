import type { SUnit } from '@ms/dag';
import { type Liveness, RefFlag } from '@ms/regpressure';
import type { RegionGraph } from '../region.js';
import type { Workload } from './workload.js';

/** An estimate of the longest latency from one iteration of a single-block loop to the same point in the next. */
function cyclicPath(graph: RegionGraph, liveness: Liveness): number {
  const { dag, region, instrs } = graph;
  const { start, reg, written, flags } = liveness.references;
  const lastWriters = new Map<number, SUnit>();
  const carriedReads: [reg: number, reader: SUnit][] = [];
  for (const instr of region.block.instrs) {
    const node = graph.nodeOf(instr);
    for (let ref = start[instr.id]; ref < start[instr.id + 1]; ref++) {
      // LLVM quirk: with lanes, an instruction that updates a register in place is not among its readers.
      const reads = flags[ref] & RefFlag.use && !(graph.code.target.tracksLanes && flags[ref] & RefFlag.def);
      if (reads && node >= 0 && !lastWriters.has(reg[ref])) carriedReads.push([reg[ref], node]);
      if (written[ref] !== 0) lastWriters.set(reg[ref], node);
    }
  }
  let longest = 0;
  for (const [carried, reader] of carriedReads) {
    const writer = lastWriters.get(carried) ?? -1;
    if (writer < 0) continue;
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

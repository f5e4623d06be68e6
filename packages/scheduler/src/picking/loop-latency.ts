import type { Liveness } from '@ms/regpressure';
import { RefFlag } from '@ms/regpressure/internal';
import type { Block, Instr } from '@ms/targets';
import type { RegionGraph } from '../region.js';
import type { Scratch } from '../scratch.js';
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

/** Whether the block has other writes of a register than the `count` in one region. Counted once for all its regions. */
function isWrittenElsewhere(block: Block, liveness: Liveness, reg: number, count: number): boolean {
  if (count === liveness.references.defCounts[reg]) return false;
  const byBlock = writerCounts.get(liveness) ?? new Map<Block, Map<number, number>>();
  const counts = byBlock.get(block) ?? countWriters(block.instrs, liveness);
  writerCounts.set(liveness, byBlock.set(block, counts));
  return counts.get(reg) !== count;
}

/** An estimate of the longest latency from one iteration of a single-block loop to the same point in the next. */
function cyclicPath({ code, dag, region, instrs }: RegionGraph, liveness: Liveness, scratch: Scratch): number {
  const { start, reg, written, flags } = liveness.references;
  // The registers that the region writes are numbered from 1, and the three lists of their writers go by that.
  const numbers = liveness.borrowLanes({ regs: [], lanes: [] }, instrs);
  let refCount = 0;
  for (let node = 0; node < instrs.length; node++) refCount += start[instrs[node].id + 1] - start[instrs[node].id];
  const firstNodes = scratch.zeros(refCount + 1);
  const lastNodes = scratch.zeros(refCount + 1);
  const counts = scratch.zeros(refCount + 1);
  let numbered = 0;
  for (let node = 0; node < instrs.length; node++) {
    for (let ref = start[instrs[node].id]; ref < start[instrs[node].id + 1]; ref++) {
      if (written[ref] === 0) continue;
      numbers[reg[ref]] ||= ++numbered;
      const number = numbers[reg[ref]];
      if (counts[number]++ === 0) firstNodes[number] = node;
      lastNodes[number] = node;
    }
  }
  let longest = 0;
  for (let reader = 0; reader < instrs.length; reader++) {
    for (let ref = start[instrs[reader].id]; ref < start[instrs[reader].id + 1]; ref++) {
      const number = numbers[reg[ref]];
      // LLVM quirk: with lanes, an instruction that updates a register in place is not among its readers.
      const reads = flags[ref] & RefFlag.use && !(code.target.tracksLanes && flags[ref] & RefFlag.def);
      if (!reads || number === 0 || firstNodes[number] < reader) continue;
      // A write elsewhere in the block comes between this region's last write and its next read.
      if (isWrittenElsewhere(region.block, liveness, reg[ref], counts[number])) continue;
      const writer = lastNodes[number];
      const slack = Math.min(dag.depth(writer) - dag.depth(reader), dag.height(reader) - dag.height(writer));
      longest = Math.max(longest, slack + instrs[writer].latency);
    }
  }
  return longest;
}

/** Whether hiding a loop's critical path would take more micro-ops in flight than the processor can buffer. */
export function isLoopLatencyLimited(
  graph: RegionGraph,
  workload: Workload,
  criticalPath: number,
  scratch: Scratch,
): boolean {
  const { block } = graph.region;
  const { model, total, ticksPerCycle, ticksPerUse } = workload;
  if (graph.liveness === undefined || model.microOpBufferSize <= 0 || !block.successors.includes(block.index))
    return false;
  const cyclic = cyclicPath(graph, graph.liveness, scratch);
  if (cyclic === 0 || cyclic >= criticalPath) return false;
  const iterationTicks = Math.max(cyclic * ticksPerCycle, total[0]);
  const inFlight = Math.ceil((criticalPath * ticksPerCycle * total[0]) / iterationTicks);
  return inFlight > model.microOpBufferSize * ticksPerUse[0];
}

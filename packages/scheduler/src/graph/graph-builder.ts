import { Dag, EdgeKind, type SUnit } from '@ms/dag';
import { RegFlag } from '@ms/mir';
import type { Code, Instr } from '@ms/targets';
import type { Region } from '../region.js';
import type { RegionDag } from './graph.js';
import { isMembers } from './latency.js';
import { hasMemoryEdges, MemoryDependences } from './memory-dependences.js';
import { PhysicalDependences } from './physical-dependences.js';
import { VirtualDependences } from './virtual-dependences.js';

/** What decides the dependences of a region, besides its instructions. */
export interface GraphOptions {
  readonly ignoresLanes: boolean;
  readonly ignoresWaits?: boolean;
  /** How many accesses are tracked one by one. */
  readonly hugeRegion: number;
  /** Leaves out the edges that exports have as barriers. */
  readonly ignoresExports?: boolean;
}

/**
 * Finds the dependences of one function's regions. It walks each from the bottom up, and an instruction's definitions
 * before its uses: the order of the edges decides the order of the ready queues, and so the schedule.
 */
export class GraphBuilder {
  private readonly virtuals: VirtualDependences;
  private readonly physicals: PhysicalDependences;

  /** `defCounts` has the number of definitions of each virtual register. */
  constructor(
    private readonly code: Code,
    defCounts: Int32Array,
  ) {
    this.virtuals = new VirtualDependences(code, defCounts);
    this.physicals = new PhysicalDependences(code);
  }

  build(region: Region, { ignoresLanes, hugeRegion, ignoresExports }: GraphOptions): RegionDag {
    const { target } = this.code;
    const { instrs } = region;
    const items: (Instr | undefined)[] = [];
    for (let node = 0; node < instrs.length; node++) items.push(instrs[node]);
    items.push(region.boundary);
    const dag = new Dag(items);
    this.virtuals.reset(target.tracksLanes && !ignoresLanes);
    this.physicals.reset(instrs);
    this.addExitReads(dag, instrs.length, region);
    const memory = hasMemoryEdges(instrs, hugeRegion) ? new MemoryDependences(this.code, dag, hugeRegion) : undefined;
    for (let node = instrs.length - 1; node >= 0; node--) {
      this.addRegisterEdges(dag, node, instrs[node]);
      if (!(ignoresExports && target.waves?.exportKind(instrs[node]))) memory?.add(node, instrs[node]);
    }
    return dag;
  }

  private addExitReads(dag: RegionDag, exit: SUnit, { boundary, block }: Region): void {
    const { code, virtuals, physicals } = this;
    const { start, reg, position, slot, flags } = code.mentions;
    if (boundary !== undefined) {
      for (let at = start[boundary.id]; at < start[boundary.id + 1]; at++) {
        if (flags[slot[at]] & RegFlag.def || isMembers(boundary, position[at])) continue;
        if (reg[at] >= 0) virtuals.addUse(dag, exit, at, flags[slot[at]]);
        else if (physicals.isWritten) physicals.addBoundaryUse(exit, boundary, ~reg[at], position[at]);
      }
      if (boundary.isCall || boundary.desc.isBarrier) return;
    }
    for (let i = 0; physicals.isWritten && i < block.successors.length; i++) {
      physicals.addLiveOuts(exit, code.blocks[block.successors[i]].liveInUnits);
    }
  }

  private addRegisterEdges(dag: RegionDag, node: SUnit, instr: Instr): void {
    const { virtuals, physicals } = this;
    const { start, reg, position, slot, flags } = this.code.mentions;
    const first = start[instr.id];
    const end = start[instr.id + 1];
    let isRead = false;
    let definesVirtual = false;
    for (let at = first; at < end; at++) {
      const bits = flags[slot[at]];
      if ((bits & RegFlag.def) === 0) continue;
      if (reg[at] >= 0) {
        definesVirtual = true;
        if (virtuals.addDef(dag, node, at, bits, end)) isRead = true;
      } else if (physicals.addDef(dag, node, ~reg[at], position[at], (bits & RegFlag.dead) !== 0)) {
        isRead = true;
      }
    }
    for (let at = first; at < end; at++) {
      const bits = flags[slot[at]];
      if (bits & RegFlag.def) continue;
      if (reg[at] >= 0) virtuals.addUse(dag, node, at, bits);
      else if (physicals.isWritten) physicals.addUse(dag, node, ~reg[at], position[at]);
    }
    // A slow result that is read only after the region should still start early.
    if (!isRead && instr.latency > 1 && (definesVirtual || instr.mayLoad)) {
      dag.connect(node, dag.size - 1, EdgeKind.artificial, instr.latency - 1);
    }
  }
}

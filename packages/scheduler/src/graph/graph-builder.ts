import { Dag, EdgeKind, type SUnit } from '@ms/dag';
import { RegFlag } from '@ms/mir';
import { operandsOf } from '@ms/regpressure';
import type { Code, Instr } from '@ms/targets';
import type { Region } from '../region.js';
import { MemoryDependences } from './memory-dependences.js';
import { PhysicalDependences } from './physical-dependences.js';
import { VirtualDependences } from './virtual-dependences.js';

/** With fewer, finding a region's edges again costs little more than copying them. */
const EDGES_WORTH_KEEPING = 200;

type RegionDag = Dag<Instr | undefined>;

/**
 * Finds the dependences of one function's regions. It walks each from the bottom up, and an instruction's definitions
 * before its uses: the order of the edges decides the order of the ready queues, and so the schedule.
 */
export class GraphBuilder {
  private readonly virtuals: VirtualDependences;
  private readonly physicals: PhysicalDependences;
  /** By region: its latest dependences. A stage often meets a region in the order that the stage before it met. */
  private readonly kept = new Map<Region, { dag: RegionDag; tracksLanes: boolean }>();

  /** `defCounts` has the number of definitions of each virtual register. `keeps` is for regions that will come again. */
  constructor(
    private readonly code: Code,
    defCounts: ArrayLike<number>,
    private readonly keeps: boolean,
  ) {
    this.virtuals = new VirtualDependences(code, defCounts);
    this.physicals = new PhysicalDependences(code);
  }

  /** A new graph of the region's instructions and then its boundary, which is the exit. */
  build(region: Region, tracksLanes: boolean): RegionDag {
    const { instrs } = region;
    const kept = this.kept.get(region);
    const isSame =
      kept?.dag.size === instrs.length + 1 && instrs.every((instr, node) => instr === kept.dag.items[node]);
    if (isSame && kept.tracksLanes === tracksLanes) return kept.dag.copy();
    this.kept.delete(region);
    const dag = new Dag([...instrs, region.boundary]);
    this.virtuals.reset(tracksLanes);
    this.physicals.reset(instrs);
    this.addExitReads(dag, instrs.length, region);
    const memory = new MemoryDependences(this.code, dag);
    for (let node = instrs.length - 1; node >= 0; node--) {
      this.addRegisterEdges(dag, node, instrs[node]);
      memory.add(node, instrs[node]);
    }
    if (this.keeps && dag.edgeCount >= EDGES_WORTH_KEEPING) this.kept.set(region, { dag: dag.copy(), tracksLanes });
    return dag;
  }

  private addExitReads(dag: RegionDag, exit: SUnit, { boundary, block }: Region): void {
    if (boundary !== undefined) {
      boundary.operands.forEach((operand, index) => {
        if (operand.flags & RegFlag.def) return;
        if (operand.virtualReg >= 0) this.virtuals.addUse(dag, exit, operand, index);
        else if (operand.physReg !== 0) this.physicals.addBoundaryUse(exit, boundary, operand, index);
      });
      if (boundary.isCall || boundary.desc.isBarrier) return;
    }
    for (const successor of block.successors) {
      for (const unit of this.code.blocks[successor].liveInUnits) this.physicals.addLiveOut(exit, unit);
    }
  }

  private addRegisterEdges(dag: RegionDag, node: SUnit, instr: Instr): void {
    const operands = operandsOf(this.code, instr);
    let isRead = false;
    let definesVirtual = false;
    for (let index = 0; index < operands.length; index++) {
      const operand = operands[index];
      if ((operand.flags & RegFlag.def) === 0) continue;
      if (operand.virtualReg >= 0) {
        definesVirtual = true;
        if (this.virtuals.addDef(dag, node, operands, index)) isRead = true;
      } else if (operand.physReg !== 0 && this.physicals.addDef(dag, node, operand, index)) {
        isRead = true;
      }
    }
    for (let index = 0; index < operands.length; index++) {
      const operand = operands[index];
      if (operand.flags & RegFlag.def) continue;
      if (operand.virtualReg >= 0) this.virtuals.addUse(dag, node, operand, index);
      else if (operand.physReg !== 0) this.physicals.addUse(dag, node, operand, index);
    }
    // A slow result that is read only after the region should still start early.
    if (!isRead && instr.latency > 1 && (definesVirtual || instr.mayLoad)) {
      dag.connect(node, dag.size - 1, EdgeKind.artificial, instr.latency - 1);
    }
  }
}

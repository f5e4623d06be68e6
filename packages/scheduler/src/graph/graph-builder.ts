import { EdgeKind, type SUnit } from '@ms/dag';
import { RegFlag } from '@ms/mir';
import { operandsOf } from '@ms/regpressure';
import type { Code } from '@ms/targets';
import type { Graph } from './graph.js';
import { MemoryDependences } from './memory-dependences.js';
import { PhysicalDependences } from './physical-dependences.js';
import { VirtualDependences } from './virtual-dependences.js';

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
    defCounts: ArrayLike<number>,
  ) {
    this.virtuals = new VirtualDependences(code, defCounts);
    this.physicals = new PhysicalDependences(code);
  }

  addDependences(graph: Graph, tracksLanes: boolean): void {
    this.virtuals.reset(tracksLanes);
    this.physicals.reset(graph.instrs);
    this.addExitReads(graph);
    const memory = new MemoryDependences(this.code, graph.dag);
    for (let node = graph.exit - 1; node >= 0; node--) {
      this.addRegisterEdges(graph, node);
      memory.add(node, graph.instrs[node]);
    }
    graph.dependenceCount = graph.dag.edgeCount;
  }

  private addExitReads({ region: { boundary, block }, dag, exit }: Graph): void {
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

  private addRegisterEdges({ dag, instrs, exit }: Graph, node: SUnit): void {
    const instr = instrs[node];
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
      dag.connect(node, exit, EdgeKind.artificial, instr.latency - 1);
    }
  }
}

import { type Dag, EdgeKind, type SUnit } from '@ms/dag';
import { RegFlag } from '@ms/mir';
import type { Code, Instr, InstrOperand, Lanes } from '@ms/targets';
import { virtualLabel } from './graph.js';
import { operandLatency, redefinitionLatency } from './latency.js';
import { ListTable } from './list-table.js';

const ALL_LANES = -1;

/** Adds the edges that virtual registers cause, while a region is walked from the bottom up. */
export class VirtualDependences {
  /** By register: node, operand and lanes of each read whose definition is still to be found. */
  private readonly reads: ListTable;
  /** By register: node and lanes of the nearest writes below. */
  private readonly writes: ListTable;
  private tracksLanes = false;

  constructor(
    private readonly code: Code,
    private readonly defCounts: ArrayLike<number>,
  ) {
    this.reads = new ListTable(code.virtualRegs.length);
    this.writes = new ListTable(code.virtualRegs.length);
  }

  reset(tracksLanes: boolean): void {
    this.tracksLanes = tracksLanes;
    this.reads.clear();
    this.writes.clear();
  }

  addUse(dag: Dag<Instr | undefined>, node: SUnit, operand: InstrOperand, index: number): void {
    if (operand.flags & (RegFlag.undef | RegFlag.internal)) return;
    const { virtualReg } = operand;
    const lanes = this.lanesOf(operand);
    this.reads.open(virtualReg).push(node, index, lanes);
    const writes = this.writes.get(virtualReg);
    for (let at = 0; at < writes.length; at += 2) {
      if ((writes[at + 1] & lanes) !== 0 && writes[at] !== node) {
        dag.connect(node, writes[at], EdgeKind.anti, 0, virtualLabel(virtualReg));
      }
    }
  }

  /** Returns whether the definition has a reader. */
  addDef(dag: Dag<Instr | undefined>, node: SUnit, operands: readonly InstrOperand[], index: number): boolean {
    const operand = operands[index];
    const isRead = (operand.flags & RegFlag.dead) === 0 && this.feedReads(dag, node, operands, index);
    if (this.defCounts[operand.virtualReg] > 1) this.precedeWrites(dag, node, operand, index);
    return isRead;
  }

  private lanesOf(operand: InstrOperand): Lanes {
    return this.tracksLanes ? operand.lanes | 0 : ALL_LANES;
  }

  /** The lanes whose earlier values can't be read past a definition. */
  private endedLanes(operands: readonly InstrOperand[], index: number): Lanes {
    const operand = operands[index];
    if (!this.tracksLanes || !operand.hasSubReg) return ALL_LANES;
    if ((operand.flags & RegFlag.undef) === 0) return operand.isHalfLane ? 0 : operand.lanes;
    let lanes = ALL_LANES;
    for (let later = index + 1; later < operands.length; later++) {
      const other = operands[later];
      if (other.virtualReg === operand.virtualReg && other.flags & RegFlag.def) lanes &= ~other.lanes;
    }
    return lanes;
  }

  private feedReads(
    dag: Dag<Instr | undefined>,
    node: SUnit,
    operands: readonly InstrOperand[],
    index: number,
  ): boolean {
    const { virtualReg } = operands[index];
    const reads = this.reads.get(virtualReg);
    if (reads.length === 0) return false;
    const written = this.lanesOf(operands[index]);
    const ended = this.endedLanes(operands, index);
    const feeds = operands[index].isHalfLane ? written : written & ended;
    let isRead = false;
    let kept = 0;
    for (let at = 0; at < reads.length; at += 3) {
      const lanes = reads[at + 2];
      if (lanes & feeds) {
        const latency = operandLatency(this.code, dag, node, index, reads[at], reads[at + 1], false);
        dag.connect(node, reads[at], EdgeKind.data, latency, virtualLabel(virtualReg));
        isRead = true;
      }
      if ((lanes & ~ended) === 0) continue;
      reads[kept++] = reads[at];
      reads[kept++] = reads[at + 1];
      reads[kept++] = lanes & ~ended;
    }
    if (kept === 0) this.reads.drop(virtualReg);
    else reads.length = kept;
    return isRead;
  }

  private precedeWrites(dag: Dag<Instr | undefined>, node: SUnit, operand: InstrOperand, index: number): void {
    const lanes = this.lanesOf(operand);
    const writes = this.writes.open(operand.virtualReg);
    let unwritten = lanes;
    for (let at = 0; at < writes.length; at += 2) {
      const next = writes[at];
      const nextLanes = writes[at + 1];
      if ((nextLanes & lanes) === 0) continue;
      unwritten &= ~nextLanes;
      if (next === node) continue;
      const latency = redefinitionLatency(this.code, dag, node, index, next);
      dag.connect(node, next, EdgeKind.output, latency, virtualLabel(operand.virtualReg));
      writes[at] = node;
      writes[at + 1] = nextLanes & lanes;
      if (nextLanes & ~lanes) writes.push(next, nextLanes & ~lanes);
    }
    if (unwritten !== 0) writes.push(node, unwritten);
  }
}

import { type Dag, EdgeKind, type SUnit } from '@ms/dag';
import type { PhysReg } from '@ms/machine-model';
import { RegFlag } from '@ms/mir';
import { operandsOf } from '@ms/regpressure';
import type { Code, Instr, InstrOperand } from '@ms/targets';
import { operandLatency, redefinitionLatency } from './latency.js';
import { ListTable } from './list-table.js';

/** In place of an operand index: the unit is merely live out of the region. */
const LIVE_OUT = -1;

/** Whether an operand is an implicit one that the opcode's description lacks, as the allocator adds for liveness. */
function isUndeclared({ desc }: Instr, operand: InstrOperand, index: number): boolean {
  if (index < desc.operands.length) return false;
  return !(operand.flags & RegFlag.def ? desc.implicitDefs : desc.implicitUses).includes(operand.physReg);
}

/** Adds the edges that physical registers cause, unit by unit, while a region is walked from the bottom up. */
export class PhysicalDependences {
  /** By unit: node, operand index and register of each read since the nearest write. The register is negated if undeclared. */
  private readonly reads: ListTable;
  /** By unit: node and register of the nearest live write and the dead ones above it. The register is negated if dead. */
  private readonly writes: ListTable;
  /** By unit: equals `stamp` if the region writes it. Most reads, such as those of `$exec`, are of units that it doesn't. */
  private readonly writtenIn: Int32Array;
  private stamp = 0;

  constructor(private readonly code: Code) {
    const { unitCount } = code.target.registers;
    this.reads = new ListTable(unitCount);
    this.writes = new ListTable(unitCount);
    this.writtenIn = new Int32Array(unitCount);
  }

  reset(instrs: readonly Instr[]): void {
    this.reads.clear();
    this.writes.clear();
    this.stamp++;
    for (let node = 0; node < instrs.length; node++) {
      const operands = operandsOf(this.code, instrs[node]);
      for (let i = 0; i < operands.length; i++) {
        const { physReg, flags } = operands[i];
        if (physReg === 0 || (flags & RegFlag.def) === 0) continue;
        for (const unit of this.unitsOf(physReg)) this.writtenIn[unit] = this.stamp;
      }
    }
  }

  addBoundaryUse(exit: SUnit, boundary: Instr, operand: InstrOperand, index: number): void {
    const recorded = isUndeclared(boundary, operand, index) ? LIVE_OUT : index;
    for (const unit of this.unitsOf(operand.physReg)) this.reads.open(unit).push(exit, recorded, operand.physReg);
  }

  addLiveOut(exit: SUnit, unit: number): void {
    if (this.writtenIn[unit] === this.stamp && this.reads.get(unit).length === 0) {
      this.reads.open(unit).push(exit, LIVE_OUT, 0);
    }
  }

  addUse(dag: Dag<Instr | undefined>, node: SUnit, operand: InstrOperand, index: number): void {
    const { physReg } = operand;
    const units = this.unitsOf(physReg);
    let recorded = 0;
    for (let i = 0; i < units.length; i++) {
      if (this.writtenIn[units[i]] !== this.stamp) continue;
      if (recorded === 0) {
        if (this.code.isConstant(physReg)) return;
        recorded = isUndeclared(dag.items[node] as Instr, operand, index) ? -physReg : physReg;
      }
      const writes = this.writes.get(units[i]);
      for (let at = 0; at < writes.length; at += 2) {
        if (writes[at] !== node) dag.connect(node, writes[at], EdgeKind.anti, 0, Math.abs(writes[at + 1]));
      }
      this.reads.open(units[i]).push(node, index, recorded);
    }
  }

  /** Returns whether the definition has a reader. */
  addDef(dag: Dag<Instr | undefined>, node: SUnit, operand: InstrOperand, index: number): boolean {
    const { physReg } = operand;
    if (this.code.isConstant(physReg)) return false;
    const units = this.unitsOf(physReg);
    const isDead = (operand.flags & RegFlag.dead) !== 0;
    for (let i = 0; i < units.length; i++) {
      const writes = this.writes.get(units[i]);
      for (let at = 0; at < writes.length; at += 2) {
        if (writes[at] === node || (isDead && writes[at + 1] < 0)) continue;
        const latency = redefinitionLatency(this.code, dag, node, index, writes[at]);
        dag.connect(node, writes[at], EdgeKind.output, latency, Math.abs(writes[at + 1]));
      }
    }
    let isRead = false;
    for (let i = 0; i < units.length; i++) {
      if (this.feedReads(dag, node, operand, index, this.reads.get(units[i]))) isRead = true;
      this.reads.drop(units[i]);
      // Dead writes may pass each other, so one can't stand in for those below it.
      if (!isDead) this.writes.drop(units[i]);
      this.writes.open(units[i]).push(node, isDead ? -physReg : physReg);
    }
    return isRead;
  }

  private feedReads(
    dag: Dag<Instr | undefined>,
    node: SUnit,
    operand: InstrOperand,
    index: number,
    reads: readonly number[],
  ): boolean {
    if (reads.length === 0) return false;
    const instr = dag.items[node] as Instr;
    const undeclared = isUndeclared(instr, operand, index);
    let isRead = false;
    for (let at = 0; at < reads.length; at += 3) {
      const reader = reads[at];
      if (reader === node) continue;
      if (reads[at + 1] === LIVE_OUT) {
        const latency = undeclared ? 0 : this.code.target.dataLatency(instr, index, undefined, LIVE_OUT);
        dag.connect(node, reader, EdgeKind.artificial, latency);
        continue;
      }
      const latency = operandLatency(
        this.code,
        dag,
        node,
        index,
        reader,
        reads[at + 1],
        undeclared || reads[at + 2] < 0,
      );
      dag.connect(node, reader, EdgeKind.data, latency, Math.abs(reads[at + 2]));
      isRead = true;
    }
    return isRead;
  }

  private unitsOf(reg: PhysReg): readonly number[] {
    return this.code.target.registers.units(reg);
  }
}

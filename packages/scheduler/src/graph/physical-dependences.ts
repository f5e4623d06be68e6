import { EdgeKind, type SUnit } from '@ms/dag';
import type { PhysReg } from '@ms/machine-model/internal';
import { RegFlag } from '@ms/mir';
import type { Code, Instr } from '@ms/targets';
import type { RegionDag } from './graph.js';
import { connectUse, redefinitionLatency } from './latency.js';
import { END, Field, ListTable } from './list-table.js';

/** In place of an operand index: the unit is merely live out of the region. */
const LIVE_OUT = -1;

/** Whether an operand is an implicit one that the opcode's description lacks, as the allocator adds for liveness. */
function isUndeclared({ desc }: Instr, reg: PhysReg, index: number, isDef: boolean): boolean {
  return index >= desc.operands.length && !(isDef ? desc.implicitDefs : desc.implicitUses).includes(reg);
}

/** Adds the edges that physical registers cause, unit by unit, while a region is walked from the bottom up. */
export class PhysicalDependences {
  /** Whether the region writes any. If not, its reads need not be added. */
  isWritten = false;
  /** By unit: each read since the nearest write, with its register, which is negated if undeclared. */
  private readonly reads: ListTable;
  /** By unit: the nearest live write and the dead ones above it, each with its register, which is negated if dead. */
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
    const { start, reg, slot, flags } = this.code.mentions;
    this.reads.clear();
    this.writes.clear();
    this.stamp++;
    this.isWritten = false;
    for (let node = 0; node < instrs.length; node++) {
      const { id } = instrs[node];
      for (let at = start[id]; at < start[id + 1]; at++) {
        if (reg[at] >= 0 || (flags[slot[at]] & RegFlag.def) === 0) continue;
        const units = this.unitsOf(~reg[at]);
        for (let i = 0; i < units.length; i++) this.writtenIn[units[i]] = this.stamp;
        this.isWritten = true;
      }
    }
  }

  addBoundaryUse(exit: SUnit, boundary: Instr, reg: PhysReg, index: number): void {
    const recorded = isUndeclared(boundary, reg, index, false) ? LIVE_OUT : index;
    const units = this.unitsOf(reg);
    for (let i = 0; i < units.length; i++) this.reads.add(units[i], exit, reg, recorded);
  }

  addLiveOuts(exit: SUnit, units: readonly number[]): void {
    for (let i = 0; i < units.length; i++) {
      const isFirstRead = this.writtenIn[units[i]] === this.stamp && this.reads.first(units[i]) === END;
      if (isFirstRead) this.reads.add(units[i], exit, 0, LIVE_OUT);
    }
  }

  addUse(dag: RegionDag, node: SUnit, reg: PhysReg, index: number): void {
    const { writes } = this;
    const units = this.unitsOf(reg);
    let recorded = 0;
    for (let i = 0; i < units.length; i++) {
      if (this.writtenIn[units[i]] !== this.stamp) continue;
      if (recorded === 0) {
        if (this.code.isConstant(reg)) return;
        recorded = isUndeclared(dag.items[node] as Instr, reg, index, false) ? -reg : reg;
      }
      for (let write = writes.first(units[i]); write !== END; write = writes.next(write)) {
        const writer = writes.fields[write + Field.node];
        if (writer !== node) dag.connect(node, writer, EdgeKind.anti, 0, Math.abs(writes.fields[write + Field.what]));
      }
      this.reads.add(units[i], node, recorded, index);
    }
  }

  /** Returns whether the definition has a reader. */
  addDef(dag: RegionDag, node: SUnit, reg: PhysReg, index: number, isDead: boolean): boolean {
    const { code, reads, writes } = this;
    if (code.isConstant(reg)) return false;
    const units = this.unitsOf(reg);
    for (let i = 0; i < units.length; i++) {
      for (let write = writes.first(units[i]); write !== END; write = writes.next(write)) {
        const writer = writes.fields[write + Field.node];
        const written = writes.fields[write + Field.what];
        // Only the first can be live, and a region may have thousands that are not.
        if (isDead && written < 0) break;
        if (writer === node) continue;
        const latency = redefinitionLatency(code, dag, node, index, writer);
        dag.connect(node, writer, EdgeKind.output, latency, Math.abs(written));
      }
    }
    let isRead = false;
    for (let i = 0; i < units.length; i++) {
      if (reads.first(units[i]) !== END && this.feedReads(dag, node, reg, index, units[i])) isRead = true;
      reads.drop(units[i]);
      // Dead writes may pass each other, so one can't stand in for those below it.
      if (!isDead) writes.drop(units[i]);
      writes.add(units[i], node, isDead ? -reg : reg, 0);
    }
    return isRead;
  }

  private feedReads(dag: RegionDag, node: SUnit, reg: PhysReg, index: number, unit: number): boolean {
    const { code, reads } = this;
    const instr = dag.items[node] as Instr;
    const undeclared = isUndeclared(instr, reg, index, true);
    let isRead = false;
    for (let read = reads.first(unit); read !== END; read = reads.next(read)) {
      const reader = reads.fields[read + Field.node];
      const operand = reads.fields[read + Field.operand];
      const readReg = reads.fields[read + Field.what];
      if (reader === node) continue;
      if (operand === LIVE_OUT) {
        const latency = undeclared ? 0 : code.target.dataLatency(instr, index, undefined, LIVE_OUT);
        dag.connect(node, reader, EdgeKind.artificial, latency);
        continue;
      }
      if (connectUse(code, dag, node, index, reader, operand, Math.abs(readReg), undeclared || readReg < 0))
        isRead = true;
    }
    return isRead;
  }

  private unitsOf(reg: PhysReg): readonly number[] {
    return this.code.target.registers.units(reg);
  }
}

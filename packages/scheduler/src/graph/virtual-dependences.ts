import { EdgeKind, type SUnit } from '@ms/dag';
import { RegFlag } from '@ms/mir';
import type { Code, Lanes } from '@ms/targets';
import { Extent } from '@ms/targets/internal';
import { type RegionDag, virtualLabel } from './graph.js';
import { connectUse, redefinitionLatency } from './latency.js';
import { END, Field, ListTable } from './list-table.js';

const ALL_LANES = -1;

/** Adds the edges that virtual registers cause, while a region is walked from the bottom up. `at` is always a mention. */
export class VirtualDependences {
  /** By register: each read whose definition is still to be found, with its lanes. */
  private readonly reads: ListTable;
  /** By register: the nearest writes below, with their lanes. */
  private readonly writes: ListTable;
  private tracksLanes = false;

  constructor(
    private readonly code: Code,
    private readonly defCounts: Int32Array,
  ) {
    this.reads = new ListTable(code.virtualRegs.length);
    this.writes = new ListTable(code.virtualRegs.length);
  }

  reset(tracksLanes: boolean): void {
    this.tracksLanes = tracksLanes;
    this.reads.clear();
    this.writes.clear();
  }

  addUse(dag: RegionDag, node: SUnit, at: number, flags: number): void {
    if (flags & (RegFlag.undef | RegFlag.internal)) return;
    const { writes } = this;
    const { mentions } = this.code;
    const reg = mentions.reg[at];
    const lanes = this.lanesOf(at);
    this.reads.add(reg, node, lanes, mentions.position[at]);
    if (this.defCounts[reg] < 2) return;
    for (let write = writes.first(reg); write !== END; write = writes.next(write)) {
      const writer = writes.fields[write + Field.node];
      if ((writes.fields[write + Field.what] & lanes) !== 0 && writer !== node) {
        dag.connect(node, writer, EdgeKind.anti, 0, virtualLabel(reg));
      }
    }
  }

  /** Returns whether the definition has a reader. The instruction's mentions stop at `end`. */
  addDef(dag: RegionDag, node: SUnit, at: number, flags: number, end: number): boolean {
    const isRead = (flags & RegFlag.dead) === 0 && this.feedReads(dag, node, at, this.endedLanes(at, flags, end));
    if (this.defCounts[this.code.mentions.reg[at]] > 1) this.precedeWrites(dag, node, at);
    return isRead;
  }

  private lanesOf(at: number): Lanes {
    return this.tracksLanes ? this.code.mentions.lanes[at] : ALL_LANES;
  }

  /** The lanes whose earlier values can't be read past a definition. */
  private endedLanes(at: number, bits: number, end: number): Lanes {
    const { reg, extent, lanes, flags, slot } = this.code.mentions;
    if (!this.tracksLanes || extent[at] === Extent.whole) return ALL_LANES;
    if ((bits & RegFlag.undef) === 0) return extent[at] === Extent.halfLane ? 0 : lanes[at];
    let ended = ALL_LANES;
    for (let later = at + 1; later < end; later++) {
      if (reg[later] === reg[at] && flags[slot[later]] & RegFlag.def) ended &= ~lanes[later];
    }
    return ended;
  }

  private feedReads(dag: RegionDag, node: SUnit, at: number, ended: Lanes): boolean {
    const { code, reads } = this;
    const { fields } = reads;
    const { reg, extent, position } = code.mentions;
    const feeds = extent[at] === Extent.halfLane ? this.lanesOf(at) : this.lanesOf(at) & ended;
    let isRead = false;
    let kept = END;
    for (let read = reads.first(reg[at]); read !== END; read = reads.next(read)) {
      const reader = fields[read + Field.node];
      if (fields[read + Field.what] & feeds) {
        if (
          connectUse(code, dag, node, position[at], reader, fields[read + Field.operand], virtualLabel(reg[at]), false)
        )
          isRead = true;
      }
      fields[read + Field.what] &= ~ended;
      if (fields[read + Field.what] === 0) reads.remove(read, kept);
      else kept = read;
    }
    return isRead;
  }

  private precedeWrites(dag: RegionDag, node: SUnit, at: number): void {
    const { code, writes } = this;
    const reg = code.mentions.reg[at];
    const lanes = this.lanesOf(at);
    let unwritten = lanes;
    for (let write = writes.first(reg); write !== END; write = writes.next(write)) {
      const next = writes.fields[write + Field.node];
      const nextLanes = writes.fields[write + Field.what];
      if ((nextLanes & lanes) === 0) continue;
      unwritten &= ~nextLanes;
      if (next === node) continue;
      const latency = redefinitionLatency(code, dag, node, code.mentions.position[at], next);
      dag.connect(node, next, EdgeKind.output, latency, virtualLabel(reg));
      writes.fields[write + Field.node] = node;
      writes.fields[write + Field.what] = nextLanes & lanes;
      if (nextLanes & ~lanes) writes.add(reg, next, nextLanes & ~lanes, 0);
    }
    if (unwritten !== 0) writes.add(reg, node, unwritten, 0);
  }
}

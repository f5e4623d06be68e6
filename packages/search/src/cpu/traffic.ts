// The stores and loads that an order needs if the allocator always gives up the value that is read last (Belady, 1966).

import { type Registers, scalarsOf, vectorsOf } from '@ms/regpressure/internal';
import { CPUS } from '../constants.js';
import { type Lists, packLists } from '../region/problem.js';
import { LIVE_IN, type Piece } from '../region/values.js';

/** The values of one register file. */
class FileTraffic {
  private readonly reads: Lists;
  private readonly writes: Lists;
  private readonly isLiveIn: Uint8Array;
  private readonly isLiveOut: Uint8Array;
  /** By value: the position of its next reader. By read: that of the reader after it. */
  private readonly next: Int32Array;
  private readonly nextAfter: Int32Array;
  private readonly isStored: Uint8Array;
  /** The values in registers, and the place of each value among them or -1. */
  private readonly held: Int32Array;
  private readonly placeOf: Int32Array;
  private count = 0;

  constructor(
    size: number,
    pieces: readonly Piece[],
    private readonly limit: number,
  ) {
    const reads: number[][] = Array.from({ length: size }, () => []);
    const writes: number[][] = Array.from({ length: size }, () => []);
    pieces.forEach(({ definer, readers }, value) => {
      if (definer !== LIVE_IN) writes[definer].push(value);
      for (const reader of new Set(readers)) reads[reader].push(value);
    });
    [this.reads, this.writes] = [packLists(reads), packLists(writes)];
    this.isLiveIn = Uint8Array.from(pieces, ({ definer }) => Number(definer === LIVE_IN));
    this.isLiveOut = Uint8Array.from(pieces, ({ isLiveOut }) => Number(isLiveOut));
    this.next = new Int32Array(pieces.length);
    this.nextAfter = new Int32Array(this.reads.items.length);
    this.isStored = new Uint8Array(pieces.length);
    this.held = new Int32Array(limit);
    this.placeOf = new Int32Array(pieces.length);
  }

  costOf(order: Int32Array): number {
    const { reads, writes, next, nextAfter, placeOf } = this;
    const never = order.length + 1;
    for (let value = 0; value < next.length; value++) next[value] = never - this.isLiveOut[value];
    for (let at = order.length - 1; at >= 0; at--) {
      for (let i = reads.start[order[at]], end = reads.start[order[at] + 1]; i < end; i++) {
        nextAfter[i] = next[reads.items[i]];
        next[reads.items[i]] = at;
      }
    }
    this.enter(order);
    let cost = 0;
    for (let at = 0; at < order.length; at++) {
      const node = order[at];
      const first = reads.start[node];
      const end = reads.start[node + 1];
      for (let i = first; i < end; i++) if (placeOf[reads.items[i]] < 0) cost += 1 + this.hold(reads.items[i]);
      for (let i = first; i < end; i++) {
        next[reads.items[i]] = nextAfter[i];
        if (nextAfter[i] === never) this.release(reads.items[i]);
      }
      for (let i = writes.start[node]; i < writes.start[node + 1]; i++) {
        cost += this.hold(writes.items[i]);
        if (next[writes.items[i]] === never) this.release(writes.items[i]);
      }
    }
    return cost;
  }

  /** Of the values that come in, those that are read first are in registers. One that never changes has a copy in memory. */
  private enter(order: Int32Array): void {
    const { start, items } = this.reads;
    this.isStored.set(this.isLiveIn);
    this.placeOf.fill(-1);
    this.count = 0;
    for (let at = 0; at < order.length && this.count < this.limit; at++) {
      for (let i = start[order[at]]; i < start[order[at] + 1] && this.count < this.limit; i++) {
        if (!this.isLiveIn[items[i]] || this.placeOf[items[i]] >= 0) continue;
        this.hold(items[i]);
        this.isStored[items[i]] = this.isLiveOut[items[i]];
      }
    }
  }

  /** Gives the cost of making room. */
  private hold(value: number): number {
    const { held, next } = this;
    let cost = 0;
    if (this.count === this.limit) {
      let victim = held[0];
      for (let place = 1; place < held.length; place++) if (next[held[place]] > next[victim]) victim = held[place];
      if (!this.isStored[victim]) cost = CPUS.store;
      this.isStored[victim] = 1;
      this.release(victim);
    }
    this.placeOf[value] = this.count;
    held[this.count++] = value;
    return cost;
  }

  private release(value: number): void {
    const { held, placeOf } = this;
    if (placeOf[value] < 0) return;
    const moved = held[--this.count];
    held[placeOf[value]] = moved;
    placeOf[moved] = placeOf[value];
    placeOf[value] = -1;
  }
}

/** What an order of a region costs in spill code, counted in loads. */
export type Traffic = (order: Int32Array) => number;

export function trafficOf(size: number, pieces: readonly Piece[], cap: Registers): Traffic {
  const files = [vectorsOf, scalarsOf].flatMap((countOf) => {
    const own = pieces.filter(({ weight }) => countOf(weight) > 0);
    return own.length > countOf(cap) ? new FileTraffic(size, own, countOf(cap)) : [];
  });
  return (order) => files.reduce((sum, file) => sum + file.costOf(order), 0);
}

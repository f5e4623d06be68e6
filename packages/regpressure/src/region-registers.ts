import { RegFlag } from '@ms/mir';
import type { Instr, Lanes } from '@ms/targets';
import { bitCount, type LiveSet } from './live-set.js';
import type { Liveness } from './liveness.js';
import { operandsOf } from './operands.js';
import { RefFlag } from './references.js';

/** What is known about physical registers, by unit. */
export interface UnitLiveness {
  /** LLVM computes a unit's live range on demand, and until then assumes that the unit is always live. */
  isKnown(unit: number): boolean;
  /** Whether the unit is live after the region's boundary. */
  isLiveAfter(unit: number): boolean;
}

/** A region to track. */
export interface TrackedRegion {
  readonly instrs: readonly Instr[];
  readonly boundary: Instr | undefined;
  /** After the boundary. */
  readonly liveAfter: LiveSet;
  readonly units: UnitLiveness;
  /** The pressure sets to count; by default, every set that the region touches. */
  readonly sets?: readonly number[];
}

/**
 * The registers of one region, numbered from 0, with what each node does to them. The boundary is the last node.
 * A value is a run of lanes from one write to the next; who reads it does not depend on the order.
 */
export class RegionRegisters {
  readonly nodeCount: number;
  readonly sets: readonly number[];

  // By register.
  /** The virtual register, or the complement of the physical unit. */
  readonly keys: number[] = [];
  readonly liveOut: Lanes[] = [];
  readonly liveIn: Lanes[];
  /** The value that leaves the region in the lowest live lane, or -1. */
  readonly outValue: number[] = [];
  /** `sets.length` entries for each register. */
  readonly weights: number[] = [];

  // By reference; those of a node run from `start[node]` up to `start[node + 1]`.
  readonly start: number[] = [0];
  readonly node: number[] = [];
  readonly reg: number[] = [];
  readonly read: Lanes[] = [];
  readonly written: Lanes[] = [];
  readonly flags: number[] = [];
  /** The written lanes that something reads. */
  readonly liveWritten: Lanes[];
  /** The values that a reference reads are `readValues[valuesEnd[ref + 1]]` up to `readValues[valuesEnd[ref]]`. */
  readonly valuesEnd: number[];
  readonly readValues: number[] = [];

  // By value.
  readonly valueLanes: Lanes[] = [];
  /** The readers that the top has yet to pass. Leaving the region counts as one. */
  readonly readersLeft: number[] = [];
  /** For units only: the reading nodes, with `nodeCount` for leaving the region. */
  readonly unitReaders = new Map<number, number[]>();

  /** Lent by the liveness. By virtual register and then by unit, its number here if `keys` agrees. */
  private readonly numbers: Int32Array;

  constructor(
    private readonly liveness: Liveness,
    region: TrackedRegion,
  ) {
    this.numbers = liveness.borrowNumbers();
    const live = liveness.borrowLanes(region.liveAfter).lanes;
    for (const instr of region.instrs) this.addNode(instr);
    if (region.boundary !== undefined) this.addNode(region.boundary);
    this.nodeCount = this.start.length - 1;
    for (const key of this.keys) this.liveOut.push(key >= 0 ? live[key] : Number(region.units.isLiveAfter(~key)));
    this.sets = region.sets ?? [...new Set(this.keys.flatMap((key) => this.setsOf(key)))].sort((a, b) => a - b);
    for (const key of this.keys) this.addWeights(key);
    this.liveIn = this.liveOut.slice();
    this.liveWritten = this.written.slice();
    this.valuesEnd = this.written.concat(0);
  }

  /** Fills in `liveIn`, `liveWritten` and the values. */
  numberValues(): void {
    const { reg, read, written, liveIn, readersLeft } = this;
    // A set bit of `cuts` starts a run of lanes that every reference treats alike.
    const cuts = this.liveOut.map((lanes) => 1 | (lanes ^ (lanes << 1)));
    for (let ref = 0; ref < reg.length; ref++) {
      cuts[reg[ref]] |= (read[ref] ^ (read[ref] << 1)) | (written[ref] ^ (written[ref] << 1));
    }
    const firstRun: number[] = [];
    const openValues: number[] = [];
    for (let r = 0; r < cuts.length; r++) {
      firstRun.push(openValues.length);
      for (let runs = bitCount(cuts[r]); runs > 0; runs--) openValues.push(-1);
    }
    const addReader = (r: number, lanes: Lanes, node: number): void => {
      for (let rest = lanes; rest !== 0; ) {
        const low = rest & -rest;
        const higherCuts = cuts[r] & ~(low | (low - 1));
        const run = ((higherCuts & -higherCuts) - low) | 0;
        const slot = firstRun[r] + bitCount(cuts[r] & (low - 1));
        if ((liveIn[r] & low) === 0 || openValues[slot] < 0) {
          openValues[slot] = readersLeft.push(0) - 1;
          this.valueLanes.push(run);
          if (this.keys[r] < 0) this.unitReaders.set(openValues[slot], []);
        }
        readersLeft[openValues[slot]]++;
        if (this.keys[r] < 0) this.unitReaders.get(openValues[slot])?.push(node);
        if (node < this.nodeCount) this.readValues.push(openValues[slot]);
        rest &= ~run;
      }
    };
    for (let r = 0; r < cuts.length; r++) {
      this.outValue.push(liveIn[r] === 0 ? -1 : readersLeft.length);
      addReader(r, liveIn[r], this.nodeCount);
    }
    for (let node = this.nodeCount - 1; node >= 0; node--) {
      for (let ref = this.start[node + 1] - 1; ref >= this.start[node]; ref--) {
        const r = reg[ref];
        this.liveWritten[ref] = written[ref] & liveIn[r];
        liveIn[r] &= ~written[ref];
        addReader(r, read[ref], node);
        liveIn[r] |= read[ref];
        this.valuesEnd[ref] = this.readValues.length;
      }
    }
  }

  /** The lanes whose values have no other reader below the top. */
  lastReadLanes(ref: number): Lanes {
    const { readValues, valuesEnd } = this;
    let lanes = 0;
    for (let at = valuesEnd[ref + 1]; at < valuesEnd[ref]; at++) {
      if (this.readersLeft[readValues[at]] === 1) lanes |= this.valueLanes[readValues[at]];
    }
    return lanes;
  }

  /** Whether the top, by passing a reference, would leave one of its values with one reader or none. */
  isAmongLastTwoReads(ref: number): boolean {
    for (let at = this.valuesEnd[ref + 1]; at < this.valuesEnd[ref]; at++) {
      if (this.readersLeft[this.readValues[at]] <= 2) return true;
    }
    return false;
  }

  /** Moves the top past a reference. Given the lanes of its register that are live above it, returns those below. */
  passDown(ref: number, live: Lanes): Lanes {
    const ended = this.lastReadLanes(ref) | this.written[ref];
    for (let at = this.valuesEnd[ref + 1]; at < this.valuesEnd[ref]; at++) this.readersLeft[this.readValues[at]]--;
    return (live & ~ended) | this.liveWritten[ref];
  }

  private addNode(instr: Instr): void {
    const { code, references } = this.liveness;
    for (let ref = references.start[instr.id]; ref < references.start[instr.id + 1]; ref++) {
      this.addReference(references.reg[ref], references.read[ref], references.written[ref], references.flags[ref]);
    }
    const { registers } = code.target;
    const firstUnitRef = this.reg.length;
    const operands = operandsOf(code, instr);
    for (let i = 0; i < operands.length; i++) {
      const { physReg, flags } = operands[i];
      if (physReg === 0 || code.isReserved(physReg) || !registers.inAllocatableClass(physReg)) continue;
      const isDef = (flags & RegFlag.def) !== 0;
      if (!isDef && flags & (RegFlag.undef | RegFlag.internal)) continue;
      for (const unit of registers.units(physReg)) {
        let ref = firstUnitRef;
        while (ref < this.reg.length && this.keys[this.reg[ref]] !== ~unit) ref++;
        if (ref === this.reg.length) this.addReference(~unit, 0, 0, 0);
        (isDef ? this.written : this.read)[ref] = 1;
        this.flags[ref] |= !isDef ? RefFlag.use : flags & RegFlag.dead ? RefFlag.deadDef : RefFlag.def;
      }
    }
    this.start.push(this.reg.length);
  }

  private addReference(key: number, read: Lanes, written: Lanes, flags: number): void {
    const slot = key >= 0 ? key : this.numbers.length + key;
    let number = this.numbers[slot];
    if (number >= this.keys.length || this.keys[number] !== key) number = this.numbers[slot] = this.keys.push(key) - 1;
    this.node.push(this.start.length - 1);
    this.reg.push(number);
    this.read.push(read);
    this.written.push(written);
    this.flags.push(flags);
  }

  private setsOf(key: number): readonly number[] {
    const { virtualRegs, target } = this.liveness.code;
    return key >= 0 ? (virtualRegs[key].regClass?.pressureSets ?? []) : target.registers.unitPressureSets(~key);
  }

  private addWeights(key: number): void {
    const { virtualRegs, target } = this.liveness.code;
    const weight = key >= 0 ? (virtualRegs[key].regClass?.weight ?? 0) : target.registers.unitWeight(~key);
    const own = this.setsOf(key);
    for (let i = 0; i < this.sets.length; i++) this.weights.push(own.includes(this.sets[i]) ? weight : 0);
  }
}

import { RegFlag } from '@ms/mir';
import { type Code, type Instr, type Lanes, operandsOf } from '@ms/targets';
import { bitCount } from './live-set.js';
import type { Liveness } from './liveness.js';
import { InstrTrait, isTracked, RefFlag } from './references.js';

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
  /** By register: the lanes after the boundary. Only the registers of the region and the boundary are looked up. */
  readonly lanesAfter: ArrayLike<Lanes>;
  readonly units: UnitLiveness;
  /** The pressure sets to count; by default, every set that the region touches. */
  readonly sets?: readonly number[];
}

/** The {@link RefFlag} bits of each unit that an instruction touches. */
function unitReferences(code: Code, instr: Instr): Map<number, number> {
  const references = new Map<number, number>();
  for (const { physReg, flags } of operandsOf(code, instr)) {
    const isDef = (flags & RegFlag.def) !== 0;
    if (!isTracked(code, physReg) || (!isDef && flags & (RegFlag.undef | RegFlag.internal))) continue;
    const bit = !isDef ? RefFlag.use : flags & RegFlag.dead ? RefFlag.deadDef : RefFlag.def;
    for (const unit of code.target.registers.units(physReg)) references.set(unit, (references.get(unit) ?? 0) | bit);
  }
  return references;
}

/**
 * The registers of one region, numbered from 0, with what each node does to them. The boundary is the last node.
 * A value is a run of lanes from one write to the next; who reads it does not depend on the order.
 */
export class RegionRegisters {
  readonly nodeCount: number;
  readonly sets: readonly number[];

  // By reference; those of a node run from `start[node]` up to `start[node + 1]`, with those of units last.
  readonly start: Int32Array;
  readonly node: Int32Array;
  readonly reg: Int32Array;
  readonly read: Int32Array;
  readonly written: Int32Array;
  readonly flags: Int32Array;
  /** The written lanes that something reads. */
  readonly liveWritten: Int32Array;
  /** The values that a reference reads are `readValues[valuesEnd[ref + 1]]` up to `readValues[valuesEnd[ref]]`. */
  readonly valuesEnd: Int32Array;
  readonly readValues: number[] = [];

  // By register.
  /** The virtual register, or the complement of the physical unit. */
  readonly keys: number[] = [];
  readonly liveOut: Int32Array;
  readonly liveIn: Int32Array;
  /** The value that leaves the region in the lowest live lane, or -1. */
  readonly outValue: Int32Array;
  /** `sets.length` entries for each register. */
  readonly weights: Int32Array;

  // By value.
  readonly valueLanes: Lanes[] = [];
  /** The readers that the top has yet to pass. Leaving the region counts as one. */
  readonly readersLeft: number[] = [];
  /** For units only: the reading nodes, with `nodeCount` for leaving the region. */
  readonly unitReaders = new Map<number, number[]>();

  constructor(liveness: Liveness, region: TrackedRegion) {
    const { code, references } = liveness;
    const instrs = region.boundary === undefined ? region.instrs : region.instrs.concat(region.boundary);
    const units = new Map<number, Map<number, number>>();
    this.nodeCount = instrs.length;
    this.start = new Int32Array(instrs.length + 1);
    for (let node = 0; node < instrs.length; node++) {
      const { id } = instrs[node];
      this.start[node + 1] = this.start[node] + references.start[id + 1] - references.start[id];
      if ((references.traits[id] & InstrTrait.trackedUnits) === 0) continue;
      const touched = unitReferences(code, instrs[node]);
      units.set(node, touched);
      this.start[node + 1] += touched.size;
    }
    const size = this.start[instrs.length];
    const table = new Int32Array(7 * size + 1);
    this.node = table.subarray(0, size);
    this.reg = table.subarray(size, 2 * size);
    this.read = table.subarray(2 * size, 3 * size);
    this.written = table.subarray(3 * size, 4 * size);
    this.flags = table.subarray(4 * size, 5 * size);
    this.liveWritten = table.subarray(5 * size, 6 * size);
    this.valuesEnd = table.subarray(6 * size);
    this.fillReferences(liveness, instrs, units);

    const { keys } = this;
    this.liveOut = new Int32Array(keys.length);
    for (let r = 0; r < keys.length; r++) {
      this.liveOut[r] = keys[r] >= 0 ? region.lanesAfter[keys[r]] : Number(region.units.isLiveAfter(~keys[r]));
    }
    this.liveIn = this.liveOut.slice();
    this.outValue = new Int32Array(keys.length);
    this.sets = region.sets ?? [...new Set(keys.flatMap((key) => setsOf(code, key)))].sort((a, b) => a - b);
    this.weights = weightsOf(code, keys, this.sets);
    this.numberValues();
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

  private fillReferences(liveness: Liveness, instrs: readonly Instr[], units: Map<number, Map<number, number>>): void {
    const { start, reg, read, written, flags } = liveness.references;
    const { keys } = this;
    // An entry is a register's number here only if `keys` agrees. Units count from the end.
    const numbers = liveness.borrowNumbers();
    let ref = 0;
    const add = (node: number, key: number, readLanes: Lanes, writtenLanes: Lanes, bits: number): void => {
      const slot = key >= 0 ? key : numbers.length + key;
      if (numbers[slot] >= keys.length || keys[numbers[slot]] !== key) numbers[slot] = keys.push(key) - 1;
      this.node[ref] = node;
      this.reg[ref] = numbers[slot];
      this.read[ref] = readLanes;
      this.written[ref] = writtenLanes;
      this.flags[ref++] = bits;
    };
    for (let node = 0; node < instrs.length; node++) {
      const { id } = instrs[node];
      for (let at = start[id]; at < start[id + 1]; at++) add(node, reg[at], read[at], written[at], flags[at]);
      if (ref === this.start[node + 1]) continue;
      for (const [unit, bits] of units.get(node) ?? []) {
        add(node, ~unit, Number((bits & RefFlag.use) !== 0), Number(bits !== RefFlag.use), bits);
      }
    }
  }

  /** Fills in `liveIn`, `liveWritten` and the values. */
  private numberValues(): void {
    const { reg, read, written, liveIn, readersLeft, keys } = this;
    // A set bit of `cuts` starts a run of lanes that every reference treats alike.
    const cuts = new Int32Array(keys.length);
    const firstRun = new Int32Array(keys.length + 1);
    for (let ref = 0; ref < reg.length; ref++) {
      cuts[reg[ref]] |= (read[ref] ^ (read[ref] << 1)) | (written[ref] ^ (written[ref] << 1));
    }
    for (let r = 0; r < keys.length; r++) {
      cuts[r] |= 1 | (liveIn[r] ^ (liveIn[r] << 1));
      firstRun[r + 1] = firstRun[r] + bitCount(cuts[r]);
    }
    const openValues = new Int32Array(firstRun[keys.length]).fill(-1);
    const addReader = (r: number, lanes: Lanes, node: number): void => {
      for (let rest = lanes; rest !== 0; ) {
        const low = rest & ((0 - rest) | 0);
        const below = (low - 1) | 0;
        const higherCuts = cuts[r] & ~(low | below);
        const run = ((higherCuts & ((0 - higherCuts) | 0)) - low) | 0;
        const slot = firstRun[r] + bitCount(cuts[r] & below);
        if ((liveIn[r] & low) === 0 || openValues[slot] < 0) {
          openValues[slot] = readersLeft.push(0) - 1;
          this.valueLanes.push(run);
          if (keys[r] < 0) this.unitReaders.set(openValues[slot], []);
        }
        readersLeft[openValues[slot]]++;
        if (keys[r] < 0) this.unitReaders.get(openValues[slot])?.push(node);
        if (node < this.nodeCount) this.readValues.push(openValues[slot]);
        rest &= ~run;
      }
    };
    for (let r = 0; r < keys.length; r++) {
      this.outValue[r] = liveIn[r] === 0 ? -1 : readersLeft.length;
      addReader(r, liveIn[r], this.nodeCount);
    }
    for (let ref = reg.length - 1; ref >= 0; ref--) {
      const r = reg[ref];
      this.liveWritten[ref] = written[ref] & liveIn[r];
      liveIn[r] &= ~written[ref];
      addReader(r, read[ref], this.node[ref]);
      liveIn[r] |= read[ref];
      this.valuesEnd[ref] = this.readValues.length;
    }
  }
}

function setsOf({ virtualRegs, target }: Code, key: number): readonly number[] {
  return key >= 0 ? (virtualRegs[key].regClass?.pressureSets ?? []) : target.registers.unitPressureSets(~key);
}

function weightsOf(code: Code, keys: readonly number[], sets: readonly number[]): Int32Array {
  const weights = new Int32Array(keys.length * sets.length);
  for (let r = 0; r < keys.length; r++) {
    const key = keys[r];
    const weight = key >= 0 ? (code.virtualRegs[key].regClass?.weight ?? 0) : code.target.registers.unitWeight(~key);
    const own = setsOf(code, key);
    for (let i = 0; i < own.length; i++) {
      for (let at = 0; at < sets.length; at++) if (sets[at] === own[i]) weights[r * sets.length + at] = weight;
    }
  }
  return weights;
}

import type { PhysReg } from '@ms/machine-model/internal';
import { RegFlag } from '@ms/mir';
import type { Code, Lanes } from '@ms/targets';
import { Extent } from '@ms/targets/internal';

/** Bits of {@link References.flags}. */
export enum RefFlag {
  /** The instruction reads the register, even if none of the lanes holds a value. */
  use = 1,
  /** It has a definition of the register that is not marked dead. */
  def = 2,
  /** It has one that is. */
  deadDef = 4,
  /** A definition ends the value of every lane, including those that it does not write. */
  endsAll = 8,
  earlyClobber = 16,
  /** A definition names a subregister. */
  subRegDef = 32,
}

/** Bits of {@link References.traits}. They spare later passes a walk over the operands. */
export enum InstrTrait {
  /** It names a physical register that counts toward pressure. */
  trackedUnits = 1,
  /** An explicit operand is a physical register or defines a subregister. */
  irregular = 2,
  subRegDef = 4,
}

export function isTracked(code: Code, reg: PhysReg): boolean {
  return reg !== 0 && !code.isReserved(reg) && code.target.registers.inAllocatableClass(reg);
}

/**
 * What each instruction does to each virtual register, with its operands merged. The references of instruction `id` are
 * those from `start[id]` up to `start[id + 1]`. They hold for every legal order.
 */
export interface References {
  readonly start: Int32Array;
  readonly reg: Int32Array;
  /** Lanes whose values are read; lanes that hold none are left out. */
  readonly read: Int32Array;
  readonly written: Int32Array;
  readonly flags: Uint8Array;
  /** @internal By instruction. */
  readonly traits: Uint8Array;
  /** By register: how many operands define it; at least 2 where a block reads it and then writes it. */
  readonly defCounts: Int32Array;
}

type Accesses = Pick<References, 'read' | 'written'>;

/** Of the lanes that are live after a reference's instruction, those that pass through it unchanged. */
export function lanesThrough({ written }: Accesses, ref: number, after: Lanes): Lanes {
  return after & ~written[ref];
}

/** The one step of liveness: the lanes of a reference's register that are live before its instruction. */
export function lanesBefore(accesses: Accesses, ref: number, after: Lanes): Lanes {
  return lanesThrough(accesses, ref, after) | accesses.read[ref];
}

class ReferenceColumns implements References {
  readonly start: Int32Array;
  readonly reg: Int32Array;
  readonly read: Int32Array;
  readonly written: Int32Array;
  readonly flags: Uint8Array;
  readonly traits: Uint8Array;
  readonly defCounts: Int32Array;

  constructor(instrCount: number, capacity: number, registerCount: number) {
    this.start = new Int32Array(instrCount + 1);
    this.reg = new Int32Array(capacity);
    this.read = new Int32Array(capacity);
    this.written = new Int32Array(capacity);
    this.flags = new Uint8Array(capacity);
    this.traits = new Uint8Array(instrCount);
    this.defCounts = new Int32Array(registerCount);
  }
}

export function collectReferences(code: Code): References {
  const { instrs, virtualRegs, mentions } = code;
  let capacity = 0;
  for (let at = 0; at < mentions.count; at++) if (mentions.reg[at] >= 0) capacity++;
  const refs = new ReferenceColumns(instrs.length, capacity, virtualRegs.length);
  for (let id = 0; id < instrs.length; id++) {
    refs.start[id + 1] = instrs[id].isDebug ? refs.start[id] : addReferences(code, id, refs);
  }
  return refs;
}

/** Returns where the instruction's references end. */
function addReferences(code: Code, id: number, refs: References): number {
  const { mentions } = code;
  const first = refs.start[id];
  let end = first;
  let traits = 0;
  for (let at = mentions.start[id]; at < mentions.start[id + 1]; at++) {
    const reg = mentions.reg[at];
    const flags = mentions.flags[mentions.slot[at]];
    const isDef = (flags & RegFlag.def) !== 0;
    const hasSubReg = mentions.extent[at] !== Extent.whole;
    if ((reg < 0 || (isDef && hasSubReg)) && (flags & RegFlag.implicit) === 0) traits |= InstrTrait.irregular;
    if (reg < 0 && isTracked(code, ~reg)) traits |= InstrTrait.trackedUnits;
    if (reg < 0 || (!isDef && flags & (RegFlag.undef | RegFlag.internal))) continue;
    let ref = first;
    while (ref < end && refs.reg[ref] !== reg) ref++;
    if (ref === end) refs.reg[end++] = reg;
    const lanes = mentions.lanes[at];
    if (!isDef) {
      refs.read[ref] |= lanes;
      refs.flags[ref] |= RefFlag.use;
      continue;
    }
    refs.defCounts[reg]++;
    refs.written[ref] |= lanes;
    let bits = flags & RegFlag.dead ? RefFlag.deadDef : RefFlag.def;
    if (flags & RegFlag.earlyClobber) bits |= RefFlag.earlyClobber;
    if (hasSubReg) {
      bits |= RefFlag.subRegDef;
      traits |= InstrTrait.subRegDef;
    }
    const isHalfLane = mentions.extent[at] === Extent.halfLane;
    if (!hasSubReg || flags & RegFlag.undef) {
      bits |= RefFlag.endsAll;
    } else if (isHalfLane || !code.target.tracksLanes) {
      // The lanes are too coarse to tell the part that is written from the part that survives.
      refs.read[ref] |= lanes;
      if (!isHalfLane) bits |= RefFlag.use;
    }
    refs.flags[ref] |= bits;
  }
  refs.traits[id] = traits;
  return end;
}

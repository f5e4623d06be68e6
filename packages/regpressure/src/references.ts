import type { PhysReg } from '@ms/machine-model';
import { RegFlag } from '@ms/mir';
import type { Code, Instr, Lanes } from '@ms/targets';
import { operandsOf } from './operands.js';

/** Bits of {@link References.flags}. */
export const RefFlag = {
  /** The instruction reads the register, even if none of the lanes holds a value. */
  use: 1,
  /** It has a definition of the register that is not marked dead. */
  def: 2,
  /** It has one that is. */
  deadDef: 4,
  /** A definition ends the value of every lane, including those that it does not write. */
  endsAll: 8,
  earlyClobber: 16,
  /** A definition names a subregister. */
  subRegDef: 32,
} as const;

/** Bits of {@link References.traits}. They spare later passes a walk over the operands. */
export const InstrTrait = {
  /** It names a physical register that counts toward pressure. */
  trackedUnits: 1,
  /** An explicit operand is a physical register or defines a subregister. */
  irregular: 2,
  /** Some operand has a kill flag, or it is a bundle. */
  mayKill: 4,
} as const;

export function isTracked(code: Code, reg: PhysReg): boolean {
  return reg !== 0 && !code.isReserved(reg) && code.target.registers.inAllocatableClass(reg);
}

/**
 * What each instruction does to each virtual register, with its operands merged. The references of instruction `id` are
 * those from `start[id]` up to `start[id + 1]`. They hold for every legal order.
 */
export interface References {
  readonly start: Int32Array;
  readonly reg: number[];
  /** Lanes whose values are read; lanes that hold none are left out. */
  readonly read: Lanes[];
  readonly written: Lanes[];
  readonly flags: number[];
  /** @internal By instruction. */
  readonly traits: Uint8Array;
  /** By register: how many operands define it; at least 2 where a block reads it and then writes it. */
  readonly defCounts: Int32Array;
}

export function collectReferences(code: Code): References {
  const refs: References = {
    start: new Int32Array(code.instrs.length + 1),
    reg: [],
    read: [],
    written: [],
    flags: [],
    traits: new Uint8Array(code.instrs.length),
    defCounts: new Int32Array(code.virtualRegs.length),
  };
  for (let id = 0; id < code.instrs.length; id++) {
    if (!code.instrs[id].isDebug) addReferences(code, code.instrs[id], refs);
    refs.start[id + 1] = refs.reg.length;
  }
  return refs;
}

function addReferences(code: Code, instr: Instr, refs: References): void {
  const first = refs.reg.length;
  const operands = operandsOf(code, instr);
  let traits: number = instr.bundled.length > 0 ? InstrTrait.mayKill : 0;
  for (let i = 0; i < operands.length; i++) {
    const { virtualReg, physReg, flags, lanes, hasSubReg, isHalfLane } = operands[i];
    const isDef = (flags & RegFlag.def) !== 0;
    if (flags & RegFlag.kill) traits |= InstrTrait.mayKill;
    if ((physReg !== 0 || (isDef && hasSubReg)) && (flags & RegFlag.implicit) === 0) traits |= InstrTrait.irregular;
    if (isTracked(code, physReg)) traits |= InstrTrait.trackedUnits;
    if (virtualReg < 0) continue;
    const isUndef = (flags & RegFlag.undef) !== 0;
    if (!isDef && (isUndef || flags & RegFlag.internal)) continue;
    let ref = first;
    while (ref < refs.reg.length && refs.reg[ref] !== virtualReg) ref++;
    if (ref === refs.reg.length) {
      refs.reg.push(virtualReg);
      refs.read.push(0);
      refs.written.push(0);
      refs.flags.push(0);
    }
    if (!isDef) {
      refs.read[ref] |= lanes;
      refs.flags[ref] |= RefFlag.use;
      continue;
    }
    refs.defCounts[virtualReg]++;
    refs.written[ref] |= lanes;
    refs.flags[ref] |= flags & RegFlag.dead ? RefFlag.deadDef : RefFlag.def;
    if (flags & RegFlag.earlyClobber) refs.flags[ref] |= RefFlag.earlyClobber;
    if (hasSubReg) refs.flags[ref] |= RefFlag.subRegDef;
    if (!hasSubReg || isUndef) {
      refs.flags[ref] |= RefFlag.endsAll;
    } else if (isHalfLane || !code.target.tracksLanes) {
      // The lanes are too coarse to tell the part that is written from the part that survives.
      refs.read[ref] |= lanes;
      if (!isHalfLane) refs.flags[ref] |= RefFlag.use;
    }
  }
  refs.traits[instr.id] = traits;
}

import type { RegClass, SubRegIndex } from '@ms/machine-model/internal';
import type { Target } from '../code.js';
import type { Lanes, VirtualReg } from '../instr.js';

/** A subregister of a register of one class. */
export interface RegisterPart {
  readonly index: SubRegIndex;
  readonly lanes: Lanes;
  readonly isHalfLane: boolean;
}

/** A class with the parts of it that have been asked for. */
export interface ClassLanes {
  readonly register: VirtualReg & { readonly regClass: RegClass };
  readonly parts: Map<string, RegisterPart>;
}

/** One bit for each pair of LLVM's lanes that `mask` touches. */
function pairsOf(mask: bigint): { lanes: Lanes; isHalfLane: boolean } {
  let lanes = 0;
  let isHalfLane = false;
  for (let pair = 0; pair < 32; pair++) {
    const halves = (mask >> BigInt(2 * pair)) & 3n;
    if (halves !== 0n) lanes |= 1 << pair;
    if (halves === 1n || halves === 2n) isHalfLane = true;
  }
  return { lanes, isHalfLane };
}

export function classLanes(target: Target, regClass: RegClass): ClassLanes {
  const isWide = target.tracksLanes && regClass.laneMask >> 32n !== 0n;
  let allLanes = 1;
  if (target.tracksLanes) allLanes = isWide ? pairsOf(regClass.laneMask).lanes : Number(regClass.laneMask) | 0;
  return { register: { regClass, allLanes, isWide, file: target.registerFile(regClass) }, parts: new Map() };
}

/** Undefined if registers of the class have no such part. */
export function registerPart(target: Target, owner: ClassLanes, index: SubRegIndex): RegisterPart | undefined {
  const { regClass, allLanes, isWide } = owner.register;
  if (!target.tracksLanes) return { index, lanes: allLanes, isHalfLane: false };
  if ((index.laneMask & ~regClass.laneMask) !== 0n) return undefined;
  if (!regClass.hasDisjointSubRegs) return { index, lanes: allLanes, isHalfLane: false };
  if (!isWide) return { index, lanes: Number(index.laneMask) | 0, isHalfLane: false };
  const { lanes, isHalfLane } = pairsOf(index.laneMask);
  return { index, lanes, isHalfLane };
}

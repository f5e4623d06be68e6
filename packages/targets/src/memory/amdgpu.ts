import { type IrValue, isIdentifiedObject, underlyingObject } from '@ms/mir';
import { BUFFER, Encoding, hasEncoding, hasTrait, isLdsDma, Trait } from '../amdgpu/kinds.js';
import type { Code, Instr } from '../code.js';
import { isSameOperand } from '../operands.js';
import type { Address } from '../target.js';
import type { MemoryRules } from './rules.js';

const Space = { flat: 0, region: 2, local: 3, constant: 4, private: 5, constant32: 6, last: 9 } as const;

/** The way by which an instruction reaches memory. */
type Path = 'ds' | 'buffer' | 'scalar' | 'flat' | 'global' | 'scratch' | 'other' | 'any';

function pathOf(instr: Instr): Path {
  if (instr.opcode === 'BUNDLE' || isLdsDma(instr)) return 'any';
  if (hasEncoding(instr, Encoding.ds)) return 'ds';
  if (hasEncoding(instr, BUFFER)) return 'buffer';
  if (hasEncoding(instr, Encoding.smem)) return 'scalar';
  if (!hasEncoding(instr, Encoding.flat)) return 'other';
  return hasTrait(instr, Trait.flatGlobal) ? 'global' : hasTrait(instr, Trait.flatScratch) ? 'scratch' : 'flat';
}

function isFlatPath(path: Path): boolean {
  return path === 'flat' || path === 'global' || path === 'scratch';
}

/** Whether the paths alone keep two accesses apart. To match LLVM, the answer depends on which comes first. */
function neverMeet(first: Path, second: Path): boolean {
  if (first === 'ds') return second !== 'flat';
  if (first === 'buffer' || first === 'scalar') return second === 'ds' || second === 'scratch' || second === 'other';
  return (first === 'global' && second === 'scratch') || (first === 'scratch' && second === 'global');
}

function areSpacesDisjoint(a: number, b: number): boolean {
  if (a > Space.last || b > Space.last) return false;
  // Nothing is stored through a constant pointer, so two of them never conflict.
  if (a === b) return a === Space.constant || a === Space.constant32;
  if (a === Space.region || b === Space.region) return true;
  return a !== Space.flat && b !== Space.flat && (isOnChip(a) || isOnChip(b));
}

/** Memory that the host can make no pointer to. */
function isOnChip(space: number): boolean {
  return space === Space.local || space === Space.private;
}

export function amdgpuMemoryRules(code: Code): MemoryRules {
  const addresses = new Map<Instr, Address | undefined>();
  const addressOf = (instr: Instr): Address | undefined => {
    let address = addresses.get(instr);
    if (address === undefined && !addresses.has(instr)) {
      address = instr.memOperands.length === 1 ? code.target.address(code, instr) : undefined;
      addresses.set(instr, address);
    }
    return address;
  };

  const areOffsetsApart = (a: Instr, b: Instr): boolean => {
    const first = addressOf(a);
    const second = addressOf(b);
    if (!first || !second || first.bases.length !== second.bases.length) return false;
    for (let i = 0; i < first.bases.length; i++) if (!isSameOperand(first.bases[i], second.bases[i])) return false;
    const { size } = (first.offset <= second.offset ? a : b).memOperands[0];
    return size !== undefined && size <= Math.abs(first.offset - second.offset);
  };

  const comesFromHost = (flat: IrValue, onChip: IrValue): boolean => {
    const object = underlyingObject(flat);
    if (object.opcode === 'load') return object.operands[0].addressSpace === Space.constant;
    if (object.opcode !== 'argument' || code.fn.callingConvention !== 'amdgpu_kernel') return false;
    const other = underlyingObject(onChip);
    return other !== object && isIdentifiedObject(other);
  };

  return {
    areDisjoint(a, b) {
      const first = pathOf(a);
      const second = pathOf(b);
      if (first === 'any' || first === 'other' || second === 'any') return false;
      if (first === second) return areOffsetsApart(a, b);
      return neverMeet(first, second) || (isFlatPath(first) && isFlatPath(second) && areOffsetsApart(a, b));
    },
    arePointersDisjoint(a, b) {
      if (areSpacesDisjoint(a.addressSpace, b.addressSpace)) return a.opcode !== 'unknown' && b.opcode !== 'unknown';
      if (a.addressSpace === Space.flat) return isOnChip(b.addressSpace) && comesFromHost(a, b);
      return b.addressSpace === Space.flat && isOnChip(a.addressSpace) && comesFromHost(b, a);
    },
  };
}

import type { IrValue } from '@ms/mir/internal';
import { isIdentifiedObject, underlyingObject } from '@ms/mir/internal';
import { BUFFER, Encoding, hasEncoding, hasTrait, isLdsDma, Trait } from '../amdgpu/kinds.js';
import type { Code } from '../code.js';
import type { Instr } from '../instr.js';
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

/** What the rules need of an instruction. A large region asks about each some hundreds of times. */
interface Access {
  readonly path: Path;
  /** Equal for equal base operands; -1 if the address is not known. */
  readonly base: number;
  readonly offset: number;
  readonly size: number | undefined;
}

function areOffsetsApart(a: Access, b: Access): boolean {
  if (a.base < 0 || a.base !== b.base) return false;
  const size = a.offset <= b.offset ? a.size : b.size;
  return size !== undefined && size <= Math.abs(a.offset - b.offset);
}

function areDisjoint(earlier: Access, later: Access): boolean {
  const first = earlier.path;
  const second = later.path;
  if (first === 'any' || first === 'other' || second === 'any') return false;
  if (first === second) return areOffsetsApart(earlier, later);
  return neverMeet(first, second) || (isFlatPath(first) && isFlatPath(second) && areOffsetsApart(earlier, later));
}

export function amdgpuMemoryRules(code: Code): MemoryRules<Access> {
  /** Lists of base operands, each with its number, by the registers in them. */
  const bases = new Map<string, { operands: Address['bases']; number: number }[]>();
  let baseCount = 0;

  const numberOf = (operands: Address['bases']): number => {
    const key = operands.map(({ virtualReg, physReg }) => `${virtualReg} ${physReg}`).join();
    const alike = bases.get(key) ?? [];
    const same = alike.find((other) => operands.every((operand, i) => isSameOperand(operand, other.operands[i])));
    if (same === undefined) bases.set(key, [...alike, { operands, number: baseCount }]);
    return same?.number ?? baseCount++;
  };
  const placeOf = (instr: Instr): Access => {
    const address = instr.memOperands.length === 1 ? code.target.address(code, instr) : undefined;
    return {
      path: pathOf(instr),
      base: address ? numberOf(address.bases) : -1,
      offset: address?.offset ?? 0,
      size: instr.memOperands[0]?.size,
    };
  };

  const comesFromHost = (flat: IrValue, onChip: IrValue): boolean => {
    const object = underlyingObject(flat);
    if (object.opcode === 'load') return object.operands[0].addressSpace === Space.constant;
    if (object.opcode !== 'argument' || code.fn.callingConvention !== 'amdgpu_kernel') return false;
    const other = underlyingObject(onChip);
    return other !== object && isIdentifiedObject(other);
  };

  return {
    placeOf,
    areDisjoint,
    arePointersDisjoint(a, b) {
      if (areSpacesDisjoint(a.addressSpace, b.addressSpace)) return a.opcode !== 'unknown' && b.opcode !== 'unknown';
      if (a.addressSpace === Space.flat) return isOnChip(b.addressSpace) && comesFromHost(a, b);
      return b.addressSpace === Space.flat && isOnChip(a.addressSpace) && comesFromHost(b, a);
    },
  };
}

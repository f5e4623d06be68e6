import type { InstrDesc, RegisterTable } from '@ms/machine-model/internal';
import type { Code } from '../code.js';
import type { Instr, InstrOperand } from '../instr.js';
import { isDef, isSameOperand, writesPhysReg } from '../operands.js';
import type { Address } from '../target.js';

/** The accesses of which two can become one `LDP` or `STP`: direction, then register kind. */
const PAIRABLE = /^(LD|ST)(?:R([SDQWX]|SW)ui|UR([SDQWX]|SW)i|R_ZXI)$/;
/** The range of a pair's offset, in elements. */
const PAIR_OFFSETS = { min: -64, max: 63 };

function sizeTrait(desc: InstrDesc, prefix: 'scale-' | 'width-'): number | undefined {
  for (const trait of desc.traits) if (trait.includes(prefix)) return Number(trait.slice(trait.lastIndexOf('-') + 1));
  return undefined;
}

/** Whether the offset, or the width, counts in multiples of SVE's `vscale`. */
function isScalable({ desc }: Instr, prefix: 'scale-' | 'width-'): boolean {
  return desc.traits.has(`scalable-${prefix}${sizeTrait(desc, prefix)}`);
}

/** Reads `value, base, offset`, where a second value, a predicate or a written-back base may come first. SVE's sizes are those at a `vscale` of 1. */
export function decodeAddress({ desc, operands }: Instr): Address | undefined {
  const count = desc.operands.length;
  const scale = sizeTrait(desc, 'scale-');
  if (scale === undefined || (count !== 3 && count !== 4) || operands.length < count) return undefined;
  const base = operands[count - 2];
  const offset = operands[count - 1];
  if (offset.kind !== 'immediate' || (base.kind !== 'register' && base.kind !== 'frameIndex')) return undefined;
  const addsAfterwards = /post/i.test(desc.name);
  return { bases: [base], offset: addsAfterwards ? 0 : offset.value * scale, width: sizeTrait(desc, 'width-') };
}

/** Whether two accesses from one base cover different bytes. */
export function areDisjoint(a: Instr, b: Instr): boolean {
  const [first, second] = [decodeAddress(a), decodeAddress(b)];
  if (first?.width === undefined || second?.width === undefined) return false;
  if (!isSameOperand(first.bases[0], second.bases[0])) return false;
  const [lower, low, high] = first.offset <= second.offset ? [a, first, second] : [b, second, first];
  // Sizes compare only if all or none of them grow with the vector length.
  const scales = isScalable(a, 'scale-');
  if (scales !== isScalable(b, 'scale-') || scales !== isScalable(lower, 'width-')) return false;
  return low.offset + (low.width as number) <= high.offset;
}

/** Equal for two opcodes that can share a pair. A sign-extending load pairs only with a plain one of its size, or itself. */
function canPair(first: string, second: string): boolean {
  const [a, b] = [PAIRABLE.exec(first), PAIRABLE.exec(second)];
  if (!a || !b || a[1] !== b[1]) return false;
  if (first === second) return true;
  const [kindA, kindB] = [a[2] ?? a[3], b[2] ?? b[3]];
  const isWordLoad = (kind: string): boolean => a[1] === 'LD' && (kind === 'W' || kind === 'SW');
  return isWordLoad(kindA) ? isWordLoad(kindB) && kindA !== kindB : kindA === kindB;
}

function overwritesBase(registers: RegisterTable, instr: Instr, base: InstrOperand): boolean {
  if (base.physReg !== 0) return writesPhysReg(registers, instr, base.physReg);
  return base.virtualReg >= 0 && instr.operands.some((own) => isDef(own) && own.virtualReg === base.virtualReg);
}

function isPairCandidate({ target, fn }: Code, instr: Instr): boolean {
  // An SVE register pairs as a Q register, if it is known to be no wider.
  if (instr.opcode.endsWith('_ZXI') && fn.attributes.get('vscale_range') !== '1,1') return false;
  const { memOperands } = instr;
  if (memOperands.length === 0 || overwritesBase(target.registers, instr, instr.operands[1])) return false;
  if (memOperands.some((access) => access.isOrdered || access.targetFlags.includes('aarch64-suppress-pair'))) {
    return false;
  }
  return !(target.features.has('slow-paired-128') && instr.desc.traits.has('width-16'));
}

/** Clusters just the accesses that a later pass can merge into a pair. */
export function shouldCluster(code: Code, previous: Instr, next: Instr, size: number): boolean {
  if (size > 2 || !canPair(previous.opcode, next.opcode)) return false;
  const [first, second] = [decodeAddress(previous), decodeAddress(next)];
  if (first?.width === undefined || second === undefined) return false;
  if (!isPairCandidate(code, previous) || !isPairCandidate(code, next)) return false;

  const { width } = first;
  const element = first.offset / width;
  if (!Number.isInteger(element) || second.offset % width !== 0) return false;
  if (element < PAIR_OFFSETS.min || element > PAIR_OFFSETS.max) return false;

  const [[a], [b]] = [first.bases, second.bases];
  if (a.kind !== b.kind) return false;
  if (a.kind === 'register') {
    return a.virtualReg === b.virtualReg && a.physReg === b.physReg && first.offset + width === second.offset;
  }
  const [slotA, slotB] = [code.fn.frameObject(a.value), code.fn.frameObject(b.value)];
  // Only fixed objects have their place yet. To match LLVM, any two accesses to one other object cluster.
  if (!slotA?.isFixed || !slotB?.isFixed) return a.value === b.value;
  return slotA.offset % width === 0 && slotA.offset + first.offset + width === slotB.offset + second.offset;
}

/** Stores of 128-bit registers that don't overlap run faster in ascending order. */
export function compareStores(features: ReadonlySet<string>, a: Instr, b: Instr): number {
  const matters = ({ opcode }: Instr): boolean =>
    opcode === 'STPQi' || ((opcode === 'STRQui' || opcode === 'STURQi') && features.has('ascend-store-address'));
  if (!matters(a) || !matters(b) || !areDisjoint(a, b)) return 0;
  return (decodeAddress(b) as Address).offset - (decodeAddress(a) as Address).offset;
}

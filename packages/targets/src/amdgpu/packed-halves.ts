// A packed instruction may take both of its inputs from one half of a register. LLVM 23 knows that the other is not read.
import type { RegisterTable } from '@ms/machine-model/internal';
import type { Instr } from '../instr.js';
import { Encoding, hasEncoding, isWmma } from './kinds.js';

/** Bits of a source's modifiers: the half that goes to the low result, and to the high one. */
const OP_SEL = 4;
const OP_SEL_HI = 8;

/** 0 for the low half and 1 for the high; undefined if the operand is read whole. */
function halfRead(instr: Instr, index: number): number | undefined {
  if (!hasEncoding(instr, Encoding.vop3p) || isWmma(instr)) return undefined;
  const { operands } = instr.desc;
  if (operands[index - 1]?.name !== `${operands[index]?.name}_modifiers`) return undefined;
  const { value } = instr.operands[index - 1];
  const [low, high] = [(value & OP_SEL) !== 0, (value & OP_SEL_HI) !== 0];
  // In a mixed-precision instruction the second bit says that the source has 16 bits.
  return (instr.opcode.includes('_MIX') ? high : low === high) ? Number(low) : undefined;
}

export function feedsPackedSource(
  table: RegisterTable,
  def: Instr,
  defIndex: number,
  use: Instr,
  useIndex: number,
): boolean {
  const half = halfRead(use, useIndex);
  if (half === undefined) return true;
  const [written, read] = [def.operands[defIndex], use.operands[useIndex]];
  if (read.virtualReg < 0) {
    const units = table.units(read.physReg);
    const wanted = units.slice((half * units.length) / 2, ((half + 1) * units.length) / 2);
    return units.length < 2 || table.units(written.physReg).some((unit) => wanted.includes(unit));
  }
  if (written.subReg === undefined) return true;
  // LLVM quirk: it counts the half from the start of the whole register, even where the operand names a later part.
  const bits = (read.subReg?.size ?? read.regClass?.sizeInBits ?? 0) > 32 ? 32 : 16;
  return written.subReg.offset < (half + 1) * bits && half * bits < written.subReg.offset + written.subReg.size;
}

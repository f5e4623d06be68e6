import type { GcnSubtarget } from '@ms/machine-model';
import type { PhysReg } from '@ms/machine-model/internal';
import type { Target } from '../code.js';
import type { Instr, InstrOperand } from '../instr.js';
import { isSameOperand, isUse, namedOperand, writesPhysReg } from '../operands.js';
import type { LlvmRules } from '../releases.js';
import { Encoding, hasEncoding } from './kinds.js';
import type { GcnRegisters } from './registers.js';

/** One encoding of a dual-issue instruction. */
interface Form {
  /** The traits of opcodes that may be the first and the second half. */
  readonly x: string;
  readonly y: string;
  /** VOPD3 takes VOP3 opcodes and negation, but no literals. */
  readonly isWide: boolean;
  /** The two halves' VGPRs at the destination and each source port must differ in these bits of their numbers. */
  readonly bankMasks: readonly number[];
}

const VOPD: Form = { x: 'vopd-x', y: 'vopd-y', isWide: false, bankMasks: [1, 3, 3, 1] };
const VOPD3: Form = { x: 'vopd3-x', y: 'vopd3-y', isWide: true, bankMasks: [0, 3, 3, 3] };

/** How many scalar registers and literals a pair may read. */
const SCALAR_BUS_WIDTH = 2;
const NEGATE = 1;

/** ±0.5, ±1, ±2, ±4 and 1/2π, as 32-bit and as 64-bit floats. */
const INLINE_FLOATS = [0.5, 1, 2, 4].flatMap((value) => [value, -value]);
const INLINE_32 = new Set([...new Int32Array(Float32Array.from(INLINE_FLOATS).buffer), 0x3e22f983]);
const INLINE_64 = new Set(
  [...new BigInt64Array(Float64Array.from(INLINE_FLOATS).buffer), 0x3fc45f306dc9c882n].map(Number),
);
/** The same as packed halves, for the dot products. */
const INLINE_F16 = new Set([0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118]);
const INLINE_BF16 = new Set([0x3f00, 0xbf00, 0x3f80, 0xbf80, 0x4000, 0xc000, 0x4080, 0xc080, 0x3e22]);

function isInlineConstant({ opcode }: Instr, { kind, value }: InstrOperand): boolean {
  if (kind !== 'immediate') return false;
  if (opcode.includes('_F64')) return (value >= -16 && value <= 64) || INLINE_64.has(value);
  const word = value | 0;
  if (word >= -16 && word <= 64) return true;
  if (!opcode.startsWith('V_DOT2C')) return INLINE_32.has(word);
  return (opcode.includes('BF16') ? INLINE_BF16 : INLINE_F16).has(word);
}

/** What one instruction would bring to a pair. */
interface Half {
  /** At the destination and the three source ports; undefined where there is no VGPR. */
  readonly vgprs: readonly (InstrOperand | undefined)[];
  readonly scalarSource: PhysReg | undefined;
  /** A lane mask, which in LLVM 22 takes a place on the scalar bus even when both halves read the same one. */
  readonly mask: PhysReg | undefined;
  readonly literals: readonly InstrOperand[];
  readonly fitsNarrow: boolean;
  readonly fitsWide: boolean;
}

function fitsWideForm(registers: GcnRegisters, instr: Instr): boolean {
  const value = (name: string) => namedOperand(instr, name)?.value ?? 0;
  const isVgpr = (operand: InstrOperand | undefined) => operand === undefined || registers.fileOf(operand) === 'vgpr';
  const third = namedOperand(instr, 'src2');
  const thirdFits =
    instr.desc.operandIndex('bitop3') >= 0
      ? third?.kind === 'immediate' && third.value === 0
      : instr.opcode === 'V_CNDMASK_B32_e64' || isVgpr(third);
  return (
    thirdFits &&
    isVgpr(namedOperand(instr, 'src1')) &&
    ['clamp', 'omod', 'op_sel'].every((name) => value(name) === 0) &&
    [0, 1, 2].every((source) => (value(`src${source}_modifiers`) & ~NEGATE) === 0)
  );
}

function halfOf(registers: GcnRegisters, instr: Instr): Half {
  const [source, second, third, constant] = ['src0', 'src1', 'src2', 'imm'].map((name) => namedOperand(instr, name));
  // `V_FMAMK_F32` has its constant in the second port, so its `src1` goes through the third.
  const ports = instr.opcode === 'V_FMAMK_F32' ? [source, undefined, second] : [source, second, third];
  const literals = constant === undefined ? [] : [constant];
  if (source !== undefined && source.kind !== 'register' && !isInlineConstant(instr, source)) literals.push(source);
  return {
    vgprs: [instr.operands[0], ...ports].map((operand) =>
      operand && registers.isVector(operand) ? operand : undefined,
    ),
    scalarSource: source?.kind === 'register' && !registers.isVector(source) ? source.physReg : undefined,
    mask: instr.opcode.startsWith('V_CNDMASK') ? (third?.physReg ?? registers.table.lookup('vcc_lo')) : undefined,
    literals,
    fitsNarrow: !hasEncoding(instr, Encoding.vop3 | Encoding.dpp),
    fitsWide: literals.length === 0 && !hasEncoding(instr, Encoding.dpp) && fitsWideForm(registers, instr),
  };
}

/** Makes the `canDualIssue` rule; undefined for a subtarget without VOPD. */
export function dualIssueRule(
  registers: GcnRegisters,
  { features, generation, wavefrontSize }: GcnSubtarget,
  { vopdSharesOperands: sharesOperands }: LlvmRules,
): Target['canDualIssue'] {
  if (!features.has('vopd') || wavefrontSize !== 32) return undefined;
  const { table } = registers;
  const isGfx1250 = features.has('gfx1250-insts');
  const forms = isGfx1250 ? [VOPD, VOPD3] : [VOPD];
  const sharesSources = sharesOperands ? generation >= 12 : isGfx1250;
  const halves = new WeakMap<Instr, Half>();

  function half(instr: Instr): Half {
    const known = halves.get(instr) ?? halfOf(registers, instr);
    halves.set(instr, known);
    return known;
  }

  function shareBank(a: InstrOperand, b: InstrOperand, mask: number): boolean {
    const [first, second] = [table.encoding(a.physReg), table.encoding(b.physReg)];
    const isPair = ({ physReg }: InstrOperand) => table.units(physReg).length > 2;
    const collide = (x: number, y: number) => ((x ^ y) & mask) === 0;
    return (
      collide(first, second) || (isPair(a) && collide(first + 1, second)) || (isPair(b) && collide(first, second + 1))
    );
  }

  function banksFit(form: Form, x: Half, y: Half, slots: number, mayShare: boolean): boolean {
    for (let slot = 0; slot < slots; slot++) {
      const [a, b] = [x.vgprs[slot], y.vgprs[slot]];
      if (a === undefined || b === undefined) continue;
      if (slot === 0 && table.overlaps(a.physReg, b.physReg)) return false;
      if (form.bankMasks[slot] === 0 || (slot > 0 && mayShare && a.physReg === b.physReg)) continue;
      if (shareBank(a, b, form.bankMasks[slot])) return false;
    }
    return true;
  }

  function scalarBusFits(x: Half, y: Half): boolean {
    const literals = [...x.literals, ...y.literals];
    if (literals.some((literal) => literal !== literals[0] && !isSameOperand(literal, literals[0]))) return false;
    const isShared = y.scalarSource === x.scalarSource || y.scalarSource === x.mask;
    const scalars = [x.scalarSource, x.mask, isShared ? undefined : y.scalarSource, y.mask].filter(
      (reg) => reg !== undefined,
    );
    return (sharesOperands ? new Set(scalars).size : scalars.length) + Math.min(literals.length, 1) <= SCALAR_BUS_WIDTH;
  }

  /** As in LLVM 22, an implicit definition may count as a read, so that two moves into one tuple never pair. */
  const reads = (reader: Instr, writer: Instr): boolean =>
    reader.operands.some(
      (operand, index) =>
        (sharesOperands ? isUse(operand) : index > 0) &&
        operand.physReg !== 0 &&
        writesPhysReg(table, writer, operand.physReg),
    );

  function fits(form: Form, first: Instr, second: Instr): boolean {
    const [a, b] = [first.desc.traits, second.desc.traits];
    const isInOrder = a.has(form.x) && b.has(form.y);
    if (!isInOrder && !(a.has(form.y) && b.has(form.x))) return false;
    // Swapped, the half that issues first overwrites what the other reads.
    const overtakes = sharesOperands && !isInOrder && reads(first, second);
    if (overtakes && b.has('dpmacc')) return false;
    const [x, y] = [half(first), half(second)];
    if (form.isWide ? !x.fitsWide || !y.fitsWide : !x.fitsNarrow || !y.fitsNarrow) return false;
    // From gfx1170 the second of two moves reads through another port.
    const areMoves =
      (generation >= 12 || features.has('gfx11-7-insts')) &&
      first.opcode === 'V_MOV_B32_e32' &&
      second.opcode === 'V_MOV_B32_e32';
    return banksFit(form, x, y, areMoves ? 1 : 4, sharesSources && !overtakes) && scalarBusFits(x, y);
  }

  return (first: Instr | undefined, second: Instr): boolean => {
    if (first === undefined) return forms.some(({ x, y }) => second.desc.traits.has(x) || second.desc.traits.has(y));
    return forms.some((form) => fits(form, first, second)) && !reads(second, first);
  };
}

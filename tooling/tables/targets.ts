// What the extractor has to be told, because LLVM's libraries hold it only as compiled code.
import type { Arch } from '@ms/machine-model';

/** Immediates and register names, by operand index or name. */
export type Operands = Readonly<Record<string, number | string>>;

/** Instructions that make each variant predicate true, in the order in which the scheduler should test them. */
export interface VariantProbe {
  readonly opcodes: RegExp;
  /** Operands under which no predicate holds. */
  readonly otherwise: Operands;
  readonly predicates: Readonly<Record<string, Operands>>;
}

export interface TargetRecipe {
  readonly triple: string;
  /** All that LLVM lists when absent. */
  readonly processors?: readonly string[];
  /** The names under which LLVM lists the processors that are aliases. */
  readonly aliases?: Readonly<Record<string, string>>;
  /** An opcode, then the names of its operands; `_` skips one. Any opcode that has a name reveals its number. */
  readonly namedOperands: readonly string[];
  /** The first match applies. */
  readonly probes: readonly VariantProbe[];
}

const vgprTuple = (count: number): string => Array.from({ length: count }, (_, index) => `vgpr${index}`).join('_');

const amdgcn: TargetRecipe = {
  triple: 'amdgcn-amd-amdhsa',
  namedOperands: [
    'V_FMA_F32_e64 vdst src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp omod',
    'V_PK_ADD_F16 vdst src0_modifiers src0 src1_modifiers src1 clamp op_sel op_sel_hi neg_lo neg_hi',
    'V_MOV_B32_sdwa vdst src0_modifiers src0 clamp dst_sel dst_unused src0_sel',
    'V_MOV_B32_dpp vdst old src0 dpp_ctrl row_mask bank_mask bound_ctrl',
    'V_FMAAK_F32 vdst src0 src1 imm',
    'V_BITOP3_B32_e64 vdst src0 src1 src2 bitop3',
    'V_CVT_F32_FP8_OP_SEL_e64 vdst src0 byte_sel',
    'V_MFMA_F32_4X4X1F32_e64 vdst src0 src1 src2 cbsz abid blgp',
    'V_WMMA_F32_16X16X128_F8F6F4_f8_f8_w32_twoaddr vdst src0 src1 src2_modifiers src2 matrix_a_fmt matrix_b_fmt',
    'S_NOP simm16',
    'S_LOAD_DWORD_SGPR_IMM sdst sbase soffset offset cpol',
    'S_STORE_DWORD_IMM sdata sbase offset cpol',
    'DS_WRITE2_B32 addr data0 data1 offset0 offset1 gds',
    'BUFFER_LOAD_DWORD_OFFEN vdata vaddr srsrc soffset offset cpol swz',
    'BUFFER_ATOMIC_ADD_OFFEN_RTN vdata vdata_in vaddr srsrc soffset offset cpol',
    'GLOBAL_LOAD_SHORT_D16_SADDR vdst saddr vaddr offset cpol vdst_in',
    'IMAGE_SAMPLE_V1_V1 vdata vaddr srsrc ssamp dmask unorm cpol _ tfe lwe da d16',
    'IMAGE_SAMPLE_V1_V3_gfx12 vdata vaddr0 vaddr1 vaddr2 rsrc samp dmask dim',
    'EXP tgt src0 src1 src2 src3 vm compr en',
  ],
  probes: [
    {
      opcodes: /^COPY$/,
      otherwise: { 0: 'sgpr0', 1: 'sgpr1' },
      // LLVM compares the size in bytes with 32, so the line falls between 8 and 9 registers.
      predicates: { isVGPRCopy32: { 0: vgprTuple(8) }, isVGPRCopy64: { 0: vgprTuple(9) } },
    },
    { opcodes: /^V_ACCVGPR_WRITE/, otherwise: { 0: 'agpr0', 1: 0 }, predicates: { hasVGPRUses: { 1: 'vgpr0' } } },
    {
      opcodes: /^V_MFMA_.*F8F6F4/,
      otherwise: { cbsz: 4, blgp: 4 },
      predicates: { isF8MfmaScale: { cbsz: 0 } },
    },
    {
      opcodes: /^V_WMMA_.*F8F6F4/,
      otherwise: { matrix_a_fmt: 4, matrix_b_fmt: 4 },
      predicates: { isF8WmmaScale: { matrix_a_fmt: 0 } },
    },
  ],
};

/** For opcodes whose variant depends on nothing but the opcode. */
const fixed = (opcodes: RegExp): VariantProbe => ({ opcodes, otherwise: {}, predicates: {} });

const aarch64: TargetRecipe = {
  triple: 'aarch64-unknown-linux-gnu',
  processors: ['apple-a14', 'apple-a7', 'apple-m1', 'cortex-a55', 'cyclone'],
  aliases: { 'apple-m1': 'apple-a14', cyclone: 'apple-a7' },
  namedOperands: [],
  probes: [
    {
      opcodes: /^COPY$/,
      otherwise: { 0: 'd0', 1: 'd1' },
      predicates: { isGPRCopy: { 0: 'x0' }, isFPRCopy: { 0: 'q0' } },
    },
    { opcodes: /^MOVZ[WX]i$/, otherwise: { 1: 1 }, predicates: { isGPRZero: { 1: 0 } } },
    { opcodes: /^ANDWri$/, otherwise: { 1: 'w0' }, predicates: { isGPRZero: { 1: 'wzr' } } },
    { opcodes: /^ANDXri$/, otherwise: { 1: 'x0' }, predicates: { isGPRZero: { 1: 'xzr' } } },
    { opcodes: /^ORRv16i8$/, otherwise: { 1: 'q0', 2: 'q1' }, predicates: { isFPRCopy: { 2: 'q0' } } },
    { opcodes: /^[A-Z]+[WX]r(s|x|x64)$/, otherwise: { 3: 0 }, predicates: { hasShiftOrExtend: { 3: 1 } } },
    // LLVM's test for a scaled index holds for every operand value that code generation produces.
    fixed(/ro[WX]$/),
    // These share a variant with the opcodes above, but its predicate is false for them.
    fixed(/^(ORR|ADD)Xrr$|^CRC32|^EXTR|^[A-Z]+[WX]rr$|^(FC|C)S[A-Z]+[WX]r$|^RMIF$/),
  ],
};

const x86_64: TargetRecipe = {
  triple: 'x86_64-unknown-linux-gnu',
  processors: ['btver2', 'znver3'],
  namedOperands: [],
  probes: [
    { opcodes: /^LEA/, otherwise: { 1: 'rax', 2: 1, 3: 'noreg', 4: 0 }, predicates: { isSlowLEA: { 2: 2 } } },
    { opcodes: /^CMP(8|16|32|64)rr/, otherwise: { 0: 'eax', 1: 'ecx' }, predicates: { hasEqualSources: { 1: 'eax' } } },
    fixed(/CMPXCHG|XADD|^(LOCK_)?(INC|DEC|NOT|NEG)\d+m$/),
    {
      opcodes: /^VPERM2F128rri?$/,
      otherwise: { 1: 'ymm0', 2: 'ymm1', 3: 0 },
      predicates: { isZeroPermute: { 2: 'ymm0', 3: 0x88 } },
    },
    { opcodes: /rr(_REV)?$/, otherwise: { 1: 'eax', 2: 'ecx' }, predicates: { hasEqualSources: { 2: 'eax' } } },
  ],
};

export const RECIPES: Readonly<Record<Arch, TargetRecipe>> = { amdgcn, aarch64, x86_64 };

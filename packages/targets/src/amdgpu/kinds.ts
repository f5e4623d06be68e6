import type { Instr } from '../code.js';

/** Bits of the low half of an AMDGPU opcode's `TSFlags`. */
export const Encoding = {
  salu: 1 << 0,
  valu: 1 << 1,
  vop1: 1 << 7,
  vop2: 1 << 8,
  vopc: 1 << 9,
  vop3: 1 << 10,
  vop3p: 1 << 12,
  vintrp: 1 << 13,
  sdwa: 1 << 14,
  dpp: 1 << 15,
  trans: 1 << 16,
  mubuf: 1 << 17,
  mtbuf: 1 << 18,
  smem: 1 << 19,
  mimg: 1 << 20,
  vimage: 1 << 21,
  vsample: 1 << 22,
  exp: 1 << 23,
  flat: 1 << 24,
  ds: 1 << 25,
  ldsDirect: 1 << 28,
} as const;

/** Bits of the high half. */
export const Trait = {
  tensorCount: 1 << 6,
  flatGlobal: 1 << 19,
  fpAtomic: 1 << 21,
  mai: 1 << 22,
  dot: 1 << 23,
  flatScratch: 1 << 24,
  wmma: 1 << 27,
  gws: 1 << 30,
  swmmac: 1 << 31,
} as const;

export const BUFFER = Encoding.mubuf | Encoding.mtbuf;
export const IMAGE = Encoding.mimg | Encoding.vimage | Encoding.vsample;

export function hasEncoding(instr: Instr, mask: number): boolean {
  return (instr.desc.targetFlagsLow & mask) !== 0;
}

export function hasTrait(instr: Instr, mask: number): boolean {
  return (instr.desc.targetFlagsHigh & mask) !== 0;
}

/** AMDGPU: runs on the scalar ALU. */
export function isSalu(instr: Instr): boolean {
  return hasEncoding(instr, Encoding.salu);
}

/** AMDGPU: runs on the vector ALU. Matrix, transcendental and LDS DMA instructions count. */
export function isValu(instr: Instr): boolean {
  return hasEncoding(instr, Encoding.valu);
}

/** AMDGPU: a transcendental, such as `V_EXP_F32`. */
export function isTrans(instr: Instr): boolean {
  return hasEncoding(instr, Encoding.trans);
}

/** AMDGPU: a matrix multiply-accumulate of the CDNA processors. */
export function isMfma(instr: Instr): boolean {
  return (
    hasTrait(instr, Trait.mai) &&
    instr.opcode !== 'V_ACCVGPR_WRITE_B32_e64' &&
    instr.opcode !== 'V_ACCVGPR_READ_B32_e64'
  );
}

/** AMDGPU: a matrix multiply-accumulate of gfx11 and later, dense or sparse. */
export function isWmma(instr: Instr): boolean {
  return hasTrait(instr, Trait.wmma | Trait.swmmac);
}

/** AMDGPU: a buffer, image, flat, global or scratch instruction. */
export function isVmem(instr: Instr): boolean {
  return hasEncoding(instr, BUFFER | IMAGE | Encoding.flat);
}

/** AMDGPU: a flat, global or scratch instruction. */
export function isFlat(instr: Instr): boolean {
  return hasEncoding(instr, Encoding.flat);
}

/** AMDGPU: a data-share (LDS or GDS) instruction. */
export function isDs(instr: Instr): boolean {
  return hasEncoding(instr, Encoding.ds);
}

/** AMDGPU: a scalar memory instruction. */
export function isSmem(instr: Instr): boolean {
  return hasEncoding(instr, Encoding.smem);
}

/** AMDGPU: a shader export. */
export function isExport(instr: Instr): boolean {
  return hasEncoding(instr, Encoding.exp);
}

/** AMDGPU: a transfer between memory and LDS that passes through no register. */
export function isLdsDma(instr: Instr): boolean {
  return (isValu(instr) && hasEncoding(instr, Encoding.mubuf | Encoding.flat)) || hasTrait(instr, Trait.tensorCount);
}

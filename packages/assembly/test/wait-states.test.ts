// The numbers are those that llc 22 inserts for the same pairs, but for the rows marked with another source.
import { expect, test } from 'vitest';
import { problemsOf } from './support.js';

const VECTOR = 'v_mov_b32 v0, 1';
const COMPARE = 'v_cmp_eq_u32_e64 s[4:5], v1, v2';
const MASK = 'v_cmpx_eq_u32 vcc, v1, v2';
const READ = 'v_mov_b32 v99, v0';
const DPP = 'v_mov_b32_dpp v9, v0 row_shr:1';
const mfma = (shape, last, a = 'v[100:101]') => `v_mfma_f32_${shape} v[0:${last}], ${a}, v[102:103], v[0:${last}]`;
const [PASSES_2, PASSES_4, PASSES_8, PASSES_16] = [
  mfma('4x4x4_16b_f16', 3),
  mfma('16x16x16_f16', 3),
  mfma('32x32x8_f16', 15),
  mfma('32x32x4_2b_f16', 31),
];
const DOUBLE = 'v_mfma_f64_16x16x4_f64 v[0:7], v[100:101], v[102:103], v[0:7]';
const OLD = 'v_mfma_f32_16x16x16f16 a[0:3], v[100:101], v[102:103], a[0:3]';
const EIGHT_BITS = 'v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[100:107], v[108:115], v[0:3]';

test.each([
  ['gfx900', COMPARE, 'global_load_dword v9, v8, s[4:5]', 5],
  ['gfx900', COMPARE, 'v_readlane_b32 s9, v8, s4', 4],
  ['gfx900', 'v_div_scale_f32 v9, vcc, v1, v1, v2', 'v_div_fmas_f32 v8, v1, v2, v3', 4],
  ['gfx900', VECTOR, DPP, 2],
  ['gfx900', MASK, DPP, 5],
  ['gfx900', 's_mov_b32 m0, s0', 's_sendmsg sendmsg(MSG_INTERRUPT)', 1],
  ['gfx900', 's_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0', 's_getreg_b32 s1, hwreg(1)', 2],
  ['gfx900', 's_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0', 's_getreg_b32 s1, hwreg(HW_REG_HW_ID)', 0],
  ['gfx90a', 's_add_u32 m0, s0, 4', 'buffer_load_dword v1, s[0:3], 0 offen lds', 1],
  ['gfx90a', 'global_store_dwordx4 v[8:9], v[0:3], off', VECTOR, 1],
  ['gfx90a', 'global_store_dwordx2 v[8:9], v[0:1], off', VECTOR, 0],
  ['gfx90a', 'buffer_store_dwordx4 v[0:3], off, s[0:3], s4', VECTOR, 0],
  ['gfx942', 'buffer_store_dwordx4 v[0:3], off, s[0:3], 0', VECTOR, 2],
  // Pull request 197267.
  ['gfx942', 'buffer_store_dwordx4 v[0:3], off, s[0:3], s4', VECTOR, 1],
  ['gfx90a', 'v_exp_f32 v0, v1', READ, 0],
  ['gfx942', 'v_exp_f32 v0, v1', READ, 1],
  ['gfx942', 'v_exp_f32 v0, v1', 'v_log_f32 v2, v0', 0],
  ['gfx942', 'v_add_f16_sdwa v0, v1, v2 dst_sel:WORD_1', READ, 1],
  ['gfx942', 'v_add_f16_sdwa v0, v1, v2 dst_sel:DWORD src0_sel:WORD_1', READ, 0],
  ['gfx942', 'v_cvt_pk_fp8_f32 v0, v1, v2 op_sel:[0,0,1]', READ, 1],
  ['gfx942', 'v_fma_f16 v0, v1, v2, v3 op_sel:[0,0,1,0]', READ, 0],
  ['gfx942', COMPARE, 'v_cndmask_b32_e64 v9, v1, v2, s[4:5]', 2],
  // The manual.
  ['gfx942', 'v_add_co_u32 v8, vcc, v1, v2', 'v_addc_co_u32 v9, vcc, v1, v2, vcc', 0],
  ['gfx942', 'v_cmp_eq_u32 vcc, v1, v2', 'v_mov_b32 v9, src_vccz', 5],
  ['gfx942', 's_setvskip s0, 0', 's_getreg_b32 s1, hwreg(HW_REG_MODE)', 2],
  ['gfx942', VECTOR, 'v_readfirstlane_b32 s0, v0', 1],
  ['gfx942', MASK, 'v_writelane_b32 v9, s0, 1', 4],
  ['gfx950', VECTOR, 'v_permlane32_swap_b32 v1, v0', 2],
  ['gfx950', MASK, 'v_permlane16_swap_b32 v8, v9', 4],
  ['gfx942', VECTOR, PASSES_4, 2],
  ['gfx942', MASK, PASSES_4, 4],
  ['gfx942', PASSES_2, READ, 5],
  ['gfx942', PASSES_4, READ, 7],
  ['gfx950', PASSES_4, READ, 8],
  ['gfx942', PASSES_8, 'ds_write_b32 v50, v0', 11],
  ['gfx942', PASSES_16, VECTOR, 19],
  // Pull request 222040.
  ['gfx950', PASSES_16, READ, 20],
  ['gfx90a', mfma('16x16x16f16', 3), READ, 11],
  ['gfx942', 'v_mfma_f32_16x16x4_f32 v[0:3], v100, v101, v[0:3]', READ, 10],
  ['gfx950', EIGHT_BITS, READ, 12],
  ['gfx950', `${EIGHT_BITS} cbsz:4 blgp:4`, READ, 8],
  ['gfx942', PASSES_8, PASSES_8, 0],
  ['gfx942', PASSES_2, PASSES_2, 2],
  ['gfx942', PASSES_8, PASSES_4, 9],
  ['gfx942', PASSES_4, 'v_mfma_f32_16x16x16_f16 v[8:11], v[0:1], v[102:103], 0', 7],
  // Pull request 218363.
  ['gfx950', 'v_mfma_f32_16x16x32_f16 v[0:3], v[100:103], v[104:107], v[0:3]', PASSES_4, 6],
  ['gfx942', 'v_mfma_f32_32x32x8_f16 v[16:31], v[100:101], v[102:103], v[0:15]', VECTOR, 7],
  ['gfx942', DOUBLE, READ, 11],
  ['gfx950', DOUBLE, READ, 19],
  ['gfx942', DOUBLE, 'ds_write_b32 v50, v0', 18],
  ['gfx942', DOUBLE, 'v_fma_f64 v[50:51], v[52:53], v[52:53], v[52:53]', 2],
  ['gfx90a', 'v_dot2c_f32_f16 v0, v1, v2', READ, 3],
  ['gfx90a', 'v_dot2c_f32_f16 v0, v1, v2', 'v_dot2c_f32_f16 v0, v3, v4', 0],
  ['gfx908', OLD, 'v_accvgpr_read_b32 v0, a0', 10],
  ['gfx908', OLD, 'v_accvgpr_write_b32 a0, v0', 7],
  ['gfx908', OLD, OLD, 0],
  ['gfx908', 'v_accvgpr_write_b32 a0, v0', OLD, 1],
  ['gfx908', 'v_accvgpr_write_b32 a0, v0', 'v_accvgpr_read_b32 v1, a0', 3],
  ['gfx908', 'v_accvgpr_read_b32 v0, a0', 'ds_write_b32 v50, v0', 2],
  ['gfx942 +xnack', 'global_load_dword v4, v[0:1], off', 'global_load_dword v0, v[2:3], off', 1],
  ['gfx942', 'global_load_dword v4, v[0:1], off', 'global_load_dword v0, v[2:3], off', 0],
  ['gfx1030', 'global_atomic_fmax v[0:1], v2, off', 's_denorm_mode 0', 3],
  [
    'gfx1010',
    'image_sample_d v0, [v1,v3,v5,v7,v9,v11], s[0:7], s[8:11] dmask:1',
    'buffer_load_dword v20, off, s[0:3], 0 offset:4',
    1,
  ],
  ['gfx1100', 's_mov_b32 s0, 0', 's_sendmsg sendmsg(MSG_DEALLOC_VGPRS)', 1],
])('on %s, from %s to %s: %i', (target, first, second, needed) => {
  const withGap = (count) => problemsOf(target, [first, ...Array(count).fill('s_nop 0'), second].join('|'));
  expect(withGap(needed)).toEqual([]);
  if (needed > 0) expect(withGap(needed - 1)).toEqual([`1>${needed + 1} s_nop 0`]);
});

test('an s_nop counts as the hardware reads it, and a long cure takes two', () => {
  expect(problemsOf('gfx950', `${PASSES_16}|${READ}`)).toEqual(['1>2 s_nop 15,s_nop 3']);
  expect(problemsOf('gfx950', `${PASSES_16}|s_nop 19|${READ}`)).toEqual(['1>3 s_nop 15']);
});

test('the shortest way counts, across branches and around loops', () => {
  expect(problemsOf('gfx942', `${PASSES_4}|s_cbranch_scc0 over|s_nop 7|over:|${READ}`)).toEqual(['1>5 s_nop 5']);
  expect(problemsOf('gfx942', `top:|${READ}|s_nop 7|${PASSES_4}|s_cbranch_scc0 top`)).toEqual(['4>2 s_nop 5']);
});

const WMMA = (to, a) => `v_wmma_f32_16x16x16_f16 v[${to}:${to + 7}], v[${a}:${a + 7}], v[40:47], v[${to}:${to + 7}]`;
const alu = (counter) => `s_waitcnt_depctr depctr_${counter}(0)`;
const WAVE64 = 'gfx1100 +wavefrontsize64';

// In each, `?` is where the cure goes, and where the last column is enough too.
test.each([
  [
    'gfx90a',
    `${VECTOR}|v_mfma_f64_4x4x4f64 v[8:9], v[10:11], v[10:11], 0|?|ds_write_b32 v50, v0`,
    's_nop 0',
    's_mov_b32 s0, 0',
  ],
  ['gfx908', `${VECTOR}|v_accvgpr_read_b32 v9, a0|?|ds_write_b32 v50, v0`, 's_nop 0', 's_mov_b32 s0, 0'],
  ['gfx1010', 'buffer_load_dword v1, off, s[0:3], s4|s_nop 7|?|s_mov_b32 s4, 0', alu('vm_vsrc'), 'v_nop'],
  ['gfx1010', 's_load_dword s9, s[4:5], 0|?|v_readfirstlane_b32 s4, v0', 's_mov_b32 null, 0', 's_waitcnt lgkmcnt(0)'],
  ['gfx1010', 's_mov_b32 s0, exec_lo|?|v_cmpx_eq_u32 v0, v1', alu('sa_sdst'), 'v_cmp_eq_u32 vcc_lo, v0, v1'],
  [
    'gfx1010',
    'ds_write_b32 v0, v1|s_branch on|on:|?|global_store_dword v[0:1], v2, off',
    's_waitcnt_vscnt null, 0x0',
    's_waitcnt_vscnt null, 0',
  ],
  ['gfx1100', 'v_cmpx_eq_u32 v0, v1|v_nop|?|v_permlane16_b32 v2, v3, s0, s1', 'v_mov_b32 v3, v3', 'v_mov_b32 v9, 0'],
  [
    'gfx1100',
    `v_exp_f32 v0, v1|${Array(5).fill('v_mov_b32 v9, 0').join('|')}|?|${READ}`,
    alu('va_vdst'),
    'v_mov_b32 v9, 0',
  ],
  ['gfx1100', `v_exp_f32 v0, v1|v_exp_f32 v2, v1|?|${READ}`, alu('va_vdst'), 'v_exp_f32 v3, v1'],
  ['gfx1100', `${WMMA(0, 20)}|s_nop 7|?|${WMMA(8, 0)}`, 'v_nop', 'v_mov_b32 v99, 0'],
  ['gfx1100', `${READ}|?|lds_param_load v0, attr0.x wait_vdst:1`, alu('va_vdst'), 'v_mov_b32 v9, 0'],
  ['gfx1100', 'global_store_b32 v[2:3], v0, off|?|lds_param_load v0, attr0.x wait_vdst:15', alu('vm_vsrc'), 'v_nop'],
  [WAVE64, `${VECTOR}|s_mov_b64 exec, -1|v_mov_b32 v1, 0|?|v_add_f32 v2, v0, v1`, alu('va_vdst'), 'ds_nop'],
  [
    WAVE64,
    'v_cndmask_b32 v0, v1, v2, s[4:5]|s_mov_b64 s[4:5], 0|?|s_mov_b32 s6, s4',
    alu('sa_sdst'),
    's_waitcnt_depctr 0xfffe',
  ],
  [
    'gfx1201',
    'v_mov_b32 v0, s5|s_mov_b32 s4, 0|?|s_mov_b32 s6, s4',
    's_wait_alu depctr_sa_sdst(0)',
    's_load_b32 s9, s[0:1], 0',
  ],
  [
    'gfx1201',
    'v_mov_b32 v0, s4|v_readfirstlane_b32 s4, v1|?|v_mov_b32 v2, s4',
    's_wait_alu depctr_va_sdst(0)',
    's_wait_alu 0xf1ff',
  ],
  [
    'gfx1201',
    'v_cndmask_b32 v0, v1, v2|v_cmp_eq_u32 v1, v2|?|v_cndmask_b32 v0, v1, v2',
    's_wait_alu depctr_va_vcc(0)',
    's_wait_alu 0xfffd',
  ],
])('on %s, %s needs %s', (target, code, cure, other) => {
  const line = code.split('|').indexOf('?') + 1;
  expect(problemsOf(target, code.replace('?|', ''))).toEqual([expect.stringContaining(`>${line} ${cure}`)]);
  for (const enough of [cure, other]) expect(problemsOf(target, code.replace('?', enough))).toEqual([]);
});

test('an SGPR that the vector ALU has not read needs nothing on gfx12', () => {
  expect(problemsOf('gfx1201', 'v_mov_b32 v0, s6|s_mov_b32 s4, 0|s_mov_b32 s8, s4')).toEqual([]);
});

test("the other half of a transcendental's register is free on gfx11", () => {
  expect(problemsOf('gfx1100', 'v_log_f16 v0.h, v0.h|v_log_f16 v0.l, v0.l')).toEqual([]);
  expect(problemsOf('gfx1100', 'v_log_f16 v0.h, v0.h|v_log_f16 v1.l, v0.h')).toEqual([`1>2 ${alu('va_vdst')}`]);
});

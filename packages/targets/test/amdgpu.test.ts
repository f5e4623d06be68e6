import { describe, expect, test } from 'vitest';
import { bind, bindText, mirOf } from './support.js';

test.each([
  ['$exec = S_MOV_B64 -1', true],
  ['$exec_lo = S_MOV_B32 -1', true],
  ['SCHED_BARRIER 0', true],
  ['SCHED_BARRIER 2', false],
  ['S_SETPRIO 1', true],
  ['S_SETREG_B32 $sgpr0, 1', true],
  ['S_SETREG_B32_mode $sgpr0, 1', false],
  ['$sgpr32 = S_MOV_B32 0', false],
  ['S_BARRIER', false],
  ['S_ENDPGM 0', true],
])('%s ends a region: %s', async (instr, isBoundary) => {
  const code = await bind('gfx900', instr);
  expect(code.target.isBoundary(code, code.blocks[0], 0)).toBe(isBoundary);
});

test.each([
  ['$vgpr0_vgpr1 = GLOBAL_LOAD_DWORDX2_SADDR $sgpr0_sgpr1, $vgpr2, 16, 0', ['vgpr2', 'sgpr0_sgpr1'], 16, 8],
  ['$sgpr4 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 36, 0', ['sgpr0_sgpr1'], 36, 4],
  ['$vgpr0_vgpr1 = DS_READ2_B32_gfx9 $vgpr2, 4, 5, 0', ['vgpr2'], 16, 8],
  ['DS_WRITE2ST64_B32 $vgpr2, $vgpr0, $vgpr1, 1, 2, 0', ['vgpr2'], 256, 8],
  ['$vgpr0 = BUFFER_LOAD_DWORD_OFFSET $sgpr0_sgpr1_sgpr2_sgpr3, 8, 4, 0, 0', ['sgpr0_sgpr1_sgpr2_sgpr3'], 12, 4],
])('decodes %s', async (instr, ...expected) => {
  const code = await bind('gfx900', instr);
  const { bases, offset, width } = code.target.address(code, code.instrs[0]);
  expect([bases.map(({ mir }) => mir.name), offset, width]).toEqual(expected);
});

test('two elements that are not neighbours have no one address', async () => {
  const code = await bind('gfx900', '$vgpr0_vgpr1 = DS_READ2_B32_gfx9 $vgpr2, 4, 6, 0');
  expect(code.target.address(code, code.instrs[0])).toBeUndefined();
});

test('a bundle takes its slowest member plus a cycle for each other, and discounts them on its edges', async () => {
  const code = await bind(
    'gfx900',
    '$vgpr4 = DS_READ_B32_gfx9 $vgpr9, 0, 0',
    'BUNDLE implicit-def $vgpr0, implicit-def $vgpr1, implicit $vgpr2_vgpr3, implicit $vgpr4 {',
    '$vgpr0 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0',
    '$vgpr1 = V_MOV_B32_e32 $vgpr4',
    '}',
    '$vgpr5 = V_MOV_B32_e32 $vgpr0',
  );
  const [read, bundle, use] = code.instrs;
  expect([read.latency, bundle.latency, bundle.mayLoad]).toEqual([5, 81, true]);
  expect(code.target.adjustDataLatency(read, 0, bundle, 3, 0)).toBe(4);
  expect(code.target.adjustDataLatency(bundle, 0, use, 1, 0)).toBe(79);
});

test.each([
  ['%0:vgpr_32 = V_MOV_B32_e32 7', true],
  ['%0:vgpr_32 = V_MOV_B32_e32 $vgpr0', false],
  ['%0:sreg_32 = S_ADD_U32 1, 2', false],
  ['%0:vgpr_32 = nofpexcept V_CVT_F32_I32_e32 undef %1:vgpr_32', true],
  ['%0:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM undef %1:sreg_64, 0, 0 :: (invariant load (s32))', true],
  ['%0:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM undef %1:sreg_64, 0, 0 :: (load (s32))', false],
])('%s can be recomputed: %s', async (instr, expected) => {
  const code = await bind('gfx900', instr, '$exec = S_MOV_B64 -1');
  expect(code.target.isRematerializable(code, code.instrs[0])).toBe(expected);
});

describe('dual issue', () => {
  const add = '$vgpr0 = V_ADD_F32_e32 $vgpr4, $vgpr5';
  test.each([
    ['other banks', 'gfx1100', add, '$vgpr1 = V_MUL_F32_e32 $vgpr6, $vgpr7', true],
    ['two even results', 'gfx1100', add, '$vgpr2 = V_MUL_F32_e32 $vgpr6, $vgpr7', false],
    ['one source bank', 'gfx1100', add, '$vgpr1 = V_MUL_F32_e32 $vgpr8, $vgpr7', false],
    ['a dependence', 'gfx1100', add, '$vgpr1 = V_MUL_F32_e32 $vgpr6, $vgpr0', false],
    ['two second halves', 'gfx1100', '$vgpr0 = V_AND_B32_e32 1, $vgpr5', '$vgpr1 = V_ADD_U32_e32 1, $vgpr7', false],
    [
      'halves of a tuple',
      'gfx1100',
      `${add}, implicit-def $vgpr0_vgpr1`,
      '$vgpr1 = V_MOV_B32_e32 0, implicit-def $vgpr0_vgpr1',
      false,
    ],
    ['one literal', 'gfx1100', '$vgpr0 = V_MOV_B32_e32 999', '$vgpr1 = V_MOV_B32_e32 999', true],
    ['two literals', 'gfx1100', '$vgpr0 = V_MOV_B32_e32 999', '$vgpr1 = V_MOV_B32_e32 998', false],
    ['a literal and 1.0', 'gfx1100', '$vgpr0 = V_MOV_B32_e32 999', '$vgpr1 = V_MOV_B32_e32 1065353216', true],
    ['moves from one bank', 'gfx1100', '$vgpr0 = V_MOV_B32_e32 $vgpr4', '$vgpr1 = V_MOV_B32_e32 $vgpr8', false],
    ['moves from one bank', 'gfx1201', '$vgpr0 = V_MOV_B32_e32 $vgpr4', '$vgpr1 = V_MOV_B32_e32 $vgpr8', true],
  ])('%s on %s', async (_name, cpu, first, second, expected) => {
    const { target, instrs } = await bind(cpu, first, second);
    expect(target.canDualIssue(instrs[0], instrs[1])).toBe(expected);
  });

  test('wave64 has none', async () => {
    expect((await bindText('gfx1100', mirOf(add), '+wavefrontsize64')).target.canDualIssue).toBeUndefined();
  });
});

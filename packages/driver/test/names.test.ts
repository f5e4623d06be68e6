import { expect, test } from 'vitest';
import { selectSymbols, shortNames } from '../src/kernels/names.js';

const GEMMS = [
  'void ck::gemm<ck::Tile<128, 64>, float, true>(float const*, int)',
  'void ck::gemm<ck::Tile<128, 64>, _Float16, true>(_Float16 const*, int)',
  'void ck::gemm<ck::Tile<256, 64>, float, true>(float const*, int)',
];
const generated = (tile) => `Cijk_Ailk_Bljk_HHS_BH_Bias_AS_SAV_UserArgs_${tile}_MI16x16x1_SN_LDSB1_GRPM1_GSU1_GSUAMB`;

test.each([
  [
    ['(anonymous namespace)::scale(float*)', 'matmul_kernel'],
    ['scale', 'matmul_kernel'],
  ],
  [GEMMS, ['gemm<128, float>', 'gemm<128, _Float16>', 'gemm<256>']],
  [['MT64x64', 'MT128x64'].map(generated), ['Cijk_Ailk_Bljk_HHS_BH_Bi…MT64x64', 'Cijk_Ailk_Bljk_HHS_BH_Bi…MT128x64']],
])('%j are shortened to what tells them apart', (names, short) => {
  expect(names.map((name) => shortNames(names).get(name))).toEqual(short);
});

test.each([
  ['gemm', ['a', 'b', 'c']],
  ['gemm<256>', ['c']],
  ['128*float', ['a']],
  ['gemm<64, _Float16>', ['b']],
  ['fix', ['gemm_fixup']],
  ['b', ['b']],
  ['conv', []],
])('the pattern %s picks %j', (pattern, symbols) => {
  const names = new Map([...GEMMS.map((name, at) => ['abc'[at], name]), ['gemm_fixup', 'gemm_fixup']]);
  expect([...selectSymbols(names, pattern)]).toEqual(symbols);
});

import { expect, test } from 'vitest';
import { macroFusion, vopdPairing } from '../src/index.js';
import { mutate } from './graph.js';

const SELECT = [
  '$sgpr0_sgpr1 = V_CMP_EQ_U32_e64 0, $vgpr0',
  '$vgpr1 = V_MOV_B32_e32 1',
  '$sgpr2_sgpr3 = S_MOV_B64 $sgpr0_sgpr1',
  '$vgpr2 = V_CNDMASK_B32_e64 0, 0, 0, $vgpr1, $sgpr0_sgpr1',
];
const BRANCH = ['$x0 = SUBSXri $x0, 1, 0', '$x2 = ADDXri $x2, 1, 0', 'Bcc 1, %bb.0, implicit $nzcv'];
const postRa = { phase: 'post-ra' };
const cyclone = { triple: 'arm64-apple-ios', cpu: 'cyclone', phase: 'post-ra' };

test('a fused pair has no latency and nothing between', async () => {
  const { added, edges } = await mutate(macroFusion(), SELECT, postRa);
  expect(added).toEqual(['0 cluster 3', '1 artificial 0', '3 artificial 2']);
  expect(edges['0 data 3']).toBe(0);
});

test('the weak form adds the cluster edge alone', async () => {
  expect((await mutate(macroFusion({ weak: true }), SELECT, postRa)).added).toEqual(['0 cluster 3']);
});

test("the pairs can be one's own", async () => {
  const shouldFuse = (_code, _first, second) => second.opcode === 'S_MOV_B64';
  expect((await mutate(macroFusion({ weak: true, shouldFuse }), SELECT, postRa)).added).toEqual(['0 cluster 2']);
});

test('all else precedes the partner of the closing branch', async () => {
  expect((await mutate(macroFusion({ branchOnly: true }), BRANCH, cyclone)).added).toEqual([
    '0 cluster exit',
    '1 artificial 0',
  ]);
  expect((await mutate(macroFusion({ branchOnly: true }), SELECT, postRa)).added).toEqual([]);
});

test('each VALU instruction pairs with the first later one in other banks', async () => {
  const moves = [0, 2, 1, 3].map((to) => `$vgpr${to} = V_MOV_B32_e32 0`);
  expect((await mutate(vopdPairing(), moves, { cpu: 'gfx1100', phase: 'post-ra' })).added).toEqual([
    '0 cluster 2',
    '1 cluster 3',
  ]);
  expect((await mutate(vopdPairing(), moves, { cpu: 'gfx1030', phase: 'post-ra' })).added).toEqual([]);
});

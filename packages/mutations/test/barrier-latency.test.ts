import { expect, test } from 'vitest';
import { barrierLatency } from '../src/index.js';
import { mutate } from './graph.js';

const fence = (scope) => [
  '$vgpr1 = DS_READ_B32_gfx9 $vgpr0, 0, 0 :: (load (s32), addrspace 3)',
  'DS_WRITE_B32_gfx9 $vgpr0, $vgpr2, 8, 0 :: (store (s32), addrspace 3)',
  `ATOMIC_FENCE 5, ${scope}`,
];

test('a system fence waits long for loads, but not for stores', async () => {
  const { edges } = await mutate(barrierLatency(), fence(1), { phase: 'post-ra' });
  expect([edges['0 barrier 2'], edges['1 barrier 2']]).toEqual([2000, 0]);
});

test.each([
  ['workgroup', 2000],
  ['wavefront', 0],
])("the module's first scope of its own is number 2: %s", async (scope, latency) => {
  const ir = `--- |\n  define void @f() {\n    fence syncscope("${scope}") release\n    ret void\n  }\n...\n`;
  expect((await mutate(barrierLatency(), fence(2), { phase: 'post-ra', ir })).edges['0 barrier 2']).toBe(latency);
});

test('a wait follows its signal by the given cycles', async () => {
  const instrs = ['S_BARRIER_SIGNAL_IMM -1', 'S_BARRIER_WAIT -1'];
  const { edges } = await mutate(barrierLatency({ signalToWait: 40 }), instrs, { cpu: 'gfx1201', phase: 'post-ra' });
  expect(edges['0 barrier 1']).toBe(40);
});

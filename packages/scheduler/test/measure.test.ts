import { parseMir } from '@ms/mir';
import { expect, test } from 'vitest';
import { measure } from '../src/index.js';
import { gfx900, mirOf } from './support.js';

const measured = (body, options) => measure(parseMir(mirOf(body)).functions[0], gfx900, options);

test('a function with nested loops, worked by hand', () => {
  const metrics = measured(`
bb.0:
  %0:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
bb.1:
  S_NOP 0
bb.2:
  %1:vgpr_32 = DS_READ_B32_gfx9 %0, 0, 0, implicit $exec :: (load (s32), addrspace 3)
  %2:vgpr_32 = DS_READ_B32_gfx9 %0, 4, 0, implicit $exec :: (load (s32), addrspace 3)
  %0:vgpr_32 = V_ADD_U32_e32 %1, %2, implicit $exec
  S_CBRANCH_EXECNZ %bb.2, implicit $exec
bb.3:
  S_CBRANCH_EXECNZ %bb.1, implicit $exec
bb.4:
  S_ENDPGM 0`);
  // The reads issue in cycles 0 and 1 and take 5, so the addition issues in cycle 6.
  expect(metrics.regions.map(({ block, loopDepth, cycles, stalls }) => [block, loopDepth, cycles, stalls])).toEqual([
    [0, 0, 1, 0],
    [1, 1, 1, 0],
    [2, 2, 7, 4],
  ]);
  expect(metrics).toMatchObject({
    instructions: 8,
    cycles: 9,
    weightedCycles: 711,
    weightedStalls: 400,
    pressure: { sgprs: 0, vgprs: 3, agprs: 0 },
    loads: { loads: 2, runs: 1, longRuns: 1, usedLoads: 2, useDistance: 3 },
  });
});

test('after allocation, the highest register decides occupancy', () => {
  const { pressure, occupancy } = measured('\nbb.0:\n  $vgpr63_vgpr64 = IMPLICIT_DEF\n  S_ENDPGM 0', {
    phase: 'post-ra',
  });
  expect([pressure.vgprs, occupancy.waves, occupancy.limiter]).toEqual([65, 3, 'vgprs']);
});

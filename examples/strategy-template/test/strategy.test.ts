import { parseMir } from '@ms/mir';
import { schedule } from '@ms/scheduler';
import { loadTarget } from '@ms/targets';
import { assertLaws } from '@ms/testing';
import { expect, test } from 'vitest';
import strategy from '../src/index.js';

test('obeys the laws', { timeout: 120_000 }, () => assertLaws(strategy));

test('starts a division before a quick addition', async () => {
  const [fn] = parseMir(`
name: f
body: |
  bb.0:
    %0:vgpr_32 = V_ADD_U32_e32 1, undef %2:vgpr_32, implicit $exec
    %1:vgpr_32 = V_RCP_F32_e32 undef %2, implicit $mode, implicit $exec
    S_ENDPGM 0, implicit %0, implicit %1
`).functions;
  schedule(fn, await loadTarget({ triple: 'amdgcn-amd-amdhsa', cpu: 'gfx90a' }), strategy, { direction: 'topdown' });
  expect(fn.blocks[0].instructions.map(({ opcode }) => opcode)).toEqual(['V_RCP_F32_e32', 'V_ADD_U32_e32', 'S_ENDPGM']);
});

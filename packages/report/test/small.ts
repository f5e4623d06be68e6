import { parseMir } from '@ms/mir';
import { prefer, schedule } from '@ms/scheduler';
import { loadTarget } from '@ms/targets';
import { recordSchedule } from '../src/index.js';

export const SLOWEST_FIRST = {
  apiVersion: 1,
  name: 'slowest-first',
  direction: 'topdown',
  heuristics: [prefer('slowest', ({ instr }) => instr.latency), prefer('earliest', ({ node }) => -node)],
};

/** On gfx900 the load takes 80 cycles, and the rest one each. */
export const LOAD_AND_ADD = [
  '%0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec',
  '%1:vgpr_32 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec :: (load (s32), addrspace 1)',
  '%2:vgpr_32 = V_ADD_U32_e32 %0, %1, implicit $exec',
  'GLOBAL_STORE_DWORD $vgpr0_vgpr1, %2, 0, 0, implicit $exec',
  'S_ENDPGM 0',
];

/** The first instruction is on line 6. */
export async function traced(body, { strategy = SLOWEST_FIRST, info = '{}', name = 'f', cpu = 'gfx900' } = {}) {
  const lines = body.map((line) => `    ${line}\n`).join('');
  const text = `---\nname: ${JSON.stringify(name)}\nmachineFunctionInfo: ${info}\nbody: |\n  bb.0:\n${lines}...\n`;
  const [fn] = parseMir(text).functions;
  const target = await loadTarget({ triple: 'amdgcn-amd-amdhsa', cpu });
  return recordSchedule((options) => schedule(fn, target, strategy, options));
}

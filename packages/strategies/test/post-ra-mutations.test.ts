import { readFileSync } from 'node:fs';
import { parseMir } from '@ms/mir';
import { mfmaShadow } from '@ms/mutations';
import { schedule } from '@ms/scheduler';
import { loadTarget } from '@ms/targets';
import { expect, test } from 'vitest';
import { builtinStrategy } from '../src/index.js';

/** The first block's opcodes after the target's post-RA strategy, with its mutations changed by `edit`. */
async function opcodes(text, options, edit = (mutations) => mutations) {
  const [fn] = parseMir(text).functions;
  const target = await loadTarget(options);
  const strategy = builtinStrategy('default', { fn, target, phase: 'post-ra' });
  schedule(fn, target, { ...strategy, mutations: edit(strategy.mutations) }, { phase: 'post-ra' });
  return fn.blocks[0].instructions.map(({ opcode }) => opcode);
}

const block = (body) => `---\nname: f\ntracksRegLiveness: true\nbody: |\n  bb.0:${body}...\n`;

// The orders below are llc's: -passes=postmisched in LLVM 22, and -run-pass=postmisched in LLVM 19 for the MFMA shadow.

test('on cyclone a compare ends up before its branch, although a load could use the gap', async () => {
  const text = block(`
    successors: %bb.0, %bb.1
    liveins: $x0, $x1, $x2
    $x0 = SUBSXri $x0, 1, 0, implicit-def $nzcv
    $x3 = LDRXui $x1, 0 :: (load (s64))
    $x2 = ADDXrr $x2, $x3
    Bcc 1, %bb.0, implicit $nzcv
  bb.1:
    liveins: $x2
    RET undef $lr, implicit $x2
`);
  const cyclone = { triple: 'arm64-apple-ios', cpu: 'cyclone' };
  expect(await opcodes(text, cyclone)).toEqual(['LDRXui', 'ADDXrr', 'SUBSXri', 'Bcc']);
  expect((await opcodes(text, cyclone, () => [])).at(-2)).toBe('ADDXrr');
});

test('clustering rejoins loads that a copy split', async () => {
  const text = block(`
    liveins: $vgpr0, $vgpr4, $sgpr0_sgpr1, $sgpr2_sgpr3
    $vgpr2 = DS_READ_B32_gfx9 $vgpr0, 0, 0, implicit $exec :: (load (s32), addrspace 3)
    $vgpr5 = COPY $vgpr4
    $vgpr3 = DS_READ_B32_gfx9 $vgpr0, 4, 0, implicit $exec :: (load (s32), addrspace 3)
    $vgpr6 = GLOBAL_LOAD_DWORD_SADDR $sgpr0_sgpr1, $vgpr5, 0, 0, implicit $exec :: (load (s32), addrspace 1)
    $vgpr7 = GLOBAL_LOAD_DWORD_SADDR $sgpr2_sgpr3, $vgpr2, 0, 0, implicit $exec :: (load (s32), addrspace 1)
    S_ENDPGM 0
`);
  const gfx1030 = { triple: 'amdgcn-amd-amdhsa', cpu: 'gfx1030' };
  expect((await opcodes(text, gfx1030)).slice(0, 3)).toEqual(['DS_READ_B32_gfx9', 'DS_READ_B32_gfx9', 'COPY']);
  expect((await opcodes(text, gfx1030, () => [])).slice(0, 2)).toEqual(['DS_READ_B32_gfx9', 'COPY']);
});

test('scalar work moves behind an MFMA only on request', async () => {
  const text = readFileSync(new URL('../../../examples/kernels/mfma_shadow.mir', import.meta.url), 'utf8');
  const gfx908 = { triple: 'amdgcn', cpu: 'gfx908' };
  const [add, mfma, move] = ['V_ADD_F32_e32', 'V_MFMA_F32_16X16X1F32_e64', 'S_MOV_B32'];
  expect(await opcodes(text, gfx908)).toEqual([add, move, move, move, mfma, add, 'S_ENDPGM']);
  const filled = await opcodes(text, gfx908, (mutations) => [...mutations, mfmaShadow()]);
  expect(filled).toEqual([add, mfma, move, move, move, add, 'S_ENDPGM']);
});

import { parseMir, printMir } from '@ms/mir';
import { prefer, schedule } from '@ms/scheduler';
import { builtinStrategy, gcnMaxIlp, interleave, random } from '@ms/strategies';
import { loadTarget } from '@ms/targets';
import { describe, expect, test } from 'vitest';
import { recorder, replay, search } from '../src/index.js';
import { vary } from '../src/internal.js';

const targetFor = (cpu) => loadTarget({ triple: 'amdgcn-amd-amdhsa', cpu });
const gfx942 = await targetFor('gfx942');

const IR = `--- |
  @a = addrspace(3) global [64 x i32] poison
  @b = addrspace(3) global [64 x i32] poison
  define amdgpu_kernel void @f(ptr addrspace(1) noalias %in) { ret void }
...
`;

/** The marks, such as `; wait`, in the order that a strategy gives their lines. */
function marks(lines, strategy, options = {}, target = gfx942) {
  const body = lines.map((line) => (line.startsWith('bb.') ? `  ${line}` : `    ${line}`)).join('\n');
  const module = parseMir(`${IR}---\nname: f\nbody: |\n${body}\n...\n`);
  schedule(module.functions[0], target, strategy, options);
  return Array.from(printMir(module).matchAll(/ ; (\w+)$/gm), ([, mark]) => mark).join(' ');
}

/** Every order of the marks that many seeds give. */
function orders(lines, options = {}, target = gfx942) {
  const seen = Array.from({ length: 60 }, (_, seed) => marks(lines, random(), { ...options, seed }, target));
  return [...new Set(seen)].sort();
}

const load = (result, text = 'ds_read_b32 $0, v0', flags = 25) => `INLINEASM &"${text}", ${flags}, 10, def ${result}`;
const wait = (text, mark = 'wait') => `INLINEASM &"${text}", 25 ; ${mark}`;
const use = (result, source, mark = 'use') => `${result} = V_NOT_B32_e32 ${source}, implicit $exec ; ${mark}`;
const [X, Y, Z] = ['%0:vgpr_32', '%1:vgpr_32', '%2:vgpr_32'];
const LGKM_0 = 's_waitcnt lgkmcnt(0)';

describe('what inline assembly loads', () => {
  test.each([
    ['an inline wait', wait(LGKM_0)],
    ['a count that is an operand', 'INLINEASM &"s_waitcnt lgkmcnt($0)", 1, 13, 0 ; wait'],
    ['a wait among other lines', wait('s_nop 0\\0A\\09again: S_WAITCNT vmcnt(0) & lgkmcnt(0) // both')],
    ['a macro', wait('WAIT_FOR_LDS')],
    ['the intrinsic', 'S_WAITCNT 49279 ; wait'],
  ])('is read below %s', (_, line) => {
    expect(orders(['bb.0:', load(X), line, use(Y, X)])).toEqual(['wait use']);
  });

  test.each([
    ['gfx1100', 'global_load_b32 $0, v0, s[0:1]', 'S_WAITCNT 1015 ; wait', 'S_WAITCNT 64519 ; wait'],
    ['gfx1201', 'ds_load_b32 $0, v0', 'S_WAIT_DSCNT 0 ; wait', 'S_WAIT_LOADCNT 0 ; wait'],
    ['gfx1201', 'global_load_b32 $0, v0, s[0:1]', wait('s_wait_loadcnt_dscnt 0x0'), wait('s_wait_kmcnt 0')],
  ])('on %s, %s is held by a wait on its counter alone', async (cpu, text, own, other) => {
    const target = await targetFor(cpu);
    expect(orders(['bb.0:', load(X, text), own, use(Y, X)], {}, target)).toEqual(['wait use']);
    expect(orders(['bb.0:', load(X, text), other, use(Y, X)], {}, target)).toEqual(['use wait', 'wait use']);
  });

  test('is free of later waits once its counter has been drained, and not before', () => {
    const around = (first) => ['bb.0:', load(X), wait(first, 'first'), wait(LGKM_0, 'second'), use(Y, X)];
    expect(orders(around(LGKM_0))).toEqual(['first second use', 'first use second']);
    expect(orders(around('s_waitcnt lgkmcnt(1)'))).toEqual(['first second use']);
  });

  test('a result that is computed, and not loaded, is free', () => {
    expect(orders(['bb.0:', load(X, 'v_mov_b32 $0, 1'), wait(LGKM_0), use(Y, X)])).toHaveLength(2);
  });

  test('a load that is not volatile stays above its wait', () => {
    expect(orders(['bb.0:', `${load(X, undefined, 0)} ; load`, wait(LGKM_0), use(Y, X)])).toEqual(['load wait use']);
  });

  test('is followed through a copy', () => {
    expect(orders(['bb.0:', load(X), `${Y} = COPY %0`, wait(LGKM_0), use(Z, Y)])).toEqual(['wait use']);
  });

  test('is followed from an earlier block, and around a loop', () => {
    expect(orders(['bb.0:', load(X), 'bb.1:', 'bb.2:', wait(LGKM_0), use(Y, X)])).toEqual(['wait use']);
    const loop = ['bb.1:', wait(LGKM_0), use(Y, X), load(X), 'S_CBRANCH_EXECNZ %bb.1, implicit $exec', 'bb.2:'];
    expect(orders(['bb.0:', `${X} = IMPLICIT_DEF`, ...loop])).toEqual(['wait use']);
  });

  test('after allocation, no part of it is read or overwritten above the wait', () => {
    const lines = [
      ...['bb.0:', load('$vgpr2_vgpr3', 'ds_read_b64 $0, v0'), wait(LGKM_0)],
      ...[use('$vgpr4', '$vgpr2'), use('$vgpr3', '$vgpr0', 'overwrite')],
    ];
    expect(orders(lines, { phase: 'post-ra' })).toEqual(['wait overwrite use', 'wait use overwrite']);
  });
});

describe('who respects the waits', () => {
  const lines = [
    ...['bb.0:', load('%0:vreg_64_align2', 'ds_read_b64 $0, v0'), wait(LGKM_0)],
    '%1:vreg_128_align2 = V_MFMA_F32_16X16X16F16_vgprcd_e64 %0, %0, 0, 0, 0, 0, implicit $mode, implicit $exec ; use',
    'S_ENDPGM 0, implicit %1',
  ];
  const last = [prefer('last', ({ node, zone }) => (zone.isTop ? node : -node))];

  test("LLVM's strategy does not, as in llc, and its recorded order replays", () => {
    let recorded = {};
    expect(marks(lines, gcnMaxIlp(), { observer: recorder((it) => (recorded = it)) })).toBe('use wait');
    expect(marks(lines, builtinStrategy('gcn-max-ilp', { target: gfx942 }))).toBe('use wait');
    expect(marks(lines, replay(recorded))).toBe('use wait');
    expect(() => marks(lines, vary(recorded))).not.toThrow();
  });

  test.each([
    ['the search', search()],
    ['interleave', interleave()],
    ["one derived from LLVM's", { ...gcnMaxIlp() }],
    ["a user's", { apiVersion: 1, name: 'mine', heuristics: last }],
  ])('%s does', (_, strategy) => {
    expect(marks(lines, strategy)).toBe('wait use');
  });

  test('an order that does not is refused', () => {
    const strategy = { apiVersion: 1, name: 'mine', order: () => [0, 2, 1] };
    expect(() => marks(lines, strategy)).toThrow("edge from the author's waits");
  });
});

describe('loads straight into LDS', () => {
  const dma = (to) =>
    `GLOBAL_LOAD_LDS_DWORD %0, 0, 0, implicit $m0, implicit $exec :: (load (s32) from %ir.in, addrspace 1), (store (s32) into @${to}, addrspace 3) ; ${to}`;
  const plain = `${Y} = GLOBAL_LOAD_DWORD %0, 0, 0, implicit $exec :: (dereferenceable invariant load (s32) from %ir.in, addrspace 1) ; plain`;
  const before = (count, ...accesses) => [
    'bb.0:',
    '%0:vreg_64_align2 = IMPLICIT_DEF',
    ...accesses,
    `S_WAITCNT ${0xf70 + count} ; wait`,
  ];

  test('keep their order where a wait counts them', () => {
    expect(orders(before(1, dma('a'), dma('b')))).toEqual(['a b wait']);
    expect(orders(before(0, dma('a'), dma('b')))).toEqual(['a b wait', 'b a wait']);
  });

  test('keep the accesses that are younger than they, up to the wait', () => {
    expect(orders(before(1, dma('a'), plain))).toEqual(['a plain wait']);
    expect(orders(before(0, dma('a'), plain))).toHaveLength(3);
  });
});

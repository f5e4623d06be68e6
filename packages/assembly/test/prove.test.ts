// Each pair is worked out by hand.
import { describe, expect, test } from 'vitest';
import { proveAssembly } from '../src/index.js';
import { kernel, optionsFor } from './support.js';

function prove(before, after, write = kernel, target = 'gfx942') {
  const [a, b] = [before, after].map((code, at) => ({ ...optionsFor(target), text: write(code), file: 'ab'[at] }));
  return proveAssembly(a, b).differences;
}

/** Each difference as `kind before>after`. The last line keeps v9 within the registers of both. */
const verdict = (before, after) =>
  prove(before, after, (code) => kernel(`${code} | v_mov_b32 v9, 0`))
    .map(({ kind, before = '', after = '' }) => `${kind} ${before}>${after}`)
    .join();

const out = (register) => `global_store_dword v0, ${register}, s[0:1]`;
const LDS_0 = 's_waitcnt lgkmcnt(0)';
const DMA = 'global_load_lds_dword v0, s[0:1]';
const MFMA = 'v_mfma_f32_4x4x1_16b_f32 a[0:3], v0, v0, a[0:3]';
const masked = (code) => `s_and_saveexec_b64 s[2:3], vcc | ${code} | s_or_b64 exec, exec, s[2:3]`;

describe('data flow', () => {
  test.each([
    ['another order', 'v_mov_b32 v1, 1 | v_mov_b32 v2, 2', 'v_mov_b32 v2, 2 | s_nop 1 | v_mov_b32_e32 v1,1'],
    ['another register', `v_mov_b32 v1, 1 | ${out('v1')}`, `v_mov_b32 v2, 1 | ${out('v2')}`],
    ...[(r) => `v_mov_b32 ${r}, 0 | l: v_add_u32 ${r}, ${r}, v0 | s_cbranch_scc1 l | ${out(r)}`].map((code) => [
      'another register around a loop',
      code('v1'),
      code('v2'),
    ]),
    ...[(r) => `${MFMA} | ${masked('s_nop 0')} | v_mov_b32 ${r}, 1 | s_nop 4 | v_readlane_b32 s4, ${r}, 3`].map(
      (code) => ['another register in all lanes, once they are on again', code('v1'), code('v2')],
    ),
  ])('allows %s', (_, before, after) => {
    expect(verdict(before, after)).toBe('');
  });

  test.each([
    ['a read before its write', 'v_mov_b32 v1, 1 | v_not_b32 v2, v1', 'v_not_b32 v2, v1 | v_mov_b32 v1, 1', '2>1'],
    ['swapped sources', 'v_sub_u32 v1, v2, v3', 'v_sub_u32 v1, v3, v2', '1>1'],
    [
      'a carry that is overwritten',
      's_add_u32 s0, s0, 1 | s_addc_u32 s1, s1, 0 | s_add_u32 s2, s2, 1',
      's_add_u32 s0, s0, 1 | s_add_u32 s2, s2, 1 | s_addc_u32 s1, s1, 0',
      '2>3',
    ],
    ['a move out of a mask', masked('v_mov_b32 v1, 1'), `v_mov_b32 v1, 1 | ${masked('s_nop 0')}`, '2>1'],
    [
      'a move past a change of mode',
      'v_add_f32 v1, v1, v1 | s_setreg_imm32_b32 hwreg(1, 0, 2), 1',
      's_setreg_imm32_b32 hwreg(1, 0, 2), 1 | v_add_f32 v1, v1, v1',
      '1>2',
    ],
    [
      'a value that differs only from the second trip on',
      'l: v_not_b32 v1, v2 | v_mov_b32 v2, 1 | s_cbranch_scc1 l',
      'l: v_not_b32 v1, v2 | v_mov_b32 v3, 1 | s_cbranch_scc1 l',
      '1>1',
    ],
  ])('refuses %s', (_, before, after, lines) => {
    expect(verdict(before, after)).toBe(`data-flow ${lines}`);
  });

  test.each([
    ['under a mask', (r) => masked(`v_mov_b32 ${r}, 1`)],
    ['of a half', (r) => `v_fma_mixlo_f16 ${r}, v0, v0, v0`],
    ['of a byte', (r) => `v_mov_b32_sdwa ${r}, v0 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE`],
    ['of some rows', (r) => `v_mov_b32_dpp ${r}, v0 row_shr:1 row_mask:0x1`],
    ['of one lane', (r) => `v_writelane_b32 ${r}, s4, 1`],
    ['of a load of a half', (r) => `ds_read_u16_d16 ${r}, v0 | ${LDS_0}`],
    ['that adds', (r) => `v_fmac_f32 ${r}, v0, v0`],
  ])('a write %s keeps what its register held', (_, write) => {
    const code = (register) => `${MFMA} | ${write(register)} | s_nop 4 | ${out(register)}`;
    expect(verdict(code('v1'), `s_nop 0 | ${code('v1')}`)).toBe('');
    expect(verdict(code('v1'), code('v2'))).toMatch(/^data-flow/);
  });

  test('an MFMA may not come to overwrite its factors', () => {
    const code = (result) => `v_mfma_f32_32x32x8_f16 ${result}, v[0:1], v[2:3], 0 | v_mov_b32 v40, 0`;
    expect(prove(code('v[16:31]'), code('v[4:19]'))).toEqual([]);
    expect(prove(code('v[16:31]'), code('v[2:17]'))).toMatchObject([
      { message: expect.stringContaining('now overlaps its sources') },
    ]);
  });

  test.each([
    ['16', '0x10', true],
    ['8', '010', true],
    ['-5', '-0b101', true],
    ['10', '010', false],
    ['1', '1.0', false],
    ['1.0', '0x3f800000', false],
    ['-1', '0xffffffff', false],
    ['1.8', '1.010', false],
    ['1e-8', '1e-010', false],
    ['0x20000000000000', '0x20000000000001', false],
  ])('%s and %s are the same number: %s', (first, second, isSame) => {
    expect(verdict(`s_mov_b64 s[0:1], ${first}`, `s_mov_b64 s[0:1], ${second}`)).toBe(isSame ? '' : 'structure 1>1');
  });

  test('a snippet must leave every register as it did', () => {
    const snippet = (code) => `${code}\nv_mov_b32 v9, 0\n`;
    expect(prove('v_mov_b32 v1, 1', 'v_mov_b32 v2, 1', snippet)[0].message).toContain('v1 is left with another value');
  });

  test('the message has the lines of both files', () => {
    const [before, after] = ['v1', 'v2'].map((read) => `v_mov_b32 v1, 1 | v_mov_b32 v2, 2 | ${out(read)}`);
    expect(prove(before, after)[0].message).toBe(
      'global_store_dword takes v2 from the v_mov_b32 at b:2, but at a:3 it takes v1 from the v_mov_b32 at a:1',
    );
  });
});

describe('memory order', () => {
  const [READ, WRITE, LOAD] = ['ds_read_b32 v1, v0', 'ds_write_b32 v0, v3', 'global_load_dword v2, v0, s[0:1]'];

  test.each([
    [READ, 'ds_read_b32 v2, v0 offset:4', ''],
    [LOAD, WRITE, ''],
    ['v_mov_b32 v1, 0', 's_barrier', ''],
    [READ, WRITE, 'memory-order 1>2'],
    [WRITE, READ, 'memory-order 2>1'],
    [LOAD, 's_barrier', 'memory-order 1>2'],
    [out('v3'), 's_load_dword s4, s[0:1], 0', 'memory-order 2>1'],
    [out('v3'), out('v4'), 'memory-order 2>1'],
    [WRITE, 'flat_load_dword v1, v[4:5]', 'memory-order 2>1'],
    [`${LOAD} sc1`, READ, 'memory-order 2>1'],
    ['global_atomic_add v0, v3, s[0:1]', READ, 'memory-order 2>1'],
  ])('%s, swapped with %s', (first, second, expected) => {
    expect(verdict(`${first} | ${second}`, `${second} | ${first}`)).toBe(expected);
  });

  test.each([
    ['a barrier', WRITE, 'lgkmcnt', 's_barrier'],
    ['an atomic', out('v3'), 'vmcnt', 'global_atomic_add v0, v3, s[0:1]'],
    ['a flag', out('v3'), 'vmcnt', WRITE],
    ['a read of what was loaded into LDS', `${WRITE} | ${DMA}`, 'vmcnt', READ],
    ['a load over what was read', READ, 'lgkmcnt', DMA],
    ['a barrier, for a scalar load', 's_load_dword s4, s[0:1], 0', 'lgkmcnt', 's_barrier'],
  ])('a wait before %s stays', (_, access, counter, later) => {
    const code = (limit) => `${access} | s_waitcnt ${counter}(${limit}) | ${later}`;
    expect(verdict(code(0), code(1))).toMatch(/^memory-order \d>\d$/);
    expect(verdict(code(1), code(0))).toBe('');
  });

  test('a wait that only a register needed may go down to its reader', () => {
    const use = 'v_not_b32 v4, v1';
    expect(verdict(`${READ} | ${LDS_0} | ${LOAD} | ${use}`, `${READ} | ${LOAD} | ${LDS_0} | ${use}`)).toBe('');
  });

  test('a counted wait is followed around a loop', () => {
    const loop = (body) => `l: s_waitcnt vmcnt(1) | s_barrier | ${body} | s_cbranch_scc1 l`;
    const [early, late] = [`${DMA} | ${LOAD}`, `${LOAD} | ${DMA}`].map(loop);
    expect(verdict(early, late)).toBe('memory-order 2>2');
  });
});

describe('the rest', () => {
  test.each([
    ['a lost instruction', 'v_mov_b32 v1, 1 | v_not_b32 v2, v1', 'v_not_b32 v2, v1', 'structure 1>'],
    ['a new one', 's_nop 0', 'v_not_b32 v2, v1', 'structure >1'],
    ['another constant', 'v_mov_b32 v1, 1', 'v_mov_b32 v1, 2', 'structure 1>1'],
    ['another branch', 'a: s_nop 0 | b: s_cbranch_scc1 a', 'a: s_nop 0 | b: s_cbranch_scc1 b', 'structure 2>1'],
    ['another directive', '.p2align 2 | s_nop 0', '.p2align 8 | s_nop 0', 'structure 1>1'],
    ['a register that there may not be', 'v_mov_b32 v1, 1', 'v_mov_b32 v10, 1', 'registers >1'],
    [
      'a missing wait',
      `ds_read_b32 v1, v0 | ${LDS_0} | v_not_b32 v1, v1`,
      'ds_read_b32 v1, v0 | v_not_b32 v1, v1',
      'wait >2',
    ],
    ['indexed registers', 'v_movrels_b32 v1, v2', 'v_movrels_b32 v1, v2', 'unfollowed >1'],
    ['an unknown word', 'v_what v1, v2', 'v_what v1, v2', 'unfollowed >1'],
    ['a call', 's_swappc_b64 s[30:31], s[4:5]', 's_nop 0 | s_swappc_b64 s[30:31], s[4:5]', 'unfollowed 1>'],
    ['an address of code', 's_getpc_b64 s[0:1]', 's_nop 0 | s_getpc_b64 s[0:1]', 'unfollowed 1>'],
  ])('%s fails', (_, before, after, expected) => {
    expect(verdict(before, after)).toBe(expected);
  });

  test('the descriptor must cover the registers', () => {
    const code = (register, count) =>
      `k: | v_mov_b32 ${register}, 0 | s_endpgm | .amdhsa_kernel k | .amdhsa_next_free_vgpr ${count} | .amdhsa_accum_offset ${count} | .end_amdhsa_kernel`;
    const lines = (text) => text.replaceAll(' | ', '\n');
    expect(prove(code('v1', 4), code('v5', 8), lines)).toEqual([]);
    expect(prove(code('v1', 4), code('v5', 4), lines)[0].message).toBe('v5 is beyond the 4 that the descriptor gives');
  });

  test.each([
    ['.num_vgpr', 'v', (count) => `.set k.num_vgpr, ${count}`],
    ['.numbered_sgpr', 's', (count) => `.set .Lk.numbered_sgpr, max(1, ${count})`],
    [
      '.vgpr_count',
      'v',
      (count) => `.amdgpu_metadata\namdhsa.kernels:\n- .symbol: k.kd\n  .vgpr_count: ${count}\n.end_amdgpu_metadata`,
    ],
  ])('a %s that covered the registers still must', (key, file, declare) => {
    const descriptor = '.amdhsa_kernel k\n.amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 8\n.end_amdhsa_kernel';
    const code = ([at, count]) => `k:\n${file}_mov_b32 ${file}${at}, 0\ns_endpgm\n${descriptor}\n${declare(count)}\n`;
    expect(prove([1, 2], [5, 6], code)).toEqual([]);
    expect(prove([1, 1], [5, 1], code)).toEqual([]);
    expect(prove([1, 2], [5, 5], code)).toMatchObject([{ message: `k needs a ${key} of 6, but has 5` }]);
  });

  // As llvm-mc takes or refuses them.
  test.each([
    ['gfx942', 'ds_read_b64 v[4:5], v0', 'v[5:6]', 2],
    ['gfx942', 'ds_read_b64 a[4:5], v0', 'a[1:2]', 2],
    ['gfx900', 'ds_read_b64 v[4:5], v0', 'v[3:4]', undefined],
    ['gfx950', 'ds_read_b96_tr_b6 v[4:6], v0', 'v[1:3]', undefined],
    ['gfx900', 's_mov_b64 s[4:5], 0', 's[1:2]', 2],
    ['gfx942', 's_load_dwordx4 s[8:11], s[0:1], 0', 's[6:9]', 4],
    ['gfx942', 's_load_dwordx8 s[8:15], s[0:1], 0', 's[4:11]', undefined],
  ])('on %s, %s with %s', (cpu, code, tuple, unit) => {
    const [first] = prove(code, code.replace(/\w\[.*?\]/, tuple), kernel, cpu);
    expect(first?.message).toBe(unit && `${tuple} cannot be assembled: it must start at a multiple of ${unit}`);
  });

  test('an address that may reach across a changed function is not followed', () => {
    const code = (more) => `f: s_getpc_b64 s[0:1] | s_add_u32 s0, s0, 64 | s_endpgm | g: s_nop 0 | ${more}`;
    expect(verdict(code(''), code(''))).toBe('');
    expect(verdict(code(''), code('s_nop 0'))).toBe('unfollowed >1');
  });

  test('a branch out of the function keeps its target', () => {
    const code = (to) =>
      `.type f,@function | .type g,@function | .type h,@function | f: s_branch ${to} | g: s_endpgm | h: s_nop 0`;
    expect(verdict(code('g'), code('h'))).toBe('structure 4>4');
  });

  test('a change on another generation is not followed', () => {
    expect(prove('s_nop 0', 's_nop 1', kernel, 'gfx1100')).toMatchObject([{ kind: 'unfollowed' }]);
  });
});

describe('a rotated loop', () => {
  const head = 'ds_read_b32 v1, v0 | s_add_i32 s4, s4, -1 | s_cmp_lg_u32 s4, 0';
  const tail = `${LDS_0} | v_add_u32 v2, v2, v1`;
  const loop = (body = `${head} | ${tail}`) => `v_mov_b32 v2, 0 | l: ${body} | s_cbranch_scc1 l | ${out('v2')}`;
  const rotated = ({ first = head, leaves = 's_cbranch_scc0 e', body = `${tail} | ${head}`, last = tail }) =>
    `v_mov_b32 v2, 0 | ${first} | ${leaves} | l: ${body} | s_cbranch_scc1 l | e: ${last} | ${out('v2')}`;
  const kind = (before, after) => verdict(before, after).split(' ')[0];

  test('passes, in any order that keeps its values', () => {
    expect(verdict(loop(), rotated({}))).toBe('');
    const body = `s_add_i32 s4, s4, -1 | s_cmp_lg_u32 s4, 0 | ${tail} | ds_read_b32 v1, v0`;
    expect(verdict(loop(), rotated({ body }))).toBe('');
  });

  test.each([
    ['a read before the last one is used', { body: `${head} | ${tail}` }, 'data-flow'],
    ['the wrong way out of the first trip', { leaves: 's_cbranch_scc1 e' }, 'structure'],
    ['another condition in the first trip', { leaves: 's_cbranch_vccz e' }, 'structure'],
    ['a first trip that skips its tail', { leaves: 's_cbranch_scc0 f', last: `${tail} | f: s_nop 0` }, 'structure'],
    [
      'a first trip that counts too late',
      { first: 'ds_read_b32 v1, v0 | s_cmp_lg_u32 s4, 0 | s_add_i32 s4, s4, -1' },
      'data-flow',
    ],
    ['another address in the first trip', { first: head.replace('v0', 'v3') }, 'data-flow'],
    ['another sum in the last trip', { last: tail.replace('v2, v1', 'v2, v0') }, 'data-flow'],
    ['no wait in the last trip', { last: 'v_add_u32 v2, v2, v1' }, 'memory-order'],
  ])('fails with %s', (_, parts, expected) => {
    expect(kind(loop(), rotated(parts))).toBe(expected);
  });

  test('fails if the last trip reads ahead, which could fault', () => {
    const body = `${tail} | ${head}`;
    const ahead = `v_mov_b32 v2, 0 | ds_read_b32 v1, v0 | l: ${body} | s_cbranch_scc1 l | ${LDS_0} | ${out('v2')}`;
    expect(kind(loop(), ahead)).not.toBe('');
  });

  test('fails if a store of the trip before may be under way at its barrier', () => {
    const [first, last] = [`${LDS_0} | s_barrier | ${head}`, `${tail} | ds_write_b32 v0, v2`];
    const before = loop(`${first} | ${last}`);
    expect(verdict(before, rotated({ first, last, body: `${last} | ${first}` }))).toBe('');
    expect(kind(before, rotated({ first, last, body: `${last} | s_barrier | ${head}` }))).toBe('memory-order');
    const weak = `s_barrier | ${head}`;
    expect(kind(before, rotated({ first: weak, last, body: `${last} | ${weak}` }))).toBe('memory-order');
  });
});

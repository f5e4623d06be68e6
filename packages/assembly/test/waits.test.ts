// The counts are worked out by hand: an access has ended once the wait allows no more than were issued after it.
import { expect, test } from 'vitest';
import { checkAssembly, repairAssembly } from '../src/index.js';
import { kernel, problemsOf } from './support.js';

const load = (to) => `global_load_dword v${to}, v[100:101], off`;
const read = (to) => `ds_read_b32 v${to}, v100`;
const use = (from) => `v_mov_b32 v99, v${from}`;
const many = (count, line) => Array.from({ length: count }, (_, at) => line(at + 1)).join('|');
const store = 'global_store_dword v[100:101], v98, off';
const scalar = 's_load_dword s4, s[0:1], 0';
const intoLds = 'global_load_lds_dword v[100:101], off';
const ok = [];

test.each([
  ['a read', 'gfx942', `${load(0)}|${use(0)}`, ['1>2 s_waitcnt vmcnt(0)']],
  ['an overwrite', 'gfx942', `${read(0)}|v_mov_b32 v0, 1`, ['1>2 s_waitcnt lgkmcnt(0)']],
  ['an addend that is the result', 'gfx942', `${load(0)}|v_fmac_f32 v0, v1, v2`, ['1>2 s_waitcnt vmcnt(0)']],
  ['an AGPR is no VGPR', 'gfx942', `global_load_dword a0, v[100:101], off|${use(0)}`, ok],
  [
    'loads end in order',
    'gfx942',
    `${load(0)}|${load(1)}|s_waitcnt vmcnt(1)|${use(0)}|${use(1)}`,
    ['2>5 s_waitcnt vmcnt(0)'],
  ],
  ['one missing wait is one problem', 'gfx942', `${load(0)}|${use(0)}|${use(0)}`, ['1>2 s_waitcnt vmcnt(0)']],
  [
    'a count as a number',
    'gfx942',
    `${load(0)}|${read(1)}|s_waitcnt 0xc07f|${use(1)}|${use(0)}`,
    ['1>5 s_waitcnt vmcnt(0)'],
  ],
  ['gfx9 counts stores with loads', 'gfx942', `${load(0)}|${store}|s_waitcnt vmcnt(1)|${use(0)}`, ok],
  ['gfx10 does not', 'gfx1030', `${load(0)}|${store}|s_waitcnt vmcnt(1)|${use(0)}`, ['1>4 s_waitcnt vmcnt(0)']],
  [
    'nor an atomic with no result',
    'gfx1030',
    `${load(0)}|global_atomic_add v[100:101], v98, off|${use(0)}`,
    ['1>3 s_waitcnt vmcnt(0)'],
  ],
  ['an atomic with one', 'gfx942', `buffer_atomic_add v0, off, s[0:3], 0 sc0|${use(0)}`, ['1>2 s_waitcnt vmcnt(0)']],
  ['an atomic without', 'gfx942', `buffer_atomic_add v0, off, s[0:3], 0|${use(0)}`, ok],
  [
    'scalar loads end in any order',
    'gfx942',
    `${scalar}|s_load_dword s5, s[0:1], 4|s_waitcnt lgkmcnt(1)|s_mov_b32 s6, s4`,
    ['1>4 s_waitcnt lgkmcnt(0)'],
  ],
  [
    'a later scalar load may end first',
    'gfx942',
    `${read(0)}|${scalar}|s_waitcnt lgkmcnt(1)|${use(0)}`,
    ['1>4 s_waitcnt lgkmcnt(0)'],
  ],
  ['a later LDS read may not', 'gfx942', `${scalar}|${read(0)}|${read(1)}|s_waitcnt lgkmcnt(1)|${use(0)}`, ok],
  [
    'a load into LDS raises no lgkmcnt',
    'gfx950',
    `${read(0)}|${intoLds}|s_waitcnt lgkmcnt(1)|${use(0)}`,
    ['1>4 s_waitcnt lgkmcnt(0)'],
  ],
  ['but vmcnt', 'gfx950', `${load(0)}|buffer_load_dword v7, s[0:3], 0 offen lds|s_waitcnt vmcnt(1)|${use(0)}`, ok],
  [
    'a flat load needs both counters',
    'gfx942',
    `flat_load_dword v0, v[2:3]|s_waitcnt vmcnt(0)|${use(0)}`,
    ['1>3 s_waitcnt lgkmcnt(0)'],
  ],
  [
    'and may end before an older load',
    'gfx942',
    `${load(0)}|flat_load_dword v1, v[2:3]|s_waitcnt vmcnt(1)|${use(0)}`,
    ['1>4 s_waitcnt vmcnt(0)'],
  ],
  [
    'a flat load and a later one write in order',
    'gfx942',
    `flat_load_dword v0, v[2:3]|s_waitcnt lgkmcnt(0)|${load(0)}`,
    ok,
  ],
  ['15 more push an LDS read out', 'gfx942', `${read(0)}|${many(15, read)}|${use(0)}`, ok],
  ['14 do not', 'gfx942', `${read(0)}|${many(14, read)}|${use(0)}`, ['1>16 s_waitcnt lgkmcnt(14)']],
  ['gfx10 holds more', 'gfx1030', `${read(0)}|${many(15, read)}|${use(0)}`, ['1>17 s_waitcnt lgkmcnt(15)']],
  ['63 more push a load out', 'gfx942', `${load(0)}|${many(63, load)}|${use(0)}`, ok],
  ['62 do not', 'gfx942', `${load(0)}|${many(62, load)}|${use(0)}`, ['1>64 s_waitcnt vmcnt(62)']],
  ['loads write in order', 'gfx942', `${load(0)}|${load(0)}`, ok],
  ['but not on gfx12', 'gfx1201', `${load(0)}|${load(0)}`, ['1>2 s_wait_loadcnt 0x0']],
  ['nor with LDS', 'gfx942', `${load(0)}|${read(0)}`, ['1>2 s_waitcnt vmcnt(0)']],
  [
    'nor with samples',
    'gfx1100',
    `image_sample v0, v[4:5], s[0:7], s[8:11] dmask:1|${load(0)}`,
    ['1>2 s_waitcnt vmcnt(0)'],
  ],
  ['halves load apart', 'gfx1201', 'global_load_d16_b16 v0, v[2:3], off|global_load_d16_hi_b16 v0, v[2:3], off', ok],
  [
    'but the ALU takes both',
    'gfx1100',
    'global_load_d16_hi_b16 v0, v[2:3], off|v_mov_b16 v1.l, v0.l',
    ['1>2 s_waitcnt vmcnt(0)'],
  ],
  [
    'gfx12 counts scalar loads apart',
    'gfx1201',
    `s_load_b32 s4, s[0:1], 0|s_wait_dscnt 0|s_mov_b32 s6, s4`,
    ['1>3 s_wait_kmcnt 0x0'],
  ],
  [
    'two counts in one',
    'gfx1201',
    `${load(0)}|${load(1)}|ds_load_b32 v2, v9|s_wait_loadcnt_dscnt 0x100|${use(0)}|${use(2)}|${use(1)}`,
    ['2>7 s_wait_loadcnt 0x0'],
  ],
  ['on gfx12 s_waitcnt waits for all', 'gfx1201', `${load(0)}|s_waitcnt lgkmcnt(0)|${use(0)}`, ok],
  [
    'the second half of a pair',
    'gfx1100',
    `${load(3)}|v_dual_mov_b32 v0, v1 :: v_dual_add_f32 v5, v2, v3`,
    ['1>2 s_waitcnt vmcnt(0)'],
  ],
  [
    'VCC that is left out',
    'gfx1030',
    's_load_dword vcc_lo, s[0:1], 0|v_cndmask_b32 v0, v1, v2',
    ['1>2 s_waitcnt lgkmcnt(0)'],
  ],
  ['a write-back', 'gfx942', `buffer_wbl2 sc1|${store}`, ['1>2 s_waitcnt vmcnt(0)']],
  ['a write-back on gfx12', 'gfx1201', `global_wb scope:SCOPE_SYS|${store}`, ['1>2 s_wait_storecnt 0x0']],
  ['an invalidation', 'gfx1030', `${load(0)}|buffer_gl0_inv`, ['1>2 s_waitcnt vmcnt(0)']],
  ["an export's source", 'gfx1030', 'exp mrt0 v0, v1, off, off done|v_mov_b32 v1, 0', ['1>2 s_waitcnt expcnt(0)']],
  ["an export's EXEC", 'gfx1030', 'exp mrt0 v0, v1, off, off done|s_mov_b32 exec_lo, s0', ['1>2 s_waitcnt expcnt(0)']],
  [
    'a parameter',
    'gfx1100',
    'lds_param_load v1, attr0.x|lds_param_load v2, attr0.y|v_interp_p10_f32 v3, v1, v0, v1 wait_exp:1|v_interp_p10_f32 v4, v2, v0, v2 wait_exp:1',
    ['2>4 s_waitcnt expcnt(0)'],
  ],
  ['a barrier on gfx908 with XNACK', 'gfx908 +xnack', `${store}|s_barrier`, ['1>2 s_waitcnt vmcnt(0)']],
  ['LDS that nothing has filled', 'gfx950', `${intoLds}|s_barrier|${read(0)}|${read(1)}`, ['1>3 s_waitcnt vmcnt(0)']],
  ['a second buffer', 'gfx950', `${intoLds}|${intoLds}|s_waitcnt vmcnt(1)|${read(0)}`, ok],
  [
    'the path with fewer loads counts',
    'gfx942',
    `${load(0)}|s_cbranch_scc0 over|${load(1)}|over:|s_waitcnt vmcnt(1)|${use(0)}`,
    ['1>6 s_waitcnt vmcnt(0)'],
  ],
  [
    'a wait on one arm',
    'gfx942',
    `${load(0)}|s_cbranch_scc0 over|s_waitcnt vmcnt(0)|over:|${use(0)}`,
    ['1>5 s_waitcnt vmcnt(0)'],
  ],
  ['around a loop', 'gfx942', `top:|${use(0)}|${load(0)}|${load(1)}|s_cbranch_scc0 top`, ['3>2 s_waitcnt vmcnt(1)']],
  ['a call waits', 'gfx942', `${load(0)}|s_swappc_b64 s[30:31], s[4:5]|${use(0)}`, ok],
])('%s', (_, target, code, expected) => {
  expect(problemsOf(target, code)).toEqual(expected);
});

test('a function waits for its caller, and returns with nothing under way', () => {
  const problems = (code) =>
    checkAssembly(`f:\n${code}\ns_setpc_b64 s[30:31]\n`, { cpu: 'gfx942' }).problems.map(
      ({ line, cure }) => `${line} ${cure}`,
    );
  expect(problems(`s_waitcnt 0\n${use(0)}`)).toEqual([]);
  expect(problems(`s_waitcnt vmcnt(0) expcnt(0)\n${use(0)}`)).toEqual(['3 s_waitcnt lgkmcnt(0)']);
  expect(problems(`s_waitcnt 0\n${load(0)}`)).toEqual(['4 s_waitcnt vmcnt(0)']);
});

test('a problem has its register, its path and its source', () => {
  const text = kernel(
    `.file 1 "k.hip"|top:|.loc 1 12 0|v_add_f32 v9, v5, v9|s_cbranch_vccz over|s_waitcnt 0|over:|ds_read_b128 v[4:7], v0|s_cbranch_scc0 top`,
  );
  expect(checkAssembly(text, { cpu: 'gfx942' }).problems).toMatchObject([
    {
      line: 4,
      since: 8,
      kind: 'wait',
      register: 'v5',
      path: [
        [8, 9],
        [4, 4],
      ],
      source: 'k.hip:12',
    },
  ]);
});

test('a snippet is not taken for a loop', () => {
  expect(checkAssembly(`${use(0)}\n${load(0)}\n`, { cpu: 'gfx942' }).problems).toEqual([]);
});

test.each([
  ['gfx942', 'v_frobnicate_b32 v0, v1', /'v_frobnicate_b32' is not a known instruction/],
  ['gfx942', 's_set_gpr_idx_on s0, gpr_idx(SRC0)', /chooses its registers/],
  ['gfx942', 's_cbranch_scc0 over|s_setpc_b64 s[4:5]|over:', /what follows is not known/],
  ['gfx1250', 's_nop 0', /no rules for gfx1250/],
  ['gfx803', 's_nop 0', /no rules for gfx803/],
])('on %s, %s is not called safe', (cpu, code, message) => {
  expect(checkAssembly(kernel(code), { cpu }).unjudged).toMatchObject([{ message: expect.stringMatching(message) }]);
});

test('the order between waves is said to be unjudged', () => {
  expect(checkAssembly(kernel('ds_write_b32 v0, v1|s_barrier'), { cpu: 'gfx942' }).assumptions).toEqual([
    expect.stringContaining('order between waves'),
  ]);
});

const check = (lines) => checkAssembly(lines.split('|').join('\n'), { cpu: 'gfx942' });

test.each([
  ['with no wait', `${intoLds}|${read(0)}`, [4]],
  ['that waits after the read', `${intoLds}|${read(0)}|s_waitcnt vmcnt(0)`, [4]],
  ['whose first trip may skip the read', `${intoLds}|s_cbranch_scc0 .Lon|s_waitcnt vmcnt(1)|${read(0)}|.Lon:`, []],
])("a loop's first trip has nothing in LDS: one %s", (_, body, lines) => {
  const { problems } = check(`k:|.L:|${body}|s_waitcnt lgkmcnt(0)|s_cbranch_scc1 .L|s_endpgm`);
  expect(problems.map(({ line }) => line)).toEqual(lines);
});

test('a load into LDS is waited for before the barrier, since other waves read its data', () => {
  const text = ['k:', intoLds, 's_barrier', load(1), read(0), 's_endpgm'].join('\n');
  const { repaired, edits } = repairAssembly(text, { cpu: 'gfx942' });
  expect(repaired).toMatchObject([{ line: 5, cureLine: 3 }]);
  expect(edits).toEqual([{ line: 3, kind: 'insert', text: 's_waitcnt vmcnt(0)' }]);
});

test.each([
  [`k:|${read(0)}|s_wait_dscnt 0|${use(0)}|s_endpgm`, 'gfx942 has no s_wait_dscnt'],
  [`k:|${read(0)}|.type tail,@function|tail:|${use(0)}|s_endpgm`, 'it has no end, and runs on into tail'],
])('%s is not judged', (lines, message) => {
  expect(check(lines).unjudged).toMatchObject([{ message }]);
});

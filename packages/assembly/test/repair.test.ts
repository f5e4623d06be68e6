import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkAssembly, repairAssembly } from '../src/index.js';
import { kernel, optionsFor } from './support.js';

const load = (to) => `global_load_dword v${to}, v[100:101], off`;
const use = (from) => `v_mov_b32 v99, v${from}`;
const MFMA = 'v_mfma_f32_16x16x16_f16 v[0:3], v[100:101], v[102:103], v[0:3]';
const GET_PC = 's_getpc_b64 s[4:5]';

test.each([
  ['adds a wait', 'gfx942', `${load(0)}|${load(1)}|${use(0)}`, `${load(0)}|${load(1)}|s_waitcnt vmcnt(1)|${use(0)}`],
  [
    'tightens one',
    'gfx942',
    `${load(0)}|s_waitcnt vmcnt(1) lgkmcnt(3)|${use(0)}`,
    `${load(0)}|s_waitcnt vmcnt(0) lgkmcnt(3)|${use(0)}`,
  ],
  [
    'makes one of two',
    'gfx942',
    `flat_load_dword v0, v[2:3]|${use(0)}`,
    `flat_load_dword v0, v[2:3]|s_waitcnt vmcnt(0) lgkmcnt(0)|${use(0)}`,
  ],
  ['lengthens an s_nop', 'gfx942', `${MFMA}|s_nop 1|${use(0)}`, `${MFMA}|s_nop 6|${use(0)}`],
  [
    'counts a new wait as a wait state',
    'gfx942',
    `${load(9)}|${MFMA}|v_add_f32 v8, v0, v9`,
    `${load(9)}|${MFMA}|s_waitcnt vmcnt(0)|s_nop 5|v_add_f32 v8, v0, v9`,
  ],
  [
    'keeps a label above the cure',
    'gfx942',
    `top: ${use(0)} ; again|${load(0)}|s_cbranch_scc0 top`,
    `top: s_waitcnt vmcnt(0)|${use(0)} ; again|${load(0)}|s_cbranch_scc0 top`,
  ],
  [
    'ends a clause before a wait',
    'gfx1201',
    `s_clause 0x2|${load(0)}|${load(1)}|${load(0)}`,
    `s_clause 0x1|${load(0)}|${load(1)}|s_wait_loadcnt 0x1|${load(0)}`,
  ],
  [
    'keeps the address of a symbol',
    'gfx1201',
    `v_mov_b32 v0, s4|${GET_PC}|s_add_co_u32 s4, s4, f@rel32@lo+4|s_add_co_ci_u32 s5, s5, f@rel32@hi+12`,
    `v_mov_b32 v0, s4|${GET_PC}|s_wait_alu depctr_sa_sdst(0)|s_add_co_u32 s4, s4, f@rel32@lo+8|s_add_co_ci_u32 s5, s5, f@rel32@hi+16`,
  ],
  [
    'turns a distance into a label',
    'gfx942',
    `${use(0)} // 00000000: 7E|${load(0)} // 00000004: DC|s_cbranch_scc0 65532 // 0000000C: BF`,
    `.Lline1:|s_waitcnt vmcnt(0)|${use(0)} // 00000000: 7E|${load(0)} // 00000004: DC|s_cbranch_scc0 .Lline1 // 0000000C: BF`,
  ],
])('the repair %s', (_, target, before, after) => {
  expect(repairAssembly(kernel(before), optionsFor(target)).text.replaceAll('\t', '')).toBe(kernel(after));
});

test('it changes no other character', () => {
  const text = (wait, added) =>
    `k:\r\n  ${load(0)} ; é\r\n\t${wait}  // why\r\n  ${use(0)}\r\n  ds_read_b32 v1, v0\r\n${added}  ${use(1)}\r\n  s_endpgm`;
  const { text: repaired, edits } = repairAssembly(text('S_WAITCNT vmcnt(1)', ''), { cpu: 'gfx942' });
  expect(repaired).toBe(text('s_waitcnt vmcnt(0)', '  s_waitcnt lgkmcnt(0)\r\n'));
  expect(edits).toEqual([
    { line: 3, kind: 'replace', text: 's_waitcnt vmcnt(0)' },
    { line: 6, kind: 'insert', text: 's_waitcnt lgkmcnt(0)' },
  ]);
});

const excessOf = (code) =>
  checkAssembly(kernel(code), { ...optionsFor('gfx942'), excess: true }).excess.map(
    ({ line, enough }) => `${line} ${enough}`,
  );

test.each([
  [`${load(0)}|${load(1)}|s_waitcnt vmcnt(0)|${use(0)}|s_waitcnt vmcnt(0)|${use(1)}`, ['3 s_waitcnt vmcnt(1)']],
  [`${load(0)}|${load(1)}|s_waitcnt vmcnt(0)|${use(0)}|${use(1)}`, []],
  [`${load(0)}|s_waitcnt vmcnt(0)|s_waitcnt vmcnt(0)|${use(0)}`, ['2 undefined']],
  [`${MFMA}|s_nop 15|${use(0)}`, ['2 s_nop 6']],
  [`${MFMA}|s_nop 4|s_nop 4|${use(0)}`, ['2 s_nop 1']],
  [`${MFMA}|s_nop 5|s_waitcnt vmcnt(0)|${use(0)}`, []],
  // These may be what orders memory.
  ['ds_write_b32 v0, v1|s_waitcnt lgkmcnt(0)|s_barrier', []],
  ['global_load_lds_dword v[0:1], off|s_waitcnt vmcnt(0)|ds_read_b32 v2, v3', []],
  ['global_store_dword v[0:1], v2, off|s_waitcnt vmcnt(0)|global_atomic_add v[4:5], v2, off', []],
])('what is longer than needed in %s', (code, expected) => {
  expect(excessOf(code)).toEqual(expected);
});

const register = fc.nat(5).map((number) => 4 * number);
const instruction = fc.oneof(
  register.map(load),
  register.map((to) => `ds_read_b64 v[${to}:${to + 1}], v100`),
  fc.tuple(register, register).map(([to, from]) => `v_exp_f32 v${to}, v${from}`),
  fc.tuple(register, register).map(([to, from]) => `v_add_f32 v${to}, s4, v${from}`),
  register.map((to) => `v_mfma_f32_16x16x16_f16 v[${to}:${to + 3}], v[100:101], v[102:103], v[${to}:${to + 3}]`),
  register.map((from) => `v_readfirstlane_b32 s4, v${from}`),
  fc.constantFrom(
    's_load_dword s4, s[0:1], 0',
    's_add_u32 s4, s4, 1',
    's_nop 3',
    's_waitcnt vmcnt(1)',
    's_waitcnt lgkmcnt(0)',
  ),
  fc.nat(3).map((label) => `s_cbranch_scc0 .L${label}`),
);
const program = fc
  .array(fc.array(instruction, { minLength: 1, maxLength: 8 }), { minLength: 4, maxLength: 4 })
  .map((blocks) => kernel(blocks.flatMap((block, at) => [`.L${at}:`, ...block]).join('|')));

test('repaired code is safe, has all its other lines, and stays safe with all its excess gone', () => {
  const property = fc.property(
    program,
    fc.constantFrom('gfx942', 'gfx950 +xnack', 'gfx1010', 'gfx1100'),
    (text, target) => {
      const options = optionsFor(target);
      const given = target.startsWith('gfx9') ? text : text.replace(/v_mfma.*/g, 'v_mov_b32 v50, 0');
      const repaired = repairAssembly(given, options).text;
      const work = (code) => code.split('\n').filter((line) => !/^s_(wait|nop|mov_b32 null)/.test(line));
      expect(work(repaired)).toEqual(work(given));
      const { problems, excess } = checkAssembly(repaired, { ...options, excess: true });
      expect(problems).toEqual([]);
      const lines = repaired.split('\n');
      for (const { line, enough = '' } of excess) lines[line - 1] = enough;
      expect(checkAssembly(lines.join('\n'), options).problems).toEqual([]);
    },
  );
  fc.assert(property, { seed: 22, numRuns: 400 });
});

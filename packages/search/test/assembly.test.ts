import { proveAssembly, readAssembly } from '@ms/assembly';
import { expect, test } from 'vitest';
import { tuneAssembly } from '../src/index.js';

/** Every read goes into the same register, so only a renaming lets one start before the last has been used. */
const step = (at) => `
  ds_read_b64 v[4:5], v6 offset:${8 * at}
  s_waitcnt lgkmcnt(0)
  v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[4:5], v[0:3]`;

const kernel = (more = '', name = 'k') => `.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
${name}:
  v_mov_b32 v6, 0
.L${name}:${[0, 1, 2, 3].map(step).join('')}${more}
  s_cbranch_scc1 .L${name}
  s_nop 7
  global_store_dwordx4 v6, v[0:3], s[0:1]
  s_endpgm
.amdhsa_kernel ${name}
  .amdhsa_next_free_vgpr 7
  .amdhsa_next_free_sgpr 2
  .amdhsa_accum_offset 8
.end_amdhsa_kernel
`;

const options = { lds: 65536, workgroupSize: 256, effort: 0.1 };

test('reads overlap once they have registers of their own, and the descriptor has those', () => {
  const { text, functions } = tuneAssembly(kernel(), options);
  const results = text.match(/(?<=ds_read_b64 v\[\d+:)\d+/g).map(Number);
  expect(new Set(results).size).toBe(4);
  expect(text.lastIndexOf('ds_read')).toBeLessThan(text.indexOf('v_mfma'));
  expect(readAssembly(text).functions[0].descriptor.get('next_free_vgpr')).toBe(Math.max(...results) + 1);
  expect(functions[0].after.clocks).toBeLessThan(functions[0].before.clocks);
  expect(proveAssembly(kernel(), text).differences).toEqual([]);
  expect(tuneAssembly(kernel(), options).text).toBe(text);
});

test('each kernel of a file is tuned, and the ends of lines stay', () => {
  const input = (kernel() + kernel('', 'second')).replaceAll('\n', '\r\n');
  const { text, functions } = tuneAssembly(input, options);
  expect(functions.map(({ kept }) => kept)).toEqual([undefined, undefined]);
  expect(text).not.toMatch(/[^\r]\n/);
  expect(proveAssembly(input, text).differences).toEqual([]);
});

test('a trip count stays with its loop', () => {
  const [{ before, after }] = tuneAssembly(kernel(), { ...options, tripsByLine: new Map([[4, 1000]]) }).functions;
  expect([before, after].map(({ loops }) => loops[0].weight)).toEqual([1000, 1000]);
});

test.each([
  ['v_movrels_b32 v6, v6', 'chooses its registers as it runs'],
  ['s_memtime s[0:1]\n  s_waitcnt lgkmcnt(0)', 'no loop whose instructions can be moved'],
  ['s_getpc_b64 s[0:1]\n  s_add_u32 s0, s0, 64', 'depends on where the code lies'],
])('a loop with %s is left alone', (line, reason) => {
  const input = kernel(`\n  ${line}`);
  expect(tuneAssembly(input, options)).toMatchObject({
    text: input,
    functions: [{ kept: expect.stringContaining(reason) }],
  });
});

test('an effort that allows no candidate is named as the cause', () => {
  expect(tuneAssembly(kernel(), { effort: 0.001 }).functions[0].kept).toContain('effort is too low');
});

test('an unsafe input is repaired, with a warning', () => {
  const { text, warnings } = tuneAssembly(kernel().replace('s_waitcnt lgkmcnt(0)', ''), options);
  expect(warnings[0]).toContain('the input is unsafe');
  expect(proveAssembly(kernel(), text).differences).toEqual([]);
});

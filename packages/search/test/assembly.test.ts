import { proveAssembly, readAssembly } from '@ms/assembly';
import { builtinStrategy } from '@ms/strategies';
import { expect, test } from 'vitest';
import { bindAssembly, scheduleAssembly, tuneAssembly } from '../src/index.js';
import { Draft } from '../src/internal.js';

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
  const short = { ...options, trips: 2 };
  const { text, functions } = tuneAssembly(kernel(), short);
  const results = text.match(/(?<=ds_read_b64 v\[\d+:)\d+/g).map(Number);
  expect(new Set(results).size).toBe(4);
  expect(text.lastIndexOf('ds_read')).toBeLessThan(text.indexOf('v_mfma'));
  expect(readAssembly(text).functions[0].descriptor.get('next_free_vgpr')).toBe(Math.max(...results) + 1);
  expect(functions[0].after.clocks).toBeLessThan(functions[0].before.clocks);
  expect(proveAssembly(kernel(), text).differences).toEqual([]);
  expect(tuneAssembly(kernel(), short).text).toBe(text);
});

test.each(['.amdgcn.next_free_vgpr', 'N + 1 ; all'])('a kernel that counts its VGPRs as %s gets more', (count) => {
  const metadata = '.amdgpu_metadata\namdhsa.kernels:\n  - .vgpr_count: 0x7\n    .symbol: k.kd\n.end_amdgpu_metadata\n';
  const input = `.set N, 6\n${kernel().replace('vgpr 7', `vgpr ${count}`)}${metadata}`;
  const { text, warnings } = tuneAssembly(input, { ...options, trips: 2, effort: 0.03 });
  const used = Math.max(...text.match(/(?<=v\[\d+:)\d+/g).map(Number)) + 1;
  expect(used).toBeGreaterThan(8);
  expect(text).toContain(`.amdhsa_next_free_vgpr ${used}`);
  expect(text).toContain(`.vgpr_count: ${used}`);
  expect(warnings).toEqual([]);
});

test("kernels that share the assembler's count get no more VGPRs, and a warning says so", () => {
  const input = (kernel() + kernel('', 'second')).replaceAll('vgpr 7', 'vgpr .amdgcn.next_free_vgpr');
  const { text, warnings } = tuneAssembly(input, { ...options, effort: 0.03 });
  expect(readAssembly(text).functions.map(({ resources }) => resources.vgprs)).toEqual([7, 7]);
  expect(warnings).toEqual([expect.stringContaining('no kernel gets more VGPRs')]);
});

test('each kernel of a file is tuned, and the ends of lines stay', () => {
  const input = (kernel() + kernel('', 'second')).replaceAll('\n', '\r\n');
  const { text, functions } = tuneAssembly(input, options);
  expect(functions.map(({ kept }) => kept)).toEqual([undefined, undefined]);
  expect(text).not.toMatch(/[^\r]\n/);
  expect(proveAssembly(input, text).differences).toEqual([]);
});

test('a trip count stays with its loop', () => {
  const [{ before, after, rotated }] = tuneAssembly(kernel(), {
    ...options,
    tripsByLine: new Map([[4, 1000]]),
  }).functions;
  expect([before, after].map(({ loops }) => loops[0].weight)).toEqual([1000, 1000 - rotated.length]);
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
  expect(tuneAssembly(kernel(), { effort: 0.0001 }).functions[0].kept).toContain('effort is too low');
});

test('an unsafe input is repaired, with a warning', () => {
  const { text, warnings } = tuneAssembly(kernel().replace('s_waitcnt lgkmcnt(0)', ''), options);
  expect(warnings[0]).toContain('the input is unsafe');
  expect(proveAssembly(kernel(), text).differences).toEqual([]);
});

/** One wave reads after a barrier and has nothing to do meanwhile, but for the matrix work of the trip before. */
const stalling = (more = '') =>
  kernel()
    .replace(
      /(?<=\.Lk:).*(?=\n {2}s_cbranch)/s,
      `
  s_barrier
  ds_read_b64 v[4:5], v6
  ds_read_b64 v[8:9], v6 offset:8
  s_add_i32 s0, s0, -1
  s_cmp_lg_u32 s0, 0${more}
  s_waitcnt lgkmcnt(0)${[4, 4, 4, 4, 8, 8, 8, 8].map((at) => `\n  v_mfma_f32_16x16x16_f16 v[0:3], v[${at}:${at + 1}], v[${at}:${at + 1}], v[0:3]`).join('')}`,
    )
    .replace('vgpr 7', 'vgpr 10')
    .replace('offset 8\n', 'offset 12\n');

test('a loop is rotated, and runs one trip fewer', () => {
  const { text, functions } = tuneAssembly(stalling(), { ...options, effort: 0.5 });
  const [{ rotated, before, after }] = functions;
  expect(rotated).toEqual([0]);
  expect([before, after].map(({ loops }) => loops[0].trips)).toEqual([10, 9]);
  expect(text.match(/v_mfma/g)).toHaveLength(16);
  expect(text.split('.Lrotated0_k:')[1]).toMatch(/ds_read.*v_mfma.*s_cbranch_scc1/s);
  expect(proveAssembly(stalling(), text).differences).toEqual([]);
});

test("a block with an author's hint can be left alone", () => {
  const input = stalling('\n  ; sched_barrier mask(0x00000000)');
  expect(tuneAssembly(input, { ...options, keepsHints: true }).text).toBe(input);
});

test('assembly binds to MIR with its own lines, and any order of that is proved', async () => {
  const { module, print } = await bindAssembly(stalling());
  const read = module.functions[0].blocks[1].instructions[1];
  expect(read).toMatchObject({ opcode: 'DS_READ_B64_gfx9', line: 6 });
  expect(print()).toBe(stalling());
  const random = (context) => builtinStrategy('random', context);
  const texts = await Promise.all([1, 2, 3].map((seed) => scheduleAssembly(stalling(), random, { seed })));
  expect(new Set(texts).size).toBeGreaterThan(1);
  for (const text of texts) expect(proveAssembly(stalling(), text).differences).toEqual([]);
});

test('a strategy cannot swap two stores, whose addresses LLVM would tell apart', async () => {
  const input = kernel('\n  ds_write_b32 v6, v6\n  ds_write_b32 v6, v6 offset:4');
  for (const seed of [1, 2, 3, 4]) {
    const text = await scheduleAssembly(input, (context) => builtinStrategy('random', context), { seed });
    expect(text).toMatch(/ds_write_b32 v6, v6\n.*ds_write_b32 v6, v6 offset:4/s);
  }
});

test('a new order gets no wait for accesses that cannot be under way', () => {
  const loads = [4, 5].map((at) => `\n  global_load_dword v${at}, v6, s[0:1] offset:${4 * at}`).join('');
  const draft = new Draft(kernel(`${loads}\n  s_waitcnt vmcnt(0)\n  v_add_u32 v6, v4, v5`), {});
  const body = draft.body(1);
  const swapped = body.items.toSpliced(8, 2, body.items[9], body.items[8]);
  expect(draft.write(new Map([[body, swapped]])).match(/vmcnt\(\d+\)/g)).toEqual(['vmcnt(0)']);
});

/** All of a trip waits for its one read, so only a rotation gains. */
const chain = kernel().replace(
  /(?<=\.Lk:)[\s\S]*(?=\n {2}s_cbranch)/,
  `
  ds_read_b32 v4, v6
  s_add_i32 s1, s1, -1
  s_cmp_lg_u32 s1, 0
  s_waitcnt lgkmcnt(0)
  v_mul_f32 v5, v4, v0${'\n  v_fma_f32 v5, v5, v5, 1.0'.repeat(10)}
  v_add_f32 v0, v0, v5`,
);

test('the length of the file does not keep a small loop from being rotated', () => {
  const long = chain + '; a comment\n'.repeat(1000);
  expect(tuneAssembly(long, { ...options, effort: 0.05 }).functions[0].rotated).toEqual([0]);
  expect(tuneAssembly(long, { ...options, effort: 0.01 }).functions[0].kept).toContain('the work ran out');
});

test('a rotated loop waits once for its one read', () => {
  const { text } = tuneAssembly(chain, { ...options, effort: 0.05 });
  const [loop] = /^\.Lrotated0_k:[\s\S]*^\.Lrotated0_k_end:/m.exec(text);
  expect(loop.match(/s_waitcnt.*/g)).toEqual(['s_waitcnt lgkmcnt(0)']);
});

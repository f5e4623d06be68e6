import { describe, expect, test } from 'vitest';
import { loopDepths, pairLoops, perfettoTrace, timeAssembly } from '../src/index.js';

const adds = (count) => 'v_add_f32 v3, v1, v2\n'.repeat(count);
const time = (text, options) => timeAssembly(text, { file: 'k.s', cpu: 'gfx942', waves: 1, ...options });
const loopsOf = (...args) => time(...args).functions[0].loops;

/** 10 slots and a taken branch. */
const LOOP = `.LBB0_1:\n${adds(10)}s_cbranch_scc1 .LBB0_1\n`;
const LOOP_CLOCKS = 10 * 4 + 16;

const kernel = (body, { vgprs = 24, lds = 0 } = {}) => `.amdgcn_target "amdgcn-amd-amdhsa--gfx942:xnack-"
.type k,@function
k:
${body}s_endpgm
.amdhsa_kernel k
  .amdhsa_next_free_vgpr ${vgprs}
  .amdhsa_next_free_sgpr 16
  .amdhsa_group_segment_fixed_size ${lds}
.end_amdhsa_kernel
`;

describe('the same loop takes the same time', () => {
  const disassembly = [
    ...['k.o:\tfile format elf64-amdgpu', '', 'Disassembly of section .text:', '', '0000000000000100 <k>:'],
    ...Array.from(
      { length: 10 },
      (_, i) => `\tv_add_f32_e32 v3, v1, v2   // 000000000${(256 + 4 * i).toString(16)}: 02060501`,
    ),
    '\ts_cbranch_scc1 65525   // 000000000128: BF85FFF5 <k>',
    '\ts_endpgm   // 00000000012C: BF810000',
  ];
  test.each([
    ['from a compiler', kernel(LOOP)],
    ['pasted', LOOP],
    ['from a disassembler', disassembly.join('\n')],
    ['as Windows saves it', `\uFEFF${kernel(LOOP).replaceAll('\n', '\r\n')}`],
    [
      'in capitals, with comments',
      LOOP.replaceAll('v_add_f32', '/* sum */ V_ADD_F32').replaceAll('v2\n', 'v2 ; more\n'),
    ],
    [
      'with symbols and a numbered label',
      `.set base, 2\n1:\n${'v_add_f32 v[base+1], v1, v[base]\n'.repeat(10)}s_cbranch_scc1 1b`,
    ],
  ])('%s', (_, text) => {
    expect(loopsOf(text)).toMatchObject([{ clocks: LOOP_CLOCKS, floor: 44, depth: 1 }]);
  });
});

describe('branches', () => {
  test('code that may be skipped counts', () => {
    const skipping = `L:\ns_cbranch_execz S\n${adds(10)}S:\ns_cbranch_scc1 L\n`;
    expect(loopsOf(skipping)[0].clocks).toBe(4 + LOOP_CLOCKS);
  });

  test('of two alternatives the longer does', () => {
    const either = `L:\ns_cbranch_scc0 B\n${adds(2)}s_branch E\nB:\n${adds(10)}E:\ns_cbranch_scc1 L\n`;
    expect(loopsOf(either)[0].clocks).toBe(16 + LOOP_CLOCKS);
  });

  test('an inner loop counts by its trips', () => {
    const nested = `outer:\n${adds(1)}${LOOP}s_cbranch_scc0 outer\n`;
    const clocks = (options) => loopsOf(nested, options).map((loop) => [loop.depth, loop.clocks]);
    expect(clocks()).toEqual([
      [1, 4 + 10 * LOOP_CLOCKS + 16],
      [2, LOOP_CLOCKS],
    ]);
    expect(clocks({ tripsByLine: new Map([[3, 500]]) })[0][1]).toBe(4 + 500 * LOOP_CLOCKS + 16);
  });

  test('two back edges to one header are one loop', () => {
    const blocks = [[1], [2, 3], [1], [1, 4], []].map((successors) => ({ successors }));
    expect(loopDepths({ blocks })).toEqual([0, 1, 1, 1, 0]);
  });
});

describe('the launch', () => {
  const wavesOf = (resources, launch) => timeAssembly(kernel(LOOP, resources), launch).functions[0].waves;

  test('decides the waves, with the registers and LDS in the descriptor', () => {
    expect(wavesOf({ vgprs: 168 })).toBe(3);
    expect(wavesOf({ lds: 16384 }, { lds: 16384, workgroupSize: 256 })).toBe(2);
  });

  // Of 512 VGPRs, two waves may have 256 each and three 168. Of 64 KB of LDS, two workgroups may have 32,768 bytes each.
  test.each([
    ['LDS', { vgprs: 257, lds: 40960 }, 132, { waves: 1, limiter: 'lds', nextWave: { vgprs: 0, ldsBytes: 8192 } }],
    ['an attribute', { vgprs: 169 }, 120, { waves: 2, limiter: 'waves-per-eu', nextWave: { vgprs: 0, ldsBytes: 0 } }],
    ['nothing', { vgprs: 169 }, 169, { waves: 2, limiter: 'vgprs', nextWave: { vgprs: 1 } }],
    ['a hand', { vgprs: 200 }, 120, { waves: 2, limiter: 'vgprs', nextWave: { vgprs: 32 } }],
  ])('tells VGPRs to shed from those that %s had declared', (_, declared, used, expected) => {
    const metadata = `.amdgpu_metadata\namdhsa.kernels:\n  - .name: k\n    .vgpr_count: ${used}\n.end_amdgpu_metadata\n`;
    expect(timeAssembly(kernel(LOOP, declared) + metadata).functions[0].residency).toMatchObject(expected);
  });

  test('is asked for where a kernel reserves no LDS but uses some', () => {
    const text = kernel(`ds_read_b32 v0, v1\n${LOOP}`, { vgprs: 130 });
    const { warnings, functions } = timeAssembly(text, { file: 'k.s' });
    expect(warnings).toEqual([expect.stringMatching(/^k.s:4: k uses LDS .* --lds/)]);
    expect(functions[0].residency.nextWave).toBeUndefined();
    expect(timeAssembly(text, { lds: 0 })).toMatchObject({
      warnings: [],
      functions: [{ residency: { nextWave: { vgprs: 2 } } }],
    });
  });
});

test('an unknown instruction is named, and takes time', () => {
  const { warnings, functions } = time(LOOP.replace('v_add_f32', 'v_frob_f32'));
  expect(warnings).toEqual([expect.stringContaining("k.s:2: unknown instruction 'v_frob_f32'")]);
  expect(functions[0].loops[0].clocks).toBe(LOOP_CLOCKS);
});

test('a processor without a table of its own says whose it uses', () => {
  expect(time(LOOP, { cpu: 'gfx1151' }).warnings).toEqual(['k.s: gfx1151 is timed by the table of gfx1100']);
});

test.each([
  ['', {}, 'k.s: there is no instruction'],
  ['movl %eax, %ebx\nretq', {}, 'k.s:1: this is not AMD GPU assembly'],
  [LOOP, { cpu: undefined }, 'names no processor'],
  [
    kernel('v_pk_add_f16 v0, v1, v2\n').replace('gfx942', 'gfx700'),
    { cpu: undefined },
    'k.s:4: it says that it is for gfx700',
  ],
  [LOOP, { cpu: 'gfx9000' }, 'not a known AMD GPU'],
  [`${LOOP}.rept 3\n`, {}, 'k.s:13: .rept is not expanded'],
  [`${LOOP}s_waitcnt vmcnt(x)`, {}, 'k.s:13: cannot tell what'],
  [`${LOOP}.amdgpu_metadata\n---`, {}, 'k.s:13: .amdgpu_metadata has no end'],
  [LOOP, { lds: 70_000 }, 'at most 65536 bytes of LDS'],
  [LOOP, { waves: 9 }, 'must be from 1 to 8'],
  [LOOP, { hardware: { ldsLatncy: 3 } }, "no hardware figure 'ldsLatncy'"],
])('refuses %j with %j', (text, options, message) => {
  expect(() => time(text, options)).toThrow(message);
});

test('under doubt, a load takes 1.5 and 0.55 times as long', () => {
  const waiting = 'global_load_dword v50, v[62:63], off\ns_waitcnt vmcnt(0)';
  const [{ longRun }] = time(waiting, { l2Hits: 1, trips: 100, doubts: true }).functions;
  expect(longRun).toEqual([240, 360, 132, 240, 240].map((latency) => 100 * (16 + latency + 4)));
});

test('loops pair by their work when one version has more of them', () => {
  const matrix = 'M:\nv_mfma_f32_32x32x8_f16 v[0:15], v[20:21], v[22:23], v[0:15]\ns_cbranch_scc1 M\n';
  const pairs = pairLoops(loopsOf(matrix), loopsOf(LOOP + matrix));
  expect(pairs.map((pair) => pair.map((loop) => loop?.line))).toEqual([
    [1, 13],
    [undefined, 1],
  ]);
});

test('a trace has a track for each wave and unit', () => {
  const { functions } = time(`L:\nds_read_b32 v0, v1\ns_waitcnt lgkmcnt(0)\n${adds(1)}s_branch L`, {
    waves: 2,
    timeline: true,
  });
  const { traceEvents } = JSON.parse(perfettoTrace(functions));
  const tracks = traceEvents.filter(({ name }) => name === 'thread_name').map(({ args }) => args.name);
  expect(tracks).toEqual(['lds', 'vector', 'wave 0', 'wave 1']);
  expect(traceEvents.map(({ name }) => name)).toContain('stall: lds');
});

test('loops that nest too deep are refused', () => {
  const depths = Array.from({ length: 201 }, (_, depth) => depth);
  const nest = [
    ...depths.map((depth) => `L${depth}: v_nop`),
    ...depths.map((depth) => `s_cbranch_scc1 L${200 - depth}`),
  ];
  expect(() => time(nest.join('\n'))).toThrow('k.s:201: loops nest deeper than 200');
});

test("a clause that bears its loads' comment is no spill itself", () => {
  const reload = 's_clause 0x0 ; 4-byte Folded Reload\nbuffer_load_dword v1, off, s[0:3], 0 ; 4-byte Folded Reload\n';
  expect(loopsOf(reload, { cpu: 'gfx1030' })[0].spills).toBe(1);
});

test('of many undecoded words a few are named, and the rest counted', () => {
  const { warnings } = time(`k:\n${'.long 0xffffffff\nv_nop\n'.repeat(10)}s_endpgm`);
  expect(warnings.filter((text) => text.includes('not decoded'))).toEqual(
    [/^k.s:2:/, /^k.s:4:/, /^k.s:6:.*and 7 more/].map((pattern) => expect.stringMatching(pattern)),
  );
});

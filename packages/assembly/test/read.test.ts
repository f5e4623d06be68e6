import { describe, expect, test } from 'vitest';
import { ASSEMBLY_LIMITS, readAssembly } from '../src/index.js';

const read = (text, options) => readAssembly(text, { file: 'k.s', cpu: 'gfx942', ...options });
const only = (...args) => read(...args).functions[0];
const statementsOf = ({ blocks }) => blocks.flatMap(({ statements }) => statements);
const flowOf = ({ blocks }) =>
  blocks.map(({ line, successors }) => [line, ...successors.map((next) => blocks[next].line)]);
const lines = (...all) => all.flat().join('\n');

/** Each instruction with its size in words. */
function disassembly(...instructions) {
  let address = 0x100;
  return lines(
    instructions.map((each) => {
      if (typeof each === 'string') return each;
      address += 4 * each[1];
      return `${each[0]} // ${(address - 4 * each[1]).toString(16).padStart(12, '0')}: BF800000`;
    }),
  );
}

const descriptor = (name, fields) =>
  lines(
    `.amdhsa_kernel ${name}`,
    Object.entries(fields).map(([key, value]) => `.amdhsa_${key} ${value}`),
    '.end_amdhsa_kernel',
  );

const metadata = (fields) =>
  lines(
    '.amdgpu_metadata',
    'amdhsa.kernels:',
    '  - .name: k',
    Object.entries(fields).map(([key, value]) => `    .${key}: ${value}`),
    '.end_amdgpu_metadata',
  );

// The values are those that llvm-mc prints.
test.each([
  ['v_mov_b32 v[base+1], v[ base * 2 ]', 'v[9], v[16]'],
  ['v_mov_b64 v[base:base+1], 1 + 2 << 3', 'v[8:9], 17'],
  ['s_mov_b32 s0, base - 2 & 3', 's0, 6'],
  ['s_mov_b32 s0, 010', 's0, 010'],
  ['s_waitcnt vmcnt(none) & lgkmcnt(base/4)', 'vmcnt(0) & lgkmcnt(2)'],
  ['ds_read_b32 v0, v1 offset:base*4', 'v0, v1 offset:32'],
  ['s_nop base - 1', '7'],
  ['v_mul_f32 v0, -1.5e-3, -v[base]', 'v0, -1.5e-3, -v[8]'],
  ['s_cmp_eq_u32 s[base], none # back', 's[8], 0'],
])('%s has the operands %s', (text, operands) => {
  expect(statementsOf(only(`.set base, 8\nnone = base - 8\n${text}`))[0].operands).toBe(operands);
});

describe('a far branch is followed', () => {
  const around = (...jump) => lines('k:', jump, 's_endpgm', 'tail:', 's_cbranch_scc1 tail', 's_endpgm');
  test.each([
    [
      'by llc',
      [
        's_getpc_b64 s[0:1]',
        '.Lpost_getpc0: s_add_u32 s0, s0, (tail-.Lpost_getpc0)&4294967295',
        's_addc_u32 s1, s1, (tail-.Lpost_getpc0)>>32',
        's_setpc_b64 s[0:1]',
      ],
    ],
    ['by a generator', ['s_getpc_b64 s[0:1]', 's_add_i32 s2, tail, 0x4', 's_add_u32 s0, s0, s2', 's_setpc_b64 s[0:1]']],
  ])('as written %s', (_, jump) => {
    expect(flowOf(only(around(...jump)))).toEqual([[1, 7], [7, 9, 7], [9]]);
  });

  test('backwards, in a disassembly', () => {
    const text = disassembly(
      ['v_nop', 1],
      ['s_getpc_b64 s[0:1]', 1],
      ['s_add_i32 s2, 0xfffffff4, 4', 2],
      ['s_abs_i32 s2, s2', 1],
      ['s_sub_u32 s0, s0, s2', 1],
      ['s_subb_u32 s1, s1, 0', 1],
      ['s_setpc_b64 s[0:1]', 1],
    );
    expect(flowOf(only(text))).toEqual([[1, 1]]);
  });
});

test.each([
  ['code that nothing reaches', 's_endpgm\ns_nop 0\nv_nop\nv_nop\ns_code_end', [['unreached', 4, 2]]],
  ['a jump to a loaded address', 's_setpc_b64 s[4:5]', [['indirect-jump', 2, 1]]],
  ['words', '.long 0xD3CC8000\n.long 0x04020500\ns_endpgm', [['words', 2, 2]]],
  ['a branch out of a snippet', 's_cbranch_scc0 elsewhere\ns_branch k', [['no-label', 2, 1]]],
  ['no data and no padding', 's_endpgm\n.fill 256, 4, 3212836864\n.section .rodata\n.long 5', []],
])('the gaps show %s', (_, body, gaps) => {
  expect(only(`k:\n${body}`).gaps.map(({ kind, line, count }) => [kind, line, count])).toEqual(gaps);
});

test('a routine that a kernel calls is a function in its registers', () => {
  const text = lines(
    'k:',
    's_call_b64 s[4:5], relu',
    's_endpgm',
    'relu:',
    'v_max_f32 v0, 0, v0',
    's_setpc_b64 s[4:5]',
    descriptor('k', { next_free_vgpr: 200 }),
  );
  expect(read(text).functions).toMatchObject([
    { name: 'k', isKernel: true, gaps: [] },
    { name: 'relu', isKernel: false, owner: 'k', gaps: [], resources: { vgprs: 200 } },
  ]);
});

test('the code that preloaded arguments start at is reached', () => {
  const code = disassembly('k:', ['s_load_dword s2, s[0:1], 0', 2], ['s_endpgm', 62], ['v_nop', 1], ['s_endpgm', 1]);
  const fn = only(lines(code, descriptor('k', { user_sgpr_kernarg_preload_length: 1 })));
  expect([fn.gaps, statementsOf(fn).length]).toEqual([[], 4]);
});

describe('resources', () => {
  test("follow llc's expressions, whose symbols come later", () => {
    const vgprs = 'max(totalnumvgprs(k.num_agpr, k.num_vgpr), 1, 0)';
    const text = lines(
      '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"',
      'k: s_endpgm',
      descriptor('k', { next_free_vgpr: vgprs }),
      '.set k.num_vgpr, max(41, f.num_vgpr)',
      '.set k.num_agpr, 32',
      '.set f.num_vgpr, 7',
    );
    expect(only(text).resources.vgprs).toBe(44 + 32);
  });

  test.each([
    [171, 171],
    [120, 169],
    [300, 176],
  ])('of a binary that reserves 176 VGPRs, and has %i in its metadata, are %i', (used, vgprs) => {
    const text = lines(
      disassembly('k:', ['s_endpgm', 1]),
      descriptor('k', { next_free_vgpr: 176 }),
      metadata({ vgpr_count: used }),
    );
    expect(only(text).resources.vgprs).toBe(vgprs);
  });

  test("take the descriptor's SGPRs where the metadata's would allow another wave", () => {
    const text = lines(
      disassembly('k:', ['s_endpgm', 1]),
      descriptor('k', { next_free_vgpr: 8, next_free_sgpr: 112 }),
      metadata({ sgpr_count: 30 }),
    );
    const { subtarget, resources } = only(text);
    expect(subtarget.wavesWithSgprs(resources.sgprs)).toBe(7);
  });

  test('include the wave size and the target ID', () => {
    const text = lines(
      '.amdgcn_target "amdgcn-amd-amdhsa--gfx1010:xnack+"',
      'k: s_endpgm',
      descriptor('k', { wavefront_size32: 0 }),
    );
    const { subtarget } = only(text, { cpu: undefined });
    expect([subtarget.cpu, subtarget.wavefrontSize, subtarget.features.has('xnack')]).toEqual(['gfx1010', 64, true]);
  });
});

test('a dropped stepping is read as its successor', () => {
  const { cpu, warnings } = read('.amdgcn_target "amdgcn-amd-amdhsa--gfx941"\ns_endpgm', { cpu: undefined });
  expect([cpu, warnings]).toEqual(['gfx942', [expect.stringContaining('compiled for gfx941')]]);
});

test("Compiler Explorer's listing has demangled names, and its figures in comments", () => {
  const fn = (name, vgprs) => [
    `${name}: ; @${name}`,
    '  s_endpgm',
    '; Kernel info:',
    `; NumVGPRsForWavesPerEU: ${vgprs}`,
    '; LDSByteSize: 512 bytes/workgroup (compile time only)',
  ];
  const names = ['void ns::scale<float, 4>(float*, int)', 'square(int*)'];
  expect(read(lines(fn(names[0], 130), fn(names[1], 3))).functions).toMatchObject([
    { name: names[0], resources: { vgprs: 130, ldsBytes: 512, isDeclared: true } },
    { name: names[1], resources: { vgprs: 3 } },
  ]);
});

test("each of RADV's shaders has its own labels, wave size and figures", () => {
  const shader = (stage, mask, vgprs) => [
    `${stage} Shader`,
    'disasm:',
    'BB0:',
    `\ts_and_b32 ${mask}, s0, s1 ; 8b6a0100`,
    '\t(then repeated 2 times)',
    '\ts_cbranch_scc1 BB0',
    '\ts_endpgm',
    '',
    '*** SHADER STATS ***',
    `VGPRs: ${vgprs}`,
  ];
  const { functions } = read(lines(shader('Vertex', 'vcc_lo', 24), shader('Pixel', 's2', 96)), { cpu: 'gfx1100' });
  expect(
    functions.map((fn) => [
      fn.name,
      fn.subtarget.wavefrontSize,
      fn.resources.vgprs,
      statementsOf(fn).length,
      flowOf(fn)[0],
    ]),
  ).toEqual([
    ['vertex_shader', 32, 24, 5, [3, 7, 3]],
    ['pixel_shader', 64, 96, 5, [13, 17, 13]],
  ]);
});

test("an instruction's source is the innermost line in the kernel's own file", () => {
  const text = lines(
    '.file 1 "/src" "k.hip"',
    '.file 2 "lib.h"',
    'k:',
    '.loc 1 4 1',
    'v_nop',
    '.loc 2 70 3 ; lib.h:70:3 @[ k.hip:9:5 @[ lib.h:12:1 @[ k.hip:30:2 ] ] ]',
    'v_nop',
    '.loc 1 0 0',
    's_endpgm',
  );
  expect(statementsOf(only(text)).map(({ source }) => source)).toEqual(['k.hip:4', 'k.hip:9', undefined]);
});

const { lineLength, instructions } = ASSEMBLY_LIMITS;

test.each([
  ['a mistyped label', 'k:\nloop:\ns_cbranch_scc1 lop\ns_endpgm', "k.s:3: this branch goes to 'lop'", 'invalid'],
  ['a label that stands twice', 'a:\nv_nop\na:\ns_branch a', "k.s:4: the label 'a' is defined more", 'invalid'],
  ['a register with no number', 'v_mov_b32 v[sum], 0', "k.s:1: cannot tell which register 'v[sum]'", 'needs-assembler'],
  ['a macro', 'v_nop\n.macro m\n.endm', 'k.s:2: .macro is not expanded', 'needs-assembler'],
  ['the preprocessor', '#ifdef FAST\nv_nop\n#endif', 'k.s:1: this line is for the C preprocessor', 'needs-assembler'],
  ['a comment without an end', 'v_nop /* and\ns_endpgm', 'has no end', 'invalid'],
  ['a long line', `v_nop\n${'a'.repeat(lineLength + 1)}`, 'k.s:2: this line has more than', 'invalid'],
  ['too many lines', '\n'.repeat(ASSEMBLY_LIMITS.lines), 'more than 2000000 lines', 'invalid'],
  ['a huge function', 'v_nop\n'.repeat(instructions + 1), 'limit of 500000 instructions', 'invalid'],
  ['deep parentheses', `.set a, ${'('.repeat(9000)}`, 'k.s:1: an expression nests deeper than 200', 'invalid'],
])('refuses %s', (_, text, message, code) => {
  expect(() => read(text)).toThrow(expect.objectContaining({ message: expect.stringContaining(message), code }));
});

describe("llc's functions", () => {
  const compiled = (name, ...body) => [
    `.type ${name},@function`,
    `${name}:`,
    ...body,
    `.Lfunc_end_${name}:`,
    `.size ${name}, .Lfunc_end_${name}-${name}`,
  ];

  test('may end in a label, which leads to no other function', () => {
    const shader = (name) => compiled(name, `s_cbranch_scc0 .L${name}`, 'v_nop', `.L${name}:`);
    const { functions } = read(lines(shader('a'), shader('b')));
    expect(functions.map((fn) => [flowOf(fn), fn.gaps, fn.isBareLoop])).toEqual([
      [[[2, 4], [4]], [], false],
      [[[9, 11], [11]], [], false],
    ]);
  });

  test('may end in a tail call through a pointer', () => {
    expect(only(lines(compiled('f', 's_setpc_b64 s[16:17]')))).toMatchObject({ isKernel: false, gaps: [] });
  });
});

test("RGA's header may have a dotted generation, and leave the wave size to the code", () => {
  const text = lines(
    'shader main',
    'asic(GFX10.1.10)',
    's_version UC_VERSION_GFX10 | UC_VERSION_W64_BIT',
    's_endpgm',
    'end',
  );
  expect(only(text, { cpu: undefined }).subtarget).toMatchObject({ cpu: 'gfx1010', wavefrontSize: 64 });
});

test('padding before the first function is no function', () => {
  expect(read('s_nop 0\ns_nop 0\n.type k,@function\nk: s_endpgm').functions).toMatchObject([{ name: 'k', padding: 2 }]);
});

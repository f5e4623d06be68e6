import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ms, root, scratch } from './run.js';

const CASES = join(root, 'apps/cli/test/cases/reading');
const caseText = (name) => readFileSync(join(CASES, name), 'utf8');
const HIP = caseText('lds-kernel.hip');
const TARGET = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\n';

const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, timeout: 120_000 });
const hip = (cwd, ...args) =>
  run(cwd, 'clang-22', '-xhip', '--offload-arch=gfx942', '-nogpuinc', '-nogpulib', '-O3', '-fPIC', ...args);

function time(cwd, ...args) {
  const { status, stdout, stderr } = ms(['time', '--json', ...args], { cwd });
  expect(status, stderr).toBe(0);
  return { functions: JSON.parse(stdout).functions, stderr };
}

function refusal(cwd, ...args) {
  const { status, stderr } = ms(args, { cwd });
  expect(status, stderr).toBe(1);
  return stderr;
}

const cleanClocks = () => time(scratch({ 'k.s': caseText('loop.s') }), 'k.s').functions[0].clocks;

describe('a kernel that LDS holds to one wave', () => {
  const SCALE = { name: 'scale', cpu: 'gfx942', waves: 1, loops: [{ clocks: 524 }] };

  test('has its figures in every form', () => {
    const cwd = scratch({ 'k.hip': HIP });
    const device = ['--cuda-device-only', '--no-gpu-bundle-output'];
    const forms = {
      ir: [...device, '-S', '-emit-llvm'],
      'code-object': [...device, '-c'],
      'binary-bundle': ['--cuda-device-only', '-c'],
      'text-bundle': ['-S'],
      'ir-bundle': ['-S', '-emit-llvm'],
      host: ['-c'],
      compressed: ['-c', '--offload-compress'],
      unlinked: ['-c', '-fgpu-rdc'],
      'new-driver': ['-c', '-fgpu-rdc', '--offload-new-driver'],
    };
    for (const [name, flags] of Object.entries(forms)) hip(cwd, 'k.hip', ...flags, '-o', name);
    const paths = [...Object.keys(forms), 'k.hip'];
    const { functions, stderr } = time(cwd, ...paths, '--mcpu', 'gfx942');
    expect(functions).toMatchObject(paths.map((file) => ({ ...SCALE, file })));
    expect(stderr).toBe('');
    const piped = ms(['time', '--json', '-'], { input: readFileSync(join(cwd, 'host')) });
    expect(JSON.parse(piped.stdout).functions).toMatchObject([SCALE]);

    const listing = run(cwd, 'llvm-objdump-22', '-d', 'code-object');
    expect(ms(['time', '--mcpu', 'gfx942', '-'], { input: listing }).stderr).toContain('scale has no descriptor');
  });

  test('is found beside others in a library and in an archive, for each processor', () => {
    const cwd = scratch({ 'a.hip': HIP, 'b.hip': HIP.replaceAll('scale', 'other').replace('void run', 'void more') });
    hip(cwd, '-c', 'a.hip');
    hip(cwd, '-c', 'b.hip', '--offload-compress', '--offload-arch=gfx90a');
    run(cwd, 'ld.lld-22', '-shared', 'a.o', 'b.o', '-o', 'lib.so');
    run(cwd, 'llvm-ar-22', 'rc', 'lib.a', 'a.o', 'b.o');
    const found = (...args) => time(cwd, ...args).functions.map(({ name, cpu }) => `${name} ${cpu}`);
    for (const path of ['lib.so', 'lib.a'])
      expect(found(path)).toEqual(['scale gfx942', 'other gfx90a', 'other gfx942']);
    expect(found('lib.so', '--mcpu', 'gfx90a')).toEqual(['other gfx90a']);
    expect(refusal(cwd, 'time', 'lib.so', '--mcpu', 'gfx1100')).toContain(
      'code for gfx90a, gfx942, and none for gfx1100',
    );
  });
});

test("stalls and problems name the user's line, through an inlined library", () => {
  const cwd = scratch({
    'include/lib.h': '\n\ninline float fetch(global float *p, int i) { return p[i]; }\n',
    'k.cl': `#include "lib.h"
kernel void k(global float *p, int n) {
  float s = 0;
#pragma nounroll
  for (int i = 0; i < n; i++)
    s += fetch(p, i * STRIDE + __builtin_amdgcn_workitem_id_x());
  *p = s;
}`,
  });
  const flags = ['-Iinclude', '-DSTRIDE=64'];
  const clang = ['--target=amdgcn-amd-amdhsa', '-mcpu=gfx942', '-nogpulib', '-O3', '-g', ...flags, 'k.cl'];
  run(cwd, 'clang-22', ...clang, '-o', 'k.hsaco');
  for (const args of [['k.cl', '--mcpu', 'gfx942', '--', ...flags], ['k.hsaco']]) {
    expect(time(cwd, '--function', 'k', ...args).functions[0].loops[0].waits[0].on.source).toBe('k.cl:6');
  }
  const input = String(run(cwd, 'clang-22', ...clang, '-S', '-o', '-')).replace(/s_waitcnt vmcnt\(0\)$/gm, 's_nop 0');
  expect(ms(['check', '-'], { input }).stdout).toContain('k.cl:6');
});

describe('assembly as people and generators write it', () => {
  test.each([
    [['far-branch.s'], { loops: [{ line: 14, matrixInstructions: 1 }] }],
    [['raw-words.s', '--waves', '1'], { loops: [{ line: 4, instructions: 5, clocks: 64 }] }],
    [['distance.s', '--mcpu', 'gfx942'], { loops: [{ line: 2, instructions: 3 }] }],
  ])('%j', (args, expected) => {
    expect(time(CASES, ...args).functions).toMatchObject([expected]);
  });

  test('a comment or a symbol changes nothing, and a mistyped label is an error', () => {
    const loop = caseText('loop.s');
    const cwd = scratch({
      'comment.s': loop.replace('scc1 .LBB0_1', '$& # back'),
      'symbol.s': `.set N, 0\n${loop.replace('vmcnt(0)', 'vmcnt(N)')}`,
      'typo.s': loop.replace('scc1 .LBB0_1', 'scc1 .LBB0_l'),
    });
    expect(time(cwd, 'comment.s', 'symbol.s').functions.map(({ clocks }) => clocks)).toEqual([
      cleanClocks(),
      cleanClocks(),
    ]);
    expect(refusal(cwd, 'time', 'typo.s')).toContain("typo.s:15: this branch goes to '.LBB0_l'");
  });

  const MACROS = '.macro load to\n  global_load_dword v[\\to], v[0:1], off\n  s_waitcnt vmcnt(0)\n.endm\n';
  const BODY = [
    'k:',
    'loop:',
    '  load 4',
    '.rept COUNT',
    '  v_add_f32 v5, v4, v5',
    '.endr',
    '.if COUNT > 8',
    '  s_sleep 9',
    '.endif',
    '  s_cbranch_scc1 loop',
    '  s_endpgm',
  ].join('\n');

  test.each([
    ['the assembler', '.include "macros.inc"', ['--', '-DCOUNT=3']],
    ['the preprocessor', '#include "macros.inc"', ['--', '-D', 'COUNT=3']],
  ])("macros, repetitions and conditions keep the user's lines, with a file that %s includes", (_, include, flags) => {
    const cwd = scratch({ 'src/macros.inc': MACROS, 'src/k.s': `${TARGET}${include}\n${BODY}` });
    const [loop] = time(cwd, 'src/k.s', '--waves', '1', ...flags).functions[0].loops;
    expect(loop).toMatchObject({ line: 4, instructions: 2 + 3 + 1 });
    expect(loop.waits[0]).toMatchObject({ line: 5, text: 's_waitcnt vmcnt(0)', on: { line: 5 } });
    expect(loop.waits.at(-1).line).toBe(12);
  });

  test('a descriptor right after expanded code still gives the waves', () => {
    const descriptor =
      '.amdhsa_kernel k\n.amdhsa_next_free_vgpr 256\n.amdhsa_next_free_sgpr 8\n.amdhsa_accum_offset 4\n.end_amdhsa_kernel';
    const { functions, stderr } = time(scratch({ 'k.s': caseText('raw-words.s') + descriptor }), 'k.s');
    expect([functions, stderr]).toMatchObject([[{ waves: 2 }], '']);
  });

  test.each([
    ['a wrong instruction in a macro', '.macro m\nv_frob v0\n.endm\nv_nop\nm', 'k.s:6: invalid instruction'],
    ['a missing file', 'v_nop\n.include "absent.inc"', "k.s:3: Could not find include file 'absent.inc'"],
    ['a file that includes itself', '.include "k.s"', "'k.s' includes itself"],
    ['a repetition past the limit', '.rept 9999\n.rept 9999\nv_nop\n.endr\n.endr', 'k.s:3: this repeats to more than'],
  ])('%s is refused', (_, body, message) => {
    expect(refusal(scratch({ 'k.s': TARGET + body }), 'time', 'k.s')).toContain(message);
  });
});

test("RGA's header gives the processor, the wave size and the waves", () => {
  const { functions, stderr } = time(CASES, 'rga-header.isa');
  // A SIMD has 512 VGPRs for waves of 64, and twice as many for waves of 32.
  expect([functions, stderr]).toMatchObject([[{ cpu: 'gfx1030', waves: 512 / 128 }], '']);
});

test("RADV's dump has one loop, in waves of 64", () => {
  // The four SIMDs of a workgroup processor share 128 KB of LDS, which holds eight workgroups of one such wave.
  expect(time(CASES, 'radv-dump.txt', '--mcpu', 'gfx1030').functions).toMatchObject([
    { waves: 2, loops: [{ instructions: 30 }] },
  ]);
});

test('IR for no operating system takes its processor from its functions', () => {
  const ir =
    'target triple = "amdgcn--"\ndefine amdgpu_cs float @f(float %x) #0 {\n  %y = fmul float %x, %x\n  ret float %y\n}\nattributes #0 = { "target-cpu"="gfx1030" }\n';
  expect(time(scratch({ 'k.ll': ir }), 'k.ll').functions).toMatchObject([{ name: 'f', cpu: 'gfx1030' }]);
});

test('a large code object is read in parts', () => {
  const kernel = (name, vgprs) => `.text
.globl ${name}
.type ${name},@function
${name}: s_endpgm
.p2align 21
.rodata
.p2align 6
.amdhsa_kernel ${name}
.amdhsa_next_free_vgpr ${vgprs}
.amdhsa_next_free_sgpr 8
.amdhsa_accum_offset 4
.end_amdhsa_kernel
`;
  const cwd = scratch({ 'k.s': TARGET + kernel('first', 256) + kernel('second', 128).replace('.p2align 21', '') });
  run(cwd, 'llvm-mc-22', '-triple=amdgcn-amd-amdhsa', '-mcpu=gfx942', '-filetype=obj', 'k.s', '-o', 'k.o');
  run(cwd, 'ld.lld-22', '-shared', 'k.o', '-o', 'k.co');
  expect(time(cwd, 'k.co', '--function', 'sec*', '--listing', 'part.s').functions).toMatchObject([
    { name: 'second', waves: 4 },
  ]);
  expect(readFileSync(join(cwd, 'part.s'), 'utf8')).not.toContain('first');
});

test('a folder of many files is timed in their order, and one that fails stops no other', () => {
  const names = Array.from({ length: 40 }, (_, index) => `k${100 + index}.s`);
  const cwd = scratch({
    ...Object.fromEntries(names.map((name) => [name, caseText('loop.s')])),
    'bad.s': 'movl %eax, %ebx',
  });
  const { status, stdout, stderr } = ms(['time', '.', '--json'], { cwd });
  const clocks = cleanClocks();
  expect(JSON.parse(stdout).functions).toMatchObject(names.map((file) => ({ file, clocks })));
  expect([status, stderr]).toEqual([1, expect.stringContaining('bad.s:1: this is not AMD GPU assembly')]);
});

test('many kernels get one ranked table, with short names that a pattern picks', () => {
  const source = `template <class T, int N> __attribute__((global)) void fill(T *p) {
#pragma unroll
  for (int i = 0; i < N; i++) ((volatile T *)p)[i] = i;
}
${['float, 2', 'float, 16', 'int, 8', 'int, 4'].map((list) => `template __attribute__((global)) void fill<${list}>(${list.split(',')[0]} *);`).join('\n')}`;
  const cwd = scratch({ 'k.hip': source });
  hip(cwd, '--cuda-device-only', '-c', 'k.hip', '-o', 'k.co');
  expect(ms(['time', 'k.co'], { cwd }).stdout.match(/fill<.*>/g)).toEqual([
    'fill<float, 16>',
    'fill<int, 8>',
    'fill<int, 4>',
    'fill<float, 2>',
  ]);
  expect(time(cwd, 'k.co', '--function', 'fill<int*').functions.map(({ name }) => name)).toEqual([
    '_Z4fillIiLi8EEvPT_',
    '_Z4fillIiLi4EEvPT_',
  ]);
  expect(refusal(cwd, 'time', 'k.co', '--function', 'gemm')).toContain("no function 'gemm'; it has fill<float, 2>");
});

test.each([
  [
    'a host program',
    readFileSync(join(root, 'apps/cli/test/cases/call-sites.c')),
    'a host object or library, with no code for an AMD GPU',
  ],
  ['UTF-16', Buffer.from(`\ufeff${TARGET}s_endpgm`, 'utf16le'), 'UTF-16'],
  ['PTX', '.version 8.0\n.target sm_90\n', 'PTX, for NVIDIA GPUs'],
  ["Triton's own IR", 'module {\n  tt.func public @k() {\n', 'give the .llir or .amdgcn beside it'],
  ['a pointer of Git LFS', 'version https://git-lfs.github.com/spec/v1\n', 'git lfs pull'],
])('%s is named as the wrong kind of file', (kind, content, message) => {
  const cwd = scratch({ k: content });
  if (kind === 'a host program') run(cwd, 'clang-22', '-xc', '-c', 'k', '-o', 'k');
  expect(refusal(cwd, 'time', 'k')).toContain(message);
});

describe("a cache of Triton's", () => {
  /** Its assembly and IR name no LDS, and its IR no processor. */
  function cache() {
    const ir = `target triple = "amdgcn-amd-amdhsa"
@global_smem = external addrspace(3) global [0 x i8]
define amdgpu_kernel void @k(ptr addrspace(1) %p) "amdgpu-flat-work-group-size"="1,256" {
  %x = load volatile i32, ptr addrspace(3) @global_smem
  store i32 %x, ptr addrspace(1) %p
  ret void
}`;
    const json = (shared) => JSON.stringify({ arch: 'gfx942', shared, num_warps: 4, warp_size: 64 });
    const cwd = scratch({
      'c/A/k.llir': ir,
      'c/A/k.json': json(32768),
      'c/B/k.llir': ir,
      'c/B/k.json': json(16384),
      'c/C/launcher.so': '',
    });
    for (const stem of ['c/A/k', 'c/B/k']) {
      run(cwd, 'llc-22', '-mcpu=gfx942', `${stem}.llir`, '-o', `${stem}.amdgcn`);
      run(cwd, 'llc-22', '-mcpu=gfx942', '-filetype=obj', `${stem}.llir`, '-o', `${stem}.hsaco`);
    }
    return cwd;
  }

  test('has each kernel once, at its own launch, in every command', () => {
    const cwd = cache();
    const wavesAt = (...paths) => time(cwd, ...paths).functions.map(({ file, waves }) => [file, waves]);
    // A workgroup has one wave on each SIMD, and they share 64 KB of LDS.
    expect(wavesAt('c')).toEqual([
      ['c/A/k.amdgcn', 2],
      ['c/B/k.amdgcn', 4],
    ]);
    expect(wavesAt('c/A/k.hsaco', 'c/A/k.llir', 'c/A').map(([, waves]) => waves)).toEqual([2, 2, 2]);
    const records = ms(['batch', 'c/*/*.hsaco'], { cwd }).stdout.trim().split('\n');
    expect(records.map((line) => JSON.parse(line).metrics.finalResidentWaves)).toEqual([2, 4]);
    expect(ms(['explain', 'c/A'], { cwd }).stdout).toContain('32768 bytes of LDS');
    expect(ms(['check', 'c'], { cwd }).status).toBe(0);
    const page = ms(['report', 'c', '-o', '-'], { cwd }).stdout;
    for (const text of ['k in c/A/k.amdgcn', 'k in c/B/k.amdgcn', '32768 bytes of LDS', '16384 bytes of LDS'])
      expect(page).toContain(text);
  });

  test('is refused by a command that schedules one file, which names the file to give', () => {
    const cwd = cache();
    expect(refusal(cwd, 'tune', 'c')).toContain('holds 2 files of IR; give one, such as c/A/k.llir');
    for (const [command, path] of [
      ['compile', 'c/A/k.amdgcn'],
      ['compile', 'c/A/k.hsaco'],
    ]) {
      expect(refusal(cwd, command, path)).toMatch(/the code is final.* Give c\/A\/k.llir/);
    }
  });
});

test('source code is tuned with its flags, and its schedule replays with them', () => {
  const cwd = scratch({ 'k.hip': HIP.replace('64 * k', 'STRIDE * k') });
  const options = ['k.hip', '--mcpu', 'gfx942'];
  const tuned = ms(['tune', ...options, '--effort', '0.05', '--save', 's.json', '-o', 'k.s', '--', '-D', 'STRIDE=64'], {
    cwd,
  });
  expect(tuned.status, tuned.stderr).toBe(0);
  expect(time(cwd, 'k.s').functions).toMatchObject([{ name: 'scale', waves: 1 }]);
  const replayed = ms(['compile', ...options, '--schedule', 's.json', '--strict'], { cwd });
  expect(replayed.stdout, replayed.stderr).toBe(readFileSync(join(cwd, 'k.s'), 'utf8'));
  expect(ms(['report', ...options, '-o', '-', '--', '-DSTRIDE=64'], { cwd }).stdout).toContain('k.hip:11');
});

test('a run, a saved schedule and IR in UTF-16 are refused as that', () => {
  const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
  const ir = readFileSync(join(root, 'examples/gemm.ll'), 'utf8');
  const cwd = scratch({
    'run.jsonl': utf16('{"version":1}\n'),
    's.json': utf16('{"version":2}'),
    'k.ll': ir,
    'wide.ll': utf16(ir),
  });
  for (const args of [
    ['compare', 'run.jsonl'],
    ['compile', 'k.ll', '--schedule', 's.json'],
    ['compile', 'wide.ll'],
    ['explain', 'wide.ll'],
  ]) {
    expect(refusal(cwd, ...args)).toContain('UTF-16');
  }
});

test('a target ID is a processor with its features', () => {
  const cwd = scratch({ 'k.hip': HIP });
  const compiled = ms(['compile', 'k.hip', '--mcpu', 'gfx942:xnack-:sramecc+', '--no-compare', '-o', 'k.s'], { cwd });
  expect(compiled.status, compiled.stderr).toBe(0);
  expect(readFileSync(join(cwd, 'k.s'), 'utf8')).toContain('"amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-"');
  expect(ms(['check', 'k.s', '--mcpu', 'gfx942:xnack-'], { cwd })).toMatchObject({ status: 0, stderr: '' });

  hip(
    cwd,
    '--offload-arch=gfx90a:xnack+',
    '--offload-arch=gfx90a:xnack-',
    '--cuda-device-only',
    '-c',
    'k.hip',
    '-o',
    'k.co',
  );
  expect(time(cwd, 'k.co', '--mcpu', 'gfx90a').functions).toHaveLength(2);
  time(cwd, 'k.co', '--mcpu', 'gfx90a:xnack+', '--listing', 'chosen.s');
  expect(readFileSync(join(cwd, 'chosen.s'), 'utf8')).toContain('--gfx90a:xnack+"');
});

test('a file that is cut short is named as that', () => {
  const cwd = scratch({ 'k.hip': HIP });
  hip(cwd, '--cuda-device-only', '-c', 'k.hip', '-o', 'k.co');
  hip(cwd, '-c', 'k.hip', '-o', 'k.o');
  const start = (path, bytes) => readFileSync(path).subarray(0, bytes);
  const cut = scratch({
    'k.co': start(join(cwd, 'k.co'), 5000),
    'k.o': start(join(cwd, 'k.o'), 5000),
    'k.ll': 'target triple = "amdgcn-amd-amdhsa"\ndefine amdgpu_kernel void @k() #0 {\n  ret',
  });
  for (const file of ['k.co', 'k.o']) expect(refusal(cut, 'check', file)).toContain('cut short');
  expect(refusal(cut, 'tune', 'k.ll')).toContain('k.ll:3: this IR cannot be parsed');
});

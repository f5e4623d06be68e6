import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ms, scratch } from './run.js';

const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, timeout: 120_000, encoding: 'latin1' });
const KERNEL = 'extern "C" __attribute__((global)) void';
const SAFE = `${KERNEL} a(float *o) { o[0] = 1; }
${KERNEL} b(float *o, int n) { for (int i = 0; i < n; i++) o[i * n] += o[i]; }`;
const RACY = `${KERNEL} racy(float *o) {
  float v, *p = o + __builtin_amdgcn_workitem_id_x();
  asm volatile("global_load_dword %0, %1, off\\nv_mul_f32 %0, %0, %0" : "=v"(v) : "v"(p));
  *p = v;
}`;
const TABLE = `__attribute__((constant)) float tab[4] = {1, 2, 3, 5};
${KERNEL} k(float *o, int i) { o[0] = tab[i]; }`;
const CALL = `__attribute__((device, noinline)) float f(float x) { return x * x; }
${KERNEL} k(float *o) { o[0] = f(o[1]); }`;

function built(source, target, ...flags) {
  const cwd = scratch({ 'k.hip': source });
  const device = ['--cuda-device-only', '--no-gpu-bundle-output', '-nogpuinc', '-nogpulib', '-O3'];
  run(cwd, 'clang-22', '-xhip', `--offload-arch=${target}`, ...device, ...flags, '-S', 'k.hip', '-o', 'k.s');
  return cwd;
}

function link(cwd, stem, target, mattr) {
  const flags = ['-triple=amdgcn-amd-amdhsa', `-mcpu=${target.split(':')[0]}`, `-mattr=${mattr}`, '-filetype=obj'];
  run(cwd, 'llvm-mc-22', ...flags, `${stem}.s`, '-o', `${stem}.o`);
  run(cwd, 'ld.lld-22', '-shared', `${stem}.o`, '-o', `${stem}.hsaco`);
}

function contents(cwd, file) {
  const readelf = (...flags) => run(cwd, 'llvm-readelf-22', '--wide', ...flags, file);
  return {
    header: readelf('--file-header').match(/(ABI Version|Flags):.*/g),
    bytes: readelf('-x.text', '-x.rodata', '-x.note'),
    symbols: readelf('--dyn-syms')
      .replace(/^ *\d+:/gm, '')
      .split('\n')
      .sort(),
  };
}

test.each([
  ['gfx942', '', []],
  ['gfx942:xnack-', '-xnack', ['-mcode-object-version=4']],
  ['gfx950', '', ['-mllvm', '-amdgpu-kernarg-preload-count=2']],
  ['gfx90a:sramecc-:xnack+', '-sramecc,+xnack', []],
  ['gfx1010', '', []],
  ['gfx1100', '+wavefrontsize64', ['-mwavefrontsize64']],
  ['gfx1201', '', []],
])('the text of a code object for %s links to the same object', (target, mattr, flags) => {
  const cwd = built(SAFE, target, ...flags);
  link(cwd, 'k', target, mattr);
  expect(ms(['check', 'k.hsaco', '--fix', '-o', 'again.s'], { cwd }).stderr).toBe('');
  link(cwd, 'again', target, mattr);
  expect(contents(cwd, 'again.hsaco')).toEqual(contents(cwd, 'k.hsaco'));
});

test('a repaired object is safe, and its later kernels stay aligned', () => {
  const cwd = built(`${RACY}\n${SAFE}`, 'gfx942');
  link(cwd, 'k', 'gfx942', '');
  expect(ms(['check', 'k.hsaco', '--fix', '-o', 'fixed.s'], { cwd }).stdout).toContain('repaired');
  link(cwd, 'fixed', 'gfx942', '');
  expect(ms(['check', 'fixed.hsaco'], { cwd }).status).toBe(0);
  const kernels = contents(cwd, 'fixed.hsaco').symbols.filter((line) => line.includes('FUNC'));
  expect(kernels).toEqual(Array(3).fill(expect.stringMatching(/00 +\d+ FUNC +GLOBAL PROTECTED/)));
});

test.each([
  ['a table', TABLE, 'k.hsaco', 'data in .rodata, such as tab'],
  ['a call', CALL, 'k.hsaco', 'computes an address from its own'],
  ['a relocation', `${KERNEL} k() { asm volatile("s_mov_b32 s0, far@abs32@lo"); }`, 'k.o', 'relocation against far'],
  // v_mov_b32_e64 v0, v1 with bits set in an operand that it does not have.
  ['an odd encoding', `${KERNEL} k() { asm volatile(".long 0xd1410000, 0x00040101"); }`, 'k.o', 'is D1410000 00040101'],
])('--fix writes nothing for an object with %s', (_, source, file, cause) => {
  const cwd = built(`${source}\n${RACY}`, 'gfx942');
  run(cwd, 'llvm-mc-22', '-triple=amdgcn-amd-amdhsa', '-mcpu=gfx942', '-filetype=obj', 'k.s', '-o', 'k.o');
  if (file !== 'k.o') run(cwd, 'ld.lld-22', '-shared', 'k.o', '-o', file);
  const { status, stderr } = ms(['check', file, '--fix', '-o', 'out.s'], { cwd });
  expect([status, stderr]).toEqual([1, expect.stringContaining(cause)]);
  expect(existsSync(join(cwd, 'out.s'))).toBe(false);
});

test.each(['fixed.hsaco', 'fixed.o'])('%s gets no text', (output) => {
  const cwd = scratch({ 'k.s': 's_endpgm\n', [output]: 'old' });
  const { status, stderr } = ms(['check', 'k.s', '--mcpu', 'gfx942', '--fix', '-o', output], { cwd });
  expect([status, stderr]).toEqual([2, expect.stringContaining('writes assembly')]);
  expect(readFileSync(join(cwd, output), 'utf8')).toBe('old');
});

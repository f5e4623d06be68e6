import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { eachKernelFile } from '@ms/driver/internal/kernels/index';
import { inScratchFolder } from '@ms/driver/internal/kernels/tools';
import { expect, test } from 'vitest';
import { mismatchesIn } from '../account.js';
import { compareForms } from '../same-figures.js';

const example = (name) => fileURLToPath(new URL(`../../../examples/kernels/${name}`, import.meta.url));
const clang = (name, cpu, ...flags) =>
  execFileSync(
    'clang-22',
    ['--target=amdgcn-amd-amdhsa', `-mcpu=${cpu}`, '-cl-std=CL2.0', '-nogpulib', '-O3', '-w', example(name), ...flags],
    { encoding: 'utf8', timeout: 120_000 },
  );

test.each([
  ['gemm_mfma.cl', 'gfx942', []],
  ['gemm_wmma.cl', 'gfx1100', []],
  ['work_queue.cl', 'gfx1030', ['-mwavefrontsize64']],
  ['lds_fma.cl', 'gfx900', ['-mllvm', '-stress-regalloc=12']],
])('%s on %s is the same as assembly, code object and bundle, and all of it is read', async (name, cpu, flags) => {
  const assembly = clang(name, cpu, ...flags, '-S', '-o', '-');
  expect(await compareForms(assembly, { cpu, launch: {} })).toEqual([]);
  const found = await inScratchFolder(async (folder) => {
    const all = [];
    clang(name, cpu, ...flags, '-c', '-o', join(folder, 'k.o'));
    await eachKernelFile(folder, {}, async (kernels) => all.push(await mismatchesIn(kernels)));
    return all;
  });
  expect(found).toEqual([[]]);
});

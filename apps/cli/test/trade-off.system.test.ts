import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ms, root, scratch } from './run.js';

const vgprsOf = (assembly) => Number(/; NumVgprs: (\d+)/.exec(assembly)[1]);

test.each([
  ['gcn-max-ilp', true],
  ['gcn-iterative-ilp', true],
  ['gcn-max-occupancy', false],
  ['gcn-iterative-minreg', false],
])('lds_fma.cl on tonga under %s: over 100 VGPRs is %s, as with llc', (strategy, isOver) => {
  const ir = join(scratch(), 'kernel.ll');
  const flags = '--target=amdgcn-amd-amdhsa -mcpu=tonga -nogpulib -O3 -mllvm -amdgpu-internalize-symbols -S -emit-llvm';
  execFileSync('clang-22', [...flags.split(' '), join(root, 'examples/kernels/lds_fma.cl'), '-o', ir]);
  const ours = vgprsOf(ms(['compile', ir, '--strategy', strategy, '--verify', '--no-compare']).stdout);
  const theirs = vgprsOf(execFileSync('llc-22', [ir, `-misched=${strategy}`, '-o', '-'], { encoding: 'utf8' }));
  expect([ours > 100, theirs > 100]).toEqual([isOver, isOver]);
});

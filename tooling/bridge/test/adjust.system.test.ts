import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { build } from '@ms/driver/internal/build/build';
import { irRequestFor } from '@ms/driver/internal/input/request';
import { expect, test } from 'vitest';
import { root, scratch } from '../../../apps/cli/test/run.js';

const each = (line) => Array.from({ length: 100 }, (_, i) => line(i)).join('\n');
/** Has 100 values live at once, in any order. */
const WIDE = `target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %p) "target-cpu"="gfx942" "amdgpu-agpr-alloc"="0" {
${each((i) => `%v${i} = load volatile i32, ptr addrspace(1) %p`)}
${each((i) => `store volatile i32 %v${i}, ptr addrspace(1) %p`)}
ret void
}`;
const SCHEDULERS = [
  ['LLVM', { llvmScheduler: 'default' }],
  ['ms', { steps: { 'pre-ra': { options: { strategy: 'source' } } } }],
];

async function built(file, recipe) {
  return build({
    request: await irRequestFor(file, { verify: true }),
    plan: { functions: new Map(), otherwise: recipe },
  });
}

test.each(SCHEDULERS)('an attribute is a budget for the allocator when %s schedules', async (_, recipe) => {
  const file = join(scratch({ 'k.ll': WIDE }), 'k.ll');
  const vgprs = async (aids) => (await built(file, { ...recipe, aids })).functions[0].vgprs;
  // Eight waves share the 512 registers of gfx942.
  expect(await vgprs({ accumulators: 'agprs' })).toBeGreaterThan(64);
  expect(await vgprs({ leastWaves: 8 })).toBeLessThanOrEqual(64);
});

test.each(SCHEDULERS)('hints are dropped before %s schedules', async (_, recipe) => {
  const file = join(scratch(), 'k.ll');
  const target = ['--target=amdgcn-amd-amdhsa', '-mcpu=gfx942', '-nogpulib', '-mllvm', '-amdgpu-internalize-symbols'];
  const source = join(root, 'examples/kernels/gemm_mfma.cl');
  execFileSync('clang-22', [...target, '-O3', '-DHINT=2', '-S', '-emit-llvm', source, '-o', file]);
  const assembly = async (dropHints) => (await built(file, { ...recipe, aids: { dropHints } })).assembly;
  expect(await assembly(false)).toContain('; sched_group_barrier');
  expect(await assembly(true)).not.toMatch(/; sched_\w*barrier/);
});

// The model on what compilers make of control flow.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ms, root, scratch } from './run.js';

const cases = join(root, 'apps/cli/test/cases/timing');
const json = (words, cwd) => JSON.parse(ms([...words, '--json'], { cwd }).stdout);

test('a wave runs one arm of a uniform branch', () => {
  // Each arm has 64 FMAs of 4 clocks. With both, it would be 571.
  const [{ clocks }] = json(['time', 'uniform-if.cl', '--mcpu', 'gfx90a'], cases).functions;
  expect(Math.abs(clocks / 310 - 1)).toBeLessThan(0.1);
});

test('a loop that is not unrolled is slower, by the trip counts in the code', () => {
  const cwd = scratch();
  for (const times of [1, 8]) {
    const flags = ['--target=amdgcn-amd-amdhsa', '-mcpu=gfx1151', '-nogpulib', '-O2', '-S', `-DU=${times}`];
    execFileSync('clang-22', [...flags, join(cases, 'unroll.cl'), '-o', `${times}.s`], { cwd, timeout: 60_000 });
  }
  const { functions, comparisons } = json(['time', '8.s', '1.s', '--function', 'dot'], cwd);
  expect(functions.map(({ loops }) => loops[0])).toMatchObject(
    [32, 256].map((trips) => ({ trips, tripsFrom: 'code' })),
  );
  expect(comparisons[0].change).toBeCloseTo(1.56, 1);
});

test('MIR and its assembly agree on whose data differ between workgroups', () => {
  // The kernel never reads its workgroup's number. A called function gets its addresses from code that may.
  const body = `(global float4 *y, global const float4 *x, int n) {
    for (int i = __builtin_amdgcn_workitem_id_x(); i < n; i += 256) y[i] += x[i];
  }`;
  const cwd = scratch({ 'k.cl': `kernel void whole${body}\nvoid called${body}` });
  const flags = ['--target=amdgcn-amd-amdhsa', '-mcpu=gfx942', '-nogpulib', '-O2', '-S', '-emit-llvm'];
  execFileSync('clang-22', [...flags, 'k.cl'], { cwd, timeout: 60_000 });
  const floorOf = (command, name) => {
    const found = json([command, 'k.ll'], cwd).functions.find((it) => it.name === name);
    return (found.timing ?? found).loops[0].floor;
  };
  const [whole, called] = ['whole', 'called'].map((name) => floorOf('time', name));
  expect(called).toBeGreaterThan(2 * whole);
  expect(['whole', 'called'].map((name) => floorOf('stats', name))).toEqual([whole, called]);
});

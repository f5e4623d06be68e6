import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as driver from '@ms/driver';
import { expect, test } from 'vitest';
import { bin, ms, root, scratch } from './run.js';
import { SMALL } from './small.js';

function batch(args, options) {
  const lines = ms(['batch', ...args], options).stdout.match(/.+/g);
  return lines.map((line) => JSON.parse(line));
}

test('IR and bitcode are lowered, under any name', () => {
  const cwd = scratch({ '-a $(b).ll': readFileSync(join(root, 'examples/gemm.ll')) });
  execFileSync('llvm-as-22', ['./-a $(b).ll', '-o', 'k.bc'], { cwd });
  execFileSync('llc-22', ['-stop-before=machine-scheduler', 'k.bc', '-o', 'k.mir'], { cwd });
  const body = (file) => ms(['schedule', '--', file], { cwd }).stdout.split('\nbody:')[1];
  expect(body('k.mir')).toContain('V_MFMA');
  expect(body('k.bc')).toBe(body('k.mir'));
  expect(body('-a $(b).ll')).toBe(body('k.mir'));
});

test.each([
  ['examples/gemm.mir', 'gcn-max-ilp', []],
  ['examples/work-queue.mir', 'default', []],
  ['examples/gemm-post-ra.mir', 'default', ['--post-ra']],
  ['examples/dsp-apple-m1.mir', 'default', []],
])("on %s, LLVM's %s measures as ours does", (file, name, flags) => {
  const records = batch([file, '--strategy', `llc:${name}`, '--strategy', name, ...flags]);
  const [theirs, ours] = [records.slice(0, records.length / 2), records.slice(records.length / 2)];
  expect(theirs[0].metrics.weightedCycles).toBeGreaterThan(0);
  expect(ours).toMatchObject(theirs.map(({ function: name, metrics }) => ({ function: name, metrics })));
});

test('a baseline whose output does not verify is a failure', () => {
  // LLVM's scheduler leaves `undef` on the wrong copy in this kernel.
  const args = ['examples/kernels/subreg_swap.ll', '--mtriple', 'amdgcn-amd-amdhsa', '--mcpu', 'gfx900'];
  const [theirs, ours] = batch([...args, '--strategy', 'llc:default', '--strategy', 'default']);
  expect(theirs.error).toMatch(/Bad machine code|not a legal schedule/);
  expect(ours.metrics.waves).toBeGreaterThan(0);
});

test('a scheduler that llc lacks is wrong usage', () => {
  const result = ms(['batch', 'k.mir', '--strategy', 'llc:best'], { cwd: scratch({ 'k.mir': SMALL }) });
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining("llc has no scheduler 'best'") });
});

test('--final records the compiled code', () => {
  const [plain, ours] = batch(['examples/gemm.ll', '--final', '--strategy', 'llc:default', '--strategy', 'source']);
  const assembly = execFileSync('llc-22', ['examples/gemm.ll', '-o', '-'], { cwd: root, encoding: 'utf8' });
  const figure = (label) => Number(new RegExp(`; ${label}: (\\d+)`).exec(assembly)[1]);
  expect(plain.metrics).toMatchObject({
    finalWaves: figure('Occupancy'),
    finalVgprs: figure('TotalNumVgprs'),
    finalSpills: 0,
  });
  expect(ours.metrics).not.toHaveProperty('finalCycles');
  expect(ours).toMatchObject({ llvm: expect.stringMatching(/^22\./), ms: expect.stringMatching(/^\w{16}$/) });
  expect(ours.metrics.finalClocks).toBeGreaterThan(0);
  expect(ours.metrics.finalClocks).not.toBe(plain.metrics.finalClocks);
});

test("a folder of Triton's is searched for its IR, whose processor and LDS are in the file beside it", () => {
  const ir = `target triple = "amdgcn-amd-amdhsa"
    define amdgpu_kernel void @k() "amdgpu-flat-work-group-size"="1,256" { ret void }`;
  const cwd = scratch({
    ...{ '.triton/A/k.llir': ir, '.triton/A/k.json': '{"arch": "gfx942", "shared": 32768, "num_warps": 4}' },
    ...{ '.triton/B/k.llir': ir, '.triton/B/k.json': '{"arch": "sm90", "shared": 0}' },
  });
  // Two workgroups of four waves fit in 64 KiB.
  expect(batch(['.triton'], { cwd })).toMatchObject([
    { file: '.triton/A/k.llir', cpu: 'gfx942', metrics: { residentWaves: 2 } },
    { error: expect.stringContaining('B/k.json: it is for sm90') },
  ]);
});

test('a search that GNU parallel runs in shards, one of them cut short and resumed, is ranked as one that is run whole', () => {
  const cwd = scratch(Object.fromEntries([1, 2, 3, 4].map((at) => [`in/${at}.mir`, SMALL])));
  const search = 'batch in --search weightedCycles --trials 3 --metric weightedCycles --jobs 1';
  const env = { ...process.env, HOME: cwd, MS: bin, NODE: process.execPath };
  const shards = (numbers) =>
    `parallel --will-cite '"$NODE" "$MS"' ${search} --shard {}/2 --resume -o part-{} ::: ${numbers}`;
  execFileSync('bash', ['-ec', `${shards('1 2')}; truncate -s -900 part-2; ${shards('2')}; cat part-* > run`], {
    cwd,
    env,
    stdio: 'pipe',
  });
  const whole = ms([...search.split(' '), '-o', 'whole'], { cwd }).stdout;
  expect(whole).toContain('3 settings against default, by weightedCycles on 2 of 4 files');
  expect(ms(['compare', 'run'], { cwd }).stdout).toBe(whole);
});

test('--overwrite leaves a header that a source includes', () => {
  const cwd = scratch({ 'k.c': '#include "k.h"\nint f(void) { return N; }\n', 'k.h': '#define N 1\n' });
  const result = ms(['batch', 'k.c', '--mcpu', 'znver3', '--overwrite', '-o', 'k.h'], { cwd });
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('would replace the input') });
  expect(readFileSync(join(cwd, 'k.h'), 'utf8')).toBe('#define N 1\n');
});

test('on a CPU, --final gives the cycles that a tune gives the plain compile, and takes a strategy for after allocation', async () => {
  const fir =
    'void fir(float *restrict y, float *x, float *h, long n) { for (long i = 0; i < n; i++) y[i] = h[0]*x[i] + h[1]*x[i+1] + h[2]*x[i+2]; }';
  const file = join(scratch({ 'k.c': fir }), 'k.c');
  const target = {
    mcpu: 'cortex-a55',
    mtriple: 'aarch64-linux-gnu',
    llcFlags: ['-fno-unroll-loops', '-fno-vectorize'],
  };
  const strategies = ['default', { strategy: 'default', postRaStrategy: 'random' }];
  const { records } = await driver.batch(file, { ...target, final: true, strategies, jobs: 1 });
  const [plain, shuffled] = records.map(({ metrics }) => metrics.finalCycles);
  expect(plain).toBe((await driver.tune(file, { ...target, effort: 0.01, jobs: 1 })).functions[0].llc.cycles);
  expect(shuffled).toBeGreaterThan(plain);
});

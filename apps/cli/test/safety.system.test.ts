// Cases in which llc 22.1.8 writes a race, or in which an order of ours once did. The expected waits are worked out by hand.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ms, root, scratch } from './run.js';

const given = (name) => join(root, 'apps/cli/test/cases/safety', name);
const tool = (program, args, cwd) => execFileSync(program, args, { cwd, encoding: 'utf8', timeout: 120_000 });
const instructions = (text) => text.split('\n').flatMap((line) => /^\t([a-z][^;/]*)/.exec(line)?.[1].trim() ?? []);

function succeeds(args, cwd) {
  const result = ms(args, { cwd });
  expect(result, result.stderr + result.stdout).toMatchObject({ status: 0 });
  return result;
}

test('an LDS read is waited for past a load into LDS, in assembly and in an object', () => {
  const folder = scratch();
  const { stdout, stderr } = succeeds(['compile', given('lds-dma.ll'), '--mcpu', 'gfx950', '--verify']);
  const plain = tool('llc-22', ['-mcpu=gfx950', given('lds-dma.ll'), '-o', '-']);
  expect(plain).toContain('s_waitcnt lgkmcnt(1)');
  expect(stdout).toBe(plain.replace('s_waitcnt lgkmcnt(1)', 's_waitcnt lgkmcnt(0)'));
  expect(stderr.match(/^.*repaired.*$/gm)).toHaveLength(1);

  succeeds(['compile', given('lds-dma.ll'), '--mcpu', 'gfx950', '-o', 'k.o'], folder);
  expect(tool('llvm-objdump-22', ['-d', 'k.o'], folder)).not.toContain('lgkmcnt(1)');
  succeeds(['check', 'k.o'], folder);
});

test('a write-back is waited for before the atomic that publishes it', () => {
  const code = instructions(succeeds(['compile', given('wbl2.ll'), '--mcpu', 'gfx942']).stdout);
  const at = code.indexOf('buffer_wbl2 sc1');
  expect(code.slice(at + 1, at + 3)).toEqual(['s_waitcnt vmcnt(0)', expect.stringMatching(/^global_atomic_swap/)]);
});

test('every candidate of a loop that loads into LDS is safe, and so is its replay', () => {
  const folder = scratch();
  const tune = ['tune', given('lds-dma-loop.ll'), '--lds', '65536', '--effort', '0.2'];
  succeeds([...tune, '--top', '3', '--save', 'k.json', '-o', 'k.s'], folder);
  succeeds(['compile', given('lds-dma-loop.ll'), '--schedule', 'k.json', '-o', 'again.s'], folder);
  expect(readFileSync(join(folder, 'again.s'), 'utf8')).toBe(readFileSync(join(folder, 'k.s'), 'utf8'));
  succeeds(['check', '.'], folder);

  // Apart from the check: no LDS read is younger than a wait allows when an MFMA takes it.
  let pending = [];
  for (const line of instructions(readFileSync(join(folder, 'k.s'), 'utf8'))) {
    const limit = /lgkmcnt\((\d+)\)/.exec(line)?.[1];
    if (limit !== undefined) pending = pending.slice(Math.max(0, pending.length - Number(limit)));
    if (line.startsWith('ds_read')) pending.push(/v\[\d+:\d+\]/.exec(line)[0]);
    if (line.startsWith('v_mfma')) for (const result of pending) expect(line).not.toContain(result);
  }
});

test.each([[[]], [['--ignore-hints']]])("MFMAs stay below their author's inline wait under ms tune %j", (flags) => {
  const folder = scratch();
  const clang = '-x cl -cl-std=CL2.0 -target amdgcn-amd-amdhsa -nogpulib -O3 -S -emit-llvm -mcpu=gfx942 -o k.ll';
  tool('clang-22', [...clang.split(' '), '-mllvm', '-amdgpu-internalize-symbols', given('asm-wait.cl')], folder);
  succeeds(['tune', 'k.ll', '--effort', '0.2', ...flags, '-o', 'k.s'], folder);
  const steps = instructions(readFileSync(join(folder, 'k.s'), 'utf8')).flatMap(
    (line) => /^(ds_read_b64|v_mfma|s_waitcnt lgkmcnt\(0\))/.exec(line)?.[1][0] ?? [],
  );
  expect(steps.join('')).toMatch(/^s*ddsvvs*$/);
});

test('a hazard that lies 19 instructions back is found in what llc writes, and repaired', () => {
  const folder = scratch();
  const flags = ['-mtriple=amdgcn-amd-amdhsa', '-mcpu=gfx950', '-start-before=post-RA-hazard-rec', '-disable-verify'];
  tool('llc-22', [...flags, given('nineteen-back.mir'), '-o', 'k.s'], folder);
  const lines = readFileSync(join(folder, 'k.s'), 'utf8').split('\n');
  const [since, line] = ['v_mfma', 'v_mov_b32'].map((name) => lines.findIndex((it) => it.includes(name)) + 1);
  const { status, stdout } = ms(['check', 'k.s', '--json'], { cwd: folder });
  expect([status, JSON.parse(stdout).problems]).toMatchObject([1, [{ line, since, kind: 'wait-states' }]]);
  expect(succeeds(['check', 'k.s', '--fix', '-o', '-'], folder).stdout).toBe(
    lines.toSpliced(line - 1, 0, '\ts_nop 0').join('\n'),
  );
});

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ms, root, scratch } from './run.js';

const tool = (cwd, program, ...args) => execFileSync(program, args, { cwd, timeout: 120_000 });

test('a code object is tuned to an object that links, and the two are proved alike', () => {
  const cwd = scratch();
  tool(cwd, 'llc-22', '-mcpu=gfx942', '-filetype=obj', join(root, 'examples/gemm.ll'), '-o', 'k.o');
  tool(cwd, 'ld.lld-22', '-shared', 'k.o', '-o', 'k.hsaco');
  const tuned = ms(['tune', 'k.hsaco', '--effort', '0.05', '-o', 'tuned.o'], { cwd });
  expect(tuned, tuned.stderr).toMatchObject({ status: 0, stdout: expect.stringMatching(/→ \d+ +-\d/) });
  tool(cwd, 'ld.lld-22', '-shared', 'tuned.o', '-o', 'tuned.hsaco');
  const checked = ms(['check', 'k.hsaco', 'tuned.hsaco'], { cwd });
  expect(checked, checked.stdout).toMatchObject({ status: 0 });
});

test('a repair that must be refused still lists the problems', () => {
  const racy = '.macro both\nds_read_b32 v0, v1\nv_not_b32 v0, v0\n.endm\nboth\ns_endpgm\n';
  const result = ms(['check', 'k.s', '--mcpu', 'gfx942', '--fix', '-o', 'out.s'], { cwd: scratch({ 'k.s': racy }) });
  expect(result).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('may still be under way'),
    stderr: expect.stringContaining('must go into'),
  });
});

test("the assembler's error names the file", () => {
  const text = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\nk:\n  v_mov_b32 v0, v1, v2\n  s_endpgm\n';
  expect(ms(['tune', 'k.s', '-o', 'k.o'], { cwd: scratch({ 'k.s': text }) }).stderr).toMatch(/llvm-mc failed: k\.s:3:/);
});

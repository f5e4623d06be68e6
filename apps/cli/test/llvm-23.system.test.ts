// MIR as clang 23 writes it. Whether the orders are LLVM's is for tooling/parity to say.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { CL, withCases } from './defaults.js';
import { root } from './run.js';

vi.setConfig({ testTimeout: 300_000 });

const clang = `${execFileSync(join(root, 'tooling/clang-23-env'), { encoding: 'utf8' }).trim()}/clang-23`;
const stopBefore = (pass) => `-S -mllvm -misched-postra -mllvm -enable-post-misched -mllvm -stop-before=${pass}`;

const FILES = {
  'k.c': `void k(int *restrict o, const int *p) {
      int x = p[0] * p[9];
      __asm__ volatile("" : : "r"(7) : "memory");
      o[0] = x + p[3] * p[20];
      o[7] = p[5] * p[31];
    }`,
  'many.cl': `kernel void many(global int *o, global const int *restrict p) {
      unsigned t = __builtin_amdgcn_workitem_id_x();
      _Pragma("unroll") for (int i = 0; i < 260; i++) o[t + i * 2] = p[t + i * 3] * 5;
    }`,
};

test.each([
  '--target=amdgcn-amd-amdhsa -nogpulib -mcpu=gfx942',
  '--target=amdgcn-amd-amdhsa -nogpulib -mcpu=gfx1170',
  '--target=aarch64-linux-gnu -mcpu=cortex-a55',
  '--target=x86_64-linux-gnu -march=znver3',
  '--target=riscv64-linux-gnu -mcpu=sifive-u74',
])('with inline assembly and %s, it is read and recognized in both phases', (target) => {
  const { sh, run } = withCases(FILES);
  for (const [pass, flag] of [
    ['machine-scheduler', ''],
    ['postmisched', ' --post-ra'],
  ]) {
    sh(`${clang} ${target} -O2 ${stopBefore(pass)} k.c -o k.mir`);
    expect(run(`schedule k.mir --strategy random -o ours.mir${flag}`)).toMatchObject({ status: 0, stderr: '' });
    expect(run(`check k.mir ours.mir${flag}`).status).toBe(0);
    expect(run(`explain k.mir${flag}`).stdout).toMatch(/^k on .*under LLVM 23's rules\n/);
  }
});

test('explain names the rule that changed, and batch compares the releases', () => {
  const { sh, run } = withCases(FILES);
  sh(`${clang} ${CL} -mcpu=gfx90a ${stopBefore('machine-scheduler')} many.cl -o k.mir`);
  expect(run('explain k.mir').stdout).toContain('LLVM 23 puts a barrier after every 500 accesses');
  expect(run('explain k.mir --llvm 22').stdout).toMatch(/under LLVM 22's rules\n(.*\n)*.*LLVM 23 puts a barrier/);
  run('batch k.mir --strategy default --llvm 22 --strategy default --llvm 23 -o run.jsonl');
  const { stdout } = run('compare run.jsonl');
  expect(stdout).toContain('default llvm=23 against default llvm=22');
  expect(stdout).toMatch(/^weightedCycles +(?! |unchanged)/m);
});

test("a compile by LLVM 22 takes 23's rules, and no other release's", () => {
  const { sh, run } = withCases(FILES);
  sh(`clang-22 ${CL} -mcpu=gfx90a -S -emit-llvm many.cl`);
  const [usual, newer] = ['', ' --llvm 23'].map((flag) => run(`compile many.ll --verify --no-compare${flag}`));
  expect(newer.status).toBe(0);
  expect(newer.stdout).not.toBe(usual.stdout);
  expect(run('compile many.ll --llvm 24')).toMatchObject({ status: 2, stderr: expect.stringContaining('22 or 23') });
});

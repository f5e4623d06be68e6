import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { tune } from '@ms/driver';
import { expect, test } from 'vitest';
import { root, scratch } from './run.js';

const given = (name) => join(root, 'apps/cli/test/cases/tuning', name);
const CORPUS = ['async', 'triton'].map((name) => join(root, 'tooling/corpus', name));
const quick = { effort: 0.05, jobs: 1 };
const loopOf = ({ loops }) => loops[0].clocks;

test('work moves across s_setprio, unless the schedule is saved', async () => {
  const options = { ...quick, effort: 0.2, mcpu: 'gfx942' };
  const tuned = (more) => tune(given('setprio.hip'), { ...options, ...more });
  const [free] = (await tuned({ llcFlags: ['-DNOPRIO'], saves: true })).functions;
  const { functions, schedule } = await tuned({});
  expect(loopOf(functions[0].ms)).toBeLessThan(1.03 * loopOf(free.ms));
  expect([functions[0].ms.isReordered, schedule]).toEqual([true, undefined]);
  expect(free.ms.isReordered).toBeUndefined();
  expect(free.notes[0]).toMatch(/^A saved schedule cannot hold .* k would take \d+ clocks/);
});

test('a GEMM that reads and then multiplies is rotated, and beats the interleaved one', async () => {
  const cwd = scratch();
  const python = join(execFileSync(join(root, 'tooling/python-env'), { encoding: 'utf8' }).trim(), 'python');
  const env = { ...process.env, TRITON_CACHE_DIR: cwd, PYTHONDONTWRITEBYTECODE: '1', PYTHONPATH: CORPUS.join(':') };
  const script = `from kernels import *
write_files("gluon-gemm", "gfx950", specialized(gluon_gemm, {"*fp16": "A B C"}, {}))`;
  execFileSync(python, ['-c', script, cwd], { cwd, env, timeout: 120_000 });
  const [file, launch] = [join(cwd, 'gluon-gemm.gfx950.ll'), { mcpu: 'gfx950', lds: 131072 }];
  const { functions, assembly } = await tune(file, { ...launch, ...quick, effort: 0.1 });
  const interleaved = functions[0].ranked.find(({ scheduler }) => scheduler === 'interleave');
  expect(loopOf(functions[0].ms)).toBeLessThan(0.9 * loopOf(interleaved));
  expect(assembly).toContain('.Lrotated');
});

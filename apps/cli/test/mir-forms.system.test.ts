import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ms, root } from './run.js';

const run = (program, flags, input) => execFileSync(program, flags, { input, encoding: 'utf8', stdio: 'pipe' });

/** llc renumbers registers as it loads, so the two results are compared by opcode. */
const opcodesOf = (mir) => mir.slice(mir.indexOf('\nbody:')).match(/(?<= )(?:[A-Z]+_[A-Z]\w*|COPY)\b/g);

test.each([
  { clang: [], llc: ['-global-isel'] },
  { clang: [], llc: ['-simplify-mir'] },
  { clang: ['-g'], llc: [] },
])('MIR made with $clang $llc is scheduled as llc schedules it', ({ clang, llc }) => {
  const flags = '--target=amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -O3 -S -emit-llvm -o -'.split(' ');
  const ir = run('clang-22', [...flags, ...clang, join(root, 'examples/kernels/work_queue.cl')]);
  const input = run('llc-22', [...llc, '-stop-before=machine-scheduler', '-o', '-'], ir);
  const theirs = run('llc-22', ['-x', 'mir', '-passes=machine-scheduler', '-disable-verify', '-o', '-'], input);
  const ours = ms(['schedule', '-', '--verify'], { input });
  expect(ours.stderr).toBe('');
  expect(opcodesOf(ours.stdout)).toEqual(opcodesOf(theirs));
  expect(opcodesOf(ours.stdout)).not.toEqual(opcodesOf(input));
});

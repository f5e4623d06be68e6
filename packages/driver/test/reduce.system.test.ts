import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { findLlvm } from '@ms/llvm';
import { Random } from '@ms/search/internal';
import { bindFunction } from '@ms/targets';
import { expect, test } from 'vitest';
import { reduce } from '../src/index.js';
import { readModule } from '../src/input/mir.js';
import { resolveTarget, targetOf } from '../src/input/target.js';
import { Excerpts } from '../src/reduce/excerpt.js';
import { example, scratch } from './scratch.js';

const options = {
  env: { ...process.env, PATH: `${(await findLlvm()).binDir}:${process.env.PATH}` },
  timeout: 60_000,
  stdio: 'pipe',
};

test.each(['work-queue.mir', 'gemm-post-ra.mir', 'dsp-apple-m1.mir'])(
  "any part of %s passes LLVM's verifier",
  async (name) => {
    const [fn] = (await readModule({ file: example(name) })).functions;
    const excerpts = new Excerpts(bindFunction(fn, await targetOf(fn, {})), resolveTarget(fn, {}));
    const random = new Random(1);
    for (const shape of ['graph', 'loops', 'line']) {
      for (const hasIr of [true, false]) {
        const instrs = excerpts.whole.instrs.filter(() => random.below(2) === 0);
        const args = [
          '-x=mir',
          `-run-pass=${name.includes('post-ra') ? 'none' : 'liveintervals'}`,
          '-verify-machineinstrs',
        ];
        const input = excerpts.print({ instrs, held: [], shape, hasIr });
        expect(execFileSync('llc', args, { ...options, input }).toString()).toContain(fn.name);
      }
    }
  },
);

test.each([
  ['pixel-shader.mir', { strategy: 'gcn-iterative-minreg', metric: 'weightedCycles' }],
  ['dsp-apple-m1.mir', { against: 'ilpmin', metric: 'weightedCycles', function: 'fir8' }],
])('the test made of %s passes in llc, and each half of it fails for the other strategy', async (name, asked) => {
  const { mir } = await reduce(example(name), { ...asked, lit: true });
  const path = join(scratch({ 'test.mir': mir }), 'test.mir');
  const lit = (line) => execFileSync('bash', ['-o', 'pipefail', '-c', line.replaceAll('%s', path)], options);
  const [ours, theirs] = mir.match(/(?<=^# RUN: ).*/gm);
  lit(ours);
  lit(theirs);
  expect(() => lit(ours.replace('=NEW', '=OLD'))).toThrow('error: OLD');
  expect(() => lit(theirs.replace('=OLD', '=NEW'))).toThrow('error: NEW');
});

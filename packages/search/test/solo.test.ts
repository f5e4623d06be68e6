import { readFileSync } from 'node:fs';
import { parseMir } from '@ms/mir';
import { schedule } from '@ms/scheduler';
import { builtinStrategy } from '@ms/strategies';
import { bindFunction, loadTarget } from '@ms/targets';
import { timeCode } from '@ms/timing';
import { CodeTimer, endsOf, findLoops, SoloClock, stepTableOf } from '@ms/timing/internal';
import { expect, test } from 'vitest';

const ASSUMED = { share: 1, caution: 1 };

/** The quick clock's length of a function's first loop, which is one block. */
function soloClocks(code) {
  const nest = findLoops(code);
  const [block] = nest.loops[0].blocks;
  const order = code.blocks.map(({ instrs }) => instrs);
  const instrs = order[block].filter(({ desc }) => !desc.isBranch);
  const timer = new CodeTimer(code, {}, { waves: 1 });
  const stepTable = stepTableOf(instrs, timer, ASSUMED);
  const ends = endsOf(instrs, stepTable, { order, nest, block, start: 0, end: instrs.length }, timer, ASSUMED);
  const identity = Int32Array.from(instrs.keys());
  const clock = new SoloClock(stepTable, ends, identity, identity);
  clock.reset();
  return clock.length;
}

test.each([
  ['gemm.mir', 'pre-ra'],
  ['gemm-hints.mir', 'pre-ra'],
  ['gemm-post-ra.mir', 'post-ra'],
])('for one wave, the quick clock follows the simulator over random orders of %s', async (name, phase) => {
  const text = readFileSync(new URL(`../../../examples/${name}`, import.meta.url), 'utf8');
  const target = await loadTarget({ triple: 'amdgcn-amd-amdhsa', cpu: 'gfx942' });
  const simulated = new Set();
  const errors = Array.from({ length: 12 }, (_, seed) => {
    const [fn] = parseMir(text).functions;
    schedule(fn, target, builtinStrategy(seed === 0 ? 'default' : 'random', { fn, target, phase }), { seed, phase });
    const code = bindFunction(fn, target);
    const [{ clocks }] = timeCode(code, { waves: 1 }).loops;
    simulated.add(clocks);
    return Math.abs(soloClocks(code) / clocks - 1);
  }).sort((a, b) => a - b);
  expect(simulated.size).toBeGreaterThan(6);
  expect(errors[6]).toBeLessThan(0.02);
  // It charges in full for a wait in the next iteration, which a later stall may absorb.
  expect(errors[11]).toBeLessThan(0.1);
});

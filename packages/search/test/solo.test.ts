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
function soloClocks(code, options) {
  const nest = findLoops(code);
  const [block] = nest.loops[0].blocks;
  const order = code.blocks.map(({ instrs }) => instrs);
  const instrs = order[block].filter(({ desc }) => !desc.isBranch);
  const timer = new CodeTimer(code, {}, options);
  const stepTable = stepTableOf(instrs, timer, ASSUMED);
  const ends = endsOf(instrs, stepTable, { order, nest, block, start: 0, end: instrs.length }, timer, ASSUMED);
  const identity = Int32Array.from(instrs.keys());
  const clock = new SoloClock(stepTable, ends, identity, identity);
  clock.reset();
  return clock.length;
}

test.each([
  ['gemm.mir', 'pre-ra', {}, 0.02],
  ['gemm-hints.mir', 'pre-ra', {}, 0.02],
  ['gemm-post-ra.mir', 'post-ra', { hardware: { widthLatency: 0 } }, 0.02],
  // A bundle is one step to it, so one that waits for slow loads waits for the last before it starts.
  ['gemm-post-ra.mir', 'post-ra', {}, 0.06],
])(
  'for one wave, the quick clock follows the simulator over random orders of %s (%#)',
  async (name, phase, launch, most) => {
    const options = { waves: 1, ...launch };
    const text = readFileSync(new URL(`../../../examples/${name}`, import.meta.url), 'utf8');
    const target = await loadTarget({ triple: 'amdgcn-amd-amdhsa', cpu: 'gfx942' });
    const simulated = new Set();
    const errors = Array.from({ length: 12 }, (_, seed) => {
      const [fn] = parseMir(text).functions;
      schedule(fn, target, builtinStrategy(seed === 0 ? 'default' : 'random', { fn, target, phase }), { seed, phase });
      const code = bindFunction(fn, target);
      const [{ clocks }] = timeCode(code, options).loops;
      simulated.add(clocks);
      return Math.abs(soloClocks(code, options) / clocks - 1);
    }).sort((a, b) => a - b);
    expect(simulated.size).toBeGreaterThan(6);
    expect(errors[6]).toBeLessThan(most);
    // It charges in full for a wait in the next iteration, which a later stall may absorb.
    expect(errors[11]).toBeLessThan(0.1);
  },
);

import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compile, tune } from '@ms/driver';
import { expect, test } from 'vitest';
import { CL, instructions } from './defaults.js';
import { ms, root, scratch } from './run.js';

const SCALAR = '-O2 -fno-unroll-loops -fno-vectorize -fno-slp-vectorize';
const quick = { effort: 0.05, jobs: 1 };

function lowered(name, flags) {
  const cwd = scratch();
  const source = join(root, 'apps/cli/test/cases/tuning', name);
  const clang = (...more) =>
    execFileSync('clang-22', [...flags.split(' '), source, ...more], { cwd, encoding: 'utf8', timeout: 60_000 });
  clang('-S', '-emit-llvm', '-o', 'k.ll');
  return { cwd, clang, file: join(cwd, 'k.ll') };
}

// The cycles are llvm-mca's for llc's own code, without and with its pipeliner. The recurrences are the latencies of an FMA.
test.each([
  ['riscv64', 'sifive-u74', { fir: [24, 15], gather: [16, 9] }, 5],
  ['aarch64', 'cortex-a55', { gather: [17, 11] }, 4],
])('loops are pipelined where that pays on %s, in a build too', async (arch, cpu, expected, fmaLatency) => {
  const { cwd, clang, file } = lowered('loops.c', `--target=${arch}-linux-gnu -mcpu=${cpu} ${SCALAR}`);
  const tuned = await tune(file, quick);
  const named = Object.fromEntries(tuned.functions.map((fn) => [fn.name, fn]));
  for (const [name, [before, after]] of Object.entries(expected)) {
    const { llc, ms: ours } = named[name].loops;
    expect([llc[0].cycles, named[name].ms.aids.pipelined]).toEqual([before, true]);
    expect(ours[0].cycles).toBeLessThanOrEqual(after);
    expect(ours[0].cycles).toBeGreaterThanOrEqual(Math.max(ours[0].resource, ours[0].recurrence));
  }
  expect([named.dot.loops.ms[0].recurrence, named.dot.ms.aids?.pipelined]).toEqual([fmaLatency, undefined]);

  writeFileSync(join(cwd, 'k.json'), tuned.schedule);
  const flags = ms(['compile', '--clang-flags', '--schedule', 'k.json', '--strict', '--idle', '1'], { cwd }).stdout;
  expect(instructions(clang(...flags.trim().split(' '), '-S', '-o', '-'))).toEqual(instructions(tuned.assembly));
});

test('vsetvli is counted, and the order that needs fewer wins', async () => {
  const { cwd } = lowered('vtype.c', '--target=riscv64-linux-gnu -mcpu=spacemit-x60 -O2 -ffreestanding');
  const { stdout } = ms(['tune', 'k.ll', '-o', 'k.s', '--effort', '0.05', '--jobs', '1'], { cwd });
  expect(stdout).toMatch(/spills +vsetvli +cycles\ntwo +llc +0 +20 /);
  expect(readFileSync(join(cwd, 'k.s'), 'utf8').match(/vsetvli/g)).toHaveLength(2);
});

test("a loop's accumulator moves are counted", () => {
  const { cwd, clang } = lowered('tile.cl', `${CL} -mcpu=gfx942 -DM=8 -DN=8 -DK=2 -DHINTS`);
  clang('-S', '-o', 'k.s');
  expect(ms(['time', 'k.s'], { cwd }).stdout).toMatch('128 on the matrix pipe, 54 accumulator moves');
});

test('a wait that drains prefetches says so', () => {
  const { cwd, clang } = lowered('dma-order.cl', `${CL} -mcpu=gfx950`);
  clang('-S', '-o', 'k.s');
  expect(ms(['time', 'k.s'], { cwd }).stdout).toMatch(/The wait at line \d+ also drains 4 prefetches into LDS/);
});

test('each of our strategies competes with the code that a compile gives it, and unmet hints are named', async () => {
  const { file } = lowered('tile.cl', `${CL} -mcpu=gfx942 -DM=2 -DN=2 -DK=2 -DHINTS`);
  const [{ ranked, unmetHints, withoutHints }] = (await tune(file, { jobs: 1 })).functions;
  const entered = ranked.map(({ scheduler, vgprs, cycles }) => [scheduler, vgprs, cycles]);
  for (const strategy of ['interleave', 'source', 'ilpmax', 'list-burr', 'search']) {
    const [
      {
        ms: { vgprs, clocks },
      },
    ] = (await compile(file, { strategy })).functions;
    expect(entered).toContainEqual([strategy, vgprs, clocks]);
  }
  // The loop has 8 reads of LDS at most, and its hints ask for 16.
  expect(unmetHints).toContainEqual(expect.stringMatching(/asks for 2 DS_READ and gets (0|nothing)/));
  expect([withoutHints.aids, ranked.some(({ aids }) => aids?.dropHints)]).toEqual([{ dropHints: true }, false]);
});

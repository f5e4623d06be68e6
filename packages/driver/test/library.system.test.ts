import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gcnMaxIlp } from '@ms/strategies';
import { expect, test } from 'vitest';
import { batch, compare, compile, DriverError, tune } from '../src/index.js';
import { example, scratch } from './scratch.js';

const kernel = example('kernels/scoped_noalias.ll');
const target = { mtriple: 'amdgcn-amd-amdhsa', mcpu: 'gfx90a' };
const mine = { ...gcnMaxIlp(), name: 'mine' };

test.each([
  ['usage', () => compile(kernel, { ...target, strategy: 'no-such' }), "unknown strategy 'no-such'"],
  ['usage', () => compile(kernel, { stratgy: 'gcn-max-ilp' }), "unknown option 'stratgy'"],
  ['usage', () => tune(kernel, { efort: 1 }), "unknown option 'efort'"],
  ['usage', () => batch(kernel, { strategy: 'default' }), "unknown option 'strategy'"],
  ['usage', () => compare([], { metrics: [] }), "unknown option 'metrics'"],
  ['usage', () => compile(kernel, { mcpu: 'gfx942:xnack' }), 'followed by + or -'],
  ['usage', () => compile(kernel, { mcpu: 'gfx1100:xnack-' }), 'gfx1100 has no xnack'],
  ['usage', () => compile(kernel, { mcpu: 'gfx942:xnack-', mattr: '+xnack' }), 'both on and off'],
  ['usage', () => compile(kernel, { schedule: 'k.json', strategy: mine }), 'cannot be used with'],
  ['usage', () => compile(example('gemm.mir')), 'cannot be finished from MIR'],
  ['usage', () => tune(kernel, { effort: -1 }), 'effort must be a number above 0'],
  ['usage', () => tune(kernel, { budget: 5 }), '--budget is for --measure'],
  ['usage', () => batch(kernel, { mcpu: 'gfx9x' }), 'unknown processor'],
  ['input', () => compile(example('gemm.ll'), { mcpu: 'gfx900' }), 'is for gfx942'],
  ['input', () => compare([]), 'no records'],
  ['timeout', () => tune(kernel, { ...target, timeout: 0.001 }), 'was stopped'],
])('a failure has the code %s', async (code, call, message) => {
  const error = await call().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(DriverError);
  expect(error).toMatchObject({ code, message: expect.stringContaining(message) });
});

test.each([
  ['compile', (control) => compile(kernel, { ...target, ...control })],
  ['batch', (control) => batch(example('*.mir'), control)],
])('%s reports progress, and stops at a signal', async (_, call) => {
  const stop = new AbortController();
  await expect(call({ signal: stop.signal, onProgress: () => stop.abort(new Error('enough')) })).rejects.toThrow(
    'enough',
  );
});

test('warnings are returned, each once, and to their own call', async () => {
  const files = [example('gemm.mir')];
  const [odd, usual] = await Promise.all([
    batch(files, { mcpu: 'gfx900', strategies: ['default', mine], jobs: 1 }),
    batch(files, { strategies: [mine] }),
  ]);
  expect(odd.warnings).toEqual([{ level: 'warning', message: expect.stringContaining('wins over --mcpu gfx900') }]);
  expect(usual.warnings).toEqual([]);
  const { comparisons } = await compare(odd.records, { baseline: mine, strategy: 'default' });
  expect(comparisons).toMatchObject([{ baseline: 'mine', strategy: 'default', functions: 1 }]);
});

test('a strategy that is a value competes in tuning', async () => {
  const { functions } = await compile(kernel, { ...target, strategy: mine, renumber: true, compare: false });
  const [{ ranked }] = (await tune(kernel, { ...target, strategy: mine, effort: 0.01, jobs: 1 })).functions;
  const { vgprs, clocks: cycles } = functions[0].ms;
  expect(ranked.find(({ scheduler }) => scheduler === 'mine')).toMatchObject({ vgprs, cycles });
});

test('a function can be the measure', async () => {
  const measure = ({ assembly }) => assembly.length;
  const tuned = await tune(kernel, { ...target, measure, budget: 1, effort: 0.01, jobs: 1 });
  expect(tuned.functions[0].ms.measured).toBe(tuned.assembly.length);
});

test.each([
  ['a GPU', target],
  ['a CPU', { mtriple: 'aarch64', mcpu: 'cortex-a55' }],
])('on %s, a winner that was only timed is delivered as it was timed, with figures and a schedule', async (_, cpu) => {
  const steps = [1, 2, 3, 4, 5, 6].map(
    (n) => `%p${n} = getelementptr i32, ptr %p, i64 ${n}\n%a${n} = load i32, ptr %p${n}\n%m${n} = mul i32 %a${n}, %a${n}
      %s${n} = xor i32 %s${n - 1}, %m${n}`,
  );
  const folder = scratch({ 'k.ll': `define i32 @f(ptr %p, i32 %s0) {\n${steps.join('\n')}\nret i32 %s6\n}` });
  const [file, schedule] = ['k.ll', 'k.json'].map((name) => join(folder, name));
  const stop = new AbortController();
  const timed = new Set();
  let [isClimbing, winner] = [false, undefined];
  // Only the first new code of the climb is fast. A measure this quick makes the climb build no figures.
  function measure({ assembly }) {
    if (isClimbing && !timed.has(assembly)) winner ??= assembly;
    timed.add(assembly);
    return assembly === winner ? 1 : 2;
  }
  function onProgress({ stage, gains }) {
    isClimbing ||= stage === 'climbing';
    if (gains > 0) stop.abort();
  }
  const tuned = await tune(file, { ...cpu, measure, onProgress, signal: stop.signal, effort: 0.01, jobs: 1 });
  expect(tuned.assembly).toBe(winner);
  writeFileSync(schedule, tuned.schedule);
  const replayed = await compile(file, { ...cpu, schedule, strict: true });
  expect([replayed.assembly, replayed.functions[0].ms.spills]).toEqual([winner, tuned.functions[0].ms.spills]);
});

test('a function that never answers is not waited for, beyond a signal or the limit', async () => {
  const stop = new AbortController();
  const signals = [];
  const never = (signal) => new Promise(() => signals.push(signal));
  const options = { ...target, budget: 1, effort: 0.01, jobs: 1 };
  await expect(tune(kernel, { ...options, measure: (_, signal) => never(signal) })).rejects.toThrow('ran out of time');
  function measure(_, signal) {
    setImmediate(() => stop.abort());
    return never(signal);
  }
  expect((await tune(kernel, { ...options, measure, signal: stop.signal })).interrupted).toBe(true);
  expect(signals.map(({ aborted }) => aborted)).toEqual([true, true]);
});

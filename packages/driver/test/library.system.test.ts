import { fileURLToPath } from 'node:url';
import { gcnMaxIlp } from '@ms/strategies';
import { expect, test } from 'vitest';
import { batch, compare, compile, DriverError, tune } from '../src/index.js';

const example = (name) => fileURLToPath(new URL(`../../../examples/${name}`, import.meta.url));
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

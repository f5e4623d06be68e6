import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { prefer } from '@ms/scheduler';
import { Random } from '@ms/search/internal';
import { heuristics } from '@ms/strategies';
import { expect, test, vi } from 'vitest';
import { sweepOf } from '../src/batch/sweep.js';
import { watch } from '../src/batch/watch.js';
import { matchFolders } from '../src/compare/folders.js';
import { batch, compare } from '../src/index.js';
import { copies, scratch } from './scratch.js';

const corpus = (count) =>
  scratch(Object.fromEntries(Array.from({ length: count }, (_, at) => [`${at}.mir`, copies(`k${at}`, 4)])));
const topDown = (name, first) => ({
  apiVersion: 1,
  name,
  direction: 'topdown',
  heuristics: [...first, heuristics.nodeOrder],
});
const DECLARED = {
  on: { default: false },
  way: { default: 'a', choices: ['a', 'b'] },
  n: { default: 1, min: 1, max: 3 },
  open: { default: 0, min: 0 },
};
const swept = async (settings, search = {}) =>
  (await sweepOf(settings, search, async () => DECLARED))?.map((it) => it.join(' '));

test.each([
  [['a=1'], undefined],
  [['a=x\\,y'], undefined],
  [
    ['a=1,2', 'b=x,y'],
    ['a=1 b=x', 'a=1 b=y', 'a=2 b=x', 'a=2 b=y'],
  ],
  [['a=1, 2,2'], ['a=1', 'a=2']],
  [['a=-1..1,8'], ['a=-1', 'a=0', 'a=1', 'a=8']],
  [['a=0..0.3:0.1'], ['a=0', 'a=0.1', 'a=0.2', 'a=0.3']],
  [['n=..'], ['n=1', 'n=2', 'n=3']],
])('the sweep %j', async (settings, expected) => expect(await swept(settings)).toEqual(expected));

test.each([
  [['a=3..1'], 'a range rises'],
  [['a=1,'], 'empty value'],
  [['a=1..40', 'b=1..40'], 'not 1600'],
  [['open=..'], 'declares no range'],
])('the sweep %j is refused', (settings, message) => expect(swept(settings)).rejects.toThrow(message));

test('a search takes the options that have bounds, and draws the same settings each time', async () => {
  // Two by two by three, less the defaults.
  expect(await swept([], { search: 'clocks' })).toHaveLength(11);
  const draw = (seed) => swept(['a=1..500', 'b=1..500'], { search: 'clocks', trials: 5, seed });
  expect(new Set(await draw(1)).size).toBe(5);
  expect(await draw(1)).toEqual(await draw(1));
  expect(await draw(2)).not.toEqual(await draw(1));
});

test('a sweep of noise claims a gain in at most 1 run of 20, though the best of it looks like one', async () => {
  const drawn = prefer('noise', ({ node, zone: { graph } }) => {
    const random = new Random((graph.settings.salt * 100 + Number(graph.code.fn.name.slice(1))) * 100 + node);
    return [random.fraction(), random.fraction(), random.fraction()].at(-1);
  });
  const noise = { ...topDown('noise', [drawn]), options: { salt: { description: '', default: 0 } } };
  const real = topDown('real', [prefer('loads', ({ instr }) => instr.mayLoad)]);
  const metric = ['weightedCycles'];
  const { records } = await batch(corpus(20), { strategies: [{ strategy: noise, set: ['salt=1..80'] }, real], metric });
  const labelled = (...labels) => labels.flatMap((label) => records.filter(({ strategy }) => strategy === label));
  const random = new Random(1);
  const claims = { heldOut: 0, naive: 0 };
  const isBetter = ({ metrics }) => metrics[0].verdict === 'better';
  for (let run = 0; run < 100; run++) {
    const labels = [...new Set(Array.from({ length: 24 }, () => `noise salt=${1 + random.below(80)}`))];
    const { comparisons, sweep } = await compare(labelled(...labels), { metric });
    expect([comparisons.length, comparisons[0].functions, sweep.ranking.length]).toEqual([1, 10, labels.length - 1]);
    claims.heldOut += isBetter(comparisons[0]);
    claims.naive += (await compare(labelled(...labels), { metric, strategy: labels.slice(1) })).comparisons.some(
      isBetter,
    );
  }
  expect(claims.heldOut).toBeLessThanOrEqual(5);
  expect(claims.naive).toBeGreaterThan(5);
  const withReal = labelled('noise salt=1', 'noise salt=2', 'real').map((record) => ({ ...record, sweep: {} }));
  expect((await compare(withReal)).comparisons).toMatchObject([
    {
      strategy: 'real',
      metrics: expect.arrayContaining([expect.objectContaining({ metric: 'weightedCycles', verdict: 'better' })]),
    },
  ]);
});

test('what a sweep remembers is what each setting gives by itself', async () => {
  const lead = prefer('lead', ({ instr, node, zone }) => instr.mayLoad && node <= 2 * zone.graph.settings.loads);
  const strategy = { ...topDown('some', [lead]), options: { loads: { description: '', default: 0 } } };
  const folder = corpus(1);
  const figures = async (values) =>
    (await batch(folder, { strategies: [{ strategy, set: [`loads=${values}`] }] })).records.map(
      ({ metrics: { milliseconds, ...metrics } }) => metrics,
    );
  const alone = await Promise.all([4, 0, 3, 1, 9].map(figures));
  expect(await figures('4,0,3,1,9')).toEqual(alone.flat());
  // The address, and the loads that go before the first store.
  expect(alone.map(([{ vgprs }]) => vgprs)).toEqual([6, 3, 5, 3, 6]);
});

test('picks are counted by heuristic, and one that never fires has none', async () => {
  const mine = topDown('mine', [prefer('never', () => 0), prefer('loads', ({ instr }) => instr.mayLoad)]);
  const { records } = await batch(corpus(1), { strategies: [topDown('plain', []), mine] });
  // The last three loads each beat a store. The first three loads, and stores, each beat a later one.
  expect(records[1].picks).toEqual({ never: 0, loads: 3, 'node-order': 6 });
  expect((await compare(records)).comparisons[0].picks[0]).toEqual({ heuristic: 'never', before: null, after: 0 });
});

test('--metric leaves out what was not asked for', async () => {
  const strategies = [topDown('plain', [])];
  const [{ metrics }] = (await batch(corpus(1), { strategies, metric: ['vgprs'] })).records;
  // The address, and one value at a time.
  expect(metrics.vgprs).toBe(3);
  expect(metrics).not.toHaveProperty('clocks');
  await expect(batch(corpus(1), { strategies, metric: ['clock'] })).rejects.toThrow("unknown metric 'clock'");
});

test('files in other folders match by their endings, unless that is ambiguous or some path is shared', () => {
  const later = ['new/a/k.ll', 'new/b/k.ll', 'new/x/j.ll', 'new/y/j.ll'];
  expect([...matchFolders(['old/b/k.ll', 'old/a/k.ll', 'old/j.ll'], later)]).toEqual([
    ['new/a/k.ll', 'old/a/k.ll'],
    ['new/b/k.ll', 'old/b/k.ll'],
  ]);
  expect(matchFolders(['a/k.ll', 'j.ll'], ['b/k.ll', 'j.ll']).size).toBe(0);
});

test('runs over two folders are compared, but not in what an earlier release counted otherwise', async () => {
  const run = async () => (await batch(corpus(2), { strategies: [topDown('plain', [])] })).records;
  const earlier = (await run()).map(({ measures, ...record }) => record);
  const { comparisons, warnings } = await compare(earlier, { later: await run() });
  const metrics = comparisons[0].metrics.map(({ metric }) => metric);
  expect([comparisons[0].functions, metrics.includes('vgprs'), metrics.includes('weightedCycles')]).toEqual([
    2,
    false,
    true,
  ]);
  expect(warnings[0].message).toContain('vgprs');
});

test('a watch follows saves of what a plug-in imports, outlives a broken or missing one, and never redoes the baseline', async () => {
  const plugin = (name, score) => `import { appendFileSync } from 'node:fs';
    ${score}
    export default () => (appendFileSync(new URL('./log', import.meta.url), '${name} '), {
      apiVersion: 1, name: '${name}', direction: 'topdown',
      heuristics: [{ name: 'mine', compare: (a, b) => score(a) - score(b) || b.node - a.node }],
    });`;
  const folder = scratch({
    'k.mir': copies('k', 4),
    'old.mjs': plugin('old', 'const score = () => 0;'),
    'new.mjs': plugin('new', "import { score } from './score.mjs';"),
    'score.mjs': 'export const score = () => 0;',
  });
  const at = (name) => join(folder, name);
  const seen = [];
  const stop = new AbortController();
  const watching = watch([at('k.mir')], {
    strategies: [at('old.mjs'), at('new.mjs'), 'source'],
    metric: ['vgprs'],
    output: at('run.jsonl'),
    signal: stop.signal,
    onCompared: ({ comparisons }) => seen.push(comparisons[0].metrics[0]?.all.after ?? 'none'),
    onFailure: ({ message }) => seen.push(message),
  });
  const next = (count) => vi.waitUntil(() => seen.length >= count, { timeout: 100_000 });
  await next(1);
  writeFileSync(at('score.mjs'), 'export const score = (;');
  await next(2);
  writeFileSync(at('score.mjs'), "export { score } from './later.mjs';");
  await vi.waitUntil(() => String(seen.at(-1)).includes('later.mjs'), { timeout: 100_000 });
  writeFileSync(at('later.mjs'), 'export const score = ({ instr }) => Number(instr.mayLoad);');
  await vi.waitUntil(() => seen.at(-1) === 6, { timeout: 100_000 });
  writeFileSync(at('later.mjs'), "export const score = () => { throw new Error('a slip'); };");
  await vi.waitUntil(() => seen.at(-1) === 'none', { timeout: 100_000 });
  stop.abort();
  await watching;
  expect(seen.slice(0, 2)).toEqual([3, expect.stringContaining('score.mjs')]);
  expect(readFileSync(at('log'), 'utf8').match(/old/g)).toHaveLength(1);
  const { comparisons } = await compare(at('run.jsonl'), { metric: ['vgprs'] });
  expect(comparisons[0].metrics[0].all.after).toBe(6);
});

const resuming = () => ({ output: join(scratch(), 'run.jsonl'), resume: true, jobs: 1 });

test('a strategy that is given as a value is not resumed, as it may have changed', async () => {
  const [folder, options] = [corpus(1), resuming()];
  await batch(folder, { ...options, strategies: [topDown('mine', [])] });
  const changed = topDown('mine', [prefer('loads', ({ instr }) => instr.mayLoad)]);
  await expect(batch(folder, { ...options, strategies: [changed] })).rejects.toThrow('given as a value');
});

test('a file counts once, whatever its path', async () => {
  const [home, options] = [scratch({ 'in/k.mir': copies('k', 4) }), resuming()];
  const folder = join(home, 'in');
  expect(await batch([relative('.', folder), folder], options)).toMatchObject({ measurements: 1 });
  await expect(batch(relative('.', folder), options)).rejects.toThrow(`was measured as ${folder}/k.mir`);
  renameSync(folder, join(home, 'moved'));
  await expect(batch(join(home, 'moved'), options)).rejects.toThrow(`was measured as ${folder}/k.mir`);
});

test('a resumed run fails just if it holds no measurement', async () => {
  const folder = scratch({ 'k.mir': copies('k', 4) });
  const broken = join(scratch({ 'broken.mjs': "export default () => { throw new Error('oops'); };" }), 'broken.mjs');
  const [failed, mixed] = [resuming(), resuming()];
  await expect(batch(folder, { ...failed, strategies: [broken] })).rejects.toThrow('no file could be measured');
  await expect(batch(folder, { ...failed, strategies: [broken] })).rejects.toThrow('no file could be measured');
  await batch(folder, mixed);
  expect(await batch(folder, { ...mixed, strategies: ['default', broken] })).toMatchObject({ failures: 1 });
});

test.each([
  [() => batch([]), 'at least one file'],
  [() => batch(corpus(1), { strategies: [] }), 'at least one strategy'],
  [() => batch(corpus(1), { llcFlags: '-O3' }), 'llcFlags must be an array'],
])('%s is refused', async (run, message) => {
  await expect(run()).rejects.toMatchObject({ code: 'usage', message: expect.stringContaining(message) });
});

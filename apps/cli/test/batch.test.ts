import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { bin, ms, scratch } from './run.js';
import { functionsNamed, SMALL } from './small.js';

const TWO = ['--strategy', 'default', '--strategy', 'gcn-max-ilp'];
const FILES = { 'in/a.mir': functionsNamed('a1', 'größe'), 'in/deep/b.mir': SMALL, 'in/c.mir': SMALL, 'in/notes': '' };

const parse = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const timesAside = (text) => text.replace(/"milliseconds":[\d.]+/g, '');
const readRun = (cwd) => readFileSync(join(cwd, 'run.jsonl'), 'utf8');

/** A strategy that keeps the order, after running `statement` with the function's `name` in scope. */
const strategyThat = (statement) => `
  import * as fs from 'node:fs';
  export default ({ fn: { name } }) => {
    ${statement};
    return { apiVersion: 1, name: 'mine', order: (graph) => graph.instrs.map((_, node) => node) };
  };`;

test('files, folders and globs give one record per function and strategy, in an order that jobs do not change', () => {
  const cwd = scratch(FILES);
  const { stdout } = ms(['batch', 'in/*.mir', 'in/deep', './in/c.mir', ...TWO, '--jobs', '1'], { cwd });
  expect(parse(stdout).map((record) => `${record.file} ${record.function} ${record.strategy}`)).toEqual([
    'in/a.mir a1 default',
    'in/a.mir größe default',
    'in/a.mir a1 gcn-max-ilp',
    'in/a.mir größe gcn-max-ilp',
    'in/c.mir small default',
    'in/c.mir small gcn-max-ilp',
    'in/deep/b.mir small default',
    'in/deep/b.mir small gcn-max-ilp',
  ]);
  expect(timesAside(ms(['batch', 'in', ...TWO, '--jobs', '3'], { cwd }).stdout)).toBe(timesAside(stdout));
});

test('the metrics are those of the scheduled code', () => {
  const cwd = scratch({ 'k.mir': SMALL, 'keep.mjs': strategyThat('') });
  const [kept, scheduled] = parse(
    ms(['batch', 'k.mir', '--strategy', './keep.mjs', '--strategy', 'default'], { cwd }).stdout,
  );
  // Load, add, load, add becomes load, load, add, add. LLVM's downward tracker peaks at 5 VGPRs there.
  expect(kept.metrics).toMatchObject({ loadRuns: 2, longLoadRuns: 0, meanLoadRun: 1, meanLoadToUse: 1 });
  expect(scheduled.metrics).toMatchObject({ loadRuns: 1, longLoadRuns: 1, meanLoadRun: 2, meanLoadToUse: 2 });
  expect(scheduled).toMatchObject({
    version: 1,
    cpu: 'gfx900',
    metrics: { 'pressure.vgprs': 5, waves: 10, reverts: 0 },
  });
  expect(scheduled.metrics.weightedCycles).toBeLessThan(kept.metrics.weightedCycles);
});

test('a change applies to the strategy before it, or to all if it comes first', () => {
  const args =
    '--no-mutation store-cluster --strategy default --strategy default --direction topdown --no-mutation load-cluster';
  const more = ['--strategy', 'gcn-max-ilp', '--label', 'ilp'];
  const { stdout } = ms(['batch', 'k.mir', ...args.split(' '), ...more], { cwd: scratch({ 'k.mir': SMALL }) });
  expect(parse(stdout).map(({ strategy, options }) => [strategy, options.mutation, options.direction])).toEqual([
    ['default -store-cluster', ['-store-cluster'], undefined],
    ['default -store-cluster -load-cluster topdown', ['-store-cluster', '-load-cluster'], 'topdown'],
    ['ilp', ['-store-cluster'], undefined],
  ]);
});

test('a bad file, a hang and a crash are recorded, and the rest go on', () => {
  const cwd = scratch({
    ...{ 'in/1.mir': '?', 'in/2.mir': functionsNamed('hang'), 'in/3.mir': functionsNamed('exit'), 'in/4.mir': SMALL },
    'mine.mjs': strategyThat("while (name === 'hang'); if (name === 'exit') process.exit(3)"),
  });
  const { status, stdout } = ms(['batch', 'in', '--strategy', './mine.mjs', '--timeout', '5', '-j', '1'], { cwd });
  expect(status).toBe(0);
  expect(parse(stdout).map((record) => record.error ?? record.function)).toEqual([
    expect.stringContaining('in/1.mir:1'),
    'timed out',
    expect.stringContaining('exit'),
    'small',
  ]);
});

test('shards join by concatenation', () => {
  const cwd = scratch(FILES);
  const lines = (...args) => timesAside(ms(['batch', 'in', ...args], { cwd }).stdout).match(/.+/g);
  const [first, second] = ['1/2', '2/2'].map((shard) => lines('--shard', shard));
  expect([first.length, second.length]).toEqual([3, 1]);
  expect([...first, ...second].sort()).toEqual(lines().sort());
});

describe('--resume', () => {
  test('loses and repeats nothing, wherever the file was cut', () => {
    const cwd = scratch(FILES);
    const args = ['batch', 'in', ...TWO, '-j', '1', '-o', 'run.jsonl', '--resume'];
    ms(args, { cwd });
    const whole = Buffer.from(readRun(cwd));
    const firstEnd = whole.indexOf('\n') + 1;
    const secondEnd = whole.indexOf('\n', firstEnd) + 1;
    for (const cut of [3, firstEnd, whole.indexOf('ö') + 1, secondEnd - 1, secondEnd, whole.length - 9, whole.length]) {
      writeFileSync(join(cwd, 'run.jsonl'), whole.subarray(0, cut));
      expect(ms(args, { cwd }).status).toBe(0);
      expect(timesAside(readRun(cwd))).toBe(timesAside(whole.toString()));
    }
    expect(readRun(cwd)).toBe(whole.toString());
  });

  test('finishes a run that was killed', async () => {
    const cwd = scratch({ ...FILES, 'mine.mjs': strategyThat("while (name === 'small' && !fs.existsSync('go'))") });
    const args = ['batch', 'in', '--strategy', './mine.mjs', '-o', 'run.jsonl'];
    const child = spawn(process.execPath, [bin, ...args], { cwd, timeout: 100_000 });
    await vi.waitUntil(() => existsSync(join(cwd, 'run.jsonl')) && readRun(cwd), { timeout: 100_000 });
    // A second run is refused while the first lives.
    expect(ms([...args, '--resume'], { cwd })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("another 'ms batch'"),
    });
    child.kill('SIGKILL');
    await once(child, 'exit');
    const survived = readRun(cwd);

    writeFileSync(join(cwd, 'go'), '');
    expect(ms([...args, '--resume'], { cwd }).stderr).toContain('files: 2 (and 1 done before)');
    expect(readRun(cwd).startsWith(survived)).toBe(true);
    expect(timesAside(readRun(cwd))).toBe(timesAside(ms(args.slice(0, -2), { cwd }).stdout));
  });

  test.each([
    ['in/c.mir', 'in/c.mir has changed'],
    ['part.mjs', "a plug-in or model of './mine.mjs' has changed"],
    ['model.mjs', "a plug-in or model of './mine.mjs' has changed"],
  ])('refuses to mix results from before and after a change to %s', (changed, message) => {
    const model = "export default { version: 1, name: 'mine', base: 'gfx900' };";
    const cwd = scratch({
      ...FILES,
      'mine.mjs': `import './part.mjs';${strategyThat('')}`,
      'part.mjs': '',
      'model.mjs': model,
    });
    const args = ['--model', './model.mjs', '--strategy', './mine.mjs', '-j', '1', '-o', 'run.jsonl', '--resume'];
    expect(ms(['batch', 'in/c.mir', ...args], { cwd }).status).toBe(0);
    const run = readRun(cwd);
    appendFileSync(join(cwd, changed), '\n');
    expect(ms(['batch', 'in', ...args], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
    expect(readRun(cwd)).toBe(run);
  });

  test('goes on with records that have no digests, and says so', () => {
    const old =
      '{"version":1,"file":"in/c.mir","strategy":"default","error":"timed out","options":{"strategy":"default"}}\n';
    const cwd = scratch({ ...FILES, 'run.jsonl': old });
    const { stderr } = ms(['batch', 'in', '-j', '1', '-o', 'run.jsonl', '--resume'], { cwd });
    expect(stderr).toMatch(/without digests.*files: 2 \(and 1 done before\)/s);
    expect(readRun(cwd).startsWith(old)).toBe(true);
  });

  test('an earlier run is never spoiled by mistake', () => {
    const cwd = scratch({ ...FILES, thesis: 'years of work' });
    const batch = (...args) => ms(['batch', 'in', '-j', '1', ...args], { cwd });
    batch('-o', 'run.jsonl');
    const run = readRun(cwd);
    expect(batch('-o', 'run.jsonl')).toMatchObject({ status: 2, stderr: expect.stringContaining('--resume') });
    expect(batch('-o', 'run.jsonl', '--resume', '--seed', '4').stderr).toContain('resume with the same options');
    expect(batch('-o', 'run.jsonl', '--overwrite', '--strategy', 'typo').status).toBe(2);
    expect(readRun(cwd)).toBe(run);
    expect(batch('-o', 'thesis', '--resume').stderr).toContain('thesis:1: not a line of JSON');
    expect(readFileSync(join(cwd, 'thesis'), 'utf8')).toBe('years of work');
    batch('-o', 'run.jsonl', '--overwrite', '--shard', '2/3');
    expect(parse(readRun(cwd))).toHaveLength(1);
  });

  test('an earlier run is overwritten only when something has been measured', () => {
    const cwd = scratch({
      ...FILES,
      'broken.mjs': strategyThat("throw new Error('oops')"),
      'picky.mjs': strategyThat("if (name !== 'small') throw new Error('oops')"),
    });
    const batch = (...args) => ms(['batch', 'in', '-j', '1', '-o', 'run.jsonl', '--overwrite', ...args], { cwd });
    batch();
    const run = readRun(cwd);
    expect([batch('--strategy', './broken.mjs').status, readRun(cwd)]).toEqual([1, run]);
    expect([batch('--shard', '4/4').status, readRun(cwd)]).toEqual([1, run]);
    batch('--strategy', './picky.mjs');
    expect(parse(readRun(cwd)).map((record) => [record.file, 'error' in record])).toEqual([
      ['in/a.mir', true],
      ['in/c.mir', false],
      ['in/deep/b.mir', false],
    ]);
  });
});

test.each([
  [1, ['absent'], 'cannot read absent'],
  [1, ['in/*.ll'], 'no file matches'],
  [1, ['in/notes'], 'no file could be measured'],
  [2, ['in', '--shard', '0/2'], 'such as 3/16'],
  [2, ['in', '--final'], '--final needs .ll or .bc'],
  [2, ['in', '--strategy', 'default', '--strategy', 'default'], '--label'],
  [2, ['in', '--strategy', 'llc:default', '--mutation', 'load-cluster'], "LLVM's own scheduler"],
])('exit status %i for %j', (status, args, message) => {
  const result = ms(['batch', ...args], { cwd: scratch(FILES) });
  expect(result).toMatchObject({ status, stderr: expect.stringContaining(message) });
});

test('a seed, an effort and --no-alias-analysis belong to the strategy before them', () => {
  const line = `batch k.mir --seed 7 --strategy random --seed 1 --strategy random --no-alias-analysis
    --strategy search --effort 0.1 --strategy search --effort 0.2`;
  const records = parse(ms(line.split(/\s+/), { cwd: scratch({ 'k.mir': SMALL }) }).stdout);
  expect(records.map(({ strategy, options }) => [strategy, options])).toEqual([
    ['random seed=1', { strategy: 'random', seed: 1 }],
    ['random no-alias-analysis', { strategy: 'random', seed: 7, aliasAnalysis: false }],
    ['search effort=0.1', { strategy: 'search', seed: 7, set: ['effort=0.1'] }],
    ['search effort=0.2', { strategy: 'search', seed: 7, set: ['effort=0.2'] }],
  ]);
});

test('progress gives no time left until it has one', () => {
  const terminal = 'data:text/javascript,process.stderr.isTTY=true';
  const cwd = scratch({
    ...FILES,
    'slow.mjs': strategyThat('Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 150)'),
  });
  const args = ['batch', 'in', '--strategy', './slow.mjs', '-j', '1', '-o', 'run.jsonl'];
  const { stderr } = ms(args, { cwd, env: { ...process.env, NODE_OPTIONS: `--import=${terminal}` } });
  expect(stderr).toMatch(/ 0\/3 files(?!,)/);
  expect(stderr).toMatch(/ [12]\/3 files, [1-9]\d*s left/);
});

test("threads that die of a plug-in's uncaught error leave the process alive", () => {
  const mine = "setTimeout(() => { throw new Error('late'); });\nawait new Promise(() => {});";
  const cwd = scratch({ 'k.mir': SMALL, 'mine.ts': mine });
  // It takes a race between Node and the pool, which both end such a thread.
  for (let run = 0; run < 8; run++) {
    expect(ms(['batch', 'k.mir', '--strategy', './mine.ts'], { cwd })).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^ms: error: a plug-in failed in the background: late \(at .*mine\.ts:1\)\n$/),
    });
  }
});

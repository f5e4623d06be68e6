import { criticalT, flipTest } from '@ms/driver/internal/compare/significance';
import { compareMetric } from '@ms/driver/internal/compare/statistics';
import { signTest } from '@ms/search/internal';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ms, scratch } from './run.js';

/** A run from `{ strategy: [metrics of f0, metrics of f1, …] }`; a string stands for a failure. */
function runOf(strategies) {
  return Object.entries(strategies)
    .flatMap(([strategy, results]) =>
      results.map((result, index) => ({
        ...{ version: 1, file: `k${index}.mir`, strategy },
        ...(typeof result === 'string' ? { error: result } : { function: `f${index}`, cpu: 'gfx90a', metrics: result }),
      })),
    )
    .map((record) => `${JSON.stringify(record)}\n`)
    .join('');
}

const values = (metric, ...numbers) => numbers.map((value) => ({ [metric]: value }));
const cycles = (...numbers) => values('weightedCycles', ...numbers);
const seven = (metric, value) => values(metric, ...Array(7).fill(value));
const compare = (text, ...args) => ms(['compare', 'run.jsonl', ...args], { cwd: scratch({ 'run.jsonl': text }) });
const firstMetric = (strategies) => JSON.parse(compare(runOf(strategies), '--json').stdout).comparisons[0].metrics[0];

describe('the figures', () => {
  test('totals, helped, hurt, the geometric mean and its interval', () => {
    const result = firstMetric({ a: cycles(100, 100, 100, 100), b: cycles(50, 100, 200, 25) });
    expect(result).toMatchObject({
      all: { functions: 4, before: 400, after: 375 },
      affected: { functions: 3, before: 300, after: 275 },
      helped: 2,
      hurt: 1,
      verdict: 'inconclusive',
      worst: [{ file: 'k2.mir', function: 'f2', before: 100, after: 200 }],
    });
    // The log2 ratios are -1, 0, 1, -2: mean -0.5, standard error sqrt(5/3)/2. Student's t for 3 degrees is 3.18245.
    const margin = (3.18245 * Math.sqrt(5 / 3)) / 2;
    expect(result.geomean).toBeCloseTo(2 ** -0.5, 10);
    expect(result.interval[0]).toBeCloseTo(2 ** (-0.5 - margin), 4);
    expect(result.interval[1]).toBeCloseTo(2 ** (-0.5 + margin), 4);
  });

  test.each([
    // By size alone: the sign test gives 8 to 1 a chance of 20 in 512.
    ['better', cycles(...Array(9).fill(100)), cycles(90, 91, 89, 90, 91, 89, 90, 91, 101)],
    ['inconclusive', cycles(100, 100, 100), cycles(90, 91, 89)],
    ['worse', seven('waves', 8), seven('waves', 4)],
    ['lower', seven('loadRuns', 8), seven('loadRuns', 4)],
    ['unchanged', cycles(7, 0), cycles(7, 0)],
    ['inconclusive', cycles(100), cycles(1)],
    ['worse', seven('finalSpills', 0), seven('finalSpills', 10)],
  ])('the verdict %s', (verdict, a, b) => {
    expect(firstMetric({ a, b }).verdict).toBe(verdict);
  });

  test("Student's t is that of the published tables", () => {
    const table = { 1: 12.706, 2: 4.303, 5: 2.571, 10: 2.228, 30: 2.042, 120: 1.98, 30001: 1.96 };
    for (const [degrees, t] of Object.entries(table)) expect(criticalT(0.05, Number(degrees))).toBeCloseTo(t, 3);
  });

  test('19 helped and 1 hurt is better, though the one is hurt so much that the interval cannot tell', () => {
    const result = firstMetric({
      a: cycles(...Array(25).fill(100)),
      b: cycles(...Array(19).fill(98), 130, ...Array(5).fill(100)),
    });
    expect(result.interval[1]).toBeGreaterThan(1);
    // Of the 2^20 ways for 20 coins to fall, 2 × (1 + 20) are this uneven.
    expect(result.signTest).toBeCloseTo(42 / 2 ** 20, 12);
    expect(result.verdict).toBe('better');
    expect([signTest(0, 0), signTest(3, 3)]).toEqual([1, 1]);
    // The normal approximation: 2 × Φ(-99.5 / 50).
    expect(signTest(4900, 5100)).toBeCloseTo(0.0466, 4);
  });

  test('where the two tests contradict each other, there is no verdict', () => {
    const result = firstMetric({
      a: cycles(...Array(40).fill(1000)),
      b: cycles(...Array(30).fill(999), ...Array(10).fill(2000)),
    });
    expect(result.interval[0]).toBeGreaterThan(1);
    expect(result.signTest).toBeLessThan(0.05);
    expect(result.verdict).toBe('inconclusive');
  });

  test('the total of a mean is the mean over everything', () => {
    const a = [
      { meanLoadRun: 1, loadRuns: 9 },
      { meanLoadRun: 11, loadRuns: 1 },
    ];
    expect(firstMetric({ a, b: a }).all.before).toBe(2);
  });

  test('a function that failed on one side counts on neither', () => {
    const { stdout } = compare(runOf({ a: cycles(10, 20), b: [{ weightedCycles: 10 }, 'timed out'] }));
    expect(stdout).toMatch(/^weightedCycles +unchanged +10 +10$/m);
    expect(stdout).toContain('k1.mir under b: timed out');
  });
});

test('two runs are matched by strategy, or outright when the first has only one', () => {
  const cwd = scratch({
    old: runOf({ a: cycles(1), b: cycles(2) }),
    new: runOf({ b: cycles(3), c: cycles(4) }),
    one: runOf({ z: cycles(5) }),
  });
  const totals = (...args) =>
    JSON.parse(ms(['compare', '--json', ...args], { cwd }).stdout).comparisons.map(({ metrics: [{ all }] }) => [
      all.before,
      all.after,
    ]);
  expect(totals('old', 'new')).toEqual([[2, 3]]);
  expect(totals('old', 'new', '--baseline', 'a', '--strategy', 'c')).toEqual([[1, 4]]);
  expect(totals('one', 'new').flat()).toEqual([5, 3, 5, 4]);
  expect(totals('old', '--baseline', 'b')).toEqual([[2, 1]]);
});

test('CSV and Markdown keep awkward labels in their cells', () => {
  const run = runOf({ 'a,"1"': cycles(100), 'b|c': cycles(150) });
  expect(compare(run, '--format', 'csv').stdout.split('\n')[1]).toMatch(
    /^"a,""1""",b\|c,weightedCycles,inconclusive,1,100,150,/,
  );
  const { stdout } = compare(run, '--format', 'markdown');
  expect(stdout).toContain('### b\\|c against');
  expect(stdout).toContain('| weightedCycles | inconclusive | 100 | 150 | +50.00% | 1 | +50.00% | 0 | 1 |');
});

test.each([
  [1, cycles(100, 100), cycles(103, 99), []],
  [0, cycles(100, 100), cycles(103, 99), ['--tolerance', '1']],
  [0, cycles(100, 100), cycles(101, 90), []],
  [1, values('waves', 8), values('waves', 7), []],
  [0, values('vgprs', 8), values('vgprs', 9), []],
  [1, values('vgprs', 8), values('vgprs', 9), ['--metric', 'vgprs']],
  [1, cycles(100, 100), [{ weightedCycles: 1 }, 'crashed'], []],
])('the gate exits %i on %j against %j with %j', (status, a, b, args) => {
  expect(compare(runOf({ a, b }), '--fail-on-regression', ...args).status).toBe(status);
});

describe('sides that are not alike', () => {
  const record = {
    version: 1,
    file: 'k.ll',
    function: 'k',
    strategy: 'a',
    metrics: { clocks: 5 },
    llvm: '22.1.8',
    digests: { input: '1' },
  };
  const against = (change, ...args) =>
    ms(['compare', 'old', 'new', ...args], {
      cwd: scratch({ old: JSON.stringify(record), new: JSON.stringify({ ...record, ...change }) }),
    });

  test.each([
    ['launch', { options: { trips: [{ count: 5 }] } }, /default launch under 'old: a', and --trips 5 under 'new: a'/],
    ['inputs', { digests: { input: '2' } }, /k.ll has contents/],
    ['llvm', { llvm: '21.1.8' }, /LLVM 22.1.8 .* LLVM 21.1.8/],
    ['judge', { options: { model: 'slow.ts' } }, /the model slow.ts.*--judge/],
  ])('in their %s are refused, unless that is the experiment', (difference, change, message) => {
    expect(against(change)).toMatchObject({ status: 1, stdout: '', stderr: expect.stringMatching(message) });
    expect(against(change, '--experiment', difference).status).toBe(0);
  });

  test('in their metrics pass no gate', () => {
    const { status, stderr } = against({ metrics: { weightedCycles: 1 } }, '--fail-on-regression');
    expect([status, stderr]).toEqual([1, expect.stringContaining("'old: a' lacks weightedCycles")]);
    expect(
      against({ metrics: { clocks: 5, finalSpills: 9 } }, '--fail-on-regression', '--metric', 'clocks').status,
    ).toBe(0);
  });
});

test.each([6, 12, 17, 44, 100])('noise in %i functions gets a verdict at most 5%% of the time', (count) => {
  const runs = 4000;
  const draws = fc
    .sample(fc.noBias(fc.integer({ min: 900_000, max: 1_100_000 })), { seed: count, numRuns: 2 * count * runs })
    .values();
  const side = () => ({ clocks: draws.next().value });
  const verdicts = Array.from({ length: runs }, () => {
    const pairs = Array.from({ length: count }, () => ({ before: side(), after: side() }));
    return compareMetric(pairs, 'clocks', 0).verdict;
  });
  expect(verdicts.filter((verdict) => verdict !== 'inconclusive').length).toBeLessThanOrEqual(0.05 * runs);
});

test('a register more or less, by the toss of a coin, gets a verdict at most 5% of the time', () => {
  // Of the 8 sums of ±1 ±2 ±3, two are ±6 and two are ±4.
  expect([flipTest([1, 2, 3]), flipTest([-1, 2, 3])]).toEqual([2 / 8, 4 / 8]);
  const pair = (before, after) => ({ before: { vgprs: before }, after: { vgprs: after } });
  for (let count = 1; count <= 40; count++) {
    let chance = 0;
    for (let rises = 0, ways = 1; rises <= count; ways *= (count - rises) / ++rises) {
      const pairs = Array.from({ length: count }, (_, at) => (at < rises ? pair(8, 9) : pair(9, 8)));
      if (compareMetric(pairs, 'vgprs', 0).verdict !== 'inconclusive') chance += ways / 2 ** count;
    }
    expect(chance, `${count} functions`).toBeLessThanOrEqual(0.05);
  }
});

describe('files', () => {
  const run = runOf({ a: cycles(1, 2), b: cycles(3, 4) });

  test('a byte-order mark, CRLF, comments, blank lines, unknown keys and no last line end change nothing', () => {
    const saved = `\ufeff# main\r\n// again\r\n${run.replaceAll('}\n', ',"note":1}\r\n\r\n').trimEnd()}`;
    expect(compare(saved)).toMatchObject({ status: 0, stdout: compare(run).stdout });
  });

  test.each([
    [run.slice(0, -9), /run.jsonl:4: not a line of JSON.*--resume/],
    [run + run, /run.jsonl:5: a second record of f0 in k0.mir/],
    [run.replace('"version":1', '"version":2'), /run.jsonl:1: .*version 2.*newer ms/],
    [
      run.replace('"weightedCycles":2', '"weightedCycles":"2"'),
      /run.jsonl:2: not a batch record: metrics.weightedCycles/,
    ],
    [Buffer.from(`\ufeff${run}`, 'utf16le'), /run.jsonl:1: this is UTF-16/],
    ['null\n', /run.jsonl:1: not a batch record/],
    ['', /no records/],
    [runOf({ a: cycles(1) }), /only the strategy 'a'/],
    [runOf({ a: cycles(1), b: ['llc crashed'] }), /no function has a result under both.*llc crashed/],
  ])('bad run %# gets a message', (text, message) => {
    expect(compare(text)).toMatchObject({ status: 1, stdout: '', stderr: expect.stringMatching(message) });
  });
});

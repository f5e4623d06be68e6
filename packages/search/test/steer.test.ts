import { expect, test } from 'vitest';
import { CPU, steer } from '../src/index.js';
import { Random } from '../src/random.js';
import { Stopwatch } from '../src/tune/stopwatch.js';

const BITS = 12;

/**
 * A made-up compiler and machine on a simulated clock. A schedule is a number, of which each change flips a bit. A timing
 * has 1% of noise, and for spells of about 20 timings all are up to 15% slower.
 */
function bench(seed, timeOf) {
  const random = new Random(seed);
  const state = { now: 0, spell: 1, timed: [] };
  const codeOf = ({ steps, llvmScheduler }) => {
    const step = steps?.['pre-ra'];
    if (step === undefined) return llvmScheduler === 'default' ? 0 : 1 << (llvmScheduler.length % BITS);
    if (step.from === undefined) return step.recorded ?? 3;
    const start = typeof step.from === 'string' ? codeOf({ llvmScheduler: step.from }) : step.from;
    return start ^ (1 << (step.seed % BITS));
  };
  return {
    state,
    now: () => state.now,
    async compile(plan) {
      const given = plan.get('f') ?? { llvmScheduler: 'default' };
      const code = codeOf(given);
      const recipe = given.steps ? { steps: { 'pre-ra': { recorded: code } } } : given;
      const figures = { vgprs: 0, sgprs: 0, spills: 0, waves: undefined, cycles: 100 };
      state.now += 0.2;
      return { functions: new Map([['f', { recipe, figures, digest: `${code}` }]]), product: code };
    },
    async measure(code) {
      state.now += 0.1;
      state.timed.push(code);
      if (random.below(20) === 0) state.spell = 1 + 0.15 * random.fraction();
      return timeOf(code) * state.spell * (1 + 0.01 * random.exponential());
    },
  };
}

const seeds = (count) => [...Array(count).keys()];
const PLANTED = 0b101101001010;
const distance = (code) => [...(code ^ PLANTED).toString(2)].filter((bit) => bit === '1').length;

test('under pure noise, a gain is claimed in at most 1 run of 20', async () => {
  const results = [];
  for (const seed of seeds(200))
    results.push(
      await steer(
        bench(seed, () => 1),
        { budget: 40, seed },
      ),
    );
  expect(results.filter(({ isConfirmed }) => isConfirmed).length).toBeLessThanOrEqual(10);
  for (const { isConfirmed, product } of results) if (!isConfirmed) expect(product).toBe(0);
});

test('a planted optimum is found under noise, within the budget, and its gain is in the interval', async () => {
  const timeOf = (code) => 1 + 0.04 * distance(code);
  const results = [];
  for (const seed of seeds(20)) {
    const machine = bench(seed, timeOf);
    results.push(await steer(machine, { budget: 120, seed }));
    expect(machine.state.now).toBeLessThan(121);
  }
  const found = results.filter(({ product, isConfirmed }) => product === PLANTED && isConfirmed);
  expect(found.length).toBeGreaterThanOrEqual(17);
  const covered = found.filter(
    ({ comparison: { interval } }) => interval[0] <= 1 / timeOf(0) && 1 / timeOf(0) <= interval[1],
  );
  expect(covered.length).toBeGreaterThanOrEqual(0.8 * found.length);
});

test('where timings cost less than builds, changes are only sketched, and the winner is built in full', async () => {
  const machine = bench(3, (code) => 1 + 0.04 * distance(code));
  const finals = [];
  let sketches = 0;
  const compile = async (plan, isFinal) => {
    const build = await machine.compile(plan);
    machine.state.now += 1;
    if (isFinal) finals.push(build.product);
    return build;
  };
  const sketch = async (plan) => {
    sketches++;
    const { functions, product } = await machine.compile(plan);
    return { plan: new Map([['f', functions.get('f').recipe]]), product };
  };
  const result = await steer(
    { ...machine, compile, quick: { sketch, digestOf: String } },
    { budget: 200, profile: CPU },
  );
  expect([result.product, finals, result.functions[0].best.digest]).toEqual([PLANTED, [PLANTED], `${PLANTED}`]);
  expect(sketches).toBeGreaterThan(result.candidates / 2);
});

test('a measure without noise is soon asked only about new code', async () => {
  const machine = bench(0, () => 0);
  const measure = async (code) => (await machine.measure(code)) + distance(code);
  const { product, isConfirmed } = await steer({ ...machine, measure }, { budget: 120 });
  expect([product, isConfirmed]).toEqual([PLANTED, true]);
  // Four repeats show that it is exact, and six fresh pairs confirm the gain.
  expect(machine.state.timed.length - new Set(machine.state.timed).size).toBe(4 + 2 * 6);
});

test('a candidate whose measure fails is dropped, however fast it was', async () => {
  const failing = (code) => {
    if (code & 2) throw new Error('wrong result');
    return 1 + 0.04 * distance(code);
  };
  const { product, failures } = await steer(bench(1, failing), { budget: 120 });
  expect([product & 2, failures[0]]).toEqual([0, 'wrong result']);
  expect(distance(product)).toBeLessThan(distance(0));
});

const slowed = (machine, seconds) => async (code) => {
  machine.state.now += seconds;
  return machine.measure(code);
};

test('a slow measure gets the time that it needs, or else says what budget would do', async () => {
  async function run(budget) {
    const machine = bench(0, (code) => (code === 0 ? 2 : 1));
    return steer({ ...machine, measure: slowed(machine, 10) }, { budget, runnersUp: 2 });
  }
  expect(await run(undefined)).toMatchObject({ isConfirmed: true, neededBudget: undefined });
  const short = await run(60);
  expect(short).toMatchObject({ product: 0, timings: 1, runnersUp: [] });
  expect(await run(short.neededBudget)).toMatchObject({ isConfirmed: true, neededBudget: undefined });
});

test('slow builds leave time for the timings, and a start is among those timed', async () => {
  const machine = bench(0, (code) => (code === 7 ? 1 : 2));
  async function compile(plan) {
    machine.state.now += 10;
    return machine.compile(plan);
  }
  const starts = [new Map([['f', { steps: { 'pre-ra': { recorded: 7 } } }]])];
  const result = await steer({ ...machine, compile }, { budget: 60, starts });
  expect([result.product, result.isConfirmed, result.failures]).toEqual([7, true, []]);
  // The budget, a variation that was begun just before its end, and the final build.
  expect(machine.state.now).toBeLessThan(60 + 2 * 10.2);
});

/** Without noise. `onLast` sees each code that the last series times. */
async function exactly(onLast, options = {}) {
  const machine = bench(0, () => 0);
  let isLast = false;
  async function measure(code) {
    if (isLast) onLast(code);
    return (await machine.measure(code)) + 1 + distance(code);
  }
  const onStatus = ({ stage }) => (isLast = stage === 'confirming');
  return {
    ...(await steer({ ...machine, measure }, { budget: 120, onStatus, ...options })),
    timed: machine.state.timed,
  };
}

test.each([
  ['the plain compile loses no gain', 0, 0],
  ['the winner gives way to the next best', PLANTED, 1],
])('in the last series, one failure of %s', async (_, flaky, expected) => {
  let failures = 0;
  const result = await exactly((code) => {
    if (code === flaky && failures++ === 0) throw new Error('flaky');
  });
  expect([distance(result.product), result.isConfirmed, result.failures]).toEqual([expected, true, ['flaky']]);
});

test("an interrupted run gives the winner's own measure", async () => {
  const stop = new AbortController();
  const result = await exactly(() => stop.abort(), { signal: stop.signal });
  expect(result).toMatchObject({ product: PLANTED, isConfirmed: false, bestMeasure: 1, plainMeasure: 1 + distance(0) });
});

test('the runners-up are the next best of all that were timed', async () => {
  const { runnersUp, timed } = await exactly(() => {}, { runnersUp: 3 });
  const best = [...new Set(timed)].map(distance).sort((a, b) => a - b);
  expect(runnersUp.map(({ product }) => distance(product))).toEqual(best.slice(1, 4));
});

test('a rival that is faster than anything found is what the gain is judged against', async () => {
  const result = await steer(
    bench(2, (code) => (code === -1 ? 0.5 : 1 + 0.04 * distance(code))),
    { budget: 60, rival: -1 },
  );
  expect(result).toMatchObject({ isRivalAhead: true, isConfirmed: false });
});

test.each([
  [5, undefined],
  [6, [1, 6]],
  [9, [2, 8]],
  [20, [6, 15]],
])('the interval of the median of %i pairs is as the tables of the sign test have it', async (pairs, ranks) => {
  let calls = 0;
  const watch = new Stopwatch(async (entrant) => (entrant === 'a' ? ++calls : 1));
  const { interval } = await watch.compare('a', 'b', pairs, () => false);
  expect(interval?.map(Math.round)).toEqual(ranks);
});

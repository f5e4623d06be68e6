import { describe, expect, test } from 'vitest';
import { CPU, tune } from '../src/index.js';
import { affordable, compareFigures } from '../src/internal.js';

const PLAIN = { vgprs: 132, sgprs: 40, spills: 0, waves: 3, cycles: 1000 };

/**
 * A compiler of made-up functions. `answer(recipe, name, isFinal, aids)` gives the figures that differ from a plain compile's,
 * with `predicted` for a search. A search's recipe comes back with its settings as the recording.
 */
function mock(answer, names = ['f'], delay = () => 0) {
  const calls = [];
  const compile = async (plan, isFinal) => {
    calls.push({ plan, isFinal });
    await new Promise((resolve) => setTimeout(resolve, delay(calls.length)));
    const functions = new Map(
      names.map((name) => {
        const given = plan.get(name) ?? { llvmScheduler: 'default' };
        const settings = Object.entries(given.steps ?? {}).map(([phase, it]) => [phase, it.recorded ?? it.settings]);
        const asked = given.llvmScheduler ? given : Object.fromEntries(settings);
        const { predicted, ...figures } =
          (given.llvmScheduler !== 'default' && answer(asked, name, isFinal, given.aids)) || {};
        const steps = Object.fromEntries(settings.map(([phase, recorded]) => [phase, { recorded }]));
        return [
          name,
          {
            figures: { ...PLAIN, ...figures },
            recipe: given.llvmScheduler ? given : { ...given, steps },
            predicted,
            digest: JSON.stringify({ ...PLAIN, ...figures }),
          },
        ];
      }),
    );
    const product = new Map([...functions].map(([name, { figures }]) => [name, figures]));
    return { functions, product: isFinal ? product : undefined };
  };
  return { compile, calls };
}

describe('ranking', () => {
  const order = (goal, candidates) =>
    Object.keys(candidates).sort((a, b) =>
      compareFigures(goal, PLAIN, { ...PLAIN, ...candidates[a] }, { ...PLAIN, ...candidates[b] }),
    );
  const candidates = {
    plain: {},
    spilling: { spills: 1, waves: 8, cycles: 100 },
    fewerWaves: { waves: 2, cycles: 200 },
    faster: { cycles: 900 },
    moreWaves: { waves: 4, cycles: 2000 },
  };
  test.each([
    ['speed', 'spilling fewerWaves faster plain moreWaves'],
    ['occupancy', 'moreWaves faster plain fewerWaves spilling'],
    ['latency', 'faster plain moreWaves spilling fewerWaves'],
    [{ waves: 2 }, 'fewerWaves faster plain moreWaves spilling'],
  ])('for %j', (goal, expected) => {
    expect(order(goal, candidates).join(' ')).toBe(expected);
  });

  test('waves that the launch cannot have count for nothing', () => {
    const plain = { ...PLAIN, residentWaves: 2 };
    expect(compareFigures('occupancy', plain, { ...plain, waves: 4, cycles: 1001 }, plain)).toBeGreaterThan(0);
  });

  test('for speed, a gain that turns into a loss when the model is wrong does not count', () => {
    const plain = { ...PLAIN, longRun: [1000, 1500, 800] };
    const rank = (longRun) => Math.sign(compareFigures('speed', plain, { ...plain, cycles: 700, longRun }, plain));
    expect([rank([700, 1510, 600]), rank([700, 1600, 600])]).toEqual([-1, 1]);
  });

  test('for speed, no hot loop may get 3% slower under any doubt, however much another gains', () => {
    const loop = (...doubted) => ({ depth: 1, isInnermost: true, weight: 1, clocks: doubted[0], doubted });
    const plain = { ...PLAIN, loops: [loop(600, 600), loop(300, 400), loop(10, 10)] };
    const rank = (...loops) => Math.sign(compareFigures('speed', plain, { ...plain, cycles: 700, loops }, plain));
    expect(rank(loop(300, 300), loop(300, 411), loop(20, 20))).toBe(-1);
    expect(rank(loop(300, 300), loop(300, 413), loop(10, 10))).toBe(1);
  });

  test('a called function may not take more registers from its callers', () => {
    const callee = { ...PLAIN, waves: undefined };
    for (const goal of ['speed', 'occupancy', 'latency']) {
      expect(compareFigures(goal, callee, { ...callee, vgprs: 133, cycles: 1 }, callee)).toBeGreaterThan(0);
    }
  });
});

test('widens the margin until the allocator gives the predicted waves', async () => {
  const { compile } = mock(({ 'pre-ra': search }) => {
    if (!search) return {};
    const vgprs = 131 - search.margin;
    return { vgprs, waves: vgprs <= 128 ? 4 : 3, cycles: 1100, predicted: { vgprs: 128, waves: 4, excess: 0 } };
  });
  const { functions, product } = await tune(compile, { goal: 'occupancy' });
  expect(functions[0].best.recipe.steps['pre-ra'].recorded.margin).toBe(3);
  expect(product.get('f')).toMatchObject({ vgprs: 128, waves: 4 });
});

test('holds the allocator to the waves that a search predicted', async () => {
  const { compile } = mock(({ 'pre-ra': search }, _, __, aids) => {
    const figures = aids?.leastWaves === 4 ? { vgprs: 128, waves: 4, cycles: 800 } : { vgprs: 131 };
    return search ? { ...figures, predicted: { vgprs: 128, waves: 4, excess: 0 } } : {};
  });
  const [{ best }] = (await tune(compile, { goal: 'speed' })).functions;
  expect([best.recipe.aids, best.recipe.steps['pre-ra'].recorded.margin]).toEqual([{ leastWaves: 4 }, 0]);
});

test("LLVM's schedulers get the aids that ours do", async () => {
  const answer = ({ llvmScheduler }, _, __, aids) => ({
    cycles: llvmScheduler === 'gcn-max-ilp' ? (aids?.renumber ? 800 : 900) : 950,
  });
  const [{ best }] = (await tune(mock(answer).compile, { goal: 'speed' })).functions;
  expect(best.recipe).toEqual({ llvmScheduler: 'gcn-max-ilp', aids: { renumber: true } });
});

test('builds the next best that differ', async () => {
  const cycles = { 'gcn-max-ilp': 700, 'gcn-iterative-ilp': 700, 'gcn-max-memory-clause': 800 };
  const { compile } = mock(({ llvmScheduler }) => ({ cycles: cycles[llvmScheduler] ?? 1000 }));
  const { product, runnersUp } = await tune(compile, { goal: 'speed', runnersUp: 5 });
  expect([product, ...runnersUp.map((it) => it.product)].map((it) => it.get('f').cycles)).toEqual([700, 800, 1000]);
});

test('a start is delivered although the run is interrupted at once', async () => {
  const { compile } = mock(() => ({ cycles: 900 }));
  const starts = [new Map([['f', { llvmScheduler: 'earlier' }]])];
  const { functions } = await tune(compile, { goal: 'speed', starts, signal: { aborted: true } });
  expect(functions[0].best.recipe).toEqual({ llvmScheduler: 'earlier' });
});

test('gives the plain compile when nothing beats it', async () => {
  const { functions, product } = await tune(mock(() => ({ cycles: 1001 })).compile, { goal: 'latency' });
  expect(functions[0].best.recipe).toEqual({ llvmScheduler: 'default' });
  expect(product.get('f')).toEqual(PLAIN);
});

test('keeps the best of each function', async () => {
  const answer = (asked, name) => {
    if (name === 'f') return { cycles: asked.llvmScheduler === 'gcn-max-ilp' ? 700 : 950 };
    return { cycles: asked.llvmScheduler ? 990 : 500 };
  };
  const { product } = await tune(mock(answer, ['f', 'g']).compile, { goal: 'latency' });
  expect([product.get('f').cycles, product.get('g').cycles]).toEqual([700, 500]);
});

test('counts and drops a candidate that fails, even at the last', async () => {
  const answer = ({ llvmScheduler }, _, isFinal) => {
    if (llvmScheduler === 'gcn-iterative-ilp') throw new Error('crashed');
    if (llvmScheduler === 'gcn-max-ilp' && isFinal) throw new Error('bad machine code');
    return { cycles: { 'gcn-max-ilp': 100, 'gcn-max-memory-clause': 800 }[llvmScheduler] ?? 1000 };
  };
  const { failures, product } = await tune(mock(answer).compile, { goal: 'latency' });
  // Once as it is, and once renumbered.
  expect(failures).toEqual(['bad machine code', 'bad machine code', 'gcn-iterative-ilp: crashed']);
  expect(product.get('f').cycles).toBe(800);
});

test('drops winners that turn out worse than a plain compile when they are built together', async () => {
  const { product } = await tune(mock((_, __, isFinal) => (isFinal ? { waves: 2 } : { cycles: 900 })).compile, {
    goal: 'latency',
  });
  expect(product.get('f')).toEqual(PLAIN);
});

test('the order in which compiles end decides nothing', async () => {
  const winner = async (delay) =>
    (await tune(mock(() => ({ cycles: 900 }), ['f'], delay).compile, { goal: 'latency', effort: 4 })).functions[0].best;
  expect(await winner((call) => 20 - call)).toEqual(await winner((call) => call));
});

test('once interrupted, it tries nothing new and builds the best so far', async () => {
  const signal = { aborted: false };
  const { compile, calls } = mock(({ llvmScheduler }) => ({
    cycles: llvmScheduler ? 1000 : 900,
    predicted: { vgprs: 0, waves: 8 },
  }));
  const onProgress = ({ functions }) => {
    signal.aborted ||= functions[0].best.figures.cycles < 1000;
  };
  const { product } = await tune(compile, { goal: 'latency', signal, onProgress });
  expect(product.get('f').cycles).toBe(900);
  // The search fell short of its prediction, so more would have followed.
  expect(calls.filter(({ plan, isFinal }) => !isFinal && plan.get('f')?.steps)).toHaveLength(1);
});

test('a winner that came with its product is not built again', async () => {
  const { compile, calls } = mock(({ llvmScheduler }) => ({ cycles: llvmScheduler ? 1000 : 900 }));
  const { product } = await tune((plan) => compile(plan, true), { goal: 'latency' });
  expect(product.get('f').cycles).toBe(900);
  expect(calls.filter(({ plan }) => plan.get('f')?.steps?.['post-ra'])).toHaveLength(1);
});

test('a huge block gets one search, before allocation only, and variations by the effort', async () => {
  const stepsAt = async (effort) => {
    const { compile, calls } = mock(() => ({ cycles: 900, spills: 1, predicted: { vgprs: 0, waves: 8 } }));
    await tune(compile, { goal: 'speed', effort, profile: affordable({ ...CPU, recipes: [] }, 4000) });
    return calls.flatMap(({ plan, isFinal }) => (isFinal ? [] : (plan.get('f')?.steps ?? [])));
  };
  expect(await stepsAt(0.2)).toEqual([{ 'pre-ra': expect.anything() }]);
  // A quarter of the 4 + 14 rounds before allocation, of 4 variations each.
  expect(await stepsAt(1)).toHaveLength(1 + 4 * (1 + 3));
});

test('a plain compile that fails is an error', async () => {
  await expect(tune(() => Promise.reject(new Error('no such file')), { goal: 'latency' })).rejects.toThrow(
    'no such file',
  );
});

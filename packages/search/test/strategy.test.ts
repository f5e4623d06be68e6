import { readFileSync } from 'node:fs';
import { parseMir, printMir } from '@ms/mir';
import { checkSchedule, measure, schedule, timeline } from '@ms/scheduler';
import { builtinStrategy } from '@ms/strategies';
import { loadTarget } from '@ms/targets';
import { assertLaws } from '@ms/testing';
import { describe, expect, test } from 'vitest';
import { cpuFiles } from '../src/cpu/files.js';
import { cpuTimeModel } from '../src/cpu/pipeline.js';
import { recorder, replay, search } from '../src/index.js';
import { vary } from '../src/internal.js';
import { Random } from '../src/random.js';
import { ordersOf } from '../src/region/build-problem.js';
import { Sequence } from '../src/region/sequence.js';

const targetFor = (cpu) => loadTarget({ triple: 'amdgcn-amd-amdhsa', cpu });
const gfx90a = await targetFor('gfx90a');
const gfx942 = await targetFor('gfx942');
const example = (name) => readFileSync(new URL(`../../../examples/${name}`, import.meta.url), 'utf8');
const IR = '--- |\n  define amdgpu_kernel void @f() "amdgpu-agpr-alloc"="0" { ret void }\n...\n';
const mir = (lines) =>
  `${IR}---\nname: f\ntracksRegLiveness: true\nbody: |\n${lines.map((line) => `  ${line}\n`).join('')}...\n`;
const parse = (text) => parseMir(text, { file: 'f.mir' });
const range = (count, line) => Array.from({ length: count }, (_, i) => line(i)).flat();

function run(text, target, strategy, options) {
  const module = parse(text);
  schedule(module.functions[0], target, strategy, options);
  const result = printMir(module);
  expect(checkSchedule(parse(text).functions[0], parse(result).functions[0], target)).toEqual([]);
  return result;
}

function searched(text, target = gfx90a, options = {}) {
  const found = {};
  const strategy = search({ onReport: (report) => Object.assign(found, report) });
  const observer = recorder((recorded) => Object.assign(found, { recorded }));
  return { text: run(text, target, strategy, { ...options, observer }), ...found };
}

const load = (to, offset = 0) =>
  `%${to}:vgpr_32 = GLOBAL_LOAD_DWORD %0, ${offset}, 0, implicit $exec :: (load (s32), addrspace 1)`;
const add = (to, a, b) => `%${to}:vgpr_32 = V_ADD_U32_e32 ${a}, ${b}, implicit $exec`;
const ADDRESS = '%0:vreg_64_align2 = COPY $vgpr0_vgpr1';
const LOOP = 'S_CBRANCH_EXECNZ %bb.1, implicit $exec';

/** A loop that reads 80 copies of one value, all made before it. */
const HOISTED = mir([
  ...['bb.0:', 'liveins: $vgpr0', '%0:vgpr_32 = COPY $vgpr0', '%1:vgpr_32 = COPY %0'],
  ...range(80, (i) => `%${100 + i}:vgpr_32 = COPY %0`),
  ...['bb.1:', ...range(80, (i) => [add(1, '%1', `%${100 + i}`), add(1, '%1', `%${100 + i}`)]), LOOP],
  ...['bb.2:', 'S_ENDPGM 0, implicit %1'],
]);

const FOR_WAVES = { settings: { goal: 'occupancy' } };

test('keeps the laws of a strategy', { timeout: 120_000 }, async () => {
  await assertLaws(search(), { runs: 25, settings: { effort: 0.02 } });
});

test('keeps them under register pressure', { timeout: 120_000 }, async () => {
  await assertLaws(search(), {
    runs: 20,
    phase: 'pre-ra',
    cpus: ['gfx900'],
    settings: { goal: 'occupancy', effort: 0.1, margin: 20 },
  });
});

test('a region of two loads and their sum is proved optimal', () => {
  const lines = ['bb.0:', 'liveins: $vgpr0_vgpr1', ADDRESS, load(1), add(2, 1, '%1'), load(3, 4), add(4, '%2', '%3')];
  const { regions, text } = searched(mir([...lines, 'S_ENDPGM 0, implicit %4']));
  expect(regions).toMatchObject([{ bound: regions[0].length, isOptimal: true }]);
  expect(text).toMatch(/GLOBAL_LOAD.*\n.*GLOBAL_LOAD/);
});

test('a prefetch for the next iteration goes to the top of its loop', () => {
  const { text } = searched(
    mir([
      ...['bb.0:', 'liveins: $vgpr0_vgpr1', ADDRESS, load(1), add(2, 0, '%0.sub0')],
      ...['bb.1:', add(2, '%1', '%2'), ...range(40, () => add(2, 3, '%2')), load(1, 4), LOOP],
      ...['bb.2:', 'S_ENDPGM 0, implicit %2'],
    ]),
  );
  expect(text.split('bb.1:\n')[1].split('\n')[1]).toMatch('GLOBAL_LOAD_DWORD');
});

describe('values that were hoisted out of a loop', () => {
  test('sink into it as far as that gains waves', () => {
    const { text, start, result, recorded } = searched(HOISTED, gfx90a, FOR_WAVES);
    expect([start.registers.waves, result.registers.waves]).toEqual([5, 8]);
    expect(measure(parse(text).functions[0], gfx90a).occupancy.waves).toBe(8);
    // 81 values are live in the loop, and 8 waves allow 64.
    expect(recorded.rematerialized.length).toBeGreaterThanOrEqual(17);
    expect(recorded.rematerialized.length).toBeLessThan(30);
  });

  test('stay for speed, as the loop already keeps the vector unit busy', () => {
    expect(searched(HOISTED).recorded.rematerialized).toEqual([]);
  });

  test('stay when the LDS of the launch allows no more waves', () => {
    const timing = { lds: 16384, workgroupSize: 256 };
    const { recorded, result } = searched(HOISTED, gfx90a, { ...FOR_WAVES, timing });
    expect([recorded.rematerialized, result.registers.residentWaves]).toEqual([[], 4]);
  });

  test('are copied into it if they are read after it too', () => {
    const readAgain = HOISTED.replace(
      'bb.2:\n',
      `bb.2:\n${range(80, (i) => `  ${add(1, '%1', `%${100 + i}`)}\n`).join('')}`,
    );
    const { text, result, recorded } = searched(readAgain, gfx90a, FOR_WAVES);
    expect([result.registers.waves, measure(parse(text).functions[0], gfx90a).occupancy.waves]).toEqual([8, 8]);
    expect(recorded.copies.length).toBeGreaterThanOrEqual(17);
    expect(run(readAgain, gfx90a, replay(recorded))).toBe(text);
  });

  test('stay when the waves that are asked for need no more', () => {
    expect(searched(HOISTED, gfx90a, { settings: { waves: 5 } }).recorded.rematerialized).toEqual([]);
  });

  test('stay when the loop has a scheduling hint', () => {
    const hinted = HOISTED.replace('bb.1:', 'bb.1:\n  SCHED_BARRIER 2');
    expect(searched(hinted, gfx90a, FOR_WAVES).recorded.rematerialized).toEqual([]);
  });
});

test('nothing crosses a SCHED_BARRIER that its mask holds back', () => {
  const body = (hint) => [
    ...['bb.0:', 'liveins: $vgpr0_vgpr1', ADDRESS, load(1), add(2, 1, '%1'), ...hint, load(3, 4), add(4, '%2', '%3')],
    'S_ENDPGM 0, implicit %4',
  ];
  const isHoisted = (hint) => /%3:vgpr_32 = GLOBAL.*%2:vgpr_32 = V_ADD/s.test(searched(mir(body(hint))).text);
  expect(isHoisted([])).toBe(true);
  expect(isHoisted(['SCHED_BARRIER 4'])).toBe(false);
});

describe('on a real kernel', { timeout: 60_000 }, () => {
  const gemm = example('gemm.mir');
  const options = { settings: { effort: 0.2 } };

  test('it takes fewer clocks than any built-in', () => {
    // With misses its one wave waits for memory, whatever the order.
    const timing = { l2Hits: 1 };
    const clocksOf = (text) => measure(parse(text).functions[0], gfx942, { timing }).timing.loops[0].clocks;
    const { text, result, bound } = searched(gemm, gfx942, { ...options, timing });
    expect(bound).toBeLessThanOrEqual(result.cycles);
    for (const name of ['default', 'gcn-max-ilp', 'gcn-iterative-minreg']) {
      expect(clocksOf(text)).toBeLessThan(clocksOf(run(gemm, gfx942, builtinStrategy(name, { target: gfx942 }))));
    }
  });

  test('the same seed gives the same schedule, and another seed another', () => {
    const { text } = searched(gemm, gfx942, options);
    expect(searched(gemm, gfx942, options).text).toBe(text);
    expect(searched(gemm, gfx942, { ...options, seed: 1 }).text).not.toBe(text);
  });
});

describe.each([
  ['aarch64-linux-gnu', 'cortex-a55'],
  ['arm64-apple-macosx', 'apple-m1'],
])('on %s %s', async (triple, cpu) => {
  const target = await loadTarget({ triple, cpu });
  const dsp = example('dsp-apple-m1.mir').replaceAll('"target-cpu"="apple-m1"', '');
  const cyclesOf = (text) => measure(parse(text).functions[0], target).weightedCycles;

  test("its cycles are those of the model's timeline, and no more than any built-in's", () => {
    const { text, start, result, bound } = searched(dsp, target, { settings: { effort: 0.2 } });
    // An in-order core may also have to wait to write a result.
    if (cpu === 'apple-m1') expect(result.cycles).toBe(cyclesOf(text));
    expect(result.cycles).toBeGreaterThanOrEqual(cyclesOf(text));
    expect(bound).toBeLessThanOrEqual(result.cycles);
    expect(result.cycles).toBeLessThanOrEqual(start.cycles);
  });

  test('after any move, the running length is that of the timeline', () => {
    const check = (run) => {
      const graph = run.graph(run.regions.reduce((a, b) => (b.instrs.length > a.instrs.length ? b : a)));
      const sequence = new Sequence(ordersOf(run, graph, cpuFiles(run.code)));
      const clock = cpuTimeModel(graph, false).clockFor(sequence.order, sequence.position);
      const random = new Random(0);
      sequence.load(Int32Array.from(graph.instrs.keys()));
      clock.reset();
      for (let tries = 0; tries < 2000; tries++) {
        if (!sequence.moveAtRandom(random.below(graph.instrs.length), random.below(2) * 2 - 1, random)) continue;
        expect(clock.attempt(sequence.first, sequence.last)).toBe(timeline(graph, sequence.order).cycles);
        if (random.below(2) === 0) sequence.undo();
        else for (const each of [clock, sequence]) each.accept();
      }
    };
    run(dsp, target, { apiVersion: 1, name: 'check', stages: [{ name: 'check', start: check }] });
  });
});

test('a variation keeps the laws, and changes the order that it starts from', async () => {
  await assertLaws(vary('default'), { runs: 60, settings: { moves: 5 } });
  const varied = (moves) => run(example('gemm.mir'), gfx942, vary('default'), { settings: { moves } });
  expect(varied(3)).not.toBe(varied(0));
});

describe('replay', () => {
  const { text, recorded } = searched(HOISTED, gfx90a, FOR_WAVES);

  test('repeats a schedule, sunk values included, also from JSON', () => {
    expect(run(HOISTED, gfx90a, replay(JSON.parse(JSON.stringify(recorded))))).toBe(text);
  });

  test.each([
    ['an operand', (source) => source.replace('%1, %100', '%100, %1')],
    ['an opcode', (source) => source.replace('V_ADD_U32', 'V_SUB_U32')],
    ['an added instruction', (source) => source.replace('bb.2:', 'bb.2:\n  S_NOP 0')],
  ])('refuses a function that has changed in %s', (_, change) => {
    expect(() => run(change(HOISTED), gfx90a, replay(recorded))).toThrow("function 'f' has changed");
  });

  test('refuses an order that was tampered with', () => {
    const replaying = (order) => () => run(HOISTED, gfx90a, replay({ ...recorded, order }));
    expect(replaying(recorded.order.toReversed())).toThrow("strategy 'replay'");
    expect(replaying(recorded.order.slice(0, -1))).toThrow('does not fit');
  });
});

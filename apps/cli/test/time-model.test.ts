// What each mechanism of the model comes to. The figures are by hand, from the table of each processor.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ms, root, scratch } from './run.js';

const cwd = join(root, 'apps/cli/test/cases/timing');
const json = (words, options = { cwd }) => JSON.parse(ms([...words.split(' '), '--json'], options).stdout);
const PING_PONG = '--workgroup-size 512 --lds 160000';

test.each([
  ['exp.s --waves 1', 524],
  ['cold-branch.s --waves 1 --branch 12=1', 256],
  [`pingpong-one-loop.s ${PING_PONG}`, 540],
  [`pingpong-two-loops.s ${PING_PONG}`, 540],
  // Two loads of 1 KiB on each of 1,216 SIMDs, at 5.3 TB/s and 2.1 GHz.
  ['stream.s --l2-hits 0', 987],
  ['stream.s --l2-hits 0 --device mi325x', 872],
  ['gfx12-waitcnt.s --waves 1', 344],
  ['inv.s --mcpu gfx1201 --waves 1', 309],
  ['w64.s --mcpu gfx1100 --mattr=+wavefrontsize64 --waves 8', 8],
])('the loop of %s takes about %i clocks', (words, clocks) => {
  const [loop] = json(`time ${words}`).functions[0].loops;
  expect(Math.abs(loop.clocks / clocks - 1)).toBeLessThan(0.03);
});

test('a branch that is only assumed is named, and spans the range', () => {
  expect(ms(['time', 'cold-branch.s', '--waves', '1'], { cwd }).stdout).toMatch(
    /branch at line 12 goes the longer way/,
  );
  const [{ range, spannedBy }] = json('time cold-branch.s --waves 1').functions[0].loops;
  expect([range[0] < 1.03 * 256, range[1] > 504, spannedBy]).toEqual([true, true, 'branches']);
});

test('a loop with several entries is one loop', () => {
  const [{ loops, clocks }] = json('time many-entries.s --waves 1').functions;
  expect(loops).toHaveLength(1);
  expect(Math.abs(clocks / 720 - 1)).toBeLessThan(0.12);
  expect(ms(['report', 'many-entries.s', '-o', '-'], { cwd }).status).toBe(0);
});

test('a grid gives the waves that are there, and microseconds', () => {
  // 608 workgroups of four waves each move 2 KiB ten times: 49.8 MB at 5.3 TB/s.
  const [fn] = json('time stream.s --l2-hits 0 --grid 608').functions;
  expect(fn).toMatchObject({ waves: 2, residency: { limiter: 'grid' }, loops: [{ busiestUnit: 'bandwidth' }] });
  expect(fn.microseconds).toBeGreaterThanOrEqual(9.39);
  expect(fn.microseconds).toBeLessThan(1.4 * 9.39);
});

test.each([
  ['--mcpu gfx1100 --lds 8704 --workgroup-size 128', 14],
  ['--mcpu gfx942 --sgprs 98 --workgroup-size 256', 7],
])('with %s, %i waves are resident', (words, waves) => {
  expect(json(`occupancy ${words}`).residentWaves).toBe(waves);
});

test.each([
  ['occupancy --mcpu gfx1100 --lds 100000', /at most 65536 bytes of LDS/],
  ['time stream.s --device rx7900xtx', /rx7900xtx is a gfx1100, but the code is for gfx942/],
  ['time stream.s --device h100', /there is no device 'h100'; there are .*mi300x/],
  ['time cold-branch.s --branch 13=1', /--branch names line 13, but the branches are at 12, /],
  ['time stream.s --lds 32,768', /'32,768' is two values, which is for two files/],
  ['time stream.s --measured exp.s', /exp.s is no thread trace/],
  ['time stream.s exp.s', /they are for gfx942 and gfx950/],
])('ms %s is refused', (words, message) => {
  const { status, stderr } = ms(words.split(' '), { cwd });
  expect([status > 0, stderr]).toEqual([true, expect.stringMatching(message)]);
});

describe('versions are compared for equal work', () => {
  const MFMA = 'v_mfma_f32_32x32x8_f16 v[0:15], v[20:21], v[22:23], v[0:15]\n';
  const LOAD = 'global_load_dword v1, v[2:3], off\n';
  const kernel = (body, cpu = 'gfx942') =>
    `.amdgcn_target "amdgcn-amd-amdhsa--${cpu}"\nk:\n.L:\n${body}s_cbranch_scc1 .L\ns_endpgm\n`;
  const FILES = {
    'a/8.s': kernel(MFMA.repeat(8)),
    'a/16.s': kernel(MFMA.repeat(16)),
    'a/idle.s': kernel(MFMA.repeat(4) + 's_nop 15\n'.repeat(4)),
    'old.s': kernel(MFMA.repeat(8), 'gfx90a'),
    'one.s': kernel(LOAD),
    'four.s': kernel(LOAD.repeat(4)),
  };
  const run = (words) => json(`time ${words}`, { cwd: scratch(FILES) });

  // Each is bound by its matrix pipe, or by bandwidth, so equal work takes equal time.
  test.each([
    ['a/16.s a/8.s --workgroup-size 256,512', 'tile', 0],
    ['a/16.s a/8.s', 'products', 0],
    ['a/16.s a/8.s --trips 10,20', 'wave', 0],
    ['a/16.s a/8.s --trips 10 --grid 3040,6080', 'launch', 0],
    ['one.s four.s --trips 40,10', 'wave', 0],
    // 304 compute units at 2.1 GHz and 32 clocks each, against 104 at 1.7 GHz and 64.
    ['a/8.s old.s --device mi300x,mi210', 'wave', (2 * 304 * 2.1) / (104 * 1.7) - 1],
  ])('%s: by %s', (words, by, change) => {
    expect(run(words).comparisons).toMatchObject([{ by, change: expect.closeTo(change, 1) }]);
  });

  test('not where the trips decide and are unknown', () => {
    expect(run('one.s four.s').comparisons).toMatchObject([{ refusal: expect.stringContaining('give --trips') }]);
  });

  test('nor where one moves four times the data', () => {
    expect(run('one.s four.s --trips 10').comparisons).toMatchObject([{ refusal: expect.stringContaining('--grid') }]);
  });

  test("and a folder's are ranked, although the slowest has the fewest clocks", () => {
    const { rankings, functions } = run('a --waves 1');
    expect(rankings).toMatchObject([{ by: 'products', files: [{}, {}, { file: 'a/idle.s' }] }]);
    expect(functions.find(({ file }) => file === 'a/idle.s').clocks).toBeLessThan(functions[0].clocks);
  });
});

test('a trace is an input of time and report, and of --measured', () => {
  const rows = [
    ['ds_read_b32 v0, v1', 4],
    ['s_waitcnt lgkmcnt(0)', 196],
    ['v_mov_b64 v[2:3], 0', 4],
    ['s_cbranch_scc1 65532', 16],
  ];
  const code = [...rows, ['s_endpgm', 0]].map(([text, clocks], at) => [
    text,
    0,
    at,
    '',
    1,
    4 * at,
    clocks ? 50 : 1,
    50 * clocks,
    0,
    0,
  ]);
  const folder = scratch({
    'run/ui_output_agent_1_dispatch_1/code.json': JSON.stringify({ code }),
    'k.s': '.L:\nds_read_b32 v0, v1\nv_mov_b64 v[2:3], 0\ns_waitcnt lgkmcnt(0)\ns_cbranch_scc1 .L\ns_endpgm\n',
  });
  const within = (words) => ms(words.split(' '), { cwd: folder }).stdout;
  expect(within('time run --waves 1')).toMatch(/measured +estimated +fitted\n +220 +\d+ +\d+ +iteration/);
  expect(within('report run -o -')).toContain('"measured":[["iteration",');
  const [{ loops, lent }] = json('time k.s --mcpu gfx942 --waves 1 --measured run', { cwd: folder }).functions;
  expect([loops[0].trips, lent.byInstruction]).toEqual([50, 1]);
});

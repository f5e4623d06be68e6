import { describe, expect, test } from 'vitest';
import { ms, scratch } from './run.js';
import { functionsNamed, renamed, SMALL, SMALL_SCHEDULED, swapLines } from './small.js';

const json = (args, options) => JSON.parse(ms([...args, '--json'], options).stdout);

describe('ms check', () => {
  const check = (before, after) =>
    ms(['check', 'before.mir', '-'], { cwd: scratch({ 'before.mir': before }), input: after });

  test("accepts LLVM's schedule", () => {
    expect(check(SMALL, SMALL_SCHEDULED)).toMatchObject({ status: 0, stdout: expect.stringContaining('is a legal') });
  });

  test('names the pair that is out of order', () => {
    const { status, stderr } = check(SMALL, swapLines(SMALL, 9));
    expect(status).toBe(1);
    expect(stderr).toMatch(/^<stdin>:(9: .*\b10|10: .*\b9)\b/m);
  });

  test('notices a function that is lost or new', () => {
    const { status, stderr } = check(functionsNamed('a', 'b'), functionsNamed('a', 'c'));
    expect(status).toBe(1);
    expect(stderr).toMatch(/'b' is missing.*\n.*'c' is not in/);
  });
});

describe('ms stats', () => {
  test('measures the order in the file, or the result of a strategy', () => {
    const [given] = json(['stats', '-'], { input: SMALL }).functions;
    const [scheduled] = json(['stats', '-', '--strategy', 'default'], { input: SMALL }).functions;
    expect(given).toMatchObject({
      name: 'small',
      cpu: 'gfx900',
      instructions: 7,
      regions: [{ line: 8, instructions: 6 }],
    });
    // A load takes 80 cycles. The file's order waits for two in turn, and LLVM's for both at once.
    expect([given, scheduled].map(({ cycles }) => Math.floor(cycles / 80))).toEqual([2, 1]);
  });

  test('knows allocated code without being told, as scheduling does', () => {
    const file = 'examples/gemm-post-ra.mir';
    expect(json(['stats', file])).toEqual(json(['stats', file, '--post-ra']));
    const scheduled = (...flags) => ms(['schedule', file, ...flags]).stdout;
    expect(scheduled()).toBe(scheduled('--post-ra'));
    expect(scheduled()).not.toBe(scheduled('-passes=machine-scheduler'));
  });

  test('takes one function from several files, and says when there is none', () => {
    const cwd = scratch({ 'a.mir': functionsNamed('f', 'g'), 'b.mir': renamed(SMALL, 'h') });
    const { stdout } = ms(['stats', 'a.mir', 'b.mir', '--function', 'g'], { cwd });
    expect(stdout.match(/^\S+\.mir: .*/gm)).toEqual(['a.mir: g on gfx900, in the order of the file']);
    expect(stdout).toMatch(/^occupancy +10, limited by hardware$/m);
    expect(ms(['stats', 'a.mir', '--function', 'x'], { cwd }).stderr).toContain("no function 'x'; it has f, g");
    expect(ms(['stats', 'a.mir', 'b.mir', '--function', 'x'], { cwd }).status).toBe(1);
  });
});

describe('ms occupancy', () => {
  test('names the limiter and what to save', () => {
    // 512 registers in steps of 8: 130 is 136, which fits three times, and 128 fits four times.
    const { stdout } = ms(['occupancy', '-mcpu=gfx90a', '--vgprs', '130']);
    expect(stdout).toContain('3 waves per SIMD on gfx90a, limited by vgprs\nFor more, save 2 VGPRs.');
  });

  test('counts LDS by workgroup', () => {
    // 64 KiB holds two such workgroups, whose 8 waves share 4 SIMDs.
    const args = ['occupancy', '--mcpu', 'gfx900', '--lds', '32768', '--workgroup-size', '256'];
    expect(json(args)).toMatchObject({ waves: 2, limiter: 'lds' });
  });

  test.each([
    ['--mcpu znver3', 'not an AMDGPU processor'],
    ['--mcpu gfx900 --vgprs 257', 'at most 256 VGPRs'],
    ['--mcpu gfx900 --agprs 1', 'gfx900 has no AGPRs'],
    ['--mcpu gfx900 --workgroup-size 256,64', 'MIN,MAX'],
    ['--mcpu gfx1100 --mattr +wavefrontsize46', "unknown feature 'wavefrontsize46'"],
  ])('refuses %s', (args, message) => {
    expect(ms(['occupancy', ...args.split(' ')])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
  });
});

test('ms list shows every processor, and every mutation in it can be added', () => {
  const { strategies, mutations, processors } = json(['list']);
  expect(strategies.map(({ name }) => name)).toEqual(expect.arrayContaining(['default', 'gcn-max-ilp', 'search']));
  expect(ms(['list', 'processors']).stdout.split(/\s+/)).toEqual(
    expect.arrayContaining(processors.map(({ name }) => name)),
  );
  const all = mutations.flatMap(({ name }) => ['--mutation', name]);
  expect(all).toContain('load-cluster');
  expect(ms(['schedule', '-', '--verify', ...all], { input: SMALL })).toMatchObject({ status: 0, stderr: '' });
});

test("ms list --strategy shows what it is made of, and llc's flags for its options map onto them", () => {
  const { name, stages, mutations, options } = json(['list', '--strategy', 'default']);
  expect([name, stages.length]).toEqual(['gcn-max-occupancy', 4]);
  expect(mutations).toContain('load-cluster');
  expect(options['metric-bias'].default).toBe(10);

  const flags = [
    '-amdgpu-sched-strategy=max-occupancy',
    '-amdgpu-disable-unclustered-high-rp-reschedule',
    '-amdgpu-disable-clustered-low-occupancy-reschedule=0',
    '-amdgpu-schedule-metric-bias=100',
    '-amdgpu-schedule-relaxed-occupancy=false',
    '-amdgpu-use-amdgpu-trackers=1',
  ];
  const { stdout } = ms(['batch', 'k.mir', ...flags], { cwd: scratch({ 'k.mir': SMALL }) });
  expect(JSON.parse(stdout).strategy).toBe(
    'gcn-max-occupancy unclustered-stage=false clustered-stage=true metric-bias=100 relaxed-occupancy=false gcn-trackers=true',
  );
});

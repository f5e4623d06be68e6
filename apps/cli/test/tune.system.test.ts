import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { describe, expect, test, vi } from 'vitest';
import { eventually, processesWith } from './processes.js';
import { bin, ms, scratch } from './run.js';

vi.setConfig({ testTimeout: 180_000 });

/** Sums values that are each loaded from an address that the one before it gave, 3 chains side by side. */
function kernel(name, length) {
  const lines = [];
  for (const chain of ['a', 'b', 'c']) {
    lines.push(`%${chain}0 = add i32 %id, ${chain.charCodeAt(0)}`);
    for (let i = 0; i < length; i++) {
      lines.push(`%p${chain}${i} = getelementptr i32, ptr addrspace(1) %in, i32 %${chain}${i}`);
      lines.push(`%${chain}${i + 1} = load i32, ptr addrspace(1) %p${chain}${i}`);
    }
  }
  return `define amdgpu_kernel void @${name}(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  ${lines.join('\n  ')}
  %ab = mul i32 %a${length}, %b${length}
  %abc = xor i32 %ab, %c${length}
  store i32 %abc, ptr addrspace(1) %out
  ret void
}
`;
}

const MODULE = `target triple = "amdgcn-amd-amdhsa"\n${kernel('first', 3)}${kernel('second', 5)}`;

function setUp() {
  const cwd = scratch({ 'k.ll': MODULE });
  return {
    cwd,
    run: (...args) => ms(args, { cwd }),
    tune: (...args) => ms(['tune', 'k.ll', '--mcpu', 'gfx90a', ...args], { cwd }),
    read: (name) => readFileSync(join(cwd, name), 'latin1'),
  };
}

test('tunes each function, saves the result, and repeats it only while the functions are the same', () => {
  const { cwd, run, tune, read } = setUp();
  const { stdout, status } = tune('--goal', 'latency', '-o', 'tuned.o', '--save', 'k.json', '--json');
  expect(status).toBe(0);
  const { functions, failures } = JSON.parse(stdout);
  expect(failures).toEqual([]);
  expect(functions.map(({ name }) => name)).toEqual(['first', 'second']);
  for (const { llc, ms: ours } of functions) expect(ours.cycles).toBeLessThanOrEqual(llc.cycles);
  expect(functions.map(({ scheduler }) => scheduler)).toContain('search');

  expect(run('compile', 'k.ll', '--schedule', 'k.json', '-o', 'again.o').status).toBe(0);
  expect(read('again.o')).toBe(read('tuned.o'));
  expect(tune('--goal', 'latency', '-o', 'serial.o', '--jobs', '1').status).toBe(0);
  expect(read('serial.o')).toBe(read('tuned.o'));

  expect(run('compile', 'k.ll', '--schedule', 'k.json', '--mcpu', 'gfx900', '--strict').stderr).toMatch(
    'is for gfx90a, not gfx900',
  );
  writeFileSync(join(cwd, 'k.ll'), MODULE.replace('xor i32 %ab, %c5', 'or i32 %ab, %c5'));
  const changed = run('compile', 'k.ll', '--schedule', 'k.json', '-o', 'changed.o', '--strict');
  expect([changed.status, existsSync(join(cwd, 'changed.o'))]).toEqual([1, false]);
  expect(changed.stderr).toMatch("function 'second' has changed since k.json was saved");
  expect(run('compile', 'k.ll', '--schedule', 'k.json', '-o', 'changed.o')).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/^ms: warning: function 'second' has changed.*\n$/),
  });
});

describe('a loop of LDS reads and MFMAs', () => {
  /** It leaves one wave on a SIMD, which nothing else covers for. */
  const LAUNCH = ['--lds', '100000'];

  function compiled() {
    const cwd = scratch();
    const source = fileURLToPath(new URL('cases/lds-mfma.cl', import.meta.url));
    const flags = ['-target', 'amdgcn-amd-amdhsa', '-mcpu=gfx950', '-nogpulib', '-O2', '-S'];
    execFileSync('clang-22', [...flags, '-emit-llvm', source, '-o', 'k.ll'], { cwd, timeout: 60_000, stdio: 'ignore' });
    const run = (...args) => ms([...args, ...LAUNCH], { cwd });
    return { cwd, run, read: (name) => readFileSync(join(cwd, name), 'latin1') };
  }

  test('has its reads spread among the MFMAs, and then stands as a baseline', () => {
    const { cwd, run, read } = compiled();
    const tuned = run('tune', 'k.ll', '-o', 'k.s', '--top', '3', '--save', 'k.json', '--effort', '0.5', '--json');
    const [{ llc, ms: ours }] = JSON.parse(tuned.stdout).functions;
    expect(ours.loops[0].clocks).toBeLessThan(0.9 * llc.loops[0].clocks);
    expect(JSON.parse(run('time', 'k.s', '--function', 'k', '--json').stdout).functions[0].clocks).toBe(ours.cycles);
    const kinds = read('k.s')
      .split('-- End function')[0]
      .match(/ds_read|v_mfma/g)
      .map((name) => name[0])
      .join('');
    expect(kinds).not.toMatch('d'.repeat(9));

    expect(new Set(['k.s', 'k.1.s', 'k.2.s', 'k.3.s'].map(read)).size).toBe(3);
    expect(read('k.1.s')).toBe(read('k.s'));
    expect(run('compile', 'k.ll', '--schedule', 'k.json', '-o', 'again.s').status).toBe(0);
    expect(read('again.s')).toBe(read('k.s'));

    const again = run('tune', 'k.ll', '-o', 'kept.s', '--baseline', 'k.s', '--effort', '0.0001', '--json');
    expect(JSON.parse(again.stdout).functions[0]).toMatchObject({
      scheduler: 'search',
      baseline: { cycles: ours.cycles },
    });

    writeFileSync(join(cwd, 'other.s'), read('k.s').replace(/\.size: +4/, '.size: 8'));
    const refused = run('tune', 'k.ll', '-o', 'none.s', '--baseline', 'other.s');
    expect([refused.status, existsSync(join(cwd, 'none.s'))]).toEqual([1, false]);
    expect(refused.stderr).toMatch("other.s is no baseline for k.ll: argument 3 of its 'k' is 8 bytes at 16");
  });

  test('is held back by a hint only until that is set aside', () => {
    const { cwd, run, read } = compiled();
    const fenced = read('k.ll').replace(
      /^.*= tail call .* @llvm.amdgcn.mfma.*\n/gm,
      '  call void @llvm.amdgcn.sched.barrier(i32 0)\n$&',
    );
    writeFileSync(join(cwd, 'k.ll'), fenced);
    const tune = (...flags) =>
      JSON.parse(run('tune', 'k.ll', '-o', 'k.s', '--effort', '0.2', '--json', ...flags).stdout).functions[0];
    const [bound, free] = [tune(), tune('--ignore-hints', '--save', 'k.json')];
    expect([bound.aids?.dropHints, free.aids.dropHints]).toEqual([undefined, true]);
    expect(free.ms.cycles).toBeLessThan(bound.ms.cycles);
    expect(run('compile', 'k.ll', '--schedule', 'k.json', '-o', 'again.s').status).toBe(0);
    expect(read('again.s')).toBe(read('k.s'));
  });
});

test('moves accumulators out of AGPRs where the loop has to copy them', () => {
  const cwd = scratch({
    'k.ll': `target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, <4 x half> %a, float %scale, i32 %n) "amdgpu-flat-work-group-size"="256,256" {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %sum = phi <4 x float> [zeroinitializer, %entry], [%scaled, %loop]
  %product = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %a, <4 x half> %a, <4 x float> %sum, i32 0, i32 0, i32 0)
  %scaled = fmul <4 x float> %product, %product
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  store <4 x float> %scaled, ptr addrspace(1) %out
  ret void
}`,
  });
  const run = (...args) => ms([...args, 'k.ll', '--mcpu', 'gfx942'], { cwd }).stdout;
  expect(run('compile')).toMatch('v_accvgpr_read');
  const tuned = run('tune', '--effort', '0.1', '--save', 'k.json');
  expect(tuned).toMatch(/v_mfma\w+ v/);
  expect(tuned).not.toMatch('v_accvgpr');
  expect(run('compile', '--schedule', 'k.json')).toBe(tuned);
});

test('--measure ranks by what the command prints', () => {
  const { tune, read } = setUp();
  const measure = 'echo "took $(wc -c < {} | tee -a sizes) ms"';
  const { stdout } = tune('-o', 'k.s', '--json', '--effort', '0.1', '--budget', '15', '--measure', measure);
  const sizes = read('sizes').trim().split('\n').map(Number);
  expect(new Set(sizes).size).toBeGreaterThan(1);
  expect([JSON.parse(stdout).functions[0].ms.measured, read('k.s').length]).toEqual(Array(2).fill(Math.min(...sizes)));
  expect(tune('--measure', 'echo oops >&2; exit 3 # {}').stderr).toBe(
    'ms: error: the --measure command failed: oops\n',
  );
});

test('tunes for an in-order CPU, and goes on from what it saved', () => {
  const cwd = scratch();
  const source = fileURLToPath(new URL('../../../tooling/cpu-kernels/kernels/curve25519.c', import.meta.url));
  const flags = ['--target=aarch64-linux-gnu', '-mcpu=cortex-a55', '-O2', '-S', '-emit-llvm'];
  execFileSync('clang-22', [...flags, source, '-o', 'k.ll'], { cwd, timeout: 60_000 });
  const tune = (...args) => JSON.parse(ms(['tune', 'k.ll', '--json', ...args], { cwd }).stdout).functions[0];
  const first = tune('-o', 'k.s', '--save', 'k.json', '--effort', '0.1');
  expect(first.ms.cycles).toBeLessThan(first.llc.cycles);
  expect(tune('-o', 'again.s', '--start', 'k.json', '--effort', '0.001').ms.cycles).toBeLessThanOrEqual(
    first.ms.cycles,
  );
  expect(ms(['tune', 'k.ll', '--waves', '2'], { cwd }).stderr).toMatch('--waves is for AMD GPUs');
});

test('a candidate for which the --measure command fails is kept, and no gain is claimed', () => {
  const { cwd, read } = setUp();
  const env = { ...process.env, TMPDIR: scratch() };
  const measure = '[ -e plain ] || cp {} plain; cmp -s {} plain && echo 1';
  const args = ['tune', 'k.ll', '--mcpu', 'gfx90a', '-o', 'k.s', '--budget', '10', '--measure', measure];
  const { stdout } = ms([...args, '--effort', '0.1'], { cwd, env });
  expect([read('k.s'), stdout]).toEqual([read('plain'), expect.stringContaining('No gain is confirmed')]);
  expect(readFileSync(/dropped: (.*) is kept/.exec(stdout)[1], 'latin1')).toMatch('s_endpgm');
});

test('a --measure command that runs out of time leaves no process and no file', async () => {
  const { cwd } = setUp();
  const TMPDIR = scratch();
  const args = ['tune', 'k.ll', '--mcpu', 'gfx90a', '--timeout', '5', '--measure', 'tail -f {} | cat'];
  const { stderr } = ms(args, { cwd, env: { ...process.env, TMPDIR }, timeout: 90_000 });
  expect([stderr, readdirSync(TMPDIR)]).toEqual([expect.stringContaining('ran out of time'), []]);
  await eventually(() => processesWith(TMPDIR).length === 0);
});

test('a run that confirms nothing keeps the schedule that it began with', () => {
  const { tune, read } = setUp();
  tune('-o', 'k.s', '--save', 'k.json', '--effort', '0.05');
  const saved = read('k.json');
  expect(saved).toContain('preRa');
  const flags = ['--start', 'k.json', '--save', 'k.json', '--budget', '1', '--effort', '0.01'];
  expect(tune('-o', 'k.s', ...flags, '--measure', 'echo 1 # {}').stderr).toContain('k.json is kept');
  expect(read('k.json')).toBe(saved);
});

test('searches functions whatever their names', () => {
  const names = ['"caf\\C3\\A9"', '"\\01raw"', '"it\'s \\22x\\22=y"'];
  const cwd = scratch({
    'k.ll': `target triple = "amdgcn-amd-amdhsa"\n${names.map((name) => kernel(name, 5)).join('')}`,
  });
  const { stdout } = ms(['tune', 'k.ll', '--mcpu', 'gfx90a', '--goal', 'latency', '-o', 'k.s', '--json'], { cwd });
  expect(JSON.parse(stdout).functions).toMatchObject(
    ['café', 'raw', 'it\'s "x"=y'].map((name) => ({ name, scheduler: 'search' })),
  );
});

test('--waves says how close it came', () => {
  expect(setUp().tune('-o', 'k.s', '--waves', '9', '--effort', '0.1').stdout).toMatch(
    'first: asked for 9 waves without spills, and reached 8: gfx90a holds at most 8.',
  );
});

test.each([
  ['SIGINT', [130, null]],
  ['SIGTERM', [143, null]],
  ['SIGHUP', [null, 'SIGHUP']],
])('%s keeps the best so far, also when it comes twice, and leaves no other file', async (signal, status) => {
  const { cwd, read } = setUp();
  const TMPDIR = scratch();
  // The plain compile is measured at once, and the next candidate never.
  const measure = 'if [ -e first ]; then touch second; exec sleep 100; fi; touch first; echo 1 # {}';
  const args = [bin, 'tune', 'k.ll', '--mcpu', 'gfx90a', '-o', 'k.s', '--effort', '0.01', '--measure', measure];
  const child = spawn(process.execPath, args, {
    cwd,
    env: { ...process.env, TMPDIR },
    stdio: 'ignore',
    detached: true,
  });
  const exit = once(child, 'exit');
  while (!existsSync(join(cwd, 'second')) && child.exitCode === null) await setTimeout(50);
  // As `timeout` does: to the program, and then to its group.
  child.kill(signal);
  process.kill(-child.pid, signal);
  expect([await exit, readdirSync(TMPDIR)]).toEqual([status, []]);
  expect(read('k.s')).toMatch('s_endpgm');
});

test('a start for which the measure fails is not replaced', () => {
  const { cwd, read } = setUp();
  const env = { ...process.env, TMPDIR: scratch() };
  const tune = (...args) => ms(['tune', 'k.ll', '--mcpu', 'gfx90a', ...args], { cwd, env });
  const flags = ['--save', 'k.json', '--budget', '10', '--effort', '0.01', '--measure'];
  const plainIsSlow = '[ -e plain ] || cp {} plain; if cmp -s {} plain; then echo 2; else echo 1; fi';
  tune('-o', 'start.s', ...flags, plainIsSlow);
  const before = read('k.json');
  const { stdout, stderr } = tune(
    '-o',
    'k.s',
    '--start',
    'k.json',
    ...flags,
    `cmp -s {} start.s && exit 1; ${plainIsSlow}`,
  );
  expect([stdout, stderr]).toEqual([
    expect.stringContaining('gain is confirmed.'),
    expect.stringContaining('k.json.new'),
  ]);
  expect(read('k.json')).toBe(before);
  expect(read('k.json.new')).not.toBe(before);
});

test('a timing that hangs leaves the budget to the others', () => {
  const { cwd } = setUp();
  const measure = `echo >> runs; [ $(wc -l < runs) = 2 ] && sleep 100
    [ -e plain ] || cp {} plain; if cmp -s {} plain; then echo 2; else echo 1; fi`;
  const args = ['tune', 'k.ll', '--mcpu', 'gfx90a', '-o', 'k.s', '--budget', '15', '--effort', '0.01', '--json'];
  const { stdout } = ms([...args, '--measure', measure], { cwd, env: { ...process.env, TMPDIR: scratch() } });
  expect(JSON.parse(stdout)).toMatchObject({
    failures: [expect.stringContaining('ran out of time')],
    measurement: { confirmed: true },
  });
});

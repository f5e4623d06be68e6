import { execFile, execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { cacheDirectory } from '@ms/llvm/internal';
import { describe, expect, test, vi } from 'vitest';
import { eventually, processesWith } from './processes.js';
import { ms, root, scratch } from './run.js';

vi.setConfig({ testTimeout: 120_000 });

const cases = join(root, 'apps/cli/test/cases');
const dsp = join(root, 'examples/kernels/dsp.c');
const X86 = ['--target=x86_64-linux-gnu', '-march=znver3', '-O2'];
const HIP = [
  '-x',
  'hip',
  '--offload-arch=gfx942',
  '-nogpuinc',
  '-nogpulib',
  '-O3',
  '-cuid=1',
  join(root, 'examples/one.hip'),
];

function flagsFor(args = [], options = {}) {
  const { stdout, stderr } = ms(['compile', '--clang-flags', '--idle', '10', ...args], options);
  expect(stderr).toBe('');
  return stdout.trim().split(/\s+/);
}

function clang(...args) {
  const output = join(scratch(), 'out.o');
  const { status, stderr } = spawnSync('clang-22', [...args.flat(), '-o', output], {
    encoding: 'utf8',
    timeout: 90_000,
  });
  return { status, stderr, path: output, output: existsSync(output) ? readFileSync(output, 'latin1') : undefined };
}

const instructions = ({ output }) => output.match(/^\t[a-z].*/gm);
const disassembly = ({ path }) =>
  execFileSync('llvm-objdump-22', ['-d', '-'], { input: readFileSync(path), encoding: 'utf8' });

describe('whatever clang emits', () => {
  const [usual, random] = [flagsFor(), flagsFor(['--strategy', 'random', '--post-ra-strategy', 'random', '--verify'])];
  const features = join(cases, 'features.cpp');

  test.each([
    ['call-site information', ['-g', join(cases, 'call-sites.c')]],
    ['a catch', [join(cases, 'catch.cpp')]],
    ['coroutines and odd names, with debug information', ['-g', features]],
    ['sanitizers', ['-g', '-fsanitize=address,undefined', '-fsanitize-coverage=trace-pc-guard', features]],
    ['profiling', ['-fprofile-instr-generate', '-fcoverage-mapping', '-pg', features]],
    // clang's own objects with these differ from run to run.
    ['pseudo probes', ['-fpseudo-probe-for-profiling', '-S', features]],
    ['hardening', ['-mretpoline', '-fstack-protector-all', '-fstack-clash-protection', '-fsanitize=kcfi', features]],
    ['AArch64', ['--target=aarch64-linux-gnu', '-mcpu=cortex-a55', '-mbranch-protection=standard', '-g', features]],
  ])("%s: clang's own object by default, and a valid one at random", (name, source) => {
    const args = [
      name === 'AArch64' ? '-O2' : X86,
      source.at(-1).endsWith('.c') ? [] : ['-std=c++20', '-w'],
      '-c',
      source,
    ];
    const ours = clang(...args, usual);
    expect(ours.stderr).toBe('');
    expect(ours.output === clang(...args).output).toBe(true);
    expect(clang(...args, random)).toMatchObject({ status: 0, stderr: '' });
  });

  test.each([
    ['-O0', ['-O0'], 'no pre-ra scheduler to replace'],
    ['an unknown target', ['--target=powerpc64le-linux-gnu', '-O2'], "does not know the processor 'ppc64le'"],
    ['-flto without --lto', [...X86, '-flto'], 'add --lto'],
  ])('%s goes on under LLVM with one warning, or with --strict fails', (_, args, message) => {
    const { stderr, output } = clang(args, '-c', dsp, usual);
    expect(stderr).toMatch(new RegExp(`^ms: warning: .*${message}.*\\n$`));
    expect(output === clang(args, '-c', dsp).output).toBe(true);
    const strict = clang(args, '-c', dsp, flagsFor(['--strict']));
    expect(strict).toMatchObject({ status: 1, output: undefined, stderr: expect.stringContaining(message) });
  });
});

describe('the flags', () => {
  const random = flagsFor(['--strategy', 'random']);

  test('put our order into the code', () => {
    const ours = clang(X86, '-S', dsp, flagsFor(['--strategy', 'source']));
    expect(instructions(ours)).toEqual(instructions(clang(X86, '-S', dsp, '-mllvm=-enable-misched=false')));
    expect(instructions(ours)).not.toEqual(instructions(clang(X86, '-S', dsp)));
  });

  test('give the same code when many compiles share the server', async () => {
    const compile = () => promisify(execFile)('clang-22', [...X86, '-S', dsp, '-o', '-', ...random]);
    const { stdout } = await compile();
    for (const other of await Promise.all(Array.from({ length: 6 }, compile))) expect(other.stdout).toBe(stdout);
  });

  test('do no harm where clang preprocesses, assembles or links', () => {
    const folder = scratch({ 'main.c': 'int main(void) { return 0; }', 'start.S': 'nop' });
    const object = clang(X86, '-c', join(folder, 'main.c')).path;
    for (const args of [['-E', dsp], ['-c', join(folder, 'start.S')], [object]]) {
      expect(clang('-Werror', random, args)).toMatchObject({ status: 0, stderr: '' });
    }
  });

  test('work with a space in the path of the cache', () => {
    const cache = join(scratch(), 'my cache'.repeat(15));
    mkdirSync(join(cache, 'ms'), { recursive: true });
    symlinkSync(join(cacheDirectory(), 'plugins'), join(cache, 'ms/plugins'));
    const flags = flagsFor(['--strategy', 'random'], { env: { ...process.env, XDG_CACHE_HOME: cache } });
    expect(clang(X86, '-S', dsp, flags).output).toBe(clang(X86, '-S', dsp, random).output);
  });

  test("schedule HIP's device code and not its host code", () => {
    const whole = clang(HIP, '-c', flagsFor(['--strategy', 'gcn-max-ilp']));
    expect(whole).toMatchObject({ status: 0, stderr: '' });
    const [ours, plain] = [random, []].map((flags) => clang(HIP, '-c', flags));
    expect(disassembly(ours)).toBe(disassembly(plain));
    const device = clang(HIP, '-c', '--cuda-device-only', '--no-gpu-bundle-output', random).output;
    expect([ours.output.includes(device), plain.output.includes(device)]).toEqual([true, false]);
  });

  test("reach HIP's device linker under -fgpu-rdc", () => {
    const link = (flags) => {
      const object = clang(HIP, '-fgpu-rdc', '-c', flags);
      expect(object.stderr).toBe('');
      const args = ['--hip-link', '-fgpu-rdc', '--offload-arch=gfx942', '-nogpulib', '-O3', '--cuda-device-only'];
      return disassembly(clang(args, '--no-gpu-bundle-output', object.path, flags));
    };
    const plain = link([]);
    expect(link(flagsFor())).toBe(plain);
    expect(link(random)).not.toBe(plain);
  });

  test.each(['-flto', '-flto=thin'])('reach lld under %s with --lto', (lto) => {
    const link = (flags) => {
      const library = clang(X86, lto, '-fuse-ld=lld', '-shared', '-fPIC', dsp, join(cases, 'call-sites.c'), flags);
      expect(library.stderr).toBe('');
      return disassembly(library);
    };
    const plain = link([]);
    expect(link(flagsFor(['--lto']))).toBe(plain);
    expect(link(flagsFor(['--lto', '--strategy', 'random']))).not.toBe(plain);
  });
});

test('a folder of saved schedules serves the kernels that are as they were tuned, and leaves the rest to LLVM', () => {
  const cwd = scratch({ 'saved/notes.txt': '' });
  const device = [...HIP, '--cuda-device-only', '--no-gpu-bundle-output'];
  const flags = flagsFor(['--schedule', 'saved'], { cwd });
  const plain = instructions(clang(device, '-S'));
  expect(instructions(clang(device, '-S', flags))).toEqual(plain);

  // Whatever is not the plain code counts as faster.
  const bitcode = clang(device, '-c', '-emit-llvm').path;
  execFileSync('llc-22', ['-mcpu=gfx942', '-O3', bitcode, '-o', 'plain.s'], { cwd });
  const measure = ['--measure', 'if cmp -s {} plain.s; then echo 2; else echo 1; fi', '--effort', '0.2'];
  expect(ms(['tune', bitcode, ...measure, '--save', 'saved/k.json', '-o', 'k.s', '--', '-O3'], { cwd }).status).toBe(0);
  const tuned = instructions({ output: readFileSync(join(cwd, 'k.s'), 'utf8') });
  expect(tuned).not.toEqual(plain);
  expect(instructions(clang(device, '-S', flags))).toEqual(tuned);
  expect(clang(HIP, '-c', flags)).toMatchObject({ status: 0, stderr: '' });
  const { stdout } = ms(['compile', bitcode, '--schedule', 'saved', '--verify', '--', '-O3'], { cwd });
  expect(instructions({ output: stdout })).toEqual(tuned);

  const changed = [device, '-S', '-ffp-contract=off'];
  const { stderr, output } = clang(...changed, flags);
  expect(stderr).toMatch(/^ms: warning: function '_Z1kPfPKf' has changed since saved.k.json was saved.*\n$/);
  expect(output).toBe(clang(...changed).output);
  expect(clang(...changed, flagsFor(['--schedule', 'saved', '--strict'], { cwd })).status).toBe(1);

  writeFileSync(join(cwd, 'saved/k.json'), '{');
  expect(clang(device, '-S', flags)).toMatchObject({ status: 1, stderr: expect.stringContaining('saved/k.json') });
});

describe('the server', () => {
  /** A strategy that runs `body`, from a file that it imports, for each function. */
  function setUp(body, ...args) {
    const hook = (text) => `import fs from 'node:fs'; export default () => { ${text} };`;
    const cwd = scratch({
      'mine.mjs': `import hook from './hook.mjs';
        export default { apiVersion: 1, name: 'mine', stages: [{ name: 'hook', start: () => void hook() }] };`,
      'hook.mjs': hook(body),
    });
    const flags = flagsFor(['--strategy', './mine.mjs', ...args], { cwd });
    return {
      cwd,
      flags,
      compile: () => clang(X86, '-S', dsp, flags),
      edit: (text) => writeFileSync(join(cwd, 'hook.mjs'), hook(text)),
      servers: () => processesWith(`"folder":"${cwd}"`),
    };
  }

  test('serves one compile after another, privately, until a plug-in changes', () => {
    const { compile, edit, flags } = setUp('console.log(process.pid)');
    const [first, second] = [compile(), compile()];
    expect(first.stderr).toMatch(/^\d+\n/);
    expect(second.stderr).toBe(first.stderr);
    const folder = dirname(flags.find((flag) => flag.startsWith('-fpass-plugin=')).split('=')[1]);
    expect([readdirSync(folder).some((name) => name.startsWith('socket')), statSync(folder).mode & 0o777]).toEqual([
      true,
      0o700,
    ]);
    edit("throw new Error('the new code')");
    expect(compile()).toMatchObject({ status: 1, output: undefined, stderr: expect.stringContaining('the new code') });
  });

  test('is replaced when it dies in the middle of a compile', () => {
    const die = "process.kill(process.pid, 'SIGKILL')";
    const { compile, cwd, edit } = setUp(`if (!fs.existsSync('died')) { fs.writeFileSync('died', ''); ${die}; }`);
    expect(compile()).toMatchObject({ status: 0, stderr: '' });
    expect(existsSync(join(cwd, 'died'))).toBe(true);
    edit(die);
    expect(compile()).toMatchObject({ status: 1, stderr: expect.stringContaining('ended without an answer') });
  });

  test('ends when idle', async () => {
    const { compile, servers } = setUp('', '--idle', '1');
    expect(compile().status).toBe(0);
    await eventually(() => servers().length === 0);
  });

  test('stops a strategy after --timeout', () => {
    const { compile } = setUp('for (;;);', '--timeout', '2');
    expect(compile()).toMatchObject({ status: 1, output: undefined, stderr: expect.stringContaining('timed out') });
  });

  test('ends after its clang is killed, although a strategy never returns', async () => {
    const { flags, cwd, servers } = setUp("fs.writeFileSync('looping', ''); for (;;);", '--idle', '600');
    const compile = spawn('clang-22', [...X86, '-S', dsp, ...flags], { cwd });
    await eventually(() => existsSync(join(cwd, 'looping')));
    expect(servers()).toHaveLength(1);
    compile.kill('SIGKILL');
    await once(compile, 'close');
    await eventually(() => servers().length === 0);
  });
});

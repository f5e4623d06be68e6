import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ms, root, scratch } from './run.js';

const cases = join(root, 'apps/cli/test/cases');
const gemm = join(root, 'examples/gemm.ll');
const llc = (...args) => execFileSync('llc-22', ['-mcpu=gfx942', ...args, '-o', '-'], { encoding: 'utf8' });
const instructions = (assembly) => assembly.match(/^\t[a-z].*/gm);

describe('ms compile', () => {
  test('with the order kept, gives what llc gives without its scheduler', () => {
    const { stdout, status } = ms(['compile', gemm, '--strategy', 'source']);
    expect(status).toBe(0);
    expect(instructions(stdout)).toEqual(instructions(llc(gemm, '-enable-misched=false')));
  });

  test.each([
    ['default', []],
    ['gcn-max-ilp', ['-misched=gcn-max-ilp']],
    ['llc:gcn-max-memory-clause', ['-misched=gcn-max-memory-clause']],
  ])("with %s, gives llc's own code", (strategy, flags) => {
    expect(ms(['compile', gemm, '--strategy', strategy, '--no-compare']).stdout).toBe(llc(gemm, ...flags));
  });

  test("after allocation, gives llc's own code", () => {
    expect(ms(['compile', gemm, '--post-ra']).stdout).toBe(llc(gemm));
  });

  test('reads IR with a byte-order mark as it does without', () => {
    const cwd = scratch({ 'k.ll': `\ufeff${readFileSync(gemm, 'utf8')}`, 'bad.ll': '\ufeff\nnonsense' });
    expect(ms(['compile', 'k.ll', '--post-ra'], { cwd }).stdout).toBe(llc(gemm));
    expect(ms(['stats', 'bad.ll'], { cwd }).stderr).toContain('bad.ll:2:');
  });

  test("reports the figures of the object's metadata, and of a plain compile", () => {
    const folder = scratch();
    const [bitcode, object] = [join(folder, 'k.bc'), join(folder, 'k.o')];
    execFileSync('llvm-as-22', [gemm, '-o', bitcode]);
    const args = ['compile', bitcode, '--strategy', 'random', '--post-ra-strategy', 'random', '--verify'];
    const [figures] = JSON.parse(ms([...args, '-o', object, '--json']).stdout).functions;
    const notes = execFileSync('llvm-readelf-22', ['--notes', object], { encoding: 'utf8' });
    expect(notes).toContain('amdgcn-amd-amdhsa--gfx942');
    expect(notes).toMatch(new RegExp(`\\.vgpr_count: +${figures.ms.vgprs}\\n`));
    expect(notes).toMatch(new RegExp(`\\.vgpr_spill_count: +${figures.ms.spills}\\n`));
    expect(llc(gemm)).toContain(`; TotalNumVgprs: ${figures.llc.vgprs}\n`);
  });

  test.each([[[]], [['--no-compare']]])("makes llc's object of code that catches, with %j", (flags) => {
    const cwd = scratch();
    execFileSync('clang-22', ['-O2', '-march=znver3', '-S', '-emit-llvm', join(cases, 'catch.cpp')], { cwd });
    execFileSync('llc-22', ['-mcpu=znver3', '-relocation-model=pic', '-filetype=obj', 'catch.ll', '-o', 'llc.o'], {
      cwd,
    });
    expect(ms(['compile', 'catch.ll', '-o', 'ms.o', ...flags], { cwd }).stderr).toBe('');
    expect(readFileSync(join(cwd, 'ms.o'))).toEqual(readFileSync(join(cwd, 'llc.o')));
  });

  test.each(['k.llir', 'K.LL', 'k.txt', 'k'])('takes IR named %s', (name) => {
    const cwd = scratch({ [name]: readFileSync(gemm) });
    expect(ms(['compile', name, '-o', 'k.o', '--no-compare'], { cwd }).stderr).toBe('');
    const object = execFileSync('llc-22', ['-mcpu=gfx942', '-filetype=obj', gemm, '-o', '-']);
    expect(readFileSync(join(cwd, 'k.o')).equals(object)).toBe(true);
    expect(JSON.parse(ms(['stats', name, '--json'], { cwd }).stdout)).toBeTruthy();
  });

  test('orders the loads of stack arguments as a real compile does', () => {
    const cwd = scratch({ 'k.c': readFileSync(join(cases, 'stack-arguments.c')) });
    execFileSync('clang-22', ['--target=arm64-apple-macosx', '-mcpu=apple-m1', '-O2', '-S', '-emit-llvm', 'k.c'], {
      cwd,
    });
    const plain = execFileSync('llc-22', ['k.ll', '-o', '-'], { cwd, encoding: 'utf8' });
    expect(instructions(ms(['compile', 'k.ll', '--no-compare'], { cwd }).stdout)).toEqual(instructions(plain));
  });

  test('takes the processor from --mcpu where the IR names none', () => {
    const cwd = scratch({ 'k.ll': readFileSync(gemm, 'utf8').replace(/"target-cpu"="\w+"/g, '') });
    expect(ms(['compile', 'k.ll', '--mcpu', 'gfx942'], { cwd }).stdout).toBe(llc(join(cwd, 'k.ll')));
    for (const command of ['compile', 'tune', 'stats']) {
      const { status, stderr } = ms([command, 'k.ll'], { cwd });
      expect([status, stderr]).toEqual([1, expect.stringMatching(/^ms: error: k.ll: .* give --mcpu.*\n$/)]);
    }
  });

  test('gives the registers of a kernel with an external call, as its metadata does', () => {
    const [source, output] = [join(cases, 'external-call.ll'), join(scratch(), 'k.s')];
    const [figures] = JSON.parse(ms(['compile', source, '-o', output, '--json']).stdout).functions;
    expect(llc(source)).toMatch(/\.sgpr_count: +42\n.*\.vgpr_count: +41\n/s);
    expect(figures.ms).toMatchObject({ vgprs: 41, sgprs: 42, waves: 8 });
    const [tuned] = JSON.parse(ms(['tune', source, '--effort', '0.1', '-o', output, '--json']).stdout).functions;
    expect([tuned.llc.vgprs, tuned.ms.vgprs]).toEqual([41, 41]);
  });

  // With --verify the order is found from the scheduled text, and without it from the function in memory.
  test.each([[['--verify']], [['--renumber', '--', '-verify-machineinstrs']]])('carries a copy, with %j', (flags) => {
    const source = join(cases, 'two-readers.ll');
    const { status, stdout } = ms(['compile', source, '--strategy', join(cases, 'copies.mjs'), ...flags]);
    const constants = (assembly) => assembly.match(/v_mov_b32.*0x1234/g).length;
    expect([status, constants(llc(source)), constants(stdout)]).toEqual([0, 1, 2]);
  });

  test('counts the waves that fit at the launch', () => {
    const args = ['compile', join(cases, 'two-readers.ll'), '-o', join(scratch(), 'k.s'), '--json'];
    const [figures] = JSON.parse(ms([...args, '--lds', '32768', '--workgroup-size', '256']).stdout).functions;
    // Two workgroups fit in 64 KB of LDS, and each has a wave on each SIMD.
    expect(figures.ms).toMatchObject({ waves: 8, residentWaves: 2, clocks: figures.llc.clocks });
  });

  test('replays a schedule of the first release to the bytes that it gave', () => {
    const [saved, assembly] = ['schedule', 's'].map((ending) =>
      join(root, `apps/cli/test/stored/fbefab0/gemm.${ending}`),
    );
    for (const schedule of [saved, scratch({ 'gemm.json': readFileSync(saved) })]) {
      expect(ms(['compile', gemm, '--schedule', schedule, '--no-compare']).stdout).toBe(readFileSync(assembly, 'utf8'));
    }
  });

  test('leaves an unknown target, and IR that is not to be optimized, to LLVM with a warning', () => {
    const cwd = scratch({
      'ppc.ll': 'target triple = "powerpc64le"\ndefine void @f() { ret void }\ndefine void @g() { ret void }',
      'O0.ll': 'target triple = "x86_64"\ndefine void @f() noinline optnone { ret void }',
    });
    for (const input of [['ppc.ll'], ['O0.ll'], [gemm, '--', '-O0']]) {
      const { status, stderr } = ms(['compile', '-o', 'k.s', ...input], { cwd });
      expect([status, stderr]).toEqual([0, expect.stringMatching(/^ms: warning: .*\n$/)]);
      expect(ms(['compile', '--strict', ...input], { cwd }).status).toBe(1);
    }
  });

  test.each([
    ['while it loads', 'for (;;); export default {};'],
    ['while it runs', "export default { apiVersion: 1, name: 'x', stages: [{ name: 'x', start() { for (;;); } }] };"],
  ])('--timeout stops a plug-in that loops %s', (_, text) => {
    const cwd = scratch({ 'loop.mjs': text });
    const run = (command, seconds) =>
      ms([command, gemm, '--strategy', './loop.mjs', '--timeout', seconds], { cwd, timeout: 60_000 });
    expect(run('compile', '3')).toMatchObject({ status: 1, stderr: expect.stringContaining('was stopped after 3 s') });
    const stderr = expect.stringContaining('gemm.ll with ./loop.mjs was stopped after 6 s');
    expect(run('tune', '6')).toMatchObject({ status: 1, stderr });
  });

  test.each([
    [['--strict', '--', '-O0'], 1, 'no pre-ra scheduler to replace'],
    [['--', '-no-such-flag'], 1, 'no-such-flag'],
    [['--strategy', 'nonsense'], 2, 'nonsense'],
  ])('writes nothing with %j', (args, status, message) => {
    const output = join(scratch(), 'k.o');
    const result = ms(['compile', gemm, '-o', output, ...args]);
    expect(result.stderr).toContain(message);
    expect([result.status, existsSync(output)]).toEqual([status, false]);
  });
});

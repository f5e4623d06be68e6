import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ms, root, scratch } from './run.js';

const gemm = join(root, 'examples/gemm.ll');
const llc = (...args) => execFileSync('llc-22', ['-mcpu=gfx942', ...args, '-o', '-'], { encoding: 'utf8' });
const instructions = (assembly) => assembly.match(/^\t[a-z].*/gm);

describe('ms compile', () => {
  test('with the order kept, gives what llc gives without its scheduler', () => {
    const { stdout, status } = ms(['compile', gemm, '--strategy', 'source']);
    expect(status).toBe(0);
    expect(instructions(stdout)).toEqual(instructions(llc(gemm, '-enable-misched=false')));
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

  test.each([
    [['--', '-O0'], 1, 'no pre-ra scheduler to replace'],
    [['--', '-no-such-flag'], 1, 'no-such-flag'],
    [['--strategy', 'nonsense'], 2, 'nonsense'],
  ])('writes nothing with %j', (args, status, message) => {
    const output = join(scratch(), 'k.o');
    const result = ms(['compile', gemm, '-o', output, ...args]);
    expect(result.stderr).toContain(message);
    expect([result.status, existsSync(output)]).toEqual([status, false]);
  });
});

describe('in clang', () => {
  const clang = (flags, source) => {
    const output = join(scratch(), 'k.s');
    const args = ['--target=x86_64-linux-gnu', '-O2', '-S', source, '-o', output, ...flags];
    const { status, stderr } = spawnSync('clang-22', args, { encoding: 'utf8' });
    return { status, stderr, assembly: existsSync(output) ? instructions(readFileSync(output, 'utf8')) : undefined };
  };
  const flagsFor = (...args) =>
    ms(['compile', '--clang-flags', ...args])
      .stdout.trim()
      .split(' ');
  const dsp = join(root, 'examples/kernels/dsp.c');

  test('the printed flags put our order into the code', () => {
    const ours = clang(['-march=znver3', ...flagsFor('--strategy', 'source')], dsp);
    expect(ours.stderr).toBe('');
    expect(ours.assembly).toEqual(clang(['-march=znver3', '-mllvm=-enable-misched=false'], dsp).assembly);
    expect(ours.assembly).not.toEqual(clang(['-march=znver3'], dsp).assembly);
  });

  test('the compile fails when ms does', () => {
    const { status, stderr, assembly } = clang(['-march=nocona', ...flagsFor()], dsp);
    expect(stderr).toMatch(/ms: error: .*nocona.*the scheduler ended without an answer/s);
    expect([status, assembly]).toEqual([1, undefined]);
  });

  test('the compile fails without the plug-in', () => {
    const [, ...options] = flagsFor();
    expect(clang(['-march=znver3', ...options], dsp)).toMatchObject({ status: 1, assembly: undefined });
  });
});

// Code generation follows the IR and what lies beside it.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { compile } from '@ms/driver';
import { findLlvm, lowerToMir } from '@ms/llvm';
import { builtinStrategy } from '@ms/strategies';
import { describe, expect, test } from 'vitest';
import { instructions, withCases } from './defaults.js';
import { root } from './run.js';

test.each(['compile', 'tune --effort 0.01'])(
  'the object of ms %s links, also as a library with a large TLS',
  (command) => {
    const { run, sh } = withCases({ 'tls.c': '__thread char big[1 << 20]; char *at(int n) { return big + n; }' });
    sh('clang-22 -O2 -S -emit-llvm link.c && clang-22 -O2 -fPIC -S -emit-llvm tls.c');
    for (const name of ['link', 'tls']) expect(run(`${command} ${name}.ll -o ${name}.o`).status).toBe(0);
    expect(sh('clang-22 link.o link-main.c -o ours && ./ours')).toBe(
      sh('clang-22 link.c link-main.c -o theirs && ./theirs'),
    );
    expect(sh('clang-22 -shared tls.o -o tls.so && llvm-readelf-22 -d tls.so')).not.toContain('STATIC_TLS');
  },
);

test.each([
  ['compile square.ll --mcpu gfx1100 -o k.o', 'square.ll is for gfx942, not gfx1100'],
  ['compile square.ll -o k.o -- -mcpu gfx1100', 'square.ll is for gfx942, not gfx1100'],
  ['time square.ll --mcpu gfx1100', 'square.ll is for gfx942, not gfx1100'],
  ['tune square.ll --mtriple x86_64 -o k.o', 'is for amdgcn-amd-amdhsa, not x86_64'],
  ['compile two-gpus.ll -o k.o', 'has functions for gfx942 and gfx90a'],
  ['compile axpy.llir --mcpu gfx90a -o k.o', 'is for gfx942, as axpy.json says'],
  ['compile axpy.llir -o k.o -- -fp-contract=off', 'axpy.json calls for -fp-contract=fast'],
  ['compile new-intrinsics.ll --mcpu gfx950 -o k.o', 'llvm.amdgcn.asyncmark'],
  ['tune new-intrinsics.ll --mcpu gfx950 -o k.o', 'llvm.amdgcn.asyncmark'],
  ['stats new-intrinsics.ll --mcpu gfx950', 'llvm.amdgcn.asyncmark'],
])('ms %s is refused', (line, message) => {
  const { run, has } = withCases();
  expect(run(line)).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
  expect(has('k.o')).toBe(false);
});

test('another name for the same processor is no contradiction', () => {
  const { run, read, write } = withCases();
  write('k.ll', read('square.ll').replace('gfx942', 'gfx802'));
  expect(run('schedule k.ll --mcpu tonga')).toMatchObject({ status: 0, stderr: '' });
  write('k.ll', read('square.ll').replace('gfx942', 'gfx1031'));
  expect(run('schedule k.ll --mcpu gfx1032').status).toBe(1);
});

test('a library user of @ms/llvm is refused as well', async () => {
  const file = join(withCases().cwd, 'square.ll');
  await expect(lowerToMir(await findLlvm(), file, { cpu: 'gfx1100' })).rejects.toThrow('is for gfx942');
});

describe("Triton's IR", () => {
  test('is compiled as the file beside it says', () => {
    const { run, read, write } = withCases();
    expect(read('axpy.amdgcn')).toContain('v_fmac');
    expect(run('tune axpy.llir --effort 0.05').stdout).toContain('v_fmac');
    write('axpy.json', '{"arch": "gfx942", "shared": 32768, "enable_fp_fusion": false}');
    const { functions } = JSON.parse(run('compile axpy.llir -o k.s --json').stdout);
    // Two workgroups of four waves fit in 64 KiB.
    expect([read('k.s').includes('v_fmac'), functions[0].ms.residentWaves]).toEqual([false, 2]);
    expect(JSON.parse(run('stats axpy.llir --json').stdout).functions[0].residentWaves).toBe(2);
    expect(run('tune axpy.llir --save axpy.json').stderr).toContain('would replace the input axpy.json');
  });

  test("without that file, and under any name, gets Triton's defaults", () => {
    const { run, sh } = withCases();
    sh('mv axpy.llir dump.txt');
    expect(run('compile dump.txt --mcpu gfx942').stdout).toContain('v_fmac');
    expect(run('compile dump.txt --mcpu gfx942 -- -fp-contract=off').stdout).not.toContain('v_fmac');
  });
});

test('code for plain riscv64 is tuned, and compiled with no false warning', () => {
  const { run, sh } = withCases();
  const [{ llc, ms: ours }] = JSON.parse(run('tune m8chain.ll --effort 0.05 -o k.s --json').stdout).functions;
  expect([llc.spills, ours.spills]).toEqual([2, 0]);
  sh('clang-22 --target=riscv64-linux-gnu -O2 -S -emit-llvm dot.c');
  for (const line of ['compile dot.ll --strict', 'compile m8chain.ll --strict', 'tune dot.ll --effort 0.01']) {
    expect(run(`${line} -o k.o`)).toMatchObject({ status: 0, stderr: '' });
  }
});

test('--mtune is tuned for, whatever tuning the IR names', () => {
  const { run, sh, read } = withCases();
  const clang = `clang-22 --target=aarch64-linux-gnu -O2 -S ${join(root, 'tooling/cpu-kernels/kernels/fft.c')}`;
  sh(`${clang} -mtune=neoverse-v2 -emit-llvm -o v2.ll && ${clang} -mtune=cortex-a55 -emit-llvm -o a55.ll`);
  const tuned = (line) => instructions(run(`tune ${line} --effort 0.01`).stdout);
  const wanted = tuned('a55.ll');
  expect(tuned('v2.ll --mtune cortex-a55 --save k.json')).toEqual(wanted);
  expect(tuned('v2.ll')).not.toEqual(wanted);
  expect(instructions(run('compile v2.ll --schedule k.json --strict').stdout)).toEqual(wanted);
  expect(JSON.parse(read('k.json')).tuneCpu).toBe('cortex-a55');
});

describe.each(['x86_64-linux-gnu', 'aarch64-linux-gnu', 'riscv64-linux-gnu'])('for %s', (target) => {
  const folders = ['examples/kernels', 'tooling/cpu-kernels/kernels'].map((folder) => join(root, folder));
  const sources = folders.flatMap((folder) =>
    readdirSync(folder)
      .filter((name) => name.endsWith('.c'))
      .map((name) => join(folder, name)),
  );

  test.each(['', '-fPIC', '-g', '-fPIC -g'])("each C example gets clang's own code, with '%s'", async (flags) => {
    const { cwd, sh, write } = withCases();
    const contents = (object) =>
      sh(
        `llvm-objdump-22 -dr - < ${object}; llvm-objdump-22 -s - < ${object}; llvm-readelf-22 -h ${object} | grep Flags`,
      )
        // Only clang says which addresses are significant, and names and symbols follow from that.
        .replace(/^Contents of section \.(llvm_addrsig|strtab|symtab|rela?\.).*\n( .*\n)*/gm, '');
    expect(sources.length).toBeGreaterThan(11);
    for (const source of sources) {
      const clang = `clang-22 --target=${target} -O2 -ffreestanding ${flags} -c ${source}`;
      sh(`${clang} -o clang.o && ${clang} -emit-llvm -o k.bc`);
      // A strategy that is a value keeps the work on this thread, which is warm.
      const { object, warnings } = await compile(join(cwd, 'k.bc'), {
        object: true,
        compare: false,
        figures: false,
        strategy: (context) => builtinStrategy('default', context),
      });
      write('ms.o', object);
      expect(warnings, source).toEqual([]);
      expect(contents('ms.o'), source).toBe(contents('clang.o'));
    }
  });
});

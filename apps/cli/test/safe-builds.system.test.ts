// The final GPU code of a clang build is checked and repaired inside the compile.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { checkAssembly } from '@ms/assembly';
import { describe, expect, test, vi } from 'vitest';
import { CL, withCases } from './defaults.js';
import { ms, root } from './run.js';

vi.setConfig({ testTimeout: 120_000 });

const IR = '-target amdgcn-amd-amdhsa -nogpulib -O3 -w -Xclang -disable-llvm-passes';
const HIP = '--offload-arch=gfx942 -nogpulib --cuda-device-only';
const NOTE = /^(ms: note: clang's code: repaired unsafe code in \w+: .*\n)+$/;

const FILES = {
  'load.hip': `extern "C" __attribute__((global)) void load(int *p) {
      int value;
      asm volatile("global_load_dword %0, %1, off" : "=v"(value) : "v"(p));
      p[1] = value + 1;
    }`,
  'mfma.cl': `kernel void product(global float4 *o, float a) {
      float4 sum;
      __asm__ volatile("v_mfma_f32_16x16x4_f32 %0, %1, %1, 0" : "=&v"(sum) : "v"(a));
      *o = sum;
    }`,
  'ends.cl': `void called(global int *p) { *p += 1; }
    kernel void never(global int *p) { __builtin_unreachable(); }
    kernel void stops(global int *p) { if (*p) __builtin_trap(); p[1] = p[2]; }`,
};

const flagsFor = (...options) => ms(['compile', '--clang-flags', '--idle', '10', ...options]).stdout.trim();

function builds() {
  const { sh, read, cwd, run } = withCases(FILES);
  cpSync(join(root, 'apps/cli/test/cases/safety'), cwd, { recursive: true });
  const problemsIn = (assembly, cpu) => checkAssembly(assembly, { cpu }).problems.length;
  return {
    sh,
    run,
    compile(args) {
      const stderr = sh(`clang-22 ${args} -S -o k.s 2>&1`);
      return { stderr, assembly: read('k.s'), problems: problemsIn(read('k.s')) };
    },
    link(args) {
      const stderr = sh(`clang-22 ${args} -w -o k.co 2>&1`);
      return { stderr, problems: problemsIn(sh('llvm-objdump-22 -d k.co'), 'gfx942') };
    },
  };
}

describe('a clang build', () => {
  const usual = flagsFor();
  const random = flagsFor('--strategy', 'random', '--post-ra-strategy', 'random');

  test.each([
    ['an LDS read before a load into LDS', `${IR} -mcpu=gfx950 lds-dma.ll`],
    ['a load before a write-back', `${IR} -mcpu=gfx942 wbl2.ll`],
    ['an MFMA in inline assembly', `${CL} -mcpu=gfx942 mfma.cl`],
    ['HIP', `${HIP} -nogpuinc -O3 load.hip`],
  ])('repairs %s, whoever schedules', (_, args) => {
    const { compile } = builds();
    expect(compile(args).problems).toBeGreaterThan(0);
    for (const flags of [usual, flagsFor('--strategy', 'llc:default')]) {
      expect(compile(`${args} ${flags}`)).toMatchObject({ problems: 0, stderr: expect.stringMatching(NOTE) });
    }
    expect(compile(`${args} ${random}`).problems).toBe(0);
  });

  test("keeps readers below the author's wait, so that nothing needs a repair", () => {
    const { compile } = builds();
    const args = `${CL} -mcpu=gfx942 asm-wait.cl`;
    expect(compile(`${args} ${usual}`)).toEqual(compile(args));
    expect(compile(`${args} ${random}`)).toMatchObject({ problems: 0, stderr: '' });
  });

  test('repairs at -O0', () => {
    const { compile } = builds();
    const args = `${HIP} -nogpuinc -O0 load.hip`;
    expect(compile(args).problems).toBeGreaterThan(0);
    expect(compile(`${args} ${usual}`)).toMatchObject({ problems: 0, stderr: expect.stringContaining('repaired') });
  });

  test('repairs in the linker under -fgpu-rdc', () => {
    const { sh, link } = builds();
    sh(`clang-22 ${HIP} -nogpuinc -O3 -fgpu-rdc -c load.hip --gpu-bundle-output -o load.o ${usual}`);
    const args = `--hip-link ${HIP} --no-gpu-bundle-output -fgpu-rdc -O3 load.o`;
    expect(link(args).problems).toBeGreaterThan(0);
    expect(link(`${args} ${usual}`)).toEqual({ problems: 0, stderr: expect.stringMatching(NOTE) });
  });

  test('repairs in the linker under -flto', () => {
    const { sh, link } = builds();
    const [target, flags] = ['-target amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -O3 -flto', flagsFor('--lto')];
    sh(`clang-22 ${target} -c mfma.cl ${flags}`);
    expect(link(`${target} mfma.o`).problems).toBeGreaterThan(0);
    expect(link(`${target} mfma.o ${flags}`)).toEqual({ problems: 0, stderr: expect.stringMatching(NOTE) });
  });

  test.each(['gfx90a', 'gfx1100', 'gfx1201'])('leaves safe code for %s as it is, however its functions end', (cpu) => {
    const { compile } = builds();
    const args = `-target amdgcn-amd-amdhsa -nogpulib -O3 -mcpu=${cpu} ends.cl`;
    expect(compile(`${args} ${usual}`)).toEqual(compile(args));
  });

  test('says once that it cannot judge a processor', () => {
    const { sh } = builds();
    const stderr = sh(`clang-22 -target amdgcn-amd-amdhsa -nogpulib -O3 -mcpu=gfx803 -c ends.cl ${usual} 2>&1`);
    expect(stderr).toMatch(/^ms: warning: .*not known to be safe.*gfx803.*\n$/);
  });
});

test.each(['', ' --ignore-hints'])("tuning%s needs no repair to keep readers below the author's wait", (more) => {
  const { sh, run } = builds();
  sh(`clang-22 ${CL} -mcpu=gfx942 -S -emit-llvm asm-wait.cl`);
  const { stdout } = run(`tune asm-wait.ll --effort 0.1${more}`);
  expect(checkAssembly(stdout).problems).toEqual([]);
  expect(
    stdout.slice(stdout.indexOf('ds_read_b64'), stdout.lastIndexOf('v_mfma')).match(/s_waitcnt lgkm/g),
  ).toHaveLength(1);
});

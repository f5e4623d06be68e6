// What is written comes from the input, and has been checked.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compile, tune } from '@ms/driver';
import { describe, expect, test } from 'vitest';
import { CL, instructions, withCases } from './defaults.js';
import { bin, root } from './run.js';

const clangFlags = (options) => `$(${process.execPath} ${bin} compile --clang-flags --idle 5 ${options})`;

describe('a baseline', () => {
  test('of another source is never written', () => {
    const { run, sh, read } = withCases();
    sh('llc-22 -mcpu=gfx942 square.ll -o old.s');
    for (const judge of [[], ['--budget', '3', '--measure', 'grep -c v_div {} || true']]) {
      const { stdout } = run('tune inverse.ll --baseline old.s --effort 0.05 -o k.s --top 1', ...judge);
      expect(stdout).toContain('The baseline is faster');
      for (const name of ['k.s', 'k.1.s']) expect(read(name)).toContain('v_rcp_f32');
    }
  });

  test("in Triton's own folder is, until the IR is edited", () => {
    const { run, read, write, cwd } = withCases();
    // Nothing beats code that does less.
    write('axpy.amdgcn', read('axpy.amdgcn').replace(/^\tbuffer_load.*\n/gm, ''));
    const written = () => run('tune axpy.llir --baseline axpy.amdgcn --effort 0.05').stdout;
    expect(written()).toBe(read('axpy.amdgcn'));
    utimesSync(join(cwd, 'axpy.amdgcn'), 0, 0);
    expect(written()).toContain('buffer_load');
  });
});

describe('what LLVM miscompiles', () => {
  const xorsInLoop = (assembly) => assembly.slice(assembly.indexOf('Loop Header')).match(/v_xor_b32/g)?.length ?? 0;

  test.each([
    ['tune --effort 0.05 --budget 3 --measure', 'echo 1 # {}'],
    ['compile --post-ra'],
    ['compile --schedule empty'],
    ['compile --strategy llc:default'],
  ])('is not written by ms %s', (line, ...more) => {
    const { run, sh, read } = withCases({ 'empty/.keep': '' });
    expect(xorsInLoop(sh('llc-22 readlane-sink.ll -o -'))).toBe(4);
    expect(run(line, ...more, 'readlane-sink.ll', '-o', 'k.s').status).toBe(0);
    expect([read('k.s').match(/v_xor_b32/g).length, xorsInLoop(read('k.s'))]).toEqual([10, 0]);
  });

  test('is not written after an early interruption', async () => {
    const stop = new AbortController();
    const options = { signal: stop.signal, onProgress: () => stop.abort() };
    const { assembly, interrupted, candidates } = await tune(join(withCases().cwd, 'readlane-sink.ll'), options);
    expect([interrupted, candidates, xorsInLoop(assembly)]).toEqual([true, 1, 0]);
  });

  test("fails the verifier under LLVM's own scheduler, in a clang build too", () => {
    const { run, sh, has } = withCases();
    const clang = `clang-22 ${CL.split(' -mllvm')[0]} -mcpu=gfx90a -DN=80 -S unverified.cl`;
    sh(`${clang} -emit-llvm`);
    const { status, stderr } = run('compile unverified.ll --strategy llc:gcn-iterative-ilp -o k.s');
    expect([status, stderr, has('k.s')]).toEqual([1, expect.stringContaining('Bad machine code'), false]);
    expect(() => sh(`${clang} ${clangFlags('--strategy llc:gcn-iterative-ilp')}`)).toThrow();
  });
});

test('tuning goes on where a plain compile fails', () => {
  const { run, sh } = withCases();
  sh('clang-22 --target=x86_64-linux-gnu -O2 -fno-omit-frame-pointer -S -emit-llvm asmcopy.c');
  expect(() => sh('llc-22 -relocation-model=pic asmcopy.ll')).toThrow();
  expect(run('tune asmcopy.ll --effort 0.01 -o k.o')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('stands in'),
  });
  expect(run('compile asmcopy.ll --strategy source -o k.o').status).toBe(0);
});

describe('final GPU code', () => {
  const FLUSH = `target triple = "amdgcn-amd-amdhsa"
    define amdgpu_kernel void @k(ptr addrspace(1) %p) "target-cpu"="gfx942" {
      %v = call i32 asm sideeffect "BODY", "=v,v"(ptr addrspace(1) %p)
      store i32 %v, ptr addrspace(1) %p
      ret void
    }`;
  const withAssembly = (body) => withCases({ 'k.ll': FLUSH.replace('BODY', () => body) });
  const WAITED = /global_load_dword v.*\n(?:.*\n)*?.*s_waitcnt vmcnt\(0\).*\n.*global_store/;

  test.each([
    ['as it stands', 'global_load_dword $0, $1, off'],
    ['behind a macro', '.macro get to\\0Aglobal_load_dword \\5Cto, $1, off\\0A.endm\\0Aget $0'],
  ])('gets the wait that llc leaves out after inline assembly %s, in every kind of output', (_, body) => {
    const { run, sh } = withAssembly(body);
    expect(sh('llc-22 -mcpu=gfx942 -filetype=obj k.ll -o - | llvm-objdump-22 -d -')).not.toMatch(WAITED);
    const tuned = 'tune k.ll --effort 0.05 --top 1 --save k.json -o a.o';
    for (const line of [tuned, 'compile k.ll --schedule k.json -o b.o', 'compile k.ll --no-compare -o c.o']) {
      expect(run(line).stderr.match(/repaired unsafe code/g)).toHaveLength(1);
    }
    for (const name of ['a', 'a.1', 'b', 'c']) expect(sh(`llvm-objdump-22 -d ${name}.o`)).toMatch(WAITED);
    const measure = 'llvm-objdump-22 -d {} | grep -B9 global_store | grep -q "vmcnt(0)" && echo 1';
    const measured = run('tune k.ll --effort 0.05 --budget 2 -o m.o --json --measure', measure);
    expect(JSON.parse(measured.stdout).failures).toEqual([]);
  });

  test('that cannot be judged keeps the plain compile', () => {
    const { run, read, write, sh } = withCases();
    write('k.ll', read('square.ll').replace('gfx942', 'gfx803'));
    const { stdout, stderr } = run('tune k.ll --effort 0.05');
    expect([stdout, stderr]).toEqual([
      sh('llc-22 -mcpu=gfx803 k.ll -o -'),
      expect.stringMatching(/k keeps the plain compile.*gfx803/),
    ]);
  });
});

describe('a saved schedule', () => {
  test('brings its flags along', () => {
    const { run, read } = withCases({ 'saved/.keep': '' });
    run('tune square.ll --effort 0.05 --save saved/k.json -o tuned.o -- -mattr=+xnack -O3');
    for (const path of ['saved/k.json', 'saved']) {
      expect(run(`compile square.ll --schedule ${path} -o again.o`).stderr).toBe('');
      expect(read('again.o')).toBe(read('tuned.o'));
    }
    expect(read('tuned.o')).toContain('gfx942:xnack+');
  });

  test.each([
    ['--target=riscv64-linux-gnu -mcpu=sifive-u74', 'dot.c'],
    ['--target=x86_64-linux-gnu -march=btver2', join(root, 'tooling/cpu-kernels/kernels/fft.c')],
  ])('gives the tuned code in a clang build with %s, and leaves other code plain', (target, source) => {
    const { run, sh, read } = withCases({ 's/.keep': '' });
    const clang = `clang-22 ${target} -O2 -S -o -`;
    sh(`${clang} ${source} -c -emit-llvm > k.ll`);
    run('tune k.ll --effort 0.1 --save s/d.json -o k.s');
    const flags = clangFlags('--schedule s --strict');
    expect(instructions(sh(`${clang} ${source}`))).not.toEqual(instructions(read('k.s')));
    expect(instructions(sh(`${clang} ${source} ${flags}`))).toEqual(instructions(read('k.s')));
    const other = join(root, 'examples/kernels/dsp.c');
    expect(sh(`${clang} ${other} ${flags}`)).toBe(sh(`${clang} ${other}`));
  });

  test('gives the tuned code in a clang build although that takes flags of the back end', () => {
    const stored = (name) => join(root, 'apps/cli/test/stored/5351595', name);
    const { sh, read } = withCases({
      's/k.json': readFileSync(stored('scaled.schedule')),
      'k.s': readFileSync(stored('scaled.s')),
    });
    const target = '--target=amdgcn-amd-amdhsa -mcpu=gfx942:xnack+ -nogpulib -O3 -Xclang -disable-llvm-passes';
    const clang = `clang-22 ${target} ${stored('scaled.ll')}`;
    expect(read('s/k.json')).toContain('"vgprForm": true');
    expect(instructions(sh(`${clang} -S -o - ${clangFlags('--schedule s --strict')}`))).toEqual(
      instructions(read('k.s')),
    );
  });

  test('whose order has become illegal is passed over with a warning', () => {
    const { run, sh } = withCases({ 's/.keep': '' });
    const clang = `clang-22 ${CL} -mcpu=gfx942 -S restrict.cl`;
    sh(`${clang} -DR=restrict -emit-llvm`);
    run('tune restrict.ll --effort 0.1 --save s/k.json -o k.s');
    expect(sh(`${clang} -DR= -o ours.s ${clangFlags('--schedule s')} 2>&1`)).toMatch(
      /^ms: warning: .*has changed.*afresh.*\n$/,
    );
    expect(sh('cat ours.s')).toBe(sh(`${clang} -DR= -o -`));
    expect(() => sh(`${clang} -DR= ${clangFlags('--schedule s --strict')}`)).toThrow('has changed');
  });

  test('and the code beside it outlast an interrupted run', async () => {
    const { run, read, cwd } = withCases();
    const args = ['tune', join(root, 'examples/gemm.ll'), '--save', 'g.json', '-o', 'g.s'];
    run(args[0], ...args.slice(1), '--effort', '0.1');
    const before = ['g.json', 'g.s'].map(read);
    writeFileSync(join(cwd, 'g.json.interrupted'), 'an earlier best');
    // On a terminal, the first line of progress follows the plain compile.
    const env = {
      ...process.env,
      NODE_OPTIONS: '--import=data:text/javascript,Object.assign(process.stderr,{isTTY:true,columns:80})',
    };
    const child = spawn(process.execPath, [bin, ...args, '--start', 'g.json'], { cwd, env });
    await once(child.stderr, 'data');
    child.kill('SIGINT');
    expect(await once(child, 'exit')).toEqual([130, null]);
    expect(['g.json', 'g.s'].map(read)).toEqual(before);
    expect(read('g.s.interrupted')).toBe(before[1]);
    expect(read('g.json.interrupted')).toBe('an earlier best');
    expect(JSON.parse(read('g.json.interrupted.2')).version).toBe(JSON.parse(before[0]).version);
  });
});

describe('scheduled MIR', () => {
  const FINISH = 'llc-22 -mcpu=gfx1100 -start-after=machine-scheduler';

  test('loads for a pass, but makes no object unless that is asked for', () => {
    const { run, sh, read } = withCases();
    run('schedule group-id.ll -o k.mir');
    sh('llc-22 -mcpu=gfx1100 -run-pass=machine-scheduler k.mir -o again.mir');
    expect(() => sh(`${FINISH} -filetype=obj k.mir`)).toThrow('ms compile');
    expect(() => sh(`${FINISH} k.mir -o - | llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=gfx1100`)).toThrow('ms compile');
    expect(run('schedule k.mir').stdout).toBe(read('k.mir'));
    run('schedule k.mir --finishable -o k.mir');
    sh(`${FINISH} -filetype=obj k.mir`);
  });

  test.each([
    ['-g', '--strategy random', ''],
    ['', '--strategy random --post-ra', ''],
    [
      '',
      `--strategy ${join(root, 'apps/cli/test/cases/copies.mjs')}`,
      join(root, 'apps/cli/test/cases/two-readers.ll'),
    ],
  ])('is applied inside a real compile by --order (%s %s)', (debug, strategy, given) => {
    const { run, sh } = withCases();
    const file = given || 'k.ll';
    sh(`clang-22 ${CL} -mcpu=gfx1100 ${debug} -DN=8 -S -emit-llvm unverified.cl -o k.ll`);
    run(`schedule ${file} ${strategy} -o k.mir`);
    const ordered = run(`compile ${file} --order k.mir --verify`);
    expect(ordered.status, ordered.stderr).toBe(0);
    expect(ordered.stdout).toBe(run(`compile ${file} ${strategy}`).stdout);
    expect(ordered.stdout).not.toBe(run(`compile ${file}`).stdout);
  });

  test('with an illegal order, or of another source, is refused', async () => {
    const { run, read, write, cwd } = withCases();
    run('schedule square.ll -o k.mir');
    await expect(compile(join(cwd, 'inverse.ll'), { order: join(cwd, 'k.mir') })).rejects.toThrow(
      'not a legal schedule',
    );
    write('k.mir', read('k.mir').replace(/(.*V_MUL_F32.*\n)((?:.*\n)*?.*GLOBAL_STORE.*\n)/, '$2$1'));
    expect(run('compile square.ll --order k.mir')).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(/k.mir:\d+: /),
    });
  });
});

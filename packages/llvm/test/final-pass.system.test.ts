import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, expect, test, vi } from 'vitest';
import { findLlvm } from '../src/index.js';
import { clangFlags, converse, encodeEdits } from '../src/internal.js';

vi.setConfig({ testTimeout: 120_000 });

const run = (program, args) => promisify(execFile)(program, args, { timeout: 90_000 });
const scratch = mkdtempSync(join(tmpdir(), 'ms-final-'));
const flags = await clangFlags(await findLlvm(), ['false', scratch], { phases: ['pre-ra'] });
const folder = dirname(flags[1].split('=')[1]);

let finish = (_request) => ({});
const server = createServer((socket) =>
  converse(
    socket,
    () => ({ llvm: '' }),
    (request) => finish(request),
  ),
);
await once(server.listen(join(folder, 'socket')), 'listening');
afterAll(() => {
  server.close();
  for (const path of [scratch, folder]) rmSync(path, { recursive: true });
});

const source = join(scratch, 'k.cl');
writeFileSync(
  source,
  `__attribute__((noinline)) static float twice(float x) { return x + x; }
  kernel void k(global float *o, global const float *in, int n) {
    unsigned t = __builtin_amdgcn_workitem_id_x();
    float sum = 0, x;
    for (int i = 0; i < n; i++) sum += in[t + i] * in[t + i + 256];
    __asm__ volatile("ds_read_b32 %0, %1 offset:%2\\nhere%=:\\n v_mov_b32 %0, %0" : "=v"(x) : "v"(t), "n"(16));
    o[t] = twice(sum + x);
  }`,
);

/** `editsFor` gets the kernel's lines. Gives the output, and the requests. */
async function build(args, editsFor = () => [], plugin = flags) {
  const requests = [];
  finish = (request) => {
    requests.push(request);
    return { edits: request.name === 'k' ? encodeEdits(editsFor(request.assembly.split('\n'))) : undefined };
  };
  const path = join(scratch, 'out');
  const gpu = ['--target=amdgcn-amd-amdhsa', '-nogpulib', '-mllvm', '-amdgpu-internalize-symbols'];
  await run('clang-22', [...gpu, ...plugin, ...args, source, '-o', path]);
  return { path, output: readFileSync(path, 'latin1'), requests };
}

const mnemonics = (text) => text.match(/^\s*(?:[sv]|ds|global|flat|buffer|scratch)_\w+/gm).map((line) => line.trim());
const disassembled = async ({ path }) =>
  mnemonics((await run('llvm-objdump-22', ['-d', '--disassemble-symbols=k', path])).stdout);

test.each([
  ['-mcpu=gfx942 -O3 -g -c', '+wavefrontsize64'],
  ['-mcpu=gfx942 -O0 -S', '+wavefrontsize64'],
  ['-mcpu=gfx1100 -O2 -S', '+wavefrontsize32'],
  ['-mcpu=gfx1201 -mwavefrontsize64 -O2 -c', '+wavefrontsize64'],
])('%s: every function is sent, and stays as it is without edits', async (args, wave) => {
  const { output, requests } = await build(args.split(' '));
  expect(output === (await build(args.split(' '), undefined, [])).output).toBe(true);
  expect(requests.map(({ name }) => name)).toEqual(expect.arrayContaining(['k', 'twice']));
  const { cpu, features, assembly } = requests.find(({ name }) => name === 'k');
  expect([cpu, features.split(',').at(-1)]).toEqual([/gfx\w+/.exec(args)[0], wave]);
  for (const [, label] of assembly.matchAll(/s_c?branch\w* (\S+)/g)) expect(assembly).toContain(`${label}:\n`);
});

test('the text is that of the assembly', async () => {
  const { output, requests } = await build(['-mcpu=gfx942', '-O2', '-S']);
  const instructions = (text) => text.match(/^\s*(?:[sv]|ds|global)_.*/gm).map((line) => line.trim().split('.LBB')[0]);
  const sent = instructions(requests.find(({ name }) => name === 'k').assembly);
  const printed = instructions(output.slice(output.indexOf('\nk:'), output.indexOf('.amdhsa_kernel k')));
  expect(sent).toContainEqual(expect.stringMatching(/^ds_read_b32 v\d+, v\d+ offset:16$/));
  expect(sent).toEqual(printed.map((line) => line.replace(/\s*;.*/, '')));
});

test('edits go before and in place of lines, in bundles and in inline assembly too', async () => {
  const args = ['-mcpu=gfx942', '-O2', '-c'];
  const plain = await disassembled(await build(args));
  const isLoad = (line) => /(?:global|s)_load/.test(line);
  const edited = await build(args, (lines) =>
    lines.flatMap((text, index) => {
      const edit = (kind, text) => ({ line: index + 1, kind, text });
      if (/v_mov_b32 /.test(text))
        return [edit('replace', 'v_nop'), edit('insert', 's_sleep 1'), edit('insert', 's_nop 3')];
      if (/s_waitcnt/.test(text)) return [edit('replace', 's_setprio 1')];
      return isLoad(text) || /ds_read|s_cbranch/.test(text) ? [edit('insert', 's_sleep 2')] : [];
    }),
  );
  const expected = plain.flatMap((name, index) => {
    if (plain[index - 1] === 'ds_read_b32') return ['s_sleep', 's_nop', 'v_nop'];
    if (name === 's_waitcnt') return ['s_setprio'];
    return isLoad(name) || /ds_read|s_cbranch/.test(name) ? ['s_sleep', name] : [name];
  });
  const upToEnd = (names) => names.slice(0, names.indexOf('s_endpgm'));
  expect(upToEnd(await disassembled(edited))).toEqual(upToEnd(expected));
});

test('a relative address can be written anew', async () => {
  const editsFor = (lines) =>
    lines.flatMap((text, index) =>
      text.includes('@rel32@lo+4') ? [{ line: index + 1, kind: 'replace', text: text.replace('+4', '+0x400') }] : [],
    );
  const distance = async (edits) => {
    const { path } = await build(['-mcpu=gfx942', '-O2'], edits);
    const { stdout } = await run('llvm-objdump-22', ['-d', path]);
    return /s_getpc.*\n.*s_add_u32 \w+, \w+, (\w+)/.exec(stdout)[1] | 0;
  };
  expect((await distance(editsFor)) - (await distance())).toBe(0x400 - 4);
});

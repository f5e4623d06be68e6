import { expect, test } from 'vitest';
import { ms, scratch } from './run.js';

test('for IR, the final figures of a compile stand beside ours', () => {
  const { stdout } = ms(['explain', 'examples/gemm.ll', '--occupancy']);
  expect(stdout).toContain('LDS, not registers, limits occupancy');
  expect(stdout).toMatch(/Final code from llc: 1 wave, \d+ VGPRs, \d+ SGPRs, 0 spills, \d+ clocks\./);
});

test('its JSON has the final figures that ms compile gives', () => {
  const args = ['examples/gemm.ll', '--strategy', 'gcn-max-ilp', '--json'];
  const [{ final }] = JSON.parse(ms(['explain', ...args]).stdout).functions;
  const [compiled] = JSON.parse(ms(['compile', ...args, '-o', `${scratch()}/k.s`]).stdout).functions;
  expect(Object.keys(final)).toEqual(['llc', 'ms']);
  expect(compiled).toMatchObject(final);
});

test("where we refuse a move that llc makes, llc's final code does not pass for ours", () => {
  const [{ final }] = JSON.parse(
    ms(['explain', 'apps/cli/test/cases/legality/readlane-sink.ll', '--json']).stdout,
  ).functions;
  expect(final.ms.vgprs).toBeGreaterThan(final.llc.vgprs);
});

test.each([
  [['explain', '--json'], /"llc": \{[^}]*"clocks": \d/],
  [['report', '-o', '-'], /global_store_dword/],
  [['batch', '--final'], /"finalClocks":\d/],
  [['tune', '--effort', '0.01', '-j', '1'], /^\s*twice$/m],
])('macros in inline assembly do not stop ms %j', (args, expected) => {
  const cwd = scratch({
    'k.ll': String.raw`target triple = "amdgcn-amd-amdhsa"
      module asm ".macro twice\0A s_nop 0\0A s_nop 0\0A.endm"
      define amdgpu_kernel void @k(ptr addrspace(1) %p) "target-cpu"="gfx90a" {
        call void asm sideeffect "twice\0A.rept 2\0A s_nop 0\0A.endr", ""()
        store i32 1, ptr addrspace(1) %p
        ret void
      }`,
  });
  const { status, stdout, stderr } = ms([...args, 'k.ll'], { cwd });
  expect([status, stdout]).toEqual([0, expect.stringMatching(expected)]);
  expect(stderr.match(/leave out its inline assembly/g)).toHaveLength(1);
});

test('inline assembly is named where it hides a pair from fusion', () => {
  const round = 'asm("aese %0.16b, %1.16b" : "+w"(x) : "w"(k)); asm("aesmc %0.16b, %0.16b" : "+w"(x));';
  const cwd = scratch({
    'k.c': `typedef char v __attribute__((vector_size(16))); v f(v x, v k) { ${round} return x; }`,
  });
  const flags = ['--mtriple', 'aarch64-linux-gnu', '--mcpu', 'neoverse-n2', '--causes'];
  expect(ms(['explain', 'k.c', ...flags], { cwd }).stdout).toContain('Inline assembly hid aese and the aesmc');
});

import { parseMir } from '@ms/mir';
import { expect, test } from 'vitest';
import { bindFunction, loadTarget, RULE_CHANGES, targetOptionsOf } from '../src/index.js';

const GFX90A = { triple: 'amdgcn-amd-amdhsa', cpu: 'gfx90a' };

function functionWith(keys, instr = 'S_NOP 0') {
  const [fn] = parseMir(`---\nname: f\n${keys}\nbody: |\n  bb.0:\n    ${instr}\n    S_ENDPGM 0\n...\n`).functions;
  return fn;
}

test.each([
  [23, 'frameInfo: { framePointerPolicy: none }', undefined],
  [23, '', 'INLINEASM &"", sideeffect attdialect'],
  [22, '', 'INLINEASM &"", 1'],
  [22, '', undefined],
])("LLVM %i's rules apply to '%s' and %s", async (release, keys, instr) => {
  const target = await loadTarget(targetOptionsOf(functionWith(keys, instr), GFX90A));
  expect(target.llvm).toBe(release);
});

test('a release that is asked for wins over the one that wrote the code', async () => {
  const fn = functionWith('frameInfo: { framePointerPolicy: none }');
  expect((await loadTarget(targetOptionsOf(fn, { ...GFX90A, llvm: 22 }))).llvmRules.hugeRegion.accesses).toBe(1000);
});

test.each(Object.keys(RULE_CHANGES))('the rule %s can be exchanged alone', async (exceptRule) => {
  const [newer, mixed] = await Promise.all(
    [{}, { exceptRule }].map((more) => loadTarget({ ...GFX90A, llvm: 23, ...more })),
  );
  expect(mixed.llvmRules).not.toEqual(newer.llvmRules);
  expect(mixed.llvmRules).toEqual({ ...newer.llvmRules, [exceptRule]: RULE_CHANGES[exceptRule][22] });
});

test.each([
  [22, [8, 8, 8, 7]],
  [23, [8, 7, 6, 6]],
])('LLVM %i has its own steps at which SGPRs cost waves', async (llvm, waves) => {
  const { subtarget } = bindFunction(functionWith(''), await loadTarget({ ...GFX90A, llvm })).gcn;
  expect([80, 81, 97, 101].map((count) => Math.min(8, subtarget.wavesWithSgprs(count)))).toEqual(waves);
});

test.each([
  ['amdgcn-amd-amdhsa', 'gfx1310'],
  ['aarch64', 'cortex-a55'],
  ['x86_64', 'znver3'],
  ['riscv64', 'sifive-u74'],
])("LLVM 23's tables for %s %s are built in", async (triple, cpu) => {
  expect((await loadTarget({ triple, cpu, llvm: 23 })).cpu).toBe(cpu);
});

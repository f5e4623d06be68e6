import { findLlvm } from '@ms/llvm';
import { runLlcOnMir } from '@ms/llvm/internal';
import { parseMir, printMir } from '@ms/mir';
import { checkSchedule, schedule } from '@ms/scheduler';
import { builtinStrategy } from '@ms/strategies';
import { loadTarget } from '@ms/targets';
import { mirFunctions } from '@ms/testing';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';

const scale = Number(process.env.MS_LAW_SCALE ?? 1);
const seed = Number(process.env.MS_LAW_SEED ?? 0);
const llvm = await findLlvm();

/** LLVM's verifier wants all the values of a register related, so each that replaces another is made to read it. */
function relateValues(text) {
  const defined = new Set();
  return text.replace(/^ +(undef )?(%\d+)(\.\w+)?:\w+ = .*?(?= ::|$)/gm, (line, isUndef, register, part) => {
    const replaces = defined.has(register) && (isUndef || !part);
    defined.add(register);
    return replaces ? `${line}, implicit ${register}` : line;
  });
}

/** One file of many functions, since starting llc costs more than running it. */
function moduleOf(texts) {
  const named = texts.map((text, index) => text.replace('@f(', `@f${index}(`).replace('name: f', `name: f${index}`));
  const ir = named.map(
    (text, index) => /^ {2}define[^}]*\}/m.exec(text)?.[0] ?? `  define void @f${index}() { ret void }`,
  );
  // LLVM's verifier wants real debug metadata.
  const functions = named.map((text) => text.slice(text.indexOf('---\nname')).replace(/^ *DBG_.*\n/gm, ''));
  return `--- |\n${ir.join('\n')}\n...\n${functions.join('')}`;
}

describe.each([
  ['amdgcn-amd-amdhsa', 'gfx900'],
  ['amdgcn-amd-amdhsa', 'gfx90a'],
  ['amdgcn-amd-amdhsa', 'gfx950'],
  ['amdgcn-amd-amdhsa', 'gfx1100'],
  ['amdgcn-amd-amdhsa', 'gfx1201'],
  ['aarch64-linux-gnu', 'cyclone'],
  ['x86_64-linux-gnu', 'znver3'],
  ['riscv64-linux-gnu', 'spacemit-x60'],
])('%s %s', async (triple, cpu) => {
  const target = await loadTarget({ triple, cpu });
  const llc = async (text, ...flags) => (await runLlcOnMir(llvm, text, { triple, cpu, flags })).stdout;

  describe.each(['pre-ra', 'post-ra'])('%s', async (phase) => {
    const generated = moduleOf(
      fc.sample(mirFunctions(target, { phase }), { numRuns: 40 * scale, seed }).map(relateValues),
    );
    // As before LLVM's own scheduler, unrelated parts of a register get registers of their own.
    const input =
      phase === 'post-ra' ? generated : await llc(generated, '-run-pass=liveintervals,rename-independent-subregs');
    const verify = (text) =>
      llc(text, `-run-pass=${phase === 'post-ra' ? 'machineverifier' : 'liveintervals'}`, '-verify-machineinstrs');

    test.each(['default', 'random'])("LLVM's verifier accepts generated code under %s", async (name) => {
      const module = parseMir(input);
      for (const fn of module.functions) schedule(fn, target, builtinStrategy(name, { fn, target, phase }), { phase });
      expect(await verify(printMir(module))).toContain('name:');
    });

    test("the checker accepts the order of llc's schedule", async () => {
      const pass =
        phase === 'post-ra' ? ['-passes=postmisched', '-enable-post-misched'] : ['-passes=machine-scheduler'];
      const { functions } = parseMir(await llc(input, ...pass, '-disable-verify'));
      const problems = parseMir(input).functions.flatMap((fn, index) => checkSchedule(fn, functions[index], target));
      // llc 22 sometimes leaves `undef` on the wrong definition.
      expect(problems.filter(({ message }) => !message.includes("'undef'"))).toEqual([]);
    });
  });
});

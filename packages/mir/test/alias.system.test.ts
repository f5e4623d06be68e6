import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { aliasAnalysis, parseMir } from '../src/index.js';
import { generatedPointers } from './generated-ir.js';

/** For each function, the pairs of accesses that LLVM proves independent, as `i32* %a, i8* %b`. */
function independentPairs(irs) {
  const preamble = irs[0].slice(0, irs[0].indexOf('define'));
  const input = preamble + irs.map((ir, index) => ir.slice(preamble.length).replace('@f(', `@f${index}(`)).join('\n');
  const flags = ['-disable-output', '-aa-pipeline=basic-aa', '-passes=aa-eval', '-print-no-aliases'];
  const { status, stderr } = spawnSync('opt-22', flags, { input, encoding: 'utf8', maxBuffer: 2 ** 28 });
  expect(status, stderr?.slice(0, 500)).toBe(0);
  const reports = stderr.split(/^Function: /m).slice(1);
  return reports.map((report) => new Set(Array.from(report.matchAll(/NoAlias:\t(.*)/g), (match) => match[1])));
}

test('on generated pointer arithmetic, we prove nothing that LLVM does not, and nearly all that it does', () => {
  const samples = fc.sample(generatedPointers, { seed: 1, numRuns: Number(process.env.MS_FUZZ_RUNS ?? 300) });
  const theirs = independentPairs(samples.map(({ ir }) => ir));
  const [unproved, missed] = [[], []];
  let agreed = 0;
  for (const [index, { mir }] of samples.entries()) {
    const [fn] = parseMir(mir).functions;
    const alias = aliasAnalysis(fn);
    const accesses = fn.blocks[0].instructions.map((instr) => instr.memOperands[0]);
    for (const [position, later] of accesses.entries()) {
      for (const earlier of accesses.slice(0, position)) {
        const names = [later, earlier].map(({ size, value }) => `i${size * 8}* ${value.name}`);
        const isProved = theirs[index].has(names.join(', ')) || theirs[index].has(names.reverse().join(', '));
        const weProve = alias(later, earlier) === 'no';
        if (weProve !== isProved) (weProve ? unproved : missed).push(`sample ${index}: ${names}`);
        else if (isProved) agreed++;
      }
    }
  }
  expect(unproved).toEqual([]);
  // LLVM knows a few more identities, such as that `(x ^ c) | x` has every bit of c.
  expect(missed.length).toBeLessThan(agreed / 500);
});

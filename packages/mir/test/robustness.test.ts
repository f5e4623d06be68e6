import fc from 'fast-check';
import { expect, test } from 'vitest';
import { aliasAnalysis, parseMir, printMir, sourceLocation } from '../src/index.js';
import { identifiedObjects, MAX_MIR_LENGTH } from '../src/internal.js';
import { generatedPointers } from './generated-ir.js';
import { examples, mirOf, parseFunction } from './support.js';

const SPLINTERS = [
  ...'%$@!"`(){}<>[],:;=#-.\\\n\r\t 0é',
  '::',
  '/*',
  '---',
  'bb.',
  '%0',
  'i1',
  'ptr',
  '9'.repeat(30),
  '',
];

/** Each edit deletes a few characters, then inserts a splinter or a piece from elsewhere. */
const edits = fc.array(
  fc.record({
    at: fc.noBias(fc.nat()),
    cut: fc.nat(6),
    insert: fc.oneof(fc.constantFrom(...SPLINTERS), fc.noBias(fc.nat())),
  }),
  { minLength: 1, maxLength: 4 },
);

function mutate(original, list) {
  return list.reduce((text, { at, cut, insert }) => {
    const piece = typeof insert === 'string' ? insert : text.substr(insert % text.length, insert % 20);
    return text.slice(0, at % text.length) + piece + text.slice((at % text.length) + cut);
  }, original);
}

/** Makes the lazy readers read. */
function askEverything(fn) {
  const instrs = fn.blocks.flatMap((block) => block.instructions);
  const accesses = instrs.flatMap((instr) => instr.memOperands).slice(0, 40);
  const alias = aliasAnalysis(fn);
  for (const instr of instrs.slice(0, 20)) sourceLocation(fn, instr);
  for (const { value } of accesses) if (value) identifiedObjects(value);
  return accesses.flatMap((a) => accesses.map((b) => alias(a, b)));
}

test.each([
  ['pixel-shader.mir', examples['pixel-shader.mir']],
  ['work-queue.mir', examples['work-queue.mir']],
  ['generated pointers', fc.sample(generatedPointers, { seed: 3, numRuns: 1 })[0].mir],
])('a damaged %s is read and printed whole, or refused at a line', (_, original) => {
  const outcomes = new Set();
  fc.assert(
    fc.property(edits, (list) => {
      const text = mutate(original, list);
      try {
        const module = parseMir(text, { file: 'f.mir' });
        module.functions.forEach(askEverything);
        expect(printMir(module) === text).toBe(true);
        outcomes.add('read');
      } catch (error) {
        if (error.name !== 'MirError') throw error;
        expect(error.message).toMatch(/^f\.mir:[1-9]\d*: \S/);
        outcomes.add('refused');
      }
    }),
    { seed: 1, numRuns: Number(process.env.MS_FUZZ_RUNS ?? 200) },
  );
  expect(outcomes.size).toBe(2);
});

test('a chain of 100,000 instructions and 10,000 blocks', () => {
  const chain = Array.from({ length: 100_000 }, (_, i) => `  %r${i + 1}:a = OP %r${i}:a`);
  const blocks = Array.from({ length: 9_999 }, (_, i) => `bb.${i + 1}:\n  B %bb.${i}`);
  const module = parseMir(mirOf(['bb.0:', ...chain, ...blocks].join('\n')));
  const [fn] = module.functions;
  expect([fn.blocks.length, fn.virtualRegisters.length, fn.blocks[9_999].successors]).toEqual([
    10_000,
    100_001,
    [9_998],
  ]);
  fn.blocks[0].instructions.reverse();
  expect(printMir(module) === mirOf(['bb.0:', ...chain.reverse(), ...blocks].join('\n'))).toBe(true);
});

test('a file over the limit is refused before it is read', () => {
  expect(() => parseMir(' '.repeat(MAX_MIR_LENGTH + 1), { file: 'f.mir' })).toThrow(
    'f.mir: the file is over the limit',
  );
});

const chainOf = (count, line) => Array.from({ length: count }, (_, i) => line(`%v${i + 1}`, `%v${i}`)).join('\n');

test.each([
  ['a type nested 10,000 deep', `%x = getelementptr ${'[1 x '.repeat(10_000)}i8${']'.repeat(10_000)}, ptr %v0, i64 8`],
  [
    'a constant nested 10,000 deep',
    `%x = bitcast ${'ptr bitcast ('.repeat(10_000)}ptr null${' to ptr)'.repeat(10_000)} to ptr`,
  ],
  ['a pointer defined by itself', '%x = bitcast ptr %x to ptr'],
  ['a type that contains itself', '%x = getelementptr %self, ptr %v0, i64 8'],
  [
    '10,000 selects in a chain',
    `${chainOf(10_000, (next, last) => `${next} = select i1 %c, ptr ${last}, ptr ${last}`)}\n%x = bitcast ptr %v10000 to ptr`,
  ],
])('%s may alias anything', (_, lines) => {
  const ir = `%self = type { %self }\ndefine void @f(ptr %v0, i1 %c) {\n${lines}\nret void\n}`;
  const fn = parseFunction('bb.0:\n  OP :: (store (s8) into %ir.x), (store (s8) into %ir.v0)', { ir });
  expect(askEverything(fn)[1]).toBe('may');
});

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseMir, printInstr, printMir, RegFlag } from '../src/index.js';
import { examples, meaningOf, mirOf } from './support.js';

describe.each([
  ['LF', '\n'],
  ['CRLF', '\r\n'],
])('with %s', (_, ending) => {
  const file = (body, options) => mirOf(body, options).replaceAll('\n', ending);

  test('a comment moves only with the instruction on its line', () => {
    const module = parseMir(file('bb.0:\n  ; CHECK: A\n  A ; first\n\n  BUNDLE {\n    B\n  }\n  C'));
    module.functions[0].blocks[0].instructions.reverse();
    expect(printMir(module)).toBe(file('bb.0:\n  ; CHECK: A\n  C\n\n  BUNDLE {\n    B\n  }\n  A ; first'));
  });

  test('instructions move between blocks, also out of and into empty ones', () => {
    const module = parseMir(file('bb.0:\n  A\n  B\nbb.1:\n  liveins: $x0\nbb.2:\n  C'));
    const [first, second, third] = module.functions[0].blocks;
    third.instructions.unshift(first.instructions.pop());
    second.instructions.push(first.instructions.pop());
    expect(printMir(module)).toBe(file('bb.0:\nbb.1:\n  liveins: $x0\n  A\nbb.2:\n  B\n  C'));
  });

  test.each([
    'machineFunctionInfo:\n  occupancy:       8 # waves',
    'machineFunctionInfo: { ldsSize: 8, occupancy: 8 }',
  ])('the occupancy changes in place', (keys) => {
    const module = parseMir(file('bb.0:', { keys }));
    module.functions[0].occupancy = 10;
    expect(printMir(module)).toBe(file('bb.0:', { keys: keys.replace(/(occupancy: +)8/, '$110') }));
  });
});

test("flags are printed in LLVM's order", () => {
  const module = parseMir(
    mirOf('bb.0:\n  early-clobber %0.sub0:a = OP killed renamable $v0, def %1, implicit-def $scc {\n    A $v0\n  }'),
  );
  const [instr] = module.functions[0].blocks[0].instructions;
  instr.operands[0].flags |= RegFlag.undef | RegFlag.dead;
  instr.operands[1].flags &= ~RegFlag.kill;
  instr.operands[2].flags |= RegFlag.dead;
  instr.operands[3].flags |= RegFlag.dead;
  instr.bundled[0].operands[0].flags |= RegFlag.kill;
  expect(printInstr(instr)).toBe(
    'dead undef early-clobber %0.sub0:a = OP renamable $v0, def dead %1, implicit-def dead $scc {\n      A killed $v0\n    }',
  );
});

test("Triton's graph dump is left out", () => {
  const mir = mirOf('bb.0:\n  A');
  expect(printMir(parseMir(`${mir}---\n========== SCHEDULING DAG ==========\nSU(0): %0:a = [\n`))).toBe(mir);
});

describe.each(Object.entries(examples))('%s', (_, text) => {
  test.each([
    ['as llc wrote it', (mir) => mir],
    ['with CRLF', (mir) => mir.replaceAll('\n', '\r\n')],
    ['with a byte-order mark', (mir) => `\ufeff${mir}`],
    ['without its last line or newline', (mir) => mir.replace(/\n\.\.\.\n$/, '').trimEnd()],
    ['with trailing spaces', (mir) => mir.replaceAll('\n', '  \n')],
    ['with blank lines', (mir) => mir.replace(/\n(?= {2}(?:bb\.|- ))/g, '\n\n')],
    [
      'as a test',
      (mir) => `# RUN: llc %s -o - | FileCheck %s\n\n${mir.replace(/^ {2}bb\..*\n/gm, '$&    ; CHECK: é {{.*}}\n')}`,
    ],
  ])('%s means the same and prints unchanged', (_, save) => {
    const module = parseMir(save(text));
    expect(JSON.stringify(meaningOf(module), jsonSafe)).toBe(JSON.stringify(meaningOf(parseMir(text)), jsonSafe));
    expect(printMir(module) === save(text)).toBe(true);
  });

  test('any order and flags survive printing and parsing', () => {
    const listing = (module) =>
      module.functions.flatMap((fn) => fn.blocks.map((it) => it.instructions.map(printInstr)));
    const edits = fc.array(fc.tuple(fc.nat(), fc.nat(), fc.nat(), fc.nat()), { maxLength: 40 });
    fc.assert(
      fc.property(edits, (moves) => {
        const module = parseMir(text);
        const { blocks } = module.functions[0];
        for (const [from, index, to, place] of moves) {
          const [source, target] = [from, to].map((it) => blocks[it % blocks.length].instructions);
          const moved = source.splice(index % source.length, 1);
          target.splice(place % (target.length + 1), 0, ...moved);
          const register = moved[0]?.operands.find(({ kind }) => kind === 'register');
          if (register) register.flags ^= RegFlag.undef;
        }
        expect(listing(parseMir(printMir(module)))).toEqual(listing(module));
      }),
      { seed: 1, numRuns: 8 },
    );
  });
});

function jsonSafe(_, value) {
  return typeof value === 'bigint' ? String(value) : value;
}

import { defineModel } from '@ms/machine-model';
import { scheduleBlock } from '@ms/scheduler';
import { loadTarget } from '@ms/targets';
import { expect, test } from 'vitest';
import { builtinStrategy } from '../src/index.js';

const model = defineModel({
  version: 1,
  name: 'tiny',
  issueWidth: 1,
  microOpBufferSize: 0,
  schedWrites: { Quick: { latency: 1 }, Slow: { latency: 4 } },
  isa: {
    registerClasses: { reg: ['r0', 'r1', 'r2', 'r3', 'r4', 'r5', 'r6', 'r7'] },
    opcodes: {
      'ld.w': { defs: 1, uses: 2, mayLoad: true, rw: ['Slow'] },
      'st.w': { uses: 2, mayStore: true, rw: ['Quick'] },
      add: { defs: 1, uses: 2, rw: ['Quick'] },
      bar: { isBarrier: true, rw: ['Quick'] },
      ret: { uses: 1, isTerminator: true, isBarrier: true, rw: ['Quick'] },
    },
  },
});
const target = await loadTarget({ model });
const run = (block, name = 'default', options) =>
  scheduleBlock(block, target, builtinStrategy(name, { target }), options);
const load = (value, reads) => ({ opcode: 'ld.w', defs: [value], uses: ['p', 0], reads });
const add = (value, ...uses) => ({ opcode: 'add', defs: [value], uses });

const twoSums = [load('a', {}), add('b', 'a', 1), load('c', {}), add('the sum', 'c', 'b')];

test('gives the order and the issue cycles', () => {
  const placesOf = ({ order, cycles }) => [...order.map(({ index, cycle }) => `${index}@${cycle}`), cycles].join(' ');
  // As written, each load is waited for. Otherwise the second is in the shadow of the first.
  expect(placesOf(run(twoSums, 'source'))).toBe('0@0 1@4 2@5 3@9 10');
  expect(placesOf(run(twoSums))).toBe('0@0 2@1 1@4 3@5 6');
  expect(placesOf(run([...twoSums, { opcode: 'ret', uses: ['the sum'] }]))).toBe('0@0 2@1 1@4 3@5 4@6 7');
  expect(run(twoSums).order[1].instruction).toBe(twoSums[2]);
  expect(run([])).toEqual({ order: [], cycles: 0 });
});

const word = (object, offset) => ({ object, offset, bytes: 4 });

test.each([
  ['another object', { object: 'x' }, { object: 'y' }, true],
  ['other bytes', word('x', 0), word('x', 4), true],
  ['overlapping bytes', word('x', 0), word('x', -2), false],
  ['an unknown part of the object', word('x', 8), { object: 'x', bytes: 4 }, false],
  ['an unknown object', word('x', 0), word(undefined, 4), false],
  ['anything', word('x', 0), undefined, false],
  ['something volatile', word('x', 0), { ...word('y', 0), isVolatile: true }, false],
])('a load of %s passes a store only if it may', (_, writes, reads, passes) => {
  const block = [{ opcode: 'st.w', uses: ['q', 'v'], writes }, load('a', reads)];
  const firsts = [0, 1, 2, 3, 4, 5, 6, 7].map((seed) => run(block, 'random', { seed }).order[0].index);
  expect(firsts.includes(1)).toBe(passes);
});

test('no access crosses a barrier', () => {
  const block = [
    { opcode: 'st.w', uses: ['q', 'v'], writes: { object: 'x' } },
    { opcode: 'bar' },
    load('a', { object: 'y' }),
  ];
  expect(run(block).order.map(({ index }) => index)).toEqual([0, 1, 2]);
});

test('a strategy is asked only about the instructions that were given, and can find them', () => {
  const seen = new Set();
  const note = (a, b) => seen.add(twoSums[a.instr.id - 1]).add(twoSums[b.instr.id - 1]) && 0;
  const strategy = { apiVersion: 1, name: 'mine', direction: 'topdown', heuristics: [{ name: 'note', compare: note }] };
  scheduleBlock([...twoSums], target, strategy, { liveOut: ['a', 'b', 'c'] });
  expect(seen.size).toBeGreaterThan(1);
  expect(seen.has(undefined)).toBe(false);
});

test.each([
  [{ liveout: [] }, "unknown option 'liveout'"],
  [{ direction: 'top-down' }, 'direction must be one of'],
])('the options %o are refused', (options, message) => expect(() => run(twoSums, 'default', options)).toThrow(message));

test('a value or a register that is written again keeps its readers above', () => {
  for (const name of ['x', '$r0']) {
    const block = [add('a', name, 1), add(name, 'y', 1), add('b', name, 1)];
    for (const seed of [0, 1, 2, 3])
      expect(run(block, 'random', { seed }).order.map(({ index }) => index)).toEqual([0, 1, 2]);
  }
});

test.each([
  [{ opcode: 'mul' }, 'instruction 0 (mul): tiny has no such opcode'],
  [add('a', 1), 'it takes 1 defs and 2 uses, not 1 and 1'],
  [add('a', '$r9', 1), 'there is no register $r9'],
  [add('a', 'r0', 1), 'write $r0 for the register'],
  [add('a', undefined, 1), 'undefined is not a name or a whole number'],
  [add(1, 1, 1), '1 is not a name'],
  [load('a', { volatile: true }), "an access has no 'volatile'"],
  [load('a', word('x', Number.NaN)), 'offset cannot be NaN'],
  [load('a', { bytes: 0 }), 'bytes cannot be 0'],
  [{ ...load('a', {}), isVolatile: true }, "it has 'isVolatile'"],
  [{ ...add('a', 1, 1), writes: {} }, 'lacks `mayStore`'],
])('%o is refused', (instruction, message) => expect(() => run([instruction])).toThrow(message));

import { expect, test } from 'vitest';
import { placesInInput, readListings } from '../listing.js';
import { score } from '../score.js';

const mir = (blocks, header = '') =>
  `---\nname:            f\n${header}body:             |\n${blocks
    .map((lines, n) => `  bb.${n}:\n    successors: %bb.1\n  \n${lines.map((line) => `    ${line}\n`).join('')}`)
    .join('')}...\n`;
const listings = (...blocks) => readListings(mir(blocks));
const [a, b, c, d] = ['%0:r = A', '%1:r = B', 'C %0', 'D %1'];

test('only blocks that either side reorders count', () => {
  const input = listings([a, b], [c, d], [c, d], [c, d]);
  const theirs = listings([b, a], [d, c], [c, d], [c, d]);
  const ours = listings([b, a], [c, d], [d, c], [c, d]);
  expect(score(input, theirs, ours)).toEqual({
    blocks: 3,
    sameBlocks: 1,
    functions: 1,
    sameFunctions: 0,
    identicalFunctions: 0,
  });
});

test('a flag makes a function not identical, but leaves its order the same', () => {
  const result = score(listings([c, d]), listings([d, c]), listings([d, 'C undef %0']));
  expect(result).toMatchObject({ sameBlocks: 1, sameFunctions: 1, identicalFunctions: 0 });
});

test('a function that we fail on matches nowhere', () => {
  expect(score(listings([a, b]), listings([b, a]))).toMatchObject({ blocks: 1, sameBlocks: 0, sameFunctions: 0 });
});

test('a hint in the registers list takes the next number, as it does in llc', () => {
  const header = ["0, class: r, preferred-register: '%2'", '1, class: r', '2, class: r']
    .map((entry) => `  - { id: ${entry} }\n`)
    .join('');
  const [fn] = readListings(mir([['X %0, %1, %2']], `registers:\n${header}`));
  expect(fn.blocks[0].lines[0].text).toBe('X %0, %2, %1');
});

test('a bundle is one instruction, and a moved instruction is found in its old block', () => {
  const bundle = ['BUNDLE :: (load (s32)) {', '  L', '  M', '}'];
  const [input] = listings([a, ...bundle, b], [c]);
  const [moved] = listings([b, ...bundle], [a, c]);
  expect(placesInInput(input, moved)).toEqual([
    [2, 1],
    [0, 3],
  ]);
});

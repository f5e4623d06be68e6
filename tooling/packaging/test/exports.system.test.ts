import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findExports, formatExports, LIST } from '../exports.js';

const all = findExports();

test('exports.txt lists what the packages export; `npm run exports` rewrites it', () => {
  expect(formatExports(all)).toBe(readFileSync(LIST, 'utf8'));
});

test('every export has a doc comment', () => {
  expect(formatExports(all.filter(({ isDocumented }) => !isDocumented))).toBe('');
});

import { readFileSync } from 'node:fs';
import { repairAssembly } from '@ms/assembly';
import { Draft } from '@ms/search/internal';
import { expect, test } from 'vitest';
import { plantFaults, refusals, rescheduled, rotations } from '../trials.js';

const { text } = repairAssembly(
  readFileSync(new URL('../../../apps/cli/test/stored/fbefab0/gemm.s', import.meta.url), 'utf8'),
);

test('random reschedules, renamings and rotations are proved', () => {
  const draft = new Draft(text, {});
  expect(new Set([text, ...[0, 1, 2].map((seed) => rescheduled(draft, seed))]).size).toBe(4);
  expect(rotations(text).length).toBeGreaterThan(1);
  expect(refusals(text, 30)).toEqual([]);
});

test('every planted fault that changes what the code does is found', () => {
  const real = plantFaults(text, 40).filter(({ changes }) => changes);
  expect(new Set(real.map(({ kind }) => kind))).toEqual(new Set(['dependence', 'register', 'order', 'wait']));
  expect(real.filter(({ isFound }) => !isFound)).toEqual([]);
});

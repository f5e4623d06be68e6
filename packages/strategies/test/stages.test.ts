import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { digest, mirOf, STAGE_CASES, scheduleCase } from './stages/cases.js';

test.each(STAGE_CASES)('$name: orders, flags and occupancy are those that llc 22 gave', async (item) => {
  const { results } = await scheduleCase(item, mirOf(item));
  expect(digest(results)).toBe(readFileSync(new URL(`stages/answers/${item.name}.txt`, import.meta.url), 'utf8'));
});

test('the cases make every stage both keep and revert, and a rematerialization be undone', async () => {
  const item = STAGE_CASES.find(({ name }) => name === 'gfx90a');
  const { outcomes } = await scheduleCase(item, mirOf(item));
  for (const stage of [0, 1, 2, 3]) {
    expect(outcomes.some(({ stages }) => stages[stage].reverted > 0)).toBe(true);
    expect(outcomes.some(({ stages }) => stages[stage].scheduled > stages[stage].reverted)).toBe(true);
  }
  expect(outcomes.some(({ rematerialized }) => rematerialized > 0)).toBe(true);
  expect(outcomes.some(({ stages, rematerialized }) => stages[3].scheduled > 0 && rematerialized === 0)).toBe(true);
});

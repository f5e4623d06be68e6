import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ourOrders, recordedCases } from './recorded/cases.js';

test.each(recordedCases())('$name: the order is the one that llc 22 gave', async (item) => {
  const recorded = readFileSync(new URL(`recorded/answers/${item.name}.txt`, import.meta.url), 'utf8');
  expect(await ourOrders(item)).toEqual(recorded.trimEnd().split('\n'));
});

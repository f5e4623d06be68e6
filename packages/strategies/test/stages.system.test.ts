import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { digest, llcFlags, mirOf, STAGE_CASES, scheduleCase } from './stages/cases.js';
import { resultsIn } from './stages/programs.js';

// After changing a case, record llc's answer by running this file with --update.
test.each(STAGE_CASES)('$name: orders, flags and occupancy are those of llc 22', async (item) => {
  const mir = mirOf(item);
  const answer = resultsIn(
    execFileSync('llc-22', llcFlags(item), { input: mir, encoding: 'utf8', maxBuffer: Infinity }),
  );
  await expect(digest(answer)).toMatchFileSnapshot(`stages/answers/${item.name}.txt`);
  expect((await scheduleCase(item, mir)).results).toEqual(answer);
});

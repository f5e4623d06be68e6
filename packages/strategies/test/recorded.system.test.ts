import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { llcFlags, recordedCases } from './recorded/cases.js';
import { ordersIn } from './recorded/writer.js';

// After changing a case, record llc's answer by running this file with --update.
test.each(recordedCases())('$name: llc 22 gives the recorded order', async (item) => {
  const answer = execFileSync('llc-22', llcFlags(item), { input: item.mir, encoding: 'utf8', maxBuffer: Infinity });
  await expect(`${ordersIn(answer).join('\n')}\n`).toMatchFileSnapshot(`recorded/answers/${item.name}.txt`);
});

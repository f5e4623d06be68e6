import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { assetsPath, assetsSource } from '../page/build.mjs';
import { regionDot, reportPage, summarize } from '../src/index.js';
import { formatSummary } from '../src/internal.js';
import { LOAD_AND_ADD, traced } from './small.js';

const dataOf = (page) => JSON.parse(/id="data">(.*?)<\/script>/s.exec(page)[1]);

test("the page's bundled script and style are up to date (if not: npm run page)", async () => {
  expect(readFileSync(assetsPath, 'utf8') === (await assetsSource())).toBe(true);
});

test('the page plots the pressure and live ranges of both orders', async () => {
  const [input, scheduled] = dataOf(reportPage([await traced(LOAD_AND_ADD)], 'f.mir')).functions[0].orders;
  // At the add, its two operands and its result count.
  expect(input.regions[0]).toMatchObject({ lines: [6, 7, 8, 9], issueCycles: [0, 1, 81, 82, 83] });
  expect(input.regions[0].pressure[0]).toEqual([1, 2, 3, 1]);
  expect(scheduled.regions[0].ranges[0]).toEqual([
    ['%1', 0, 2, 1],
    ['%0', 1, 2, 1],
    ['%2', 2, 3, 1],
  ]);
});

test('a name stays text in HTML, DOT and a terminal', async () => {
  const name = '</script><b>"\\N&lt;\x1b[2J';
  const trace = await traced(LOAD_AND_ADD, { name });
  const page = reportPage([trace], name);
  expect(page).not.toContain('<b>');
  expect(dataOf(page).functions[0].name).toBe(name);
  expect(regionDot(trace, 0)).toContain(String.raw`label="</script><b>\"\\N&amp;lt; [2J, region 0";`);
  expect(formatSummary(summarize(trace))).not.toContain('\x1b');
});

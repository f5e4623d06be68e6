import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root, scratch } from '../../../apps/cli/test/run.js';
import { addSampleInputs, blocksOf, linkWorkspace, needsLlvm, pages, runBlocks } from '../examples.js';

function runPage(page, blocks) {
  const folder = scratch();
  addSampleInputs(folder);
  linkWorkspace(folder);
  runBlocks(page, blocks, folder);
}

for (const page of pages()) {
  const blocks = blocksOf(readFileSync(join(root, page), 'utf8'));
  // Later blocks may use what an earlier one made, so the rest of such a page waits for the system tests.
  const end = blocks.findIndex(needsLlvm);
  if (end !== 0 && blocks.length > 0) {
    test(`the examples in ${page} run`, () => runPage(page, end < 0 ? blocks : blocks.slice(0, end)));
  }
}

test.each([
  ['```ts\nthrow new Error();\n```', 'page.md:1 exited with 1'],
  ["```ts\nexport const n: number = '1';\n```", 'the type checker exited'],
  ['\n```sh\nms \\\n  --no-such-flag\n```', 'page.md:2: ms'],
  ['```console\n$ ms --help\nUsage: llc …\n```', 'did not print'],
])('a broken example is noticed: %j', (markdown, message) => {
  expect(() => runPage('page.md', blocksOf(markdown))).toThrow(message);
});

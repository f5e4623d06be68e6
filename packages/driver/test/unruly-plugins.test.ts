// Plug-ins that hang, exit or throw outside any call. This process is the program that must outlive them.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { watch } from '../src/batch/watch.js';
import { batch } from '../src/index.js';
import { copies, scratch } from './scratch.js';

const plugin = (first) => `import { writeFileSync } from 'node:fs';
  writeFileSync(new URL('./begun', import.meta.url), '');
  ${first}
  export default { apiVersion: 1, name: 'keep', order: (graph) => graph.instrs.map((_, node) => node) };`;
const THROWS_LATER = "setTimeout(() => { throw new Error('late'); }); await new Promise(() => {});";

function setUp(first) {
  const folder = scratch({ 'k.mir': copies('k', 4), 'mine.mjs': plugin(first) });
  const at = (name) => join(folder, name);
  return { at, begun: () => vi.waitUntil(() => existsSync(at('begun')), { timeout: 100_000 }) };
}

test.each([
  ['process.exit(0);', /mine\.mjs: process\.exit\(0\) was called/],
  [THROWS_LATER, /in the background: late \(at .*mine\.mjs:3\)/],
  ["Promise.reject(new Error('unheard'));", /in the background: unheard/],
  ['for (;;);', /mine\.mjs did not load within 10 s/],
])('a batch fails before it writes, if a plug-in does `%s`', async (first, message) => {
  const { at } = setUp(first);
  const options = { strategies: [at('mine.mjs')], output: at('run.jsonl'), timeout: first === 'for (;;);' ? 1 : 100 };
  await expect(batch(at('k.mir'), options)).rejects.toThrow(message);
  expect(existsSync(at('run.jsonl'))).toBe(false);
});

test('the signal stops a batch whose plug-in never loads', async () => {
  const { at, begun } = setUp('for (;;);');
  const stop = new AbortController();
  const running = batch(at('k.mir'), { strategies: [at('mine.mjs')], signal: stop.signal });
  await begun();
  stop.abort(new Error('enough'));
  await expect(running).rejects.toThrow('enough');
});

test('a watch outlives a plug-in that never loads, exits, or throws later', async () => {
  const { at, begun } = setUp('for (;;);');
  const seen = [];
  const stop = new AbortController();
  const watching = watch([at('k.mir')], {
    strategies: [at('mine.mjs')],
    signal: stop.signal,
    onCompared: () => seen.push('compared'),
    onFailure: ({ message }) => seen.push(message),
  });
  await begun();
  for (const [first, text] of [
    ['process.exit(0);', 'process.exit(0) was called'],
    [THROWS_LATER, 'late'],
    ['', 'compared'],
  ]) {
    writeFileSync(at('mine.mjs'), plugin(first));
    await vi.waitUntil(() => seen.at(-1)?.includes(text), { timeout: 60_000 });
  }
  stop.abort();
  await watching;
  expect(seen.filter((it) => it === 'compared')).toHaveLength(1);
});

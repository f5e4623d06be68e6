// The files in stored/0.1 were written by or for that release. Never edit them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ms, root } from './run.js';

const stored = (name) => join(root, 'apps/cli/test/stored/0.1', name);
const read = (name) => readFileSync(stored(name), 'utf8');

test('its schedule of a pipelined loop replays to the bytes that it gave', () => {
  expect(JSON.parse(read('gather.schedule')).version).toBe(3);
  const flags = ['--schedule', stored('gather.schedule'), '--strict', '--no-compare'];
  expect(ms(['compile', stored('gather.ll'), ...flags]).stdout).toBe(read('gather.s'));
});

test('its sweep is ranked and compared as it was', () => {
  const { stdout } = ms(['compare', stored('sweep.jsonl'), '--json']);
  expect(JSON.parse(stdout)).toMatchObject(JSON.parse(read('sweep.comparison')));
});

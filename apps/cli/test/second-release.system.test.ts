// The files in stored/5351595 were written by or for that release. Never edit them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ms, root, scratch } from './run.js';

const stored = (name) => join(root, 'apps/cli/test/stored/5351595', name);
const read = (name) => readFileSync(stored(name), 'utf8');

test('its schedule, with aids and flags, replays to the bytes that it gave', () => {
  expect(JSON.parse(read('scaled.schedule')).version).toBe(2);
  for (const schedule of [stored('scaled.schedule'), scratch({ 'k.json': read('scaled.schedule') })]) {
    const { stdout } = ms(['compile', stored('scaled.ll'), '--schedule', schedule, '--strict', '--no-compare']);
    expect(stdout).toBe(read('scaled.s'));
  }
});

test('its run compares as it did', () => {
  const metrics = ['finalClocks', 'finalCycles', 'vgprs'].flatMap((name) => ['--metric', name]);
  expect(ms(['compare', stored('run.jsonl'), '--json', ...metrics]).stdout).toBe(read('run.comparison'));
});

test('its run is resumed, and passes the gate against a new one', () => {
  const [first, second] = read('run.jsonl').split(/(?<=\n)/);
  const run = join(scratch({ 'run.jsonl': first }), 'run.jsonl');
  const flags = '--final --lds 8000 --strategy default --strategy source --resume'.split(' ');
  expect(ms(['batch', 'examples/gemm.ll', ...flags, '-o', run]).stderr).toContain('measurements: 1,');
  const [kept, added] = readFileSync(run, 'utf8').split(/(?<=\n)/);
  const { metrics, ...record } = JSON.parse(second);
  expect([kept, JSON.parse(added)]).toMatchObject([first, { ...record, metrics: { finalVgprs: metrics.finalVgprs } }]);
  expect(ms(['compare', stored('run.jsonl'), run, '--fail-on-regression', '--tolerance', '1000']).status).toBe(0);
});

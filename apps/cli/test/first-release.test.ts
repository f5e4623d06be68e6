// The files in stored/fbefab0 were written by or for that release. Never edit them.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ms, root, scratch } from './run.js';

const stored = (name) => join(root, 'apps/cli/test/stored/fbefab0', name);
const read = (name) => readFileSync(stored(name), 'utf8');
/** Outside the checkout, where a module borrows the CLI's packages as a user's does. */
const copied = (name) => join(scratch({ [name]: read(name) }), name);

test('its run compares as it did', () => {
  // It had Student's t to fewer digits.
  const rounded = (key, value) => (key === 'interval' ? value?.map((end) => Number(end.toPrecision(3))) : value);
  expect(JSON.parse(ms(['compare', stored('run.jsonl'), '--json']).stdout, rounded)).toMatchObject(
    JSON.parse(read('run.comparison'), rounded),
  );
});

test('its run is resumed, and keeps the records that it had', () => {
  const lines = read('run.jsonl').split(/(?<=\n)/);
  const finished = lines.slice(0, -1).join('');
  const run = join(scratch({ 'run.jsonl': finished }), 'run.jsonl');
  const strategies = ['--strategy', 'default', '--strategy', 'gcn-max-ilp'];
  expect(ms(['batch', 'examples/pixel-shader.mir', ...strategies, '--resume', '-o', run]).status).toBe(0);
  const text = readFileSync(run, 'utf8');
  const {
    metrics: { vgprs, sgprs, ...metrics },
    ...record
  } = JSON.parse(lines.at(-1));
  expect(text.slice(0, finished.length)).toBe(finished);
  expect(JSON.parse(text.slice(finished.length))).toMatchObject({
    ...record,
    metrics: { ...metrics, 'pressure.vgprs': vgprs, 'pressure.sgprs': sgprs, milliseconds: expect.any(Number) },
  });
});

test('its model gives the order that it gave', () => {
  expect(ms(['schedule', stored('model.mir'), '--model', copied('model.ts')]).stdout).toBe(read('model.scheduled.mir'));
});

test('its plug-ins give the order that they gave', () => {
  const plugins = ['--strategy', copied('strategy.ts'), '--mutation', copied('mutation.ts')];
  const { stdout } = ms(['schedule', 'examples/gemm.mir', '--finishable', ...plugins]);
  expect(createHash('sha256').update(stdout).digest('hex')).toMatch(/^aa6699348836bb9e/);
});

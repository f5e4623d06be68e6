import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ms, root, scratch } from './run.js';

const cwd = join(root, 'apps/cli/test/cases/legality');
const run = (command) => ms(command.split(' '), { cwd });

test.each([
  ['assigns-block', /stage 'swap'.*`order`/],
  ['frees-export', /'free' put GLOBAL_LOAD_DWORD \(line 10\) before GLOBAL_STORE_DWORD.*'free-exports'/],
])('the plug-in %s cannot put a load before a store that may alias it', (name, message) => {
  const { status, stdout, stderr } = run(`schedule shader.mir --mcpu gfx900 --strategy ./${name}.mjs`);
  expect({ status, stdout, stderr }).toEqual({ status: 1, stdout: '', stderr: expect.stringMatching(message) });
});

test.each([
  ['on loading', "process.exit(0);\nexport default { apiVersion: 1, name: 'quits', heuristics: [] };", []],
  ['in a region', "export default { apiVersion: 1, name: 'quits', order: () => process.exit(0) };", []],
  ['on a worker', "export default { apiVersion: 1, name: 'quits', order: () => process.exit(0) };", ['lane-sink.mir']],
])('a plug-in that exits %s fails the run', (_, source, others) => {
  const folder = scratch({ 'quits.mjs': source });
  const flags = ['--mcpu=gfx90a', '--jobs=2', `--strategy=${join(folder, 'quits.mjs')}`, `--out-dir=${folder}`];
  const { status, stderr } = ms(['schedule', 'shader.mir', ...others, ...flags], { cwd });
  expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringMatching(/process\.exit\(0\).*quits\.mjs:1/) });
  expect(existsSync(join(folder, 'shader.mir'))).toBe(false);
});

test('ms check refuses a value that is computed under fewer lanes than its reader needs', () => {
  const { status, stderr } = run('check lane-sink.mir lane-sink.after.mir');
  expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringMatching(/V_XOR_B32_e32 moved.*V_READLANE/) });
});

test('it accepts a region that ends in a debug value', () => {
  const { status, stderr } = run('check trailing-debug.mir trailing-debug.after.mir --mcpu cortex-a55 --post-ra');
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
});

import { expect, test } from 'vitest';
import { ms, scratch } from './run.js';
import { SMALL, SMALL_SCHEDULED } from './small.js';

const modelOf = (name, latency) =>
  `export default ${JSON.stringify({ version: 1, name, schedWrites: { WriteVMEM: { latency } } })}`;
const FILES = { 'k.mir': SMALL, 'done.mir': SMALL_SCHEDULED, 'slow.mjs': modelOf('slow', 400) };

function setUp() {
  const cwd = scratch(FILES);
  const cycles = (...args) => JSON.parse(ms(['stats', '--json', ...args], { cwd }).stdout).functions[0].cycles;
  const batch = (...args) => {
    const { stdout, stderr, status } = ms(['batch', 'k.mir', '-j1', ...args], { cwd });
    const records = stdout.split('\n').filter(Boolean).map(JSON.parse);
    return { status, stderr, records, cycles: records.map(({ metrics }) => metrics.weightedCycles) };
  };
  return { cycles, batch, plain: cycles('done.mir'), slow: cycles('done.mir', '--model', './slow.mjs') };
}

test('ms stats schedules under one model, and judges under another', () => {
  const { cycles, plain, slow } = setUp();
  expect(slow).toBeGreaterThanOrEqual(plain + 400 - 80);
  expect(cycles('k.mir', '--strategy', 'default', '--judge', './slow.mjs')).toBe(slow);
  expect(cycles('k.mir', '--model', './slow.mjs', '--judge', 'llvm')).toBe(plain);
  expect(cycles('k.mir', '--model', './slow.mjs', '--judge', 'gfx900')).toBe(plain);
});

test('in a batch, a --model after the second strategy is that one alone', () => {
  const { batch, plain, slow } = setUp();
  const both = ['--strategy', 'default', '--strategy', 'default', '--model', './slow.mjs'];
  const own = batch(...both);
  expect(own.records.map(({ strategy }) => strategy)).toEqual(['default', 'default model=./slow.mjs']);
  expect(own.cycles).toEqual([plain, slow]);
  expect(batch(...both, '--judge', './slow.mjs').cycles).toEqual([slow, slow]);
  expect(batch('--strategy', 'default', '--strategy', 'llc:default', '--model', './slow.mjs').status).toBe(2);
});

test('a --model is for all only before the first strategy', () => {
  const { batch, plain, slow } = setUp();
  const second = ['--strategy', 'default', '--label', 'again'];
  expect(batch('--model', './slow.mjs', '--strategy', 'default', ...second).cycles).toEqual([slow, slow]);
  expect(batch('--strategy', 'default', '--model', './slow.mjs', ...second).cycles).toEqual([slow, plain]);
});

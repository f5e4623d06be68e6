import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tune } from '@ms/driver';
import { scheduleAssembly } from '@ms/search';
import { builtinStrategy, gcnMaxOccupancy } from '@ms/strategies';
import { expect, test } from 'vitest';
import { ms, root, scratch } from './run.js';

const gemm = readFileSync(join(root, 'apps/cli/test/stored/fbefab0/gemm.s'), 'utf8');

test('assembly is tuned to a result that ms check proves, with the bytes of its comments', () => {
  const comment = Buffer.from('; caf\xe9\n', 'latin1');
  const cwd = scratch({ 'k.s': Buffer.concat([comment, Buffer.from(gemm)]) });
  const tuned = ms(['tune', 'k.s', '--effort', '0.05', '-o', 'out.S', '--json'], { cwd });
  const [{ llc: before, ms: after }] = JSON.parse(tuned.stdout).functions;
  expect(after.clocks).toBeLessThan(before.clocks);
  expect(readFileSync(join(cwd, 'out.S')).subarray(0, comment.length)).toEqual(comment);
  const checked = ms(['check', 'k.s', 'out.S'], { cwd });
  expect(checked).toMatchObject({ status: 0, stdout: expect.stringContaining('out.S has the data flow') });
});

test("a timing chooses among the user's strategy, the searches and their variations", async () => {
  const stop = new AbortController();
  const timed = new Set();
  // Each new text is the best so far, and the sixth ends the search.
  function measure({ assembly }) {
    if (timed.add(assembly).size === 6) stop.abort();
    return 10 - [...timed].indexOf(assembly);
  }
  const options = { strategy: 'interleave', effort: 0.01, jobs: 1, measure, signal: stop.signal };
  const { assembly } = await tune(join(scratch({ 'k.s': gemm }), 'k.s'), options);
  expect([...timed]).toContain(await scheduleAssembly(gemm, (context) => builtinStrategy('interleave', context)));
  expect([...timed].indexOf(assembly)).toBeGreaterThan(3);
});

test.each([
  [['--save', 'k.json'], '--save needs IR'],
  [['-o', 'k.s'], 'k.s'],
])('tuning assembly with %j is refused', (flags, message) => {
  const cwd = scratch({ 'k.s': gemm });
  const { status, stderr } = ms(['tune', 'k.s', ...flags], { cwd });
  expect(status).not.toBe(0);
  expect(stderr).toContain(message);
  expect(readFileSync(join(cwd, 'k.s'), 'utf8')).toBe(gemm);
});

test('a difference is told with both files, as text and as JSON', () => {
  const code = (wait) => `ds_write_b32 v0, v1\n${wait}\ns_barrier\ns_endpgm\n`;
  const cwd = scratch({ 'a.s': code('s_waitcnt lgkmcnt(0)'), 'b.s': code('') });
  const check = ['check', 'a.s', 'b.s', '--mcpu', 'gfx942'];
  const { status, stdout } = ms(check, { cwd });
  expect(status).toBe(1);
  expect(stdout).toContain('b.s:3: s_barrier runs while the ds_write_b32 at b.s:1 may not have ended; at a.s:3 it has');
  const { differences } = JSON.parse(ms([...check, '--json'], { cwd }).stdout);
  expect(differences).toMatchObject([{ kind: 'memory-order', before: 3, after: 3 }]);
});

test('--function chooses what is checked', () => {
  const cwd = scratch({ 'k.s': 'good:\ns_endpgm\nbad:\nds_read_b32 v0, v1\nv_not_b32 v0, v0\ns_endpgm\n' });
  const statusOf = (name) => ms(['check', 'k.s', '--mcpu', 'gfx942', '--function', name], { cwd }).status;
  expect(['good', 'bad'].map(statusOf)).toEqual([0, 1]);
});

test('a strategy for before allocation is refused with the base to use', async () => {
  const file = join(scratch({ 'k.s': gemm }), 'k.s');
  await expect(tune(file, { strategy: gcnMaxOccupancy(), jobs: 1 })).rejects.toThrow(
    /as assembly always is.*gcnPostRa/,
  );
});

test('--timeout stops a strategy that hangs', () => {
  const plugin = "export default { apiVersion: 1, name: 'hangs', order() { for (;;); } };";
  const cwd = scratch({ 'k.s': gemm, 'hangs.mjs': plugin });
  expect(ms(['tune', 'k.s', '--strategy', './hangs.mjs', '--timeout', '1'], { cwd })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('k.s: the strategy was stopped after 1 s'),
  });
});

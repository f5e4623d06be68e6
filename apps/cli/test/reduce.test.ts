import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually } from './processes.js';
import { bin, scratch } from './run.js';
import { SMALL } from './small.js';

test.each([
  ['SIGINT', 130],
  ['SIGTERM', 143],
])('%s keeps the smallest result so far, beside an earlier one', async (signal, status) => {
  const cwd = scratch({ 'k.mir': SMALL, 'small.mir': 'finished' });
  // It wants the store, and hangs once it has passed a version that lacks a load.
  const check = `if [ -e shrunk ]; then touch hung; exec sleep 100; fi
    grep -q GLOBAL_STORE {} && { [ $(grep -c GLOBAL_LOAD {}) = 2 ] || cp {} shrunk; }`;
  const child = spawn(process.execPath, [bin, 'reduce', 'k.mir', '-o', 'small.mir', '--test', check], { cwd });
  const exit = once(child, 'exit');
  await eventually(() => existsSync(join(cwd, 'hung')));
  child.kill(signal);
  expect(await exit).toEqual([status, null]);
  const read = (name) => readFileSync(join(cwd, name), 'utf8');
  expect(['small.mir', 'small.mir.interrupted'].map(read)).toEqual(['finished', read('shrunk')]);
});

test('Ctrl-C ends a plug-in that hangs', async () => {
  const plugin = `import { writeFileSync } from 'node:fs';
    export default { apiVersion: 1, name: 'hangs', order() { writeFileSync('hung', ''); for (;;); } };`;
  const cwd = scratch({ 'k.mir': SMALL, 'hangs.mjs': plugin });
  const args = [bin, 'reduce', 'k.mir', '--strategy', './hangs.mjs', '--metric', 'vgprs'];
  const child = spawn(process.execPath, args, { cwd, timeout: 60_000, killSignal: 'SIGKILL' });
  const exit = once(child, 'exit');
  await eventually(() => existsSync(join(cwd, 'hung')));
  child.kill('SIGINT');
  expect(await exit).toEqual([null, 'SIGINT']);
});

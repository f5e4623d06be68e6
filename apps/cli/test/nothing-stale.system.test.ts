// Nothing is lost, stale or left running.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { findLlvm } from '@ms/llvm';
import { expect, test } from 'vitest';
import { withCases } from './defaults.js';
import { eventually, processesWith } from './processes.js';
import { bin, ms, root } from './run.js';

test('--top leaves no candidate of an earlier source', () => {
  const { run, has } = withCases({
    'k.3.s': 'old',
    'k.ll': 'target triple = "amdgcn--"\ndefine amdgpu_kernel void @k() { ret void }',
  });
  run('tune k.ll --mcpu gfx942 --effort 0.05 --top 3 -o k.s');
  expect(['k.1.s', 'k.2.s', 'k.3.s'].map(has)).toEqual([true, false, false]);
});

test('each build gets the schedules of its own environment', () => {
  const { run, sh } = withCases();
  const flags = run('compile --clang-flags --idle 5 --strategy ./reads-env.mjs').stdout.trim();
  const build = (setting) => sh(`${setting} clang-22 -O2 -S ${join(root, 'examples/kernels/dsp.c')} -o - ${flags}`);
  const late = build('');
  expect(build('ORDER=early')).not.toBe(late);
  expect(build('')).toBe(late);
});

test('a user with no home and no entry in passwd can work', () => {
  const { cwd } = withCases({
    'homeless.cjs': `const os = require('node:os');
      os.homedir = os.userInfo = () => { throw Object.assign(new Error('no passwd entry'), { code: 'ERR_SYSTEM_ERROR' }); };`,
  });
  const { HOME, XDG_CACHE_HOME, ...env } = process.env;
  const options = { cwd, env: { ...env, NODE_OPTIONS: `--require=${join(cwd, 'homeless.cjs')}` } };
  for (const command of ['stats', 'time'])
    expect(ms([command, 'square.ll'], options)).toMatchObject({ status: 0, stderr: '' });
});

test('sixteen at once build the bridge once, and a damaged one is built again', async () => {
  const { cwd, read, sh } = withCases({
    cxx: '#!/bin/sh\n[ "$1" = --version ] && exit\nwhile [ "$1" != -o ]; do shift; done\necho >> builds; sleep 2; echo code > "$2"',
  });
  sh('chmod +x cxx');
  const env = { ...process.env, XDG_CACHE_HOME: cwd, CXX: join(cwd, 'cxx') };
  const ask = () => promisify(execFile)(process.execPath, [bin, 'compile', '--clang-flags'], { cwd, env });
  await Promise.all(Array.from({ length: 16 }, ask));
  expect(read('builds')).toHaveLength(1);
  sh('truncate -s 2 ms/plugins/*.so');
  await ask();
  expect(read('builds')).toHaveLength(2);
});

test.each(['SIGTERM', 'SIGKILL'])('llc ends when ms gets %s', async (signal) => {
  const { binDir } = await findLlvm();
  const { cwd, sh } = withCases({
    'bin/llc': `#!/bin/sh\n[ "$1" = --version ] && exec ${binDir}/llc "$1"\nexec tail -f "$0" "$0.running" 2> "$0.running"`,
  });
  sh('chmod +x bin/llc');
  const env = { ...process.env, MS_LLVM_BIN: join(cwd, 'bin') };
  const child = spawn(process.execPath, [bin, 'tune', 'square.ll'], { cwd, env });
  const running = () => processesWith(join(cwd, 'bin/llc.running')).length;
  await eventually(running);
  child.kill(signal);
  await once(child, 'exit');
  await eventually(() => running() === 0);
});

test('a --measure command that hangs is ended by the budget', () => {
  const { cwd } = withCases();
  const args = ['tune', 'square.ll', '--effort', '0.05', '--budget', '3', '--measure', 'sleep 500 # {}'];
  expect(ms(args, { cwd })).toMatchObject({ status: 1, stderr: expect.stringContaining('ran out of time') });
});

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ms, root, scratch } from './run.js';

const NO_WAIT = readFileSync(join(root, 'apps/cli/test/cases/safety/no-wait.s'), 'utf8');
const TARGET = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\n';
const within = (text, ...args) => {
  const cwd = scratch({ 'k.s': text });
  return { cwd, ...ms(args, { cwd }) };
};

test('a missing wait fails the check, with both lines, the register and the cure', () => {
  const { status, stdout } = within(NO_WAIT, 'check', 'k.s');
  expect(status).toBe(1);
  expect(stdout).toMatch(/^k\.s:5: .* reads v\[32:35\] .* on line 4 .*s_waitcnt lgkmcnt\(0\)/);
  expect(JSON.parse(within(NO_WAIT, 'check', 'k.s', '--json').stdout)).toMatchObject({
    version: 1,
    problems: [{ line: 5, kind: 'wait', since: 4, message: expect.stringContaining('v[32:35]') }],
  });
});

test.each([[['time']], [['report', '-o', 'k.html']]])('ms %j warns of it', (command) => {
  expect(within(NO_WAIT, ...command, 'k.s')).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/k\.s:5: k is unsafe.*v\[32:35\]/),
  });
});

test('--fix keeps every other byte', () => {
  const bytes = (text) =>
    Buffer.concat([
      Buffer.from('\ufeff; caf'),
      Buffer.from([0xc3, 0xa9]),
      Buffer.from(`\n${text}`.replaceAll('\n', '\r\n')),
    ]);
  const { status, cwd } = within(bytes(NO_WAIT), 'check', 'k.s', '--fix', '-o', 'out.s');
  expect(status).toBe(0);
  expect(readFileSync(join(cwd, 'out.s'))).toEqual(bytes(NO_WAIT.replace('v_mfma', 's_waitcnt lgkmcnt(0)\nv_mfma')));
  expect(ms(['check', 'out.s'], { cwd }).status).toBe(0);
});

test('what cannot be judged does not pass', () => {
  expect(within(`${TARGET}v_frobnicate v0, v1\ns_endpgm\n`, 'check', 'k.s')).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/k\.s:2: cannot judge: 'v_frobnicate'[\s\S]*may be unsafe/),
  });
});

test('what is longer than needed is listed with its clocks, and passes', () => {
  const code =
    'v_exp_f32 v0, v1\ns_nop 3\nv_mov_b32 v2, v0\nglobal_load_dword v3, v[4:5], off\ns_waitcnt vmcnt(0)\ns_endpgm\n';
  const { status, stdout } = within(TARGET + code, 'check', 'k.s', '--json');
  expect(status).toBe(0);
  const [nop, wait] = JSON.parse(stdout).excess;
  // Three wait states of 4 clocks, and a load that takes some hundreds.
  expect(nop).toMatchObject({ line: 3, enough: 's_nop 0', clocks: 12 });
  expect(wait.line).toBe(6);
  expect(wait.clocks).toBeGreaterThan(200);
});

test.each([
  [['--fix'], 2, /--fix and -o go together/],
  [['--fix', '-o', 'k.s'], 2, /would replace the input/],
])('ms check k.s %j is refused', (flags, status, message) => {
  expect(within(NO_WAIT, 'check', 'k.s', ...flags)).toMatchObject({ status, stderr: expect.stringMatching(message) });
});

test('a wait that cannot be read is an error, and nothing is written', () => {
  const { status, stderr, cwd } = within(
    `${TARGET}s_waitcnt vmcount(0)\ns_endpgm\n`,
    'check',
    'k.s',
    '--fix',
    '-o',
    'out.s',
  );
  expect([status, stderr]).toEqual([1, expect.stringMatching(/k\.s:2: /)]);
  expect(existsSync(join(cwd, 'out.s'))).toBe(false);
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ms, scratch } from './run.js';

const TARGET = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\n';
const BODY = 'k:\n v_mov_b32 v1, v0\n s_endpgm\n';
const FILES = {
  'k.s': `${TARGET}.include "outer.inc"\n${BODY}`,
  'macro.s': `${TARGET}.macro use name\n.include "\\name\\().inc"\n.endm\nuse inner\n${BODY}`,
  'cpp.S': `${TARGET}#include "h.s"\n${BODY}`,
  'k.hip': '#include "h.s"\nextern "C" __attribute__((global)) void k(int *p) { *p = N; }\n',
  'inc dir/outer.inc': '.if 1\n.include "inner.inc"\n.endif\n',
  'inc dir/inner.inc': '.set N, 1\n',
  'inc dir/h.s': '#define N 1\n',
  'folder/a.s': TARGET + BODY,
  'plain.s': TARGET + BODY,
  'old.s': 'old',
};
const INCLUDES = ['--mcpu', 'gfx942', '--', '-I', 'inc dir'];

test.each([
  ['inc dir/outer.inc', ['check', 'k.s', '--fix', '-o']],
  ['inc dir/inner.inc', ['check', 'k.s', '--fix', '-o']],
  ['inc dir/inner.inc', ['time', 'macro.s', '--listing']],
  ['inc dir/h.s', ['check', 'cpp.S', '--fix', '-o']],
  ['inc dir/h.s', ['compile', 'k.hip', '-o']],
  ['inc dir/h.s', ['time', 'k.hip', 'plain.s', '--trace']],
  ['folder/a.s', ['time', 'folder', '--listing']],
])('%s is not replaced by ms %j', (output, words) => {
  const cwd = scratch(FILES);
  const { status, stderr } = ms([...words, output, ...INCLUDES], { cwd });
  expect([status, stderr]).toEqual([2, expect.stringContaining('would replace the input')]);
  expect(readFileSync(join(cwd, output), 'utf8')).toBe(FILES[output]);
});

test.each(['macro.s', 'cpp.S', 'k.hip'])('a file that %s does not include is replaced', (input) => {
  const cwd = scratch(FILES);
  expect(ms(['check', input, '--fix', '-o', 'old.s', ...INCLUDES], { cwd })).toMatchObject({ status: 0, stderr: '' });
  expect(readFileSync(join(cwd, 'old.s'), 'utf8')).toContain('s_endpgm');
});

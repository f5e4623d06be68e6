import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ms, scratch } from './run.js';

test.each([
  ['schedule k.ll -o k.ll', 2, 'would replace the input k.ll'],
  ['explain k.mir -o ./k.mir', 2, 'would replace the input k.mir'],
  ['report k.mir -o link', 2, 'would replace the input k.mir'],
  ['compare other.jsonl run.jsonl -o run.jsonl', 2, 'would replace the input run.jsonl'],
  ['batch k.mir --overwrite -o k.mir', 2, 'would replace the input k.mir'],
  ['tune k.ll --save k.ll -o k.o', 2, 'would replace the input k.ll'],
  ['tune k.ll --save k.s -o k.s', 2, 'would replace another output'],
  ['tune k.ll --save no/such.json -o k.s', 1, 'cannot write no/such.json: no such file or directory'],
])('ms %s is refused before anything is read', (line, status, message) => {
  const files = { 'k.ll': 'precious', 'k.mir': 'precious', 'run.jsonl': 'precious' };
  const cwd = scratch(files);
  symlinkSync('k.mir', join(cwd, 'link'));
  expect(ms(line.split(' '), { cwd })).toMatchObject({ status, stderr: expect.stringContaining(message) });
  for (const name of Object.keys(files)) expect(readFileSync(join(cwd, name), 'utf8')).toBe('precious');
});

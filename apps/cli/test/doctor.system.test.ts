import { expect, test } from 'vitest';
import { ms, scratch } from './run.js';

const examine = (env) => JSON.parse(ms(['doctor', '--json'], { env: { ...process.env, ...env } }).stdout);
const lacksOf = ({ jobs }) => jobs.map(({ lacks }) => lacks.join());

test('this machine is ready for every job', () => expect(lacksOf(examine({}))).toEqual(Array(6).fill('')));

test('without a C++ compiler, only the jobs that build the plug-in lack it', () => {
  const found = examine({ CXX: 'no-such-compiler' });
  expect(lacksOf(found)).toEqual(['', '', '', ...Array(3).fill('C++ compiler')]);
  expect(found.needs[2].lack).toMatch('apt install g++');
});

test('an LLVM that takes no plug-in can still read IR', () => {
  const found = examine({ MS_LLVM_BIN: '/usr/lib/llvm-19/bin' });
  expect(lacksOf(found).slice(1, 4)).toEqual(['', '', "LLVM's headers"]);
  expect(found.needs[1].lack).toMatch('takes LLVM 21 or later');
});

test('with nothing installed, it names each package', () => {
  const { stdout, status } = ms(['doctor'], { env: { PATH: scratch() } });
  expect(stdout.match(/(?<=apt install )[\w+-]+/g)).toEqual(['llvm-22', 'llvm-22-dev', 'g++', 'clang-22', 'lld-22']);
  expect([status, stdout]).toEqual([0, expect.stringMatching(/^yes +Schedule.*\nno +Read IR/m)]);
});

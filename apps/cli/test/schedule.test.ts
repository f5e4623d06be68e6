import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bin, ms, scratch } from './run.js';
import { functionsNamed, renamed, SMALL, SMALL_SCHEDULED } from './small.js';

const read = (folder, name) => readFileSync(join(folder, name), 'utf8');
const schedule = (input, ...args) => ms(['schedule', '-', ...args], { input });
const withoutRunLine = (text) => text.replace(/^.*\n/, '');

/** Runs a shell line in which `ms` is the program. */
function shell(line, cwd) {
  const script = `ms() { "${process.execPath}" "${bin}" "$@"; }; set -o pipefail; ${line}`;
  return spawnSync('bash', ['-c', script], { cwd, encoding: 'utf8' });
}

describe('input', () => {
  test('MIR on standard input is scheduled for the target of its RUN line', () => {
    expect(schedule(SMALL)).toMatchObject({ status: 0, stdout: SMALL_SCHEDULED, stderr: '' });
  });

  test("llc's flags can be pasted", () => {
    const flags = '-march=amdgcn -mcpu gfx900 -run-pass=machine-scheduler -misched=gcn-max-ilp -verify-misched -o -';
    expect(schedule(withoutRunLine(SMALL), ...flags.split(' ')).stdout).toBe(withoutRunLine(SMALL_SCHEDULED));
  });

  test.each([
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['a byte-order mark', (text) => `\ufeff${text}`],
    ['no last line end', (text) => text.trimEnd()],
    ['trailing spaces', (text) => text.replaceAll('\n', '  \n')],
    ['a quoted non-ASCII name', (text) => renamed(text, "'größe κ'")],
    ['named registers', (text) => text.replace(/%(\d)/g, '%value$1')],
  ])('a file with %s, in a path that a shell would mangle, keeps them and gets the same schedule', (_, save) => {
    const name = "my $(kernels) ü/it's.mir";
    expect(ms(['schedule', name], { cwd: scratch({ [name]: save(SMALL) }) }).stdout).toBe(save(SMALL_SCHEDULED));
  });

  test.each([
    ['a syntax error', SMALL.replace('%0, 4, 0,', '%0, 4, ) 0,'), [], 1, /k\.mir:11\b/],
    ['an unknown opcode', SMALL.replace('V_ADD_U32_e32 1', 'V_ADD_U33 1'), [], 1, /k\.mir:10\b.*V_ADD_U33/],
    ['old register syntax', SMALL.replaceAll('$', '%'), [], 1, /k\.mir:\d+.*\$/],
    ['IR', 'define void @f() {\n  ret void\n}\n', [], 1, /k\.mir:1.*IR, not MIR.*-stop-before/],
    ['Latin-1', Buffer.from(`\n# größe\n${SMALL}`, 'latin1'), [], 1, /k\.mir:2: .*UTF-8/],
    ['an empty file', '', [], 1, /k\.mir:1.*empty/],
    ['no processor', withoutRunLine(SMALL), [], 1, /k\.mir:\d+.*--mcpu/],
    ['an unknown processor in the file', SMALL.replace('gfx900', 'gfx9'), [], 1, /k\.mir:\d+.*'gfx9'.*gfx90a/],
    ['an unknown processor', SMALL, ['--mcpu', 'gfx9'], 2, /'gfx9'.*ms list/],
    ['an unknown strategy', SMALL, ['--strategy', 'max-fun'], 2, /'max-fun'.*gcn-max-ilp/],
    ['an unknown mutation', SMALL, ['--mutation', 'fold'], 2, /'fold'.*load-cluster/],
  ])('%s gets one message, and nothing is written', (_, text, args, status, message) => {
    const cwd = scratch({ 'k.mir': text });
    const result = ms(['schedule', 'k.mir', '-o', 'out.mir', ...args], { cwd });
    expect(result.stderr).toMatch(/^ms: error: .*\n$/);
    expect(result).toMatchObject({ status, stderr: expect.stringMatching(message) });
    expect(readdirSync(cwd)).toEqual(['k.mir']);
  });

  test.each([
    [1, ['schedule', 'absent.mir'], 'cannot read absent.mir: no such file or directory'],
    [1, ['schedule', 'examples'], 'files of IR; give one'],
    [2, ['schedule'], "missing required argument 'file'"],
    [2, ['schedule', 'a.mir', 'b.mir', '-o', 'c.mir'], 'use --out-dir'],
    [2, ['schedule', 'a.mir', '--jobs', '0'], '1 or more'],
    [2, ['schedule', 'a.mir', '--direction', 'up'], 'topdown'],
    [2, ['shedule'], 'Did you mean schedule?'],
    [2, [], 'Usage: ms'],
  ])('exit status %i for %j', (status, args, message) => {
    expect(ms(args)).toMatchObject({ status, stdout: '', stderr: expect.stringContaining(message) });
  });

  test('IR without an installed llc says what to install', () => {
    const { status, stderr } = ms(['schedule', 'examples/gemm.ll'], { env: { MS_LLVM_BIN: scratch() } });
    expect(status).toBe(1);
    expect(stderr).toMatch(/examples\/gemm\.ll: this is LLVM IR.*Install LLVM 22/);
  });

  test("--mcpu loses to the function's own attribute, and says so", () => {
    const { stdout, stderr } = ms(['schedule', 'examples/gemm.mir', '--mcpu', 'gfx900']);
    expect(stdout).toBe(ms(['schedule', 'examples/gemm.mir']).stdout);
    expect(stderr).toMatch(/warning: .*gfx942.*--mcpu gfx900/);
  });
});

describe('several files', () => {
  test.each(['1', '3'])('with %s jobs, results come in order, and a bad file stops no other', (jobs) => {
    const cwd = scratch({ a: renamed(SMALL, 'a'), bad: '?', b: renamed(SMALL, 'b'), c: renamed(SMALL, 'c') });
    const result = ms(['schedule', 'c', 'bad', 'a', 'b', '--jobs', jobs], { cwd });
    expect(result.stdout).toBe(['c', 'a', 'b'].map((name) => renamed(SMALL_SCHEDULED, name)).join(''));
    expect(result).toMatchObject({ status: 1, stderr: expect.stringMatching(/^ms: error: bad:1.*\n$/) });
  });

  test('inputs of one name keep their folders under --out-dir', () => {
    const cwd = scratch({ 'in/x/k.mir': renamed(SMALL, 'x'), 'in/y/k.mir': renamed(SMALL, 'y') });
    expect(ms(['schedule', 'in/x/k.mir', 'in/y/k.mir', '--out-dir', 'out'], { cwd }).status).toBe(0);
    expect(read(cwd, 'out/x/k.mir')).toBe(renamed(SMALL_SCHEDULED, 'x'));
    expect(read(cwd, 'out/y/k.mir')).toBe(renamed(SMALL_SCHEDULED, 'y'));
  });

  test.each([
    [['k.mir', 'k.ll'], 'would both be written'],
    [['k.mir', 'out/k.mir'], 'would replace the input'],
  ])('%j is refused before anything is written', (paths, message) => {
    const cwd = scratch({ 'k.mir': SMALL, 'k.ll': '', 'out/k.mir': 'precious' });
    const result = ms(['schedule', ...paths, '--out-dir', 'out'], { cwd });
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
    expect(read(cwd, 'out/k.mir')).toBe('precious');
  });
});

describe('output', () => {
  const large = functionsNamed(...Array.from({ length: 400 }, (_, index) => `f${index}`));

  test('can be the input, reached through a link, and keeps its mode', () => {
    const cwd = scratch({ 'k.mir': SMALL });
    chmodSync(join(cwd, 'k.mir'), 0o640);
    symlinkSync('k.mir', join(cwd, 'link.mir'));
    ms(['schedule', 'link.mir', '-o', 'link.mir'], { cwd });
    expect(read(cwd, 'k.mir')).toBe(SMALL_SCHEDULED);
    expect(statSync(join(cwd, 'k.mir')).mode & 0o777).toBe(0o640);
    expect(lstatSync(join(cwd, 'link.mir')).isSymbolicLink()).toBe(true);
  });

  test('can be a named pipe, which stays one', () => {
    const cwd = scratch({ 'k.mir': SMALL });
    execFileSync('mkfifo', ['pipe'], { cwd });
    expect(shell('timeout 60 cat pipe & ms schedule k.mir -o pipe; wait', cwd).stdout).toBe(SMALL_SCHEDULED);
    expect(statSync(join(cwd, 'pipe')).isFIFO()).toBe(true);
  });

  test('is untouched when there is no room for all of it', () => {
    const cwd = scratch({ 'k.mir': large });
    const result = shell('ulimit -f 8; ms schedule k.mir -o k.mir', cwd);
    expect(result).toMatchObject({ status: 1, stderr: 'ms: error: cannot write k.mir: file too large\n' });
    expect(read(cwd, 'k.mir')).toBe(large);
    expect(readdirSync(cwd)).toEqual(['k.mir']);
  });

  test('is untouched, with nothing left beside it, when the run is interrupted while writing', () => {
    const interrupt = `
      require('node:fs/promises').rename = () => {
        process.kill(process.pid, 'SIGINT');
        return new Promise((resolve) => setTimeout(resolve, 60000));
      };`;
    const cwd = scratch({ 'k.mir': SMALL, 'interrupt.cjs': interrupt });
    const env = { NODE_OPTIONS: '--require ./interrupt.cjs' };
    expect(ms(['schedule', 'k.mir', '-o', 'k.mir'], { cwd, env }).signal).toBe('SIGINT');
    expect(read(cwd, 'k.mir')).toBe(SMALL);
    expect(readdirSync(cwd)).toEqual(['interrupt.cjs', 'k.mir']);
  });

  test('to a closed pipe ends quietly', () => {
    const result = shell('ms schedule k.mir | head -c 5', scratch({ 'k.mir': large }));
    expect(result).toMatchObject({ status: 0, stdout: '# RUN', stderr: '' });
  });

  test.runIf(existsSync('/dev/full'))('to a full standard output is an error', () => {
    const result = shell('ms schedule k.mir > /dev/full', scratch({ 'k.mir': SMALL }));
    expect(result).toMatchObject({ status: 1, stderr: expect.stringMatching(/^ms: error: .*no space left.*\n$/) });
  });
});

test('many files with one job give what each gives alone', () => {
  const names = Array.from({ length: 12 }, (_, index) => `f${index}`);
  const cwd = scratch(Object.fromEntries(names.map((name) => [name, renamed(SMALL, name)])));
  const { stdout } = ms(['schedule', ...names, '--jobs', '1'], { cwd });
  expect(stdout).toBe(names.map((name) => renamed(SMALL_SCHEDULED, name)).join(''));
});

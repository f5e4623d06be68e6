import { parseSaved } from '@ms/driver/internal/build/saved';
import { describe, expect, test } from 'vitest';
import { ms, scratch } from './run.js';

describe('a saved schedule', () => {
  const VERSION_1 = `{"format": "ms-schedule", "version": 1, "llvm": "22.1.8", "cpu": "gfx90a", "llcFlags": [], "functions": [
    {"name": "f", "fingerprint": "a", "llvmScheduler": "gcn-max-ilp"},
    {"name": "g", "fingerprint": "b", "preRa": {"fingerprint": "b", "rematerialized": [0], "order": [1,0,2]}}]}`;

  test('of version 1 opens', () => {
    const [f, g] = parseSaved('k.json', VERSION_1).functions;
    expect([f.llvmScheduler, g.preRa.order]).toEqual(['gcn-max-ilp', [1, 0, 2]]);
  });

  test('may have lines of comment', () => {
    const commented = `// For the inner loop.\n${VERSION_1.replace('\n', '\n  # Tuned twice.\r\n')}`;
    expect(parseSaved('k.json', commented)).toEqual(parseSaved('k.json', VERSION_1));
  });

  test.each([
    ['cut short', VERSION_1.slice(0, 100), /^k.json.* is not a saved schedule/],
    ['with a comma missing', VERSION_1.replace('"b", ', '"b" '), 'k.json:3: this is not a saved schedule'],
    ['that is other JSON', '{"version": 1}', 'k.json is not a saved schedule'],
    ['from a later release', VERSION_1.replace('"version": 1', '"version": 4'), 'needs a newer ms'],
    ['with a wrong number', VERSION_1.replace('[1,0,2]', '[1,-1]'), 'damaged at functions.1.preRa.order.1'],
    ['with no schedule', VERSION_1.replace('llvmScheduler', 'other'), 'needs llvmScheduler or preRa'],
  ])('%s is refused', (_, text, message) => {
    expect(() => parseSaved('k.json', text)).toThrow(message);
  });
});

test.each([
  [['tune', 'k.mir'], 'cannot be finished from MIR'],
  [['tune', 'k.ll', '-o', 'k.txt'], 'must end in .s'],
  [['tune', 'k.ll', '--goal', 'size'], 'speed, occupancy, latency'],
  [['tune', 'k.ll', '--top', '3'], '--top needs -o'],
  [['tune', 'k.ll', '--goal', 'latency', '--waves', '4'], '--waves is a goal of its own'],
  [['tune', 'k.ll', '--measure', './bench'], 'needs {}'],
  [['tune', 'k.ll', '--effort', 'high'], 'Expected a number'],
  [['compile', 'k.ll', '--schedule', 'k.json', '--strategy', 'search'], 'cannot be used with'],
  [['schedule', 'examples/gemm.mir', '--effort', '2'], 'effort'],
  [['schedule', 'examples/gemm.mir', '--strategy', 'llc:gcn-max-ilp'], "drop 'llc:'"],
])('%j is wrong usage', (args, message) => {
  const { status, stderr } = ms(args);
  expect(stderr).toMatch(message);
  expect(status).toBe(2);
});

test('--strategy search needs no LLVM, and reports its bound', () => {
  const output = `${scratch()}/out.mir`;
  const options = { env: { ...process.env, MS_LLVM_BIN: scratch() } };
  const input = ['examples/pixel-shader.mir', '--mcpu', 'gfx1030'];
  const { stderr } = ms(['schedule', ...input, '--strategy', 'search', '--effort', '0.5', '-o', output], options);
  expect(stderr).toMatch(/predicted \d+ waves .* lower bound \d+ cycles; \d+ of \d+ regions optimal/);
  expect(ms(['check', ...input, output], options).status).toBe(0);
});

test('the search knows that eight MFMAs of 32 clocks take 256', () => {
  const { stderr } = ms([
    'schedule',
    'apps/cli/test/cases/eight-mfmas.mir',
    '--mcpu',
    'gfx942',
    '--strategy',
    'search',
  ]);
  const [clocks, bound] = [/(\d+) clocks; best/, /lower bound (\d+)/].map((pattern) => Number(pattern.exec(stderr)[1]));
  expect(Math.min(clocks, bound)).toBeGreaterThanOrEqual(256);
  expect(Math.max(clocks, bound)).toBeLessThan(270);
});

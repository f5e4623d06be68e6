// An order from a file must not swap the loads into LDS that the source's own `vmcnt(1)` counts.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ms, root, scratch } from './run.js';

const source = join(root, 'apps/cli/test/cases/safety/counted.ll');
const CAUSE = 'a wait in the source counts on their order';

/** With the later load into LDS ahead of the earlier. `lines` has one for each entry. */
function swapped(entries, lines) {
  const [a, b] = lines.flatMap((line, at) => (line.includes('GLOBAL_LOAD_LDS') ? [at] : []));
  return entries.flatMap((entry, at) => (at === a ? [] : at === b ? [entry, entries[a]] : [entry]));
}

function expectFallback(cwd, ...flags) {
  const compiled = ms(['compile', source, ...flags], { cwd });
  expect(compiled).toMatchObject({ status: 0, stderr: expect.stringContaining(CAUSE) });
  expect(compiled.stdout).toBe(ms(['compile', source]).stdout);
  const strict = ms(['compile', source, ...flags, '--strict'], { cwd });
  expect(strict).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining(CAUSE) });
}

test('an edited order that does gets the default order', () => {
  const mir = ms(['schedule', source]).stdout;
  const lines = mir.split('\n');
  const cwd = scratch({ 'same.mir': mir, 'racy.mir': swapped(lines, lines).join('\n') });
  expect(ms(['compile', source, '--order', 'same.mir', '--strict'], { cwd }).status).toBe(0);
  expectFallback(cwd, '--order', 'racy.mir');
});

test('so does a saved schedule, in a compile and as a start', () => {
  const cwd = scratch();
  const tune = ['tune', source, '--effort', '0.05', '-o', 'k.s'];
  expect(ms([...tune, '--save', 'k.json'], { cwd }).status).toBe(0);
  expect(ms(['compile', source, '--schedule', 'k.json', '--strict'], { cwd }).status).toBe(0);

  const saved = JSON.parse(readFileSync(join(cwd, 'k.json'), 'utf8'));
  const [{ name, fingerprint }] = saved.functions;
  const mir = ms(['schedule', source, '--strategy', 'source']).stdout;
  const lines = mir
    .split('body:')[1]
    .split('\n')
    .filter((line) => /^ {4}(?!liveins|successors)\S/.test(line));
  saved.functions = [{ name, fingerprint, preRa: { fingerprint, order: swapped([...lines.keys()], lines) } }];
  writeFileSync(join(cwd, 'racy.json'), JSON.stringify(saved));
  expectFallback(cwd, '--schedule', 'racy.json');
  expect(ms([...tune, '--start', 'racy.json'], { cwd })).toMatchObject({
    status: 0,
    stderr: expect.stringContaining(CAUSE),
  });

  saved.functions = [{ name, fingerprint, llvmScheduler: 'gcn-iterative-ilp' }];
  writeFileSync(join(cwd, 'other.json'), JSON.stringify(saved));
  expectFallback(cwd, '--schedule', 'other.json');
});

test("LLVM's other schedulers, which know nothing of that wait, are no candidates", () => {
  const { stdout } = ms(['tune', source, '--effort', '0.05', '-o', 'k.s', '--json'], { cwd: scratch() });
  const schedulers = JSON.parse(stdout).functions[0].ranked.map(({ scheduler }) => scheduler);
  expect(new Set(schedulers.filter((name) => name.startsWith('llc:')))).toEqual(new Set(['llc:default']));
});

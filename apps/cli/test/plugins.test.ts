import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ms, scratch } from './run.js';
import { SMALL, SMALL_SCHEDULED } from './small.js';

const schedule = (files, ...args) => ms(['schedule', 'k.mir', ...args], { cwd: scratch({ 'k.mir': SMALL, ...files }) });

const NODES = 'graph.instrs.map((_, node) => node)';
/** Keeps the order, which no built-in strategy does with this kernel. */
const KEEP = `{ apiVersion: 1, name: 'keep', order: (graph) => ${NODES} }`;

/** Makes the second load wait for the first add, so that the order stays too. */
const PIN = `
  import { EdgeKind } from '@ms/dag';
  export default { apiVersion: 1, name: 'pin', apply: ({ dag }) => dag.addEdge(2, 3, EdgeKind.artificial) };`;

/** Load clustering makes the add wait for both loads, which would refuse the pin. */
const WITH_PIN = ['--no-mutation', 'load-cluster', '--mutation', './pin.ts'];

const installed = (name, source) => ({
  [`node_modules/${name}/package.json`]: JSON.stringify({ name, type: 'module', exports: { import: './main.js' } }),
  [`node_modules/${name}/main.js`]: source,
});

describe('a strategy loads from', () => {
  test.each([
    ['JavaScript', './mine.mjs', { 'mine.mjs': `export default ${KEEP};` }],
    ['a bare file name with awkward characters', 'a b#ü%.mjs', { 'a b#ü%.mjs': `export default ${KEEP};` }],
    ['a function', './mine.mjs', { 'mine.mjs': `export default ({ target }) => target.cpu === 'gfx900' && ${KEEP};` }],
    ['an installed package', '@me/keep', installed('@me/keep', `export default ${KEEP};`)],
    [
      'TypeScript in several files, outside any module package',
      './lib/mine.ts',
      {
        'package.json': '{ "type": "commonjs" }',
        'lib/mine.ts': "export { keep as default } from './a.js';",
        'lib/a.ts': "export * from './b';",
        'lib/b.ts': `import type { Strategy } from '@ms/scheduler';\nexport const keep: Strategy = ${KEEP};`,
      },
    ],
    [
      'TypeScript with an enum, a top-level await, its own URL and a CommonJS package',
      './mine.ts',
      {
        'node_modules/old/index.js': 'module.exports = () => 1;',
        'name.txt': 'keep',
        'mine.ts': `import { readFile } from 'node:fs/promises';
          import version from 'old';
          enum Api { first = version() }
          const name = await readFile(new URL('name.txt', import.meta.url), 'utf8');
          export default { ...${KEEP}, apiVersion: Api.first, name };`,
      },
    ],
    [
      'JavaScript that borrows a package of ours',
      './mine.mjs',
      { 'mine.mjs': "export { source as default } from '@ms/strategies';" },
    ],
    [
      'a file with its own copy of a package of ours',
      './mine.mjs',
      {
        'mine.mjs': "export { onlyHere as default } from '@ms/strategies';",
        ...installed('@ms/strategies', `export const onlyHere = ${KEEP};`),
      },
    ],
  ])('%s', (_, specifier, files) => {
    expect(schedule(files, '--strategy', specifier)).toMatchObject({ status: 0, stdout: SMALL, stderr: '' });
  });
});

test("on workers, plug-ins get the CLI's packages, and what they log stays out of the results", () => {
  const files = { 'pin.ts': `${PIN}\nconsole.log('hello');` };
  const { stdout, stderr } = schedule(files, 'k.mir', ...WITH_PIN, '--jobs', '2');
  expect(stdout).toBe(SMALL + SMALL);
  expect(stderr).toContain('hello');
});

test("a package of ours on NODE_PATH does not stand in for the CLI's", () => {
  const cwd = scratch({
    'k.mir': SMALL,
    'mine.ts': "export { source as default } from '@ms/strategies';",
    'elsewhere/@ms/strategies/index.js': "throw new Error('the wrong copy');",
  });
  const env = { NODE_PATH: join(cwd, 'elsewhere') };
  expect(ms(['schedule', 'k.mir', '--strategy', './mine.ts'], { cwd, env })).toMatchObject({
    stdout: SMALL,
    stderr: '',
  });
});

test('mutations are added and removed in the order given', () => {
  const files = { 'pin.ts': PIN };
  expect(schedule(files, ...WITH_PIN).stdout).toBe(SMALL);
  expect(schedule(files, ...WITH_PIN, '--no-mutation', 'pin').stdout).toBe(SMALL_SCHEDULED);
  const result = schedule(files, '--no-mutation', 'pin', '--mutation', './pin.ts');
  expect(result).toMatchObject({ status: 2, stderr: expect.stringMatching(/no mutation 'pin'.*load-cluster/) });
});

describe('--set', () => {
  const files = {
    'mine.mjs': `export default {
      apiVersion: 1,
      name: 'mine',
      options: {
        depth: { description: '', default: 1, min: 0, max: 9 },
        eager: { description: '', default: true },
        mode: { description: '', default: 'a', choices: ['a', '7'] },
      },
      order(graph, run) {
        console.log(JSON.stringify(run.settings));
        return ${NODES};
      },
    };`,
  };
  const withSettings = (...settings) =>
    schedule(files, '--strategy', './mine.mjs', ...settings.flatMap((setting) => ['--set', setting]));

  test('gives each value the type that the strategy declares', () => {
    expect(JSON.parse(withSettings('eager=false', 'mode=7').stderr)).toEqual({ depth: 1, eager: false, mode: '7' });
    expect(JSON.parse(withSettings('depth=2.5', 'eager').stderr)).toEqual({ depth: 2.5, eager: true, mode: 'a' });
  });

  test.each([
    ['dpeth=1', /'dpeth'.*depth/],
    ['constructor=1', /'constructor'.*depth/],
    ['depth=10', /depth.*9/],
    ['depth=', /depth.*number/],
    ['eager=maybe', /eager.*(boolean|true)/],
    ['mode=b', /mode.*7/],
  ])('refuses %s', (setting, message) => {
    expect(withSettings(setting)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringMatching(message) });
  });
});

test.each([
  ['another API version', "export default { apiVersion: 2, name: 'future' };", /future.*version 2/],
  ['no default export', `export const keep = ${KEEP};`, /mine\.ts has no default export/],
  ['something else exported', 'export default 42;', /mine\.ts/],
  ['a syntax error', '\nexport default {{;', /mine\.ts:2: /],
  ['a missing import', "import 'left-out';", /mine\.ts: Cannot find module 'left-out' \(at .*mine\.ts:1\)\n$/],
  ['a throw on loading', "\n\nthrow new Error('oops');", /oops \(at .*mine\.ts:3\)/],
  ['an endless await', 'await new Promise(() => {});', /mine\.ts: it awaits something that never happens\n$/],
  [
    'a timer that throws',
    "setTimeout(() => { throw new Error('late'); });\nawait new Promise(() => {});",
    /in the background: late \(at .*mine\.ts:1\)\n$/,
  ],
  ['a function that throws', 'export default () => null.x;', /mine\.ts.*null/],
  ['a throw in a region', `export default { ...${KEEP},\norder: () => null.x };`, /bb\.0.*keep.*null.*mine\.ts:2/],
  [
    'an illegal order',
    `export default { ...${KEEP}, order: (graph) => ${NODES}.reverse() };`,
    /bb\.0.*keep.*data edge/,
  ],
  ['an incomplete order', `export default { ...${KEEP}, order: () => [0] };`, /bb\.0.*keep.*line 9/],
])('a plug-in with %s is named, and nothing is written', (_, source, message) => {
  const cwd = scratch({ 'k.mir': SMALL, 'mine.ts': source });
  const { status, stderr } = ms(['schedule', 'k.mir', '--strategy', './mine.ts', '-o', 'out.mir'], { cwd });
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^ +at |internal error/m);
  expect(status).toBe(1);
  expect(existsSync(join(cwd, 'out.mir'))).toBe(false);
});

import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { root } from '../../../apps/cli/test/run.js';
import { cloneInto, commitAll, manifestsIn, run } from './workspace.js';

const clone = mkdtempSync(join(tmpdir(), 'ms-versions-'));
const version = () => run(clone, join(root, 'node_modules/.bin/changeset'), 'version');

beforeAll(() => {
  cloneInto(clone);
  symlinkSync(join(root, 'node_modules'), join(clone, 'node_modules'));
  // Using up the pending changesets also shows that they are well formed.
  version();
  for (const { folder } of manifestsIn(clone).values()) {
    const path = join(clone, folder, 'package.json');
    writeFileSync(path, readFileSync(path, 'utf8').replace(/"version": ".*"/, '"version": "0.5.0"'));
  }
  commitAll(clone);
});

afterAll(() => rmSync(clone, { recursive: true, force: true }));

test.each([
  ['@ms/dag', 'patch', { '@ms/dag': '0.5.1', '@ms/cli': '0.5.1' }],
  // Before 1.0, a minor release leaves the range of those that depend on it.
  [
    '@ms/strategies',
    'minor',
    { '@ms/strategies': '0.6.0', '@ms/search': '0.5.1', '@ms/driver': '0.5.1', '@ms/cli': '0.5.1' },
  ],
])('a changeset for %s (%s) bumps it, what must follow, the CLI, and nothing else', (name, kind, expected) => {
  run(clone, 'git', 'checkout', '--quiet', '.');
  writeFileSync(join(clone, '.changeset/change.md'), `---\n'${name}': ${kind}\n---\n\nA change.\n`);
  version();
  const bumped = [...manifestsIn(clone).values()].filter((manifest) => manifest.version !== '0.5.0');
  expect(Object.fromEntries(bumped.map((manifest) => [manifest.name, manifest.version]))).toEqual(expected);
});

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkPackage, createPackageFromTarballData } from '@arethetypeswrong/core';
import { publint } from 'publint';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { ms, root, scratch } from '../../../apps/cli/test/run.js';
import { addSampleInputs, blocksOf, runBlocks } from '../../docs/examples.js';
import { cloneInto, manifestsIn, run, siblingsOf } from './workspace.js';

const QUICK_TUNE = '--mtriple amdgcn-amd-amdhsa --mcpu gfx1100 --effort 0.01 --jobs 1'.split(' ');

const manifests = manifestsIn(root);
const libraries = [...manifests.keys()].filter((name) => name !== '@ms/cli');
const work = mkdtempSync(join(tmpdir(), 'ms-packaging-'));
const clone = join(work, 'clone');
const packed = join(work, 'packed');
const tarballOf = (name) => join(packed, `${name.slice(1).replace('/', '-')}-${manifests.get(name).version}.tgz`);
const bytesOf = (name) => new Uint8Array(readFileSync(tarballOf(name)));
const lintMessages = async (name) =>
  (await publint({ pack: { tarball: bytesOf(name).buffer }, strict: true })).messages;
const install = (folder, ...what) =>
  run(folder, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', ...what);
const installedMs = (folder, ...args) => run(folder, join(folder, 'node_modules/.bin/ms'), ...args);
const scheduledHere = (...args) => ms(['schedule', 'examples/gemm.mir', ...args]).stdout;

function emptyProject(files = {}) {
  const folder = scratch({ 'package.json': '{ "type": "module" }', ...files });
  addSampleInputs(folder);
  return folder;
}

beforeAll(() => {
  mkdirSync(clone);
  cloneInto(clone);
  run(clone, 'npm', 'run', '-s', 'pack', '--', packed);
});

afterAll(() => rmSync(work, { recursive: true, force: true }));

describe.each(libraries)('%s', (name) => {
  test('passes publint and attw, and ships its licence and changelog', async () => {
    // Naming its siblings as files is what a packed tarball is for.
    expect((await lintMessages(name)).filter(({ code }) => code !== 'LOCAL_DEPENDENCY')).toEqual([]);
    const { types, problems } = await checkPackage(createPackageFromTarballData(bytesOf(name)));
    expect(types).toEqual({ kind: 'included' });
    // The packages are ES modules only.
    expect(problems.filter(({ resolutionKind }) => !['node10', 'node16-cjs'].includes(resolutionKind))).toEqual([]);
    expect(run(work, 'tar', '-tf', tarballOf(name)).split('\n')).toEqual(
      expect.arrayContaining(['package/LICENSE', 'package/CHANGELOG.md']),
    );
  });

  test("runs and type-checks its README's example, installed from its tarball alone", () => {
    const folder = emptyProject();
    install(folder, tarballOf(name));
    const readme = readFileSync(join(folder, 'node_modules', name, 'README.md'), 'utf8');
    const blocks = blocksOf(readme).filter(({ language, file }) => language === 'ts' || file);
    const imported = blocks.flatMap(({ text }) => text.match(/(?<=from ')@ms\/[a-z-]+/g) ?? []);
    expect(imported).toContain(name);
    expect([name, ...siblingsOf(manifests.get(name))]).toEqual(expect.arrayContaining([...new Set(imported)]));
    if (blocks.some(({ text }) => text.includes("from 'vitest'"))) {
      install(folder, `vitest@${JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).devDependencies.vitest}`);
    }
    runBlocks(`${name}/README.md`, blocks, folder);
  });
});

test('@ms/dag installs nothing but itself', () => {
  const folder = emptyProject();
  install(folder, tarballOf('@ms/dag'));
  expect(run(folder, 'npm', 'ls', '--all', '--parseable').trim().split('\n')).toHaveLength(2);
});

describe('the CLI', () => {
  const plugin = `
    import { gcnMaxIlp } from '@ms/strategies';
    const name: string = 'mine';
    export default { ...gcnMaxIlp(), name };`;

  test('passes publint', async () => {
    expect(await lintMessages('@ms/cli')).toEqual([]);
  });

  test.each([
    ['its tarball', () => tarballOf('@ms/cli')],
    ['git', () => `git+file://${clone}`],
  ])(
    'installed from %s, schedules, tunes, serves the playground, and lends its libraries to a plug-in',
    async (_, source) => {
      const folder = emptyProject({ 'mine.ts': plugin });
      install(folder, source());
      expect(readdirSync(join(folder, 'node_modules'), { recursive: true })).not.toContain('@ms/strategies');
      expect(installedMs(folder, 'schedule', 'kernel.mir')).toBe(scheduledHere());

      const expected = scheduledHere('--strategy', 'gcn-max-ilp');
      expect(expected).not.toBe(scheduledHere());
      expect(installedMs(folder, 'schedule', 'kernel.mir', '--strategy', './mine.ts')).toBe(expected);
      // A time limit puts the work on a worker thread.
      const record = installedMs(folder, 'batch', 'kernel.mir', '--strategy', './mine.ts', '--timeout', '300');
      expect(JSON.parse(record).metrics.weightedCycles).toBeGreaterThan(0);
      installedMs(folder, 'playground', '--out-dir', 'site');
      expect(readdirSync(join(folder, 'site'))).toContain('index.html');
      expect(installedMs(folder, 'tune', 'examples/kernels/scoped_noalias.ll', ...QUICK_TUNE)).toContain('s_endpgm');

      const server = spawn(join(folder, 'node_modules/.bin/ms'), ['playground', '--port', '0'], { cwd: folder });
      onTestFinished(() => void server.kill());
      const [address] = /http:\S+/.exec(await once(server.stdout, 'data'));
      expect(await (await fetch(address)).text()).toContain('<script');
    },
  );
});

test('the folder holds the packages, the template and the wheel, and nothing private', () => {
  const others = readdirSync(packed).filter(
    (file) => ![...manifests.keys()].map(tarballOf).includes(join(packed, file)),
  );
  expect(others).toEqual([expect.stringMatching(/^ms_triton-.*-py3-none-any\.whl$/), 'strategy-template']);
  const listing = run(packed, 'python3', '-m', 'zipfile', '-l', others[0]);
  for (const file of ['ms_triton/__init__.py', 'ms_triton/py.typed', 'licenses/LICENSE'])
    expect(listing).toContain(file);
});

test('the template, copied out, installs, passes its test and runs under its ms', () => {
  const folder = scratch();
  cpSync(join(packed, 'strategy-template'), folder, { recursive: true });
  install(folder);
  expect(run(folder, 'npm', 'test')).toMatch(/Tests +\d+ passed/);

  const user = emptyProject();
  const [{ filename, name }] = JSON.parse(run(folder, 'npm', 'pack', '--json', '--pack-destination', user));
  install(user, `./${filename}`, tarballOf('@ms/cli'));
  const scheduled = installedMs(user, 'schedule', 'kernel.mir', '--strategy', name);
  expect(scheduled).not.toBe(scheduledHere());
  expect(installedMs(folder, 'schedule', join(user, 'kernel.mir'), '--strategy', './src/index.ts')).toBe(scheduled);
  writeFileSync(join(user, 'scheduled.mir'), scheduled);
  installedMs(user, 'check', 'kernel.mir', 'scheduled.mir');
});

// Bundles the CLI from the workspace's sources into dist/. Beyond a core, each command and each target's tables is a
// chunk of its own, so a run loads only what it uses. The playground's site goes in dist/playground.
import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { coreChunk, requiredBuiltins, tablesAsJson } from './quick-start.mjs';

const here = dirname(fileURLToPath(import.meta.url));
const dist = join(here, 'dist');
const lib = join(dist, 'lib');
const stampFile = join(here, 'node_modules/.cache/bundle-inputs.json');
const HOUR = 3_600_000;

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function isUpToDate() {
  if (!modified(stampFile) || !modified(join(lib, 'main.js'))) return false;
  return Object.entries(readJson(stampFile)).every(([path, time]) => modified(join(here, path)) === time);
}

/** An `ms` that is running, or starting, never sees half a file. */
function replace(path, contents) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, contents);
  renameSync(`${path}.${process.pid}`, path);
}

/** The files that libraries ship beside their code. They find them at `../NAME`, from dist/lib as from src. */
function assetsOf(library) {
  const folder = join('node_modules', library);
  return readJson(join(here, folder, 'package.json'))
    .files.filter((name) => name !== 'dist')
    .map((name) => ({ from: join(folder, name), to: join(dist, name) }));
}

/** Builds unless nothing has changed. `clean` leaves nothing of earlier builds. */
export async function bundle({ clean = false } = {}) {
  if (clean) rmSync(dist, { recursive: true, force: true });
  if (isUpToDate()) return;

  const started = Date.now();
  const dependencies = Object.keys(readJson(join(here, 'package.json')).dependencies);
  const libraries = dependencies.filter((name) => name.startsWith('@ms/'));
  const { build } = await import('esbuild');
  const { outputFiles, metafile } = await build({
    absWorkingDir: here,
    entryPoints: [
      // Each library is an entry, for plug-ins that bring no copy of their own.
      ...libraries.map((name) => ({ in: name, out: name.replace('@ms/', 'ms-') })),
      { in: './src/main.ts', out: 'main' },
      { in: '@ms/driver/internal/worker', out: 'worker' },
    ],
    external: dependencies.filter((name) => !libraries.includes(name)),
    outdir: lib,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    minifyWhitespace: true,
    minifySyntax: true,
    plugins: [coreChunk(here), requiredBuiltins, tablesAsJson],
    banner: { js: "import{createRequire as __require_}from'node:module';const require=__require_(import.meta.url);" },
    metafile: true,
    write: false,
    logLevel: 'error',
  }).catch(() => process.exit(1));

  // Chunks are named by their contents, and go in before the entries that import them.
  const isChunk = (file) => Number(/-[A-Z0-9]{8}\.\w+$/.test(file.path));
  for (const file of outputFiles.toSorted((a, b) => isChunk(b) - isChunk(a))) replace(file.path, file.contents);
  // A run that began before this build may still load its old chunks.
  for (const name of readdirSync(lib)) {
    if (modified(join(lib, name)) < started - HOUR) rmSync(join(lib, name), { force: true });
  }

  const sources = Object.keys(metafile.inputs).filter((path) => !/^(core|entry|builtin|table):/.test(path));
  const inputs = [...sources, 'bundle.mjs', 'quick-start.mjs', 'package.json', '../../pnpm-lock.yaml'];
  const site = await (await import('../playground/build.mjs')).buildSite().catch((error) => {
    // esbuild has printed its own.
    if (error.errors) process.exit(1);
    throw error;
  });
  for (const [name, contents] of site.files) replace(join(dist, 'playground', name), contents);
  inputs.push(...site.inputs.map((path) => relative(here, path)));
  for (const { from, to } of libraries.flatMap(assetsOf)) {
    cpSync(join(here, from), to, { recursive: true });
    const inside = statSync(to).isDirectory() ? readdirSync(to, { recursive: true }) : [];
    inputs.push(from, ...inside.map((name) => join(from, name)));
  }
  // A file saved during the build may or may not be in it.
  const stampOf = (time) => (time < started ? time : -1);
  const paths = inputs.map((path) => path.replace(/ with \{.*/, ''));
  replace(stampFile, JSON.stringify(Object.fromEntries(paths.map((p) => [p, stampOf(modified(join(here, p)))]))));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await bundle({ clean: process.argv.includes('--clean') });

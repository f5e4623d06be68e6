// What decides a result beside its input and options. Caches, servers and records are keyed by it.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { buildStamp } from '@ms/llvm/internal';
import { installedLlvm } from './input/llvm.js';
import { type ModuleOptions, moduleFiles } from './plugins/files.js';
import { BUNDLE, ownPackages } from './plugins/packages.js';

/** 64 bits are plenty to notice an edit, and every record carries them. */
const DIGITS = 16;

/** The shell changes these from one command to the next. */
const PASSING = new Set(['_', 'PWD', 'OLDPWD', 'SHLVL']);

const digestOfAll = (parts: readonly (string | Buffer)[]): string =>
  parts
    .reduce((hash, part) => hash.update(part).update('\0'), createHash('sha256'))
    .digest('hex')
    .slice(0, DIGITS);

/** Of the files' contents, so it is the same wherever they are. Undefined for none, or if one can't be read. */
export function digestOf(paths: readonly string[]): string | undefined {
  try {
    // A pipe can be read only once.
    if (paths.length === 0 || !paths.every((path) => statSync(path).isFile())) return undefined;
    return digestOfAll(paths.map((path) => readFileSync(path)));
  } catch {
    // Whoever reads the file for its contents reports that.
    return undefined;
  }
}

const filesBelow = (folder: string): string[] =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.(js|ts|h|cpp)$/.test(name))
    .sort()
    .map((name) => join(folder, name));

/** The code of ms. The entries of a bundle name its chunks by their contents, and so stand for them. */
export function ownFiles(): string[] {
  const entries = ownPackages();
  const code = BUNDLE ? Object.values(entries) : Object.values(entries).map(dirname).flatMap(filesBelow);
  return [...code, ...filesBelow(join(entries['@ms/llvm'], '../../native'))];
}

let build: string | undefined;

/** Changes with any change to the code of ms, which its version does not. */
export const buildOfMs = (): string => (build ??= digestOf(ownFiles()) as string);

/** Of plug-ins and models: their files, and the variables of the environment that those may read. */
export function modulesDigest(files: readonly string[]): string | undefined {
  const digest = digestOf(files);
  if (digest === undefined) return undefined;
  const code = files.map((path) => readFileSync(path, 'utf8')).join('\n');
  const named = new Set(code.match(/(?<=\bprocess\.env\.)\w+/g));
  const mayReadAny = /\bprocess\.env\b(?!\.)|\benv\b.*\bprocess\b(?!\.)/.test(code);
  const read = Object.entries(process.env).filter(([name]) => named.has(name) || (mayReadAny && !PASSING.has(name)));
  return read.length === 0 ? digest : digestOfAll([digest, ...read.map((entry) => entry.join('=')).sort()]);
}

/** A key for results that another program keeps, and the files that it holds for. `inputs` are further files to go by. */
export async function cacheKey(options: ModuleOptions, inputs: readonly string[]) {
  // Assembly is tuned without LLVM.
  const llvm = await installedLlvm().catch(() => undefined);
  const modules = await moduleFiles(options);
  const parts = [buildOfMs(), llvm?.version, llvm && buildStamp(llvm.binDir), modulesDigest(modules), digestOf(inputs)];
  const files = [...ownFiles(), ...(llvm ? [join(llvm.binDir, 'llc')] : []), ...modules, ...inputs].map((path) =>
    resolve(path),
  );
  return { key: digestOfAll(parts.map(String)), files };
}

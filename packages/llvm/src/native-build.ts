// Builds C++ against an installed LLVM, with `CXX` or `c++`, and keeps the result.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { LlvmError } from './error.js';
import { cacheDirectory, replaceFile } from './files.js';
import { buildStamp, type Llvm, majorOf, runTool } from './install.js';
import { lockFile } from './lock.js';
import { run } from './process.js';

/** The wait outlasts the longest build. */
const LOCKING = { staleMs: 10_000, waitMs: 750_000 };

const digestOf = (...parts: (string | Buffer)[]): string =>
  parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest('hex');

/** The words that `llvm-config` prints. */
export async function configOf(llvm: Llvm, ...args: string[]): Promise<string[]> {
  if (!existsSync(join(llvm.binDir, 'llvm-config'))) throw lacking(llvm, 'llvm-config and the headers');
  return (await runTool(llvm, 'llvm-config', args)).stdout.trim().split(/\s+/);
}

export const lacking = (llvm: Llvm, what: string): LlvmError =>
  new LlvmError(
    `this needs ${what} of LLVM ${llvm.version}, and the LLVM in ${llvm.binDir} has none. ` +
      `Install them (Debian, Ubuntu: apt install llvm-${majorOf(llvm)}-dev).`,
  );

export async function findHeaders(llvm: Llvm): Promise<string> {
  const [includeDir] = await configOf(llvm, '--includedir');
  if (!existsSync(join(includeDir, 'llvm/CodeGen/MachineFunction.h'))) throw lacking(llvm, 'the headers');
  return includeDir;
}

export async function findCompiler(): Promise<string> {
  const compiler = process.env.CXX || 'c++';
  await run(compiler, ['--version']).catch(() => {
    throw new LlvmError(
      `this needs a C++ compiler, and ${compiler} does not run. ` +
        'Install one (Debian, Ubuntu: apt install g++), or name one in CXX.',
    );
  });
  return compiler;
}

async function compileCpp(llvm: Llvm, args: readonly string[]): Promise<void> {
  await findHeaders(llvm);
  const compiler = await findCompiler();
  const [assertions, ...flags] = await configOf(llvm, '--assertion-mode', '--cxxflags');
  // NDEBUG changes the layout of LLVM's classes, and llvm-config leaves it out.
  await run(compiler, [...flags, ...(assertions === 'ON' ? [] : ['-DNDEBUG']), '-O1', ...args], { startsOthers: true });
}

/**
 * Builds one C++ file, and gives the result's path. It is built once for this source, the headers beside it and this
 * build of LLVM, however many processes ask at a time, and again if it no longer has the digest that is kept with it.
 */
export async function buildCached(
  llvm: Llvm,
  source: string,
  ending: string,
  flags: () => Promise<string[]>,
): Promise<string> {
  const headers = readdirSync(dirname(source)).filter((name) => name.endsWith('.h'));
  const texts = [basename(source), ...headers.sort()].map((name) => readFileSync(join(dirname(source), name)));
  const key = digestOf(...texts, `${llvm.binDir} ${llvm.version} ${buildStamp(llvm.binDir)}`).slice(0, 16);
  const path = join(cacheDirectory(), 'plugins', `${basename(source, '.cpp')}-${key}${ending}`);
  const sum = `${path}.sha256`;
  const isWhole = (): boolean =>
    existsSync(path) && existsSync(sum) && readFileSync(sum, 'utf8') === digestOf(readFileSync(path));
  if (isWhole()) return path;

  mkdirSync(dirname(path), { recursive: true });
  // Two builds at once only waste time, so a lost lock is no failure.
  const release = await lockFile(path, LOCKING);
  try {
    if (isWhole()) return path;
    await replaceFile(path, async (partial) => {
      await compileCpp(llvm, [source, '-o', partial, ...(await flags())]);
      writeFileSync(sum, digestOf(readFileSync(partial)));
    });
    return path;
  } finally {
    await release();
  }
}

/** Builds one C++ file into a plug-in for `llc -load` and `clang -fplugin`, and gives its path. */
export const buildPlugin = (llvm: Llvm, source: string): Promise<string> =>
  buildCached(llvm, source, '.so', async () => ['-shared', '-fPIC']);

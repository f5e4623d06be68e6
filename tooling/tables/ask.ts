import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const NATIVE = fileURLToPath(new URL('native', import.meta.url));

/** One of the questions that native/ask-llvm.cpp knows, then its arguments. */
export type Question = readonly [string, ...unknown[]];

export interface Subtarget {
  readonly triple: string;
  readonly cpu: string;
  readonly mattr: string;
}

function llvmConfig(...args: string[]): string[] {
  return execFileSync('llvm-config-22', args, { encoding: 'utf8' }).trim().split(/\s+/);
}

/** The exact release that answers. */
const llvmVersion: string = llvmConfig('--version')[0];

function build(): string {
  const hash = createHash('sha256').update(llvmVersion);
  for (const file of readdirSync(NATIVE).sort()) hash.update(readFileSync(join(NATIVE, file)));
  const folder = join(homedir(), '.cache', 'ms', 'tables');
  const program = join(folder, `ask-llvm-${hash.digest('hex').slice(0, 16)}`);
  if (existsSync(program)) return program;

  mkdirSync(folder, { recursive: true });
  const partial = `${program}.${process.pid}`;
  // NDEBUG decides class layouts. The link is static because libLLVM.so hides the targets' own functions.
  const flags = [...llvmConfig('--cxxflags'), '-DNDEBUG', '-O1'];
  const targets = ['amdgpucodegen', 'aarch64codegen', 'x86codegen'];
  const libraries = [
    ...llvmConfig('--link-static', '--ldflags', '--libs', ...targets),
    '-l:libz.so.1',
    '-l:libzstd.so.1',
  ];
  execFileSync('clang++-22', [...flags, join(NATIVE, 'ask-llvm.cpp'), '-o', partial, ...libraries], {
    stdio: 'inherit',
  });
  renameSync(partial, program);
  return program;
}

const program = build();

/** Puts questions about one subtarget to the installed LLVM. The first answer is the subtarget's features. */
export function ask<Answers extends unknown[]>(
  { triple, cpu, mattr }: Subtarget,
  questions: readonly Question[],
): [features: string[], ...Answers] {
  const input = JSON.stringify([['select', triple, cpu, mattr], ...questions]);
  return JSON.parse(execFileSync(program, { input, encoding: 'utf8', maxBuffer: 1 << 28 }));
}

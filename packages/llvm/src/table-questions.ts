import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Llvm } from './install.js';
import { buildCached, configOf, lacking } from './native-build.js';
import { run } from './process.js';

const SOURCE = fileURLToPath(new URL('../native/tables/ask-llvm.cpp', import.meta.url));

/** LLVM's names for the targets that have rules here, by architecture. */
const TARGETS = { amdgcn: 'AMDGPU', aarch64: 'AArch64', x86_64: 'X86', riscv64: 'RISCV' };

/** A program that is linked to one LLVM, and tells what its tables hold. */
export interface TableSource {
  /** Those that this LLVM was built with. */
  readonly architectures: readonly string[];
  /** Gives an answer for each of the questions that native/tables/ask-llvm.cpp knows. */
  ask(questions: readonly unknown[]): Promise<unknown[]>;
}

async function flagsFor(llvm: Llvm, targets: readonly string[]): Promise<string[]> {
  const [libDir] = await configOf(llvm, '--libdir');
  if (!existsSync(join(libDir, 'libLLVMCodeGen.a'))) throw lacking(llvm, 'the static libraries');
  const components = targets.map((name) => `${name.toLowerCase()}codegen`);
  return [
    `-DTARGETS=${targets.map((name) => `INITIALIZE(${name})`).join(' ')}`,
    '-w',
    // The link is static because libLLVM.so hides the targets' own functions.
    ...(await configOf(llvm, '--link-static', '--ldflags', '--libs', ...components)),
    `-Wl,-rpath,${libDir}`,
    '-l:libz.so.1',
    '-l:libzstd.so.1',
    // Older linkers mistake some of a newer compiler's loads for calls when they shorten them.
    '-Wl,--no-relax',
  ];
}

export async function tableSource(llvm: Llvm): Promise<TableSource> {
  const built = await configOf(llvm, '--targets-built');
  const targets = Object.entries(TARGETS).filter(([, name]) => built.includes(name));
  const names = targets.map(([, name]) => name);
  const program = await buildCached(llvm, SOURCE, '', () => flagsFor(llvm, names));
  return {
    architectures: targets.map(([arch]) => arch),
    ask: async (questions) =>
      JSON.parse((await run(program, [], { input: JSON.stringify(questions) })).stdout.toString()),
  };
}

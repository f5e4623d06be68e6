// What llc 22, clang 23 and Triton make of the corpora, for a processor of each kind. It is kept in the cache.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cacheDirectory } from '@ms/llvm/internal';
import { asyncKernels, type LaunchedKernel, openClKernels, rocprimKernels, tritonKernels } from '../corpus/launches.js';

export const COMPILERS = ['llc', 'clang-23', 'triton'] as const;
export type Compiler = (typeof COMPILERS)[number];

/** One kernel's assembly from one compiler. */
export interface Output {
  readonly compiler: Compiler;
  readonly kernel: LaunchedKernel;
  readonly file: string;
  readonly text: string;
}

const PROCESSORS = ['gfx900', 'gfx908', 'gfx90a', 'gfx942', 'gfx950', 'gfx1010', 'gfx1030', 'gfx1100', 'gfx1201'];
const TRIPLE = 'amdgcn-amd-amdhsa';

function allKernels(): LaunchedKernel[] {
  const wave64 = openClKernels('gfx1100').map((it) => ({
    ...it,
    name: `${it.name}.w64`,
    features: '+wavefrontsize64',
  }));
  const launched = [...asyncKernels(), ...tritonKernels(), ...rocprimKernels()];
  // gfx908 has the matrix instructions of these, and rules of its own for them.
  const gfx908 = launched
    .filter(({ cpu, baseline }) => cpu === 'gfx90a' && baseline)
    .map((it) => ({ ...it, name: `${it.name}.gfx908`, cpu: 'gfx908', baseline: undefined }));
  return [...launched, ...gfx908, ...PROCESSORS.flatMap(openClKernels), ...wave64];
}

export const llcFlagsOf = ({ cpu, features, llcFlags = [] }: LaunchedKernel): string[] => [
  ...[`-mtriple=${TRIPLE}`, `-mcpu=${cpu}`, ...llcFlags],
  ...(features ? [`-mattr=${features}`] : []),
];

let clangFolder: string | undefined;

function commandOf(compiler: Compiler, kernel: LaunchedKernel): string[] {
  if (compiler === 'llc') return ['llc-22', ...llcFlagsOf(kernel)];
  clangFolder ??= execFileSync(fileURLToPath(new URL('../clang-23-env', import.meta.url)), { encoding: 'utf8' }).trim();
  const features = kernel.features ? ['-Xclang', '-target-feature', '-Xclang', kernel.features] : [];
  const flags = ['-nogpulib', '-O2', '-w', '-Xclang', '-disable-llvm-passes', '-S'];
  return [join(clangFolder, 'clang-23'), `--target=${TRIPLE}`, `-mcpu=${kernel.cpu}`, ...features, ...flags];
}

/** A kernel that a compiler refuses is left out, and named on standard error. */
export function* outputs(compilers: readonly Compiler[], pattern = /(?:)/): Generator<Output> {
  const folder = join(cacheDirectory(), 'safety');
  mkdirSync(folder, { recursive: true });
  for (const kernel of allKernels().filter(({ name }) => pattern.test(name))) {
    for (const compiler of compilers) {
      const file = compiler === 'triton' ? kernel.baseline : join(folder, `${kernel.name}.${compiler}.s`);
      if (file === undefined) continue;
      if (!existsSync(file)) {
        const [program, ...flags] = commandOf(compiler, kernel);
        try {
          const limits = { timeout: 300_000, maxBuffer: 1 << 28, stdio: 'pipe' } as const;
          writeFileSync(file, execFileSync(program, [...flags, kernel.file, '-o', '-'], limits));
        } catch {
          console.error(`${compiler} does not compile ${kernel.name}`);
          continue;
        }
      }
      yield { compiler, kernel, file, text: readFileSync(file, 'utf8') };
    }
  }
}

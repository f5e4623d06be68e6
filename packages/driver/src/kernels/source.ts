// Compiles HIP, OpenCL, C and C++ with the clang that lies beside llc.
import { InputError, UsageError } from '../errors.js';
import { fits, targetIdOf } from '../input/target-id.js';
import { checkingHeaders } from './included.js';
import type { Tools } from './tools.js';

export interface SourceOptions {
  readonly mcpu?: string;
  readonly mattr?: string;
  readonly mtriple?: string;
  /** The user's own, for clang. They come last, and so hold over ours. */
  readonly flags?: readonly string[];
  /** Assembly comes with the source line of each instruction. */
  readonly wants: 'ir' | 'assembly';
}

/** What clang says to pass where ROCm is not installed. */
const WITHOUT_ROCM = /pass '(-nogpulib|-nogpuinc)'/g;
/** A function that is declared and not defined, in IR. */
const OTHERS_FUNCTION = /^declare .*? @(?!llvm\.)([\w.$]+)\(/m;

function languageOf(text: string, file: string): 'hip' | 'cl' | 'clcpp' | 'c' | 'c++' {
  if (/\.(hip|cu)$/i.test(file) || /\b__global__\b|^[ \t]*#\s*include\s*[<"]hip\//m.test(text)) return 'hip';
  if (/\.clcpp$/i.test(file)) return 'clcpp';
  if (/\.c$/.test(file)) return 'c';
  return /\.(c|cc|cpp|cxx)$/i.test(file) ? 'c++' : 'cl';
}

function flagsFor(
  language: string,
  file: string,
  { mcpu, mattr, mtriple: triple, flags = [] }: SourceOptions,
): string[] {
  const named = new Set(flags.flatMap((flag) => /^(?:--offload-arch|-mcpu)=(gfx.*)/.exec(flag)?.[1].split(',') ?? []));
  const given = targetIdOf({ mcpu, mattr });
  const [cpu = given] = named;
  if (named.size > 1 || (given !== undefined && !fits(cpu ?? given, given))) {
    throw new InputError(`${file}: the flags name several processors; give one at a time, with --mcpu`);
  }
  if (/^c(\+\+)?$/.test(language) && !cpu?.startsWith('gfx')) {
    const isX86 = /^(x86|i\d86)/.test(triple ?? (process.arch === 'x64' ? 'x86' : ''));
    return ['-O2', ...(triple ? [`--target=${triple}`] : []), ...(cpu ? [`${isX86 ? '-march' : '-mcpu'}=${cpu}`] : [])];
  }
  if (cpu === undefined)
    throw new InputError(`${file}: source code names no processor; give one, as with --mcpu gfx942`);
  if (language === 'hip') return ['-O3', `--offload-arch=${cpu}`, '--cuda-device-only', '--no-gpu-bundle-output'];
  // Without the second flag, clang keeps a callable twin of each OpenCL kernel.
  const openCl = language === 'cl' ? ['-cl-std=CL2.0', '-mllvm', '-amdgpu-internalize-symbols'] : [];
  return ['-O3', `--target=${triple ?? 'amdgcn-amd-amdhsa'}`, `-mcpu=${cpu}`, ...openCl];
}

/** `path` is where the text lies, and `file` its name in messages. */
export async function compileSource(
  { path, file, text }: { readonly path: string; readonly file: string; readonly text: string },
  options: SourceOptions,
  tools: Tools,
): Promise<string> {
  const language = languageOf(text, file);
  const ours = [`-x${language}`, ...flagsFor(language, file, options)];
  const output = options.wants === 'ir' ? '-emit-llvm' : '-gline-tables-only';
  const clang = (more: readonly string[]): Promise<string> => {
    const flags = [...ours, ...more, ...(options.flags ?? []), '-S', '-o', '-', path.replace(/^-/, './-')];
    return checkingHeaders((listing) => tools('clang', [...listing, ...flags]));
  };
  try {
    return await clang([output]);
  } catch (error) {
    const without = [...new Set(Array.from((error as Error).message.matchAll(WITHOUT_ROCM), ([, flag]) => flag))];
    if (without.length === 0) throw error;
    // Code that uses only clang's built-in functions needs no ROCm. Other code would keep calls that ROCm inlines.
    const remedy = 'clang finds no ROCm; install it, or name it with -- --rocm-path=FOLDER';
    const ir = await clang([...without, '-emit-llvm']).catch((failure: Error) => {
      if (failure instanceof UsageError) throw failure;
      const { message } = failure;
      throw new InputError(
        `${file}: ${message}${without.includes('-nogpuinc') ? `\n(It was compiled without HIP's headers: ${remedy}.)` : ''}`,
      );
    });
    const missing = OTHERS_FUNCTION.exec(ir)?.[1];
    if (missing === undefined) return options.wants === 'ir' ? ir : clang([...without, output]);
    throw new InputError(`${file}: it calls ${missing}, and ${remedy}. With -- -nogpulib the call stays a call.`);
  }
}

import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cacheDirectory } from '@ms/llvm/internal';

/** One program for one processor. */
export interface Kernel {
  readonly name: string;
  readonly triple: string;
  readonly cpu: string;
  /** IR, or for a kernel of our own also C or OpenCL. */
  readonly source: string;
  /** Present for a kernel of our own. */
  readonly clangFlags?: readonly string[];
}

export interface KernelFilter {
  /** Undefined for every processor. */
  readonly cpus?: readonly string[];
  readonly name?: RegExp;
  /** Only the kernels in examples/kernels. */
  readonly own?: boolean;
  /** This many per processor, spread evenly from the smallest to the largest. */
  readonly sample?: number;
  /** This many per processor, from the smallest. */
  readonly smallest?: number;
}

export const GPUS = ['gfx803', 'gfx900', 'gfx90a', 'gfx942', 'gfx1030', 'gfx1100', 'gfx1201'];
export const CPUS = ['cortex-a55', 'cyclone', 'apple-m1', 'btver2', 'znver3'];

const OWN_FOLDER = fileURLToPath(new URL('../../examples/kernels', import.meta.url));

export function isGpu({ triple }: Pick<Kernel, 'triple'>): boolean {
  return triple.startsWith('amdgcn');
}

export function ownKernels(): Kernel[] {
  const rows = readFileSync(join(OWN_FOLDER, 'cases.tsv'), 'utf8').split('\n');
  return rows
    .filter((row) => row !== '' && !row.startsWith('#'))
    .map((row) => {
      const [name, source, triple, cpu, flags] = row.split('\t');
      return { name, triple, cpu, source: join(OWN_FOLDER, source), clangFlags: flags === '-' ? [] : flags.split(' ') };
    });
}

/** The GPU corpus names no processor, so it serves them all. The CPU corpus is built once for each. */
function corpusKernels(cpu: string): Kernel[] {
  const forCpu = CPUS.includes(cpu);
  const folder = forCpu ? join(cacheDirectory(), 'corpus-cpu', cpu) : join(cacheDirectory(), 'corpus');
  if (!existsSync(folder)) {
    console.error(`No corpus in ${folder}, so only our own kernels run on ${cpu}. See docs/parity.md.`);
    return [];
  }
  return readdirSync(folder)
    .filter((file) => file.endsWith('.ll'))
    .map((file) => {
      const source = join(folder, file);
      const triple = forCpu ? /^target triple = "(.*)"/m.exec(readFileSync(source, 'utf8'))?.[1] : 'amdgcn-amd-amdhsa';
      if (!triple) throw new Error(`${source} names no target triple`);
      return { name: basename(file, '.ll'), triple, cpu, source };
    });
}

/** By processor; within one, our own kernels and then the corpus from its smallest. */
export function selectKernels({ cpus, name, own, sample, smallest }: KernelFilter): Kernel[] {
  const ours = ownKernels();
  const processors = cpus ?? new Set([...GPUS, ...CPUS, ...ours.map((kernel) => kernel.cpu)]);
  return [...processors].flatMap((cpu) => {
    const corpus = own ? [] : corpusKernels(cpu).sort((a, b) => statSync(a.source).size - statSync(b.source).size);
    const kernels = [...ours.filter((kernel) => kernel.cpu === cpu), ...corpus]
      .filter((kernel) => name?.test(kernel.name) ?? true)
      .slice(0, smallest);
    if (sample === undefined || sample >= kernels.length) return kernels;
    return Array.from({ length: sample }, (_, i) => kernels[Math.floor(((i + 0.5) * kernels.length) / sample)]);
  });
}

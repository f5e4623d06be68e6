import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cacheDirectory } from '@ms/llvm/internal';
import { CPUS, type Cpu, cpuNamed, GPUS } from './processors.js';

/** One program for one processor. */
export interface Kernel {
  readonly name: string;
  readonly triple: string;
  readonly cpu: string;
  /** IR, or for a kernel of our own also C or OpenCL. */
  readonly source: string;
  /** Present for a kernel of our own. */
  readonly clangFlags?: readonly string[];
  /** As for `llc -mattr`. */
  readonly features?: string;
  /** The code is that of this processor's family, with attributes that name the processor: from its IR or its MIR on. */
  readonly retarget?: { readonly to: Cpu; readonly from: 'ir' | 'mir' };
  /** Lowered and scheduled by clang 23, in place of llc 22. */
  readonly llvm?: 23;
}

export interface KernelFilter {
  /** Undefined for every processor. */
  readonly cpus?: readonly string[];
  readonly name?: RegExp;
  /** Only the kernels in examples/kernels. */
  readonly own?: boolean;
  /** In place of the usual ones: `triton`, `rocprim`, `async`, or `sample` for one small program on any CPU. */
  readonly corpus?: string;
  /** This many per processor, spread evenly from the smallest to the largest. */
  readonly sample?: number;
  /** This many per processor, from the smallest. */
  readonly smallest?: number;
}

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

function irFiles(corpus: string): { name: string; source: string }[] {
  const folder = join(cacheDirectory(), corpus);
  if (!existsSync(folder)) {
    console.error(`No corpus in ${folder}, so its kernels are left out. See docs/corpora.md.`);
    return [];
  }
  const files = readdirSync(folder).filter((file) => file.endsWith('.ll'));
  return files.map((file) => ({ name: basename(file, '.ll'), source: join(folder, file) }));
}

/** The OpenCL corpus names no processor, so it serves them all. The others have files called NAME.CPU.ll. */
function gpuKernels(cpu: string, corpus: string | undefined): Kernel[] {
  const triple = 'amdgcn-amd-amdhsa';
  if (corpus === undefined) return irFiles('corpus').map((file) => ({ ...file, triple, cpu }));
  // As Triton compiles.
  const features = corpus === 'triton' && cpu.startsWith('gfx11') ? '-real-true16' : undefined;
  return irFiles(`corpus-${corpus}`)
    .filter(({ name }) => name.endsWith(`.${cpu}`))
    .map(({ name, source }) => ({ name: `${corpus}-${name}`, source, triple, cpu, features }));
}

function cpuKernels(to: Cpu, corpus: string | undefined): Kernel[] {
  const { arch, cpu, family } = to;
  if (corpus === 'sample') {
    const source = join(OWN_FOLDER, 'dsp.c');
    return [{ name: `sample-${family}`, triple: `${arch}-linux-gnu`, cpu, source, retarget: { to, from: 'ir' } }];
  }
  return irFiles(join('corpus-cpu', family)).map(({ name, source }) => {
    const triple = /^target triple = "(.*)"/m.exec(readFileSync(source, 'utf8'))?.[1];
    if (!triple) throw new Error(`${source} names no target triple`);
    return { name, triple, cpu, source, retarget: cpu === family ? undefined : { to, from: 'mir' } };
  });
}

function corpusKernels(label: string, corpus: string | undefined): Kernel[] {
  const cpu = cpuNamed(label);
  return cpu ? cpuKernels(cpu, corpus) : gpuKernels(label, corpus);
}

/** By processor; within one, our own kernels and then the corpus from its smallest. */
export function selectKernels({ cpus, name, own, corpus: which, sample, smallest }: KernelFilter): Kernel[] {
  const ours = which === undefined ? ownKernels() : [];
  const processors = cpus ?? new Set([...GPUS, ...CPUS, ...ours.map((kernel) => kernel.cpu)]);
  return [...processors].flatMap((cpu) => {
    const corpus = own
      ? []
      : corpusKernels(cpu, which).sort((a, b) => statSync(a.source).size - statSync(b.source).size);
    const kernels = [...ours.filter((kernel) => kernel.cpu === cpu), ...corpus]
      .filter((kernel) => name?.test(kernel.name) ?? true)
      .slice(0, smallest);
    if (sample === undefined || sample >= kernels.length) return kernels;
    return Array.from({ length: sample }, (_, i) => kernels[Math.floor(((i + 0.5) * kernels.length) / sample)]);
  });
}

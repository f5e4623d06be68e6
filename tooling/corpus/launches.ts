// The GPU corpora as kernels to compile and time.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cacheDirectory } from '@ms/llvm/internal';
import type { Launch } from '@ms/regpressure';

/** One kernel on one processor, at the launch that it was made for. */
export interface LaunchedKernel {
  readonly name: string;
  readonly file: string;
  readonly cpu: string;
  readonly features?: string;
  readonly llcFlags?: readonly string[];
  readonly launch: Launch;
  /** Triton's own assembly. */
  readonly baseline?: string;
}

const irIn = (folder: string): string[] =>
  readdirSync(folder)
    .filter((name) => name.endsWith('.ll'))
    .map((name) => name.slice(0, -'.ll'.length))
    .sort();

/** As Triton compiles. Without contraction llc forms fewer FMAs, and the code rounds differently. */
const TRITON_FLAGS = ['-O3', '-fp-contract=fast', '-trap-unreachable'];

/** Those of a corpus with a launch beside each kernel. The ones that Triton made have its assembly too. */
function launchedKernels(corpus: string): LaunchedKernel[] {
  const folder = join(cacheDirectory(), corpus);
  return irIn(folder).map((name) => {
    const { cpu, ...launch } = JSON.parse(readFileSync(join(folder, `${name}.json`), 'utf8'));
    const kernel = { name, file: join(folder, `${name}.ll`), cpu, launch };
    const baseline = join(folder, `${name}.amdgcn`);
    const features = cpu.startsWith('gfx11') ? '-real-true16' : undefined;
    return existsSync(baseline) ? { ...kernel, features, llcFlags: TRITON_FLAGS, baseline } : kernel;
  });
}

export const tritonKernels = (): LaunchedKernel[] => launchedKernels('corpus-triton');

export const autotunedKernels = (): LaunchedKernel[] => launchedKernels('corpus-autotuned');

/** These load straight into LDS, or wait in inline assembly. */
export const asyncKernels = (): LaunchedKernel[] => launchedKernels('corpus-async');

export function rocprimKernels(): LaunchedKernel[] {
  const folder = join(cacheDirectory(), 'corpus-rocprim');
  return irIn(folder).map((name) => ({ name, file: join(folder, `${name}.ll`), cpu: name.split('.')[1], launch: {} }));
}

/** These name no processor, so they serve any. */
export function openClKernels(cpu: string): LaunchedKernel[] {
  const folder = join(cacheDirectory(), 'corpus');
  return irIn(folder).map((name) => ({ name: `${name}.${cpu}`, file: join(folder, `${name}.ll`), cpu, launch: {} }));
}

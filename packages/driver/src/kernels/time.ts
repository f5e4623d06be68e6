import type { TimedKernel } from '@ms/report/internal';
import { type AssemblyOptions, type AssemblyTiming, timeAssembly } from '@ms/timing';
import { tritonLaunchOf } from '../input/triton.js';
import { eachKernelFile, type KernelFile, type LoadOptions } from './index.js';
import { shortNames } from './names.js';

/** What the options leave open of the launch comes from Triton's file beside it. */
export function timeFile({ path, assembly, reading: { file } }: KernelFile, options: AssemblyOptions): AssemblyTiming {
  const launch = tritonLaunchOf(path);
  const { lds = launch?.lds, workgroupSize = launch?.workgroupSize } = options;
  return timeAssembly(assembly, { ...options, lds, workgroupSize, file });
}

/** Times every function at each path. A path that fails has none. */
export async function timeKernels(
  paths: readonly string[],
  options: LoadOptions & { readonly timing: AssemblyOptions },
  {
    onWarning,
    onFailure,
    onText,
  }: { onWarning(text: string): void; onFailure(error: unknown): void; onText?(text: string): void },
): Promise<TimedKernel[][]> {
  const all: Omit<TimedKernel, 'shortName'>[][] = [];
  for (const path of paths) {
    const timed: (typeof all)[number] = [];
    all.push(timed);
    await eachKernelFile(
      path,
      { ...options, repairs: true },
      (kernels) => {
        const { path: file, names } = kernels;
        const { cpu, functions, warnings } = timeFile(kernels, options.timing);
        onText?.(kernels.text);
        warnings.forEach(onWarning);
        for (const fn of functions) timed.push({ file, cpu, demangled: names.get(fn.name) ?? fn.name, ...fn });
      },
      onFailure,
    ).catch(onFailure);
  }
  const short = shortNames(all.flat().map(({ demangled }) => demangled));
  return all.map((timed) => timed.map((fn) => ({ ...fn, shortName: short.get(fn.demangled) ?? fn.name })));
}

import type { TimedKernel } from '@ms/report/internal';
import { type AssemblyOptions, timeAssembly } from '@ms/timing';
import { tritonLaunchOf } from '../input/triton.js';
import { eachKernelFile, type LoadOptions } from './index.js';
import { shortNames } from './names.js';

/** Times every function at each path. A path that fails has none. */
export async function timeKernels(
  paths: readonly string[],
  options: LoadOptions & { readonly timing: AssemblyOptions },
  { onWarning, onFailure }: { onWarning(text: string): void; onFailure(error: unknown): void },
): Promise<TimedKernel[][]> {
  const all: Omit<TimedKernel, 'shortName'>[][] = [];
  for (const path of paths) {
    const timed: (typeof all)[number] = [];
    all.push(timed);
    await eachKernelFile(
      path,
      { ...options, repairs: true },
      ({ path: file, assembly, reading, names }) => {
        const launch = tritonLaunchOf(file);
        const { lds = launch?.lds, workgroupSize = launch?.workgroupSize } = options.timing;
        const { cpu, functions, warnings } = timeAssembly(assembly, {
          ...options.timing,
          lds,
          workgroupSize,
          file: reading.file,
        });
        warnings.forEach(onWarning);
        for (const fn of functions) timed.push({ file, cpu, demangled: names.get(fn.name) ?? fn.name, ...fn });
      },
      onFailure,
    ).catch(onFailure);
  }
  const short = shortNames(all.flat().map(({ demangled }) => demangled));
  return all.map((timed) => timed.map((fn) => ({ ...fn, shortName: short.get(fn.demangled) ?? fn.name })));
}

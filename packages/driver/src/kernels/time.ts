import type { TimedKernel } from '@ms/report/internal';
import { type AssemblyOptions, type AssemblyTiming, timeAssembly, timeTrace } from '@ms/timing';
import type { Context } from '../call.js';
import { type Failure, failureOf } from '../errors.js';
import { tritonLaunchOf } from '../input/triton.js';
import { eachKernelFile, type KernelFile, type LoadOptions } from './index.js';

/** What the options leave open of the launch comes from Triton's file beside it. */
export function timeFile(
  { path, assembly, trace, reading: { file } }: KernelFile,
  options: AssemblyOptions,
): AssemblyTiming {
  if (trace) return timeTrace({ ...trace, assembly }, options);
  const launch = tritonLaunchOf(path);
  const { lds = launch?.lds, workgroupSize = launch?.workgroupSize } = options;
  return timeAssembly(assembly, { ...options, lds, workgroupSize, file });
}

export interface TimeOptions extends LoadOptions {
  readonly timing: AssemblyOptions;
  /** Keeps the assembly that was timed. */
  readonly keepsTexts?: boolean;
}

export interface TimedPath {
  readonly kernels: Omit<TimedKernel, 'shortName'>[];
  readonly texts: string[];
  readonly warnings: string[];
  readonly failures: Failure[];
}

/** Times every function at a path. */
export async function timePath(
  { path, options }: { path: string; options: TimeOptions },
  { signal }: Context,
): Promise<TimedPath> {
  const found: TimedPath = { kernels: [], texts: [], warnings: [], failures: [] };
  const fail = (error: unknown): void => {
    signal?.throwIfAborted();
    found.failures.push(failureOf(error));
  };
  const use = (kernels: KernelFile): void => {
    const { path: file, names, text } = kernels;
    const { cpu, functions, warnings } = timeFile(kernels, options.timing);
    if (options.keepsTexts) found.texts.push(text);
    found.warnings.push(...warnings);
    for (const fn of functions) found.kernels.push({ file, cpu, demangled: names.get(fn.name) ?? fn.name, ...fn });
  };
  await eachKernelFile(path, { ...options, signal, repairs: true }, use, fail).catch(fail);
  return found;
}

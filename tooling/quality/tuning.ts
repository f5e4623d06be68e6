import { availableParallelism } from 'node:os';
import { type TunedFunction, type TuneOptions, tune } from '@ms/driver';
import { buildOfMs } from '@ms/driver/internal/identity';
import type { Llvm } from '@ms/llvm';
import type { Command } from 'commander';
import type { LaunchedKernel } from '../corpus/launches.js';
import { cached } from './cache.js';

/** The tuning of a file with one kernel. */
export interface Tuning extends TunedFunction {
  readonly ranked: NonNullable<TunedFunction['ranked']>;
  readonly failures: readonly string[];
  readonly assembly: string;
  readonly seconds: number;
}

export interface TuningOptions {
  readonly kernels: string;
  readonly jobs: number;
}

export function addTuningOptions(command: Command): Command {
  return command
    .option('-k, --kernels <regexp>', 'only the kernels whose names match', '')
    .option('-j, --jobs <n>', 'threads for each kernel', Number, availableParallelism());
}

/** The result is kept until ms changes. */
export function tuneKernel(llvm: Llvm, kernel: LaunchedKernel, options: TuneOptions): Promise<Tuning> {
  const { file, cpu: mcpu, features: mattr, launch, llcFlags } = kernel;
  const { goal, baseline, jobs } = options;
  return cached(llvm, kernel, `${buildOfMs()} tune ${goal}${baseline ? ' against the baseline' : ''}`, async () => {
    const start = performance.now();
    const { functions, failures, assembly } = await tune(file, {
      ...launch,
      mcpu,
      mattr,
      llcFlags,
      goal,
      baseline,
      jobs,
    });
    const [{ ranked = [], ...fn }] = functions;
    return { ...fn, ranked, failures, assembly, seconds: (performance.now() - start) / 1000 };
  });
}

// Measures a table of docs/gains.md: `ms tune` against the best config of a kernel's own autotuning list.
import { readFileSync } from 'node:fs';
import { findLlvm } from '@ms/llvm';
import { equalWork, type FunctionTiming, TimingError, timeAssembly } from '@ms/timing';
import { Command } from 'commander';
import { autotunedKernels, type LaunchedKernel, tritonKernels } from '../corpus/launches.js';
import { change, row } from './figures.js';
import { addTuningOptions, type TuningOptions, tuneKernel } from './tuning.js';

const options = addTuningOptions(new Command('autotuned')).parse().opts<TuningOptions>();
const llvm = await findLlvm();

const time = (assembly: string, { launch }: LaunchedKernel): FunctionTiming =>
  timeAssembly(assembly, { ...launch, ranges: false }).functions[0];
const tuned = async (kernel: LaunchedKernel): Promise<FunctionTiming> =>
  time((await tuneKernel(llvm, kernel, { goal: 'speed', jobs: options.jobs })).assembly, kernel);

/** An autotuner passes over a config that takes more LDS than there is. */
function tritons(kernel: LaunchedKernel): FunctionTiming | [] {
  try {
    return time(readFileSync(kernel.baseline as string, 'utf8'), kernel);
  } catch (error) {
    if (error instanceof TimingError && error.message.includes('bytes of LDS')) return [];
    throw error;
  }
}

function costsOf(versions: FunctionTiming[]): readonly number[] {
  const work = equalWork(versions);
  if ('refusal' in work) throw new Error(work.refusal);
  return work.costs;
}

console.log(row('Kernel', 'Configs', 'Best', "The corpus's", 'That, tuned', 'The best, tuned'));
for (const kernel of tritonKernels().filter(({ name }) => name.match(options.kernels))) {
  const configs = autotunedKernels().filter((it) => it.name.replace(/-\d+\./, '.') === kernel.name);
  const usable = configs.filter((it) => !Array.isArray(tritons(it)));
  if (usable.length === 0) continue;
  const costs = costsOf(usable.flatMap(tritons));
  const best = usable[costs.indexOf(Math.min(...costs))];
  const [least, ...others] = costsOf([...[best, kernel].flatMap(tritons), await tuned(kernel), await tuned(best)]);
  console.log(row(kernel.name, usable.length, best.name, ...others.map((cost) => change(cost / least))));
}

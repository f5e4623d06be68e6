import { processorNames } from '@ms/machine-model';
import { type Command, Option } from 'commander';
import { type Kernel, selectKernels } from './kernels.js';
import { CPUS, EVERY_CPU, GPUS, MODEL_CPUS } from './processors.js';

/** What {@link addKernelOptions} gives. */
export interface KernelFlags {
  readonly cpu?: string;
  readonly kernel?: string;
  readonly own?: boolean;
  readonly corpus?: string;
  readonly part?: string;
  readonly sample?: number;
  readonly smallest?: number;
}

const GROUPS: Readonly<Record<string, readonly string[]>> = {
  gpus: GPUS,
  'every-gpu': processorNames('amdgcn').filter((cpu) => /^gfx\w+$/.test(cpu)),
  cpus: CPUS,
  models: MODEL_CPUS,
  'every-cpu': EVERY_CPU,
};

/** Splits a list such as `gfx600,gpus`, putting each group's members in its place. */
export function expand(list: string, groups: Readonly<Record<string, readonly string[]>>): string[] {
  return [...new Set(list.split(',').flatMap((name) => groups[name] ?? name))];
}

export function addKernelOptions(command: Command): Command {
  return command
    .addOption(
      new Option(
        '-c, --cpu <list>',
        'processors, or gpus, every-gpu, cpus, models, every-cpu or all (default: gfx90a; with --own, all)',
      ),
    )
    .option('-k, --kernel <regexp>', 'only kernels whose name matches')
    .option('--own', 'only the kernels in examples/kernels, which need no corpus')
    .option('--corpus <name>', 'triton, rocprim or async, or sample for one small program on each CPU')
    .option('--part <i/n>', 'only every nth of the processors, from number i on')
    .option('-n, --sample <n>', 'this many kernels per processor, spread over all sizes', Number)
    .option('--smallest <n>', 'this many kernels per processor, from the smallest', Number);
}

export function kernelsOf({ cpu, kernel, own, corpus, part = '0/1', sample, smallest }: KernelFlags): Kernel[] {
  const list = cpu ?? (own ? 'all' : 'gfx90a');
  const [first, step] = part.split('/').map(Number);
  const cpus = list === 'all' ? undefined : expand(list, GROUPS).filter((_, at) => at % step === first % step);
  const kernels = selectKernels({ cpus, name: kernel ? new RegExp(kernel) : undefined, own, corpus, sample, smallest });
  if (kernels.length === 0) throw new Error('no kernel matches');
  return kernels;
}

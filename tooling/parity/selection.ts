import { type Command, Option } from 'commander';
import { CPUS, GPUS, type Kernel, selectKernels } from './kernels.js';

/** What {@link addKernelOptions} gives. */
export interface KernelFlags {
  readonly cpu?: string;
  readonly kernel?: string;
  readonly own?: boolean;
  readonly sample?: number;
  readonly smallest?: number;
}

const GROUPS: Readonly<Record<string, readonly string[]>> = { gpus: GPUS, cpus: CPUS };

/** Splits a list such as `gfx600,gpus`, putting each group's members in its place. */
export function expand(list: string, groups: Readonly<Record<string, readonly string[]>>): string[] {
  return [...new Set(list.split(',').flatMap((name) => groups[name] ?? name))];
}

export function addKernelOptions(command: Command): Command {
  return command
    .addOption(new Option('-c, --cpu <list>', 'processors, or gpus, cpus or all (default: gfx90a; with --own, all)'))
    .option('-k, --kernel <regexp>', 'only kernels whose name matches')
    .option('--own', 'only the kernels in examples/kernels, which need no corpus')
    .option('-n, --sample <n>', 'this many kernels per processor, spread over all sizes', Number)
    .option('--smallest <n>', 'this many kernels per processor, from the smallest', Number);
}

export function kernelsOf({ cpu, kernel, own, sample, smallest }: KernelFlags): Kernel[] {
  const list = cpu ?? (own ? 'all' : 'gfx90a');
  const cpus = list === 'all' ? undefined : expand(list, GROUPS);
  const kernels = selectKernels({ cpus, name: kernel ? new RegExp(kernel) : undefined, own, sample, smallest });
  if (kernels.length === 0) throw new Error('no kernel matches');
  return kernels;
}

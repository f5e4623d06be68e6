import type { Direction } from '@ms/targets/internal';
import { type Command, Option, program } from 'commander';
import { showFirstDifference } from './first-pick.js';
import { graphs } from './graphs.js';
import { isGpu, type Kernel } from './kernels.js';
import { compareTests } from './llvm-tests.js';
import { orders } from './orders.js';
import { pressure } from './pressure.js';
import { record } from './recorded.js';
import { addKernelOptions, expand, type KernelFlags, kernelsOf } from './selection.js';
import { EXACT_GPU_STRATEGIES, GPU_STRATEGIES, settingNamed } from './setting.js';
import { type Case, casesOf, type SurveyOptions, survey } from './survey.js';

interface Flags extends KernelFlags, SurveyOptions {
  readonly strategy: string;
  readonly direction?: Direction;
  readonly llc?: string[];
  readonly set?: string[];
  readonly llvm?: string;
}

const STRATEGY_GROUPS = { exact: [...EXACT_GPU_STRATEGIES, 'default'], all: [...GPU_STRATEGIES, 'default'] };

function parseSetting(assignment: string): [string, boolean | number | string] {
  const [name, value = 'true'] = assignment.split('=');
  return [name, /^(?:true|false|-?\d+)$/.test(value) ? JSON.parse(value) : value];
}

function cases(flags: Flags): Case[] {
  const tuning = {
    direction: flags.direction,
    ...(flags.llc && { llcFlags: flags.llc }),
    settings: flags.set && Object.fromEntries(flags.set.map(parseSetting)),
  };
  const settings = expand(flags.strategy, STRATEGY_GROUPS).map((name) => ({ ...settingNamed(name), ...tuning }));
  const kernels = kernelsOf(flags).map((kernel): Kernel => (flags.llvm === '23' ? { ...kernel, llvm: 23 } : kernel));
  return casesOf(kernels, settings);
}

function mode(name: string, description: string, isDefault = false): Command {
  const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];
  return addKernelOptions(program.command(name, { isDefault }).description(description))
    .option('-s, --strategy <list>', "llc's names and post-ra, or exact or all", 'gcn-max-occupancy,default')
    .option('--direction <direction>', 'topdown, bottomup or bidirectional, on both sides')
    .option('--llc <flag>', 'a further flag for llc (repeatable)', collect)
    .option('--set <name=value>', 'its counterpart for our strategy (repeatable)', collect)
    .option('-l, --list <n>', 'the most differences to list', Number, 12)
    .option('--markdown', 'print the table as Markdown');
}

const release = new Option('--llvm <release>', 'compare with llc 22 or with clang 23').choices(['22', '23']);

function failOn(findings: number): void {
  if (findings > 0) process.exitCode = 1;
}

program.name('parity').description('Compares ms with llc 22 or clang 23. Exits with 1 if it finds a difference.');

mode('table', 'the parity table, and the kernels that differ', true)
  .addOption(release)
  .option('--flags', 'also list kernels that differ only in flags or occupancy')
  .action(async (flags) => failOn(await survey(cases(flags), orders(flags), flags)));

mode('show', "a kernel's first differing pick")
  .addOption(release)
  .option('--blocks <n>', 'the most blocks to show per function', Number, 1)
  .action(async (flags) => {
    for (const item of cases(flags)) await showFirstDifference(item, flags.blocks);
  });

mode('graph', "our dependence graphs against LLVM's")
  .option('--exact', 'list any difference in edges, latencies or their order, not only missing orderings')
  .option('--details <n>', 'the most differences to list per kernel', Number, 3)
  .action(async (flags) => failOn(await survey(cases(flags), graphs(flags), flags)));

mode('pressure', 'our register pressure against amdgpu-print-rp').action(async (flags) => {
  const onGpus = casesOf(kernelsOf(flags).filter(isGpu), [settingNamed('default')]);
  for (const tracker of ['upward', 'downward'] as const) failOn(await survey(onGpus, pressure(tracker), flags));
});

mode('verify', "our output before ms check and LLVM's verifier")
  .option('--no-verifier', 'only ms check')
  .action(async (flags) => {
    const { validity } = await import('./validity.js');
    failOn(await survey(cases(flags), validity(flags), flags));
  });

program
  .command('tests')
  .description("the built ms command against llc, on a folder of LLVM's MIR tests")
  .argument('<folder>')
  .option('-k, --kernel <regexp>', 'only files whose path matches')
  .option('--pass <name>', 'run machine-scheduler or postmisched on the tests of other passes too')
  .action(async (folder, flags) => failOn(await compareTests(folder, flags)));

program.command('record').description("store llc's answers for our own kernels, for npm test").action(record);

await program.parseAsync();

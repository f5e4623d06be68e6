import { availableParallelism } from 'node:os';
import { RANGES, type Range, wholeFrom } from '@ms/driver/internal/options';
import type { ModuleOptions } from '@ms/driver/internal/plugins/files';
import { DIRECTIONS } from '@ms/scheduler/internal';
import { type Command, InvalidArgumentError, Option } from 'commander';

// The headings of --help.
const TARGET_GROUP = 'Target:';
export const STRATEGY_GROUP = 'Strategy:';
const OTHER_GROUP = 'Options:';

/** A parser for an option that takes a number. */
export function numberIn({ has, description }: Range): (text: string) => number {
  return (text) => {
    if (/^[\d.][\d.e+-]*$/i.test(text) && has(Number(text))) return Number(text);
    throw new InvalidArgumentError(`Expected ${description}.`);
  };
}

export const integerFrom = (least: number): ((text: string) => number) => numberIn(wholeFrom(least));

export const seconds = numberIn(RANGES.timeout);

export const effortOption = (): Option =>
  new Option('--effort <n>', 'the work that a search may do, as a multiple of the usual').argParser(
    numberIn(RANGES.effort),
  );

/** A parser for an option that can be repeated. */
export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function addTargetOptions(command: Command): Command {
  const joinFeatures = (value: string, earlier?: string): string => (earlier ? `${earlier},${value}` : value);
  return command
    .optionsGroup(TARGET_GROUP)
    .option('--mtriple <triple>', 'target triple (default: what the file says)')
    .option('--mcpu <processor>', 'processor, such as gfx90a or native (default: what the file says)')
    .option('--mtune <processor>', 'the CPU whose timing to schedule for (default: the same)')
    .option('--mattr <features>', 'features, such as +wavefrontsize64,-xnack', joinFeatures)
    .optionsGroup(OTHER_GROUP);
}

function releaseOption(): Option {
  const description = 'follow the scheduler of LLVM 22 or 23 (default: the one that wrote the MIR, or else 22)';
  const option = new Option('--llvm <release>', description).argParser((text) => {
    if (text === '22' || text === '23') return Number(text);
    throw new InvalidArgumentError('Expected 22 or 23.');
  });
  // In a request, `llvm` is the one that is installed.
  return Object.assign(option, { attributeName: () => 'llvmRelease' });
}

export function addInputOptions(command: Command): Command {
  return addTargetOptions(command)
    .optionsGroup(TARGET_GROUP)
    .option('--model <module>', 'a machine model of your own: a .ts or .mjs file, or a package')
    .addOption(releaseOption())
    .option('--post-ra', 'work on code after register allocation')
    .optionsGroup(OTHER_GROUP);
}

/** The options that change a strategy. */
export function addStrategyModifiers(command: Command): Command {
  return (
    command
      .optionsGroup(STRATEGY_GROUP)
      .option('--mutation <name|module>', 'add a mutation (repeatable)', collect)
      // Commander files `--no-x` under `x`, which keeps additions and removals in one ordered list.
      .option('--no-mutation <name>', 'remove a mutation (repeatable)', (name, earlier: string[] | undefined) =>
        collect(`-${name}`, earlier),
      )
      .option('--set <name=value>', "set one of the strategy's options (repeatable)", collect)
      .addOption(new Option('--direction <direction>', "override the strategy's direction").choices(DIRECTIONS))
      .option('--seed <n>', 'seed for strategies that draw at random', integerFrom(0))
      .addOption(effortOption())
      .option('--no-alias-analysis', 'do not use the IR to tell memory accesses apart')
      .optionsGroup(OTHER_GROUP)
  );
}

export function addSchedulingOptions(command: Command): Command {
  addInputOptions(command)
    .optionsGroup(STRATEGY_GROUP)
    .option(
      '--strategy <name|module>',
      "a name from 'ms list', a .ts or .mjs file, or a package (default: the target's own)",
    );
  return addStrategyModifiers(command);
}

export function addJudgeOption(command: Command): Command {
  return command
    .optionsGroup(TARGET_GROUP)
    .option(
      '--judge <model>',
      "count cycles under another model: a module, a processor's name, or llvm for the built-in",
    )
    .optionsGroup(OTHER_GROUP);
}

export function addJobsOption(command: Command): Command {
  return command.option('-j, --jobs <n>', 'the most worker threads to use', integerFrom(1), availableParallelism());
}

/** For a program that keeps what a command makes, as ms_triton does. */
export const addCacheKeyOption = (command: Command): Command => command.addOption(new Option('--cache-key').hideHelp());

export async function printCacheKey(options: ModuleOptions, inputs: readonly (string | undefined)[]): Promise<void> {
  const { cacheKey } = await import('@ms/driver/internal/identity');
  const files = inputs.filter((path) => path !== undefined);
  process.stdout.write(`${JSON.stringify(await cacheKey(options, files))}\n`);
}

import type { Entry } from '@ms/driver';
import type { Command } from 'commander';
import { UsageError } from './errors.js';
import { addStrategyModifiers, STRATEGY_GROUP } from './options.js';

type Changes = Partial<Entry> & { mutation: string[]; set: string[] };

/**
 * Adds `--strategy` and the options that change one. Each of these applies to the `--strategy` before it, or to all
 * if it comes first. The function returned gives them as a batch takes them, once the command line has been parsed.
 */
export function addVariantOptions(command: Command): () => Omit<Changes, 'strategy'> & { strategies: Entry[] } {
  const all: Changes = { mutation: [], set: [] };
  const strategies: (Changes & Entry)[] = [];
  const current = (): Changes => strategies.at(-1) ?? all;
  command
    .optionsGroup(STRATEGY_GROUP)
    .option('--strategy <name|module>', "as for 'ms schedule', or llc:NAME for LLVM's own (repeatable)")
    .option('--post-ra-strategy <name|module>', 'with --final, also schedule after register allocation, with this')
    .option('--label <text>', 'what to call the strategy before this in the records');
  addStrategyModifiers(command)
    .on('option:strategy', (strategy) => strategies.push({ strategy, mutation: [], set: [] }))
    .on('option:mutation', (name) => current().mutation.push(name))
    .on('option:no-mutation', (name) => current().mutation.push(`-${name}`))
    .on('option:llvm', () => Object.assign(current(), { llvmRelease: command.getOptionValue('llvmRelease') }))
    .on('option:post-ra-strategy', (postRaStrategy) => Object.assign(current(), { postRaStrategy }))
    .on('option:set', (setting) => current().set.push(setting))
    .on('option:no-alias-analysis', () => Object.assign(current(), { aliasAnalysis: false }))
    .addHelpText(
      'after',
      "\n--model, --llvm and the options under 'Strategy' change the --strategy before them, or all if they come first.\n" +
        '--set NAME=1,2,4 sweeps an option, as do NAME=0..100:25 and, over the range that it declares, NAME=..',
    );
  const single = ['direction', 'seed', 'effort', 'model', 'label'];
  for (const name of single) {
    command.on(`option:${name}`, () => Object.assign(current(), { [name]: command.getOptionValue(name) }));
  }

  return () => {
    if (all.label !== undefined) throw new UsageError('--label goes after the --strategy that it names');
    // What commander has kept of these is the last of each, whichever strategy that was for.
    const unset = Object.fromEntries(
      [...single, 'strategy', 'postRaStrategy', 'aliasAnalysis', 'llvmRelease'].map((name) => [name, undefined]),
    );
    return { ...unset, ...all, strategies: strategies.length > 0 ? strategies : [{ strategy: 'default' }] };
  };
}

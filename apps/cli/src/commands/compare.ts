import { type Command, InvalidArgumentError, Option } from 'commander';
import { compareSeries, matchSeries, pairsOf, regressionsOf, type Selection } from '../compare/comparison.js';
import { FORMATS } from '../compare/formats.js';
import { checkDestinations } from '../destinations.js';
import { InputError } from '../errors.js';
import { collect, integerFrom } from '../options.js';
import { writeOutput } from '../output.js';

interface CompareFlags extends Selection {
  readonly metric?: readonly string[];
  readonly format: keyof typeof FORMATS;
  readonly output?: string;
  readonly worst: number;
  readonly failOnRegression?: boolean;
  readonly tolerance: number;
}

function percentage(text: string): number {
  if (/^\d*\.?\d+%?$/.test(text)) return Number.parseFloat(text);
  throw new InvalidArgumentError('Expected a percentage, such as 0.5.');
}

async function compare(path: string, laterPath: string | undefined, flags: CompareFlags): Promise<void> {
  checkDestinations([path, laterPath], [flags.output]);
  const matches = await matchSeries(path, laterPath, flags);
  const comparisons = matches.map(([baseline, other]) => compareSeries(baseline, other, flags.metric, flags.worst));
  if (comparisons.every(({ functions }) => functions === 0)) {
    const [{ baseline, strategy, failures }] = comparisons;
    const cause = failures[0]?.error ?? 'functions are matched by file, name and processor';
    throw new InputError(`no function has a result under both '${baseline}' and '${strategy}': ${cause}`);
  }
  const pairs = matches.map(([baseline, other]) => pairsOf(baseline, other));
  await writeOutput(flags.output, FORMATS[flags.format](comparisons, pairs));
  if (!flags.failOnRegression) return;
  const regressions = comparisons.flatMap((one) => regressionsOf(one, Boolean(flags.metric), flags.tolerance / 100));
  if (regressions.length > 0) throw new InputError(`regressed\n  ${regressions.join('\n  ')}`);
}

export function define(command: Command): void {
  command
    .argument('<run>', "records from 'ms batch'; alone, its strategies are compared with its first")
    .argument('[later-run]', 'a second run, each strategy of which is compared with its namesake in the first')
    .option('--baseline <label>', 'the strategy to compare with')
    .option('--strategy <label>', 'compare only this strategy (repeatable)', collect)
    .option('--metric <name>', 'show, and gate on, only this metric (repeatable)', collect)
    .option('--worst <n>', 'how many of the most hurt functions to name', integerFrom(0), 3)
    .addOption(new Option('--format <format>', 'what to write').choices(Object.keys(FORMATS)).default('table'))
    .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }))
    .addOption(new Option('--html', 'the same as --format html: a page of plots').implies({ format: 'html' }))
    .option('-o, --output <file>', 'write here (default: standard output)')
    .option('--fail-on-regression', 'exit 1 if total waves, cycles or spills got worse, or a result was lost')
    .option('--tolerance <percent>', 'how much worse a total may get and still pass', percentage, 0)
    .action(compare);
}

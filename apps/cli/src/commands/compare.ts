import { type CompareOptions, compare } from '@ms/driver/internal/compare/compare';
import { DIFFERENCES } from '@ms/driver/internal/compare/likeness';
import { checkDestinations } from '@ms/driver/internal/destinations';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { FORMATS } from '../compare/formats.js';
import { InputError, printWarning } from '../errors.js';
import { collect, integerFrom } from '../options.js';
import { writeOutput } from '../output.js';

interface CompareFlags extends CompareOptions {
  readonly format: keyof typeof FORMATS;
  readonly output?: string;
  readonly failOnRegression?: boolean;
}

function percentage(text: string): number {
  if (/^\d*\.?\d+%?$/.test(text)) return Number.parseFloat(text);
  throw new InvalidArgumentError('Expected a percentage, such as 0.5.');
}

async function run(path: string, later: string | undefined, flags: CompareFlags): Promise<void> {
  checkDestinations([path, later], [flags.output]);
  const options = { ...flags, later, gate: flags.failOnRegression, onWarning: printWarning };
  const { regressions, ...compared } = await compare(path, options);
  await writeOutput(flags.output, FORMATS[flags.format](compared));
  if (regressions.length > 0) throw new InputError(`regressed\n  ${regressions.join('\n  ')}`);
}

export function define(command: Command): void {
  command
    .argument('<run>', "records from 'ms batch'; alone, its strategies are compared with its first")
    .argument('[later-run]', 'a second run, each strategy of which is compared with its namesake in the first')
    .option('--baseline <label>', 'the strategy to compare with')
    .option('--strategy <label>', 'compare only this strategy (repeatable)', collect)
    .option('--metric <name>', 'show, and gate on, only this metric (repeatable)', collect)
    .option('--experiment <what>', `let the sides differ in one of ${DIFFERENCES.join(', ')} (repeatable)`, collect)
    .option('--worst <n>', 'how many of the most hurt functions to name', integerFrom(0), 3)
    .addOption(new Option('--format <format>', 'what to write').choices(Object.keys(FORMATS)).default('table'))
    .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }))
    .addOption(new Option('--html', 'the same as --format html: a page of plots').implies({ format: 'html' }))
    .option('-o, --output <file>', 'write here (default: standard output)')
    .option('--fail-on-regression', 'exit 1 if total waves, cycles or spills got worse, or a result was lost')
    .option('--tolerance <percent>', 'how much worse a total may get and still pass', percentage, 0)
    .action(run);
}

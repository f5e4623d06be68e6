// The options for what a GPU's time and waves depend on, and the code does not say.
import { type Options, RANGES, TRIPS } from '@ms/driver/internal/options';
import { type Command, InvalidArgumentError } from 'commander';
import { integerFrom, numberIn } from './options.js';

function addTrips(text: string, earlier: Options['trips'] = []): Options['trips'] {
  const [, line, count] = /^(?:(\d+)=)?(.*)/s.exec(text) as RegExpExecArray;
  return [...earlier, { line: line ? Number(line) : undefined, count: numberIn(TRIPS)(count) }];
}

function addFigure(text: string, earlier: object = {}): object {
  const [, name, value] = /^(\w+)=(-?\d+)$/.exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError('Expected a name and a whole number, as in ldsLatency=64.');
  return { ...earlier, [name]: Number(value) };
}

export function addTimingOptions(command: Command): Command {
  return command
    .optionsGroup('GPU launch and timing:')
    .option('--lds <bytes>', "dynamic LDS for each workgroup, added to the kernel's own", integerFrom(0))
    .option('--workgroup-size <n>', 'work-items in a workgroup (default: what the kernel says)', integerFrom(1))
    .option('--trips <[line=]n>', 'how often each loop, or the one at a line, repeats (default: 10)', addTrips)
    .option(
      '--l1-hits <share>',
      'of vector accesses, served by the first-level cache (default: 0)',
      numberIn(RANGES.l1Hits),
    )
    .option('--l2-hits <share>', 'of the rest, served by the L2 cache (default: 0.5)', numberIn(RANGES.l2Hits))
    .option(
      '--bank-conflicts <ways>',
      'how many times longer an LDS access takes (default: 1)',
      numberIn(RANGES.bankConflicts),
    )
    .option('--hardware <name=value>', "replace a figure of the processor's table (repeatable)", addFigure)
    .optionsGroup('Options:');
}

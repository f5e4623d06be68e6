// The options for what a GPU's time and waves depend on, and the code does not say.
import { between, type Options, RANGES, type Steering, TRIPS } from '@ms/driver/internal/options';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { UsageError } from './errors.js';
import { integerFrom, numberIn } from './options.js';

type Parser<Value> = (text: string, earlier?: Value) => Value | undefined;

/** An option's values for the first and the second of two files. */
class Pair<Value> {
  constructor(
    readonly values: readonly (Value | undefined)[],
    readonly text: string | undefined,
  ) {}
}

/** `A,B` gives each of two files its own value. An empty side gives none. */
export function forEachFile<Value>(parse: Parser<Value>): Parser<Pair<Value>> {
  return (text, earlier) => {
    const parts = text.split(',');
    if (parts.length > 2) throw new InvalidArgumentError('Expected one value, or two for two files.');
    const values = [0, 1].map((at) => {
      const [part, before] = [parts[at] ?? text, earlier?.values[at]];
      return part === '' && parts.length > 1 ? before : parse(part, before);
    });
    return new Pair(values, parts.length > 1 ? text : earlier?.text);
  };
}

/** The flags of each of so many files. */
export function flagsOfEach<Flags extends object>(flags: Flags, files: number): Flags[] {
  const pairs = Object.entries(flags).filter((entry): entry is [string, Pair<unknown>] => entry[1] instanceof Pair);
  const two = pairs.find(([, { text }]) => text !== undefined);
  if (two && files !== 2) throw new UsageError(`'${two[1].text}' is two values, which is for two files`);
  return Array.from({ length: files }, (_, at) => ({
    ...flags,
    ...Object.fromEntries(pairs.map(([key, { values }]) => [key, values[Math.min(at, 1)]])),
  }));
}

function addTrips(text: string, earlier: Options['trips'] = []): Options['trips'] {
  const [, line, count] = /^(?:(\d+)=)?(.*)/s.exec(text) as RegExpExecArray;
  return [...earlier, { line: line ? Number(line) : undefined, count: numberIn(TRIPS)(count) }];
}

function addBranch(text: string, earlier: Steering['branch'] = []): Steering['branch'] {
  const [, line, share] = /^(\d+)=(.+)$/.exec(text) ?? [];
  if (line === undefined) throw new InvalidArgumentError('Expected a line and a share, as in 120=0.9.');
  return [...earlier, { line: Number(line), share: numberIn(between(0, 1))(share) }];
}

function addFigure(text: string, earlier: object = {}): object {
  const [, name, value] = /^(\w+)=(-?\d+)$/.exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError('Expected a name and a whole number, as in ldsLatency=64.');
  return { ...earlier, [name]: Number(value) };
}

export const measuredOption = (): Option =>
  new Option('--measured <trace>', 'take latencies, trips and branches from a thread trace of another version');

/** `isOfFinalCode`: the command reads assembly, and sets two files side by side. */
export function addTimingOptions(command: Command, isOfFinalCode = false): Command {
  const own = <Value>(parse: Parser<Value>) => (isOfFinalCode ? forEachFile(parse) : parse) as Parser<unknown>;
  command
    .optionsGroup(`GPU launch and timing${isOfFinalCode ? ' (A,B gives two files a launch each)' : ''}:`)
    .option('--lds <bytes>', "dynamic LDS for each workgroup, added to the kernel's own", own(integerFrom(0)))
    .option('--workgroup-size <n>', 'work-items in a workgroup (default: what the kernel says)', own(integerFrom(1)))
    .option('--grid <n>', 'workgroups in the launch (default: enough to fill the GPU)', own(integerFrom(1)))
    .option('--device <name>', "the GPU, such as mi300x (default: the processor's usual one)", own(String))
    .option(
      '--trips <[line=]n>',
      "how often each loop, or the one at a line, repeats (default: the code's, or 10)",
      own(addTrips),
    )
    .option(
      '--l1-hits <share>',
      'of vector accesses, served by the first-level cache (default: 0)',
      numberIn(RANGES.l1Hits),
    )
    .option(
      '--l2-hits <share>',
      'of the rest, served by the L2 cache (default: 0.5, or 0.8 in matrix code)',
      numberIn(RANGES.l2Hits),
    )
    .option(
      '--bank-conflicts <ways>',
      'how many times longer an LDS access takes (default: 1)',
      numberIn(RANGES.bankConflicts),
    )
    .option('--hardware <name=value>', "replace a figure of the processor's table (repeatable)", addFigure);
  if (isOfFinalCode) {
    command
      .option('--branch <line=share>', 'how often the branch at a line is taken (repeatable)', own(addBranch))
      .addOption(measuredOption());
  }
  return command.optionsGroup('Options:');
}

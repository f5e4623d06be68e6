import { checkDestinations } from '@ms/driver/internal/destinations';
import { DriverError } from '@ms/driver/internal/errors';
import { checkTarget } from '@ms/driver/internal/input/target';
import { timeKernels } from '@ms/driver/internal/kernels/time-all';
import { withFits } from '@ms/driver/internal/kernels/traces';
import { type Options, type Steering, timingOf } from '@ms/driver/internal/options';
import {
  describeKernel,
  describePair,
  describeVersions,
  joinLines,
  pairKernels,
  rankKernels,
  type TimedKernel,
  versionsOf,
} from '@ms/report/internal';
import { perfettoTrace } from '@ms/timing';
import type { Command } from 'commander';
import { InputError, reportError, warn } from '../errors.js';
import { splitAtDashes } from '../llc-flags.js';
import { addTargetOptions, integerFrom, seconds } from '../options.js';
import { formatJson, writeOutput } from '../output.js';
import { addTimingOptions, flagsOfEach, forEachFile } from '../timing-options.js';

interface TimeFlags extends Options, Steering {
  readonly function?: string;
  readonly waves?: number;
  readonly measured?: string;
  readonly trace?: string;
  readonly listing?: string;
  readonly each?: boolean;
  readonly json?: boolean;
  readonly timeout: number;
}

const FOOTNOTE = "Clocks are a model's estimate: the SIMD's time, divided among its waves.";

/** More functions than this get a table. */
const DESCRIBED_IN_FULL = 3;

/** Two files are compared function by function, and other versions of one function are ranked. */
function relate(sides: readonly TimedKernel[][], hasDevices: boolean) {
  const isOneFile = (side: TimedKernel[]): boolean => new Set(side.map(({ file }) => file)).size === 1;
  if (sides.length === 2 && sides.every(isOneFile))
    return { ...pairKernels(sides[0], sides[1], hasDevices), versions: [] };
  return { pairs: [], alone: sides.flat(), versions: versionsOf(sides.flat()) };
}

function describe({ pairs, alone, versions }: ReturnType<typeof relate>, { each }: TimeFlags): string[] {
  if (pairs.length > 0) for (const { file, shortName } of alone) warn(`${shortName} is only in ${file}`);
  const inFull = each ? pairs.flatMap(({ before, after }) => [before, after]) : [];
  const isTable = !each && pairs.length === 0 && alone.length > DESCRIBED_IN_FULL;
  return [
    ...pairs.flatMap(describePair),
    ...(isTable ? rankKernels(alone) : [...inFull, ...alone].flatMap(describeKernel)),
    ...versions.flatMap(describeVersions),
    ...(isTable ? ['For the loops and their stalls, add --function PATTERN or --each.'] : []),
  ];
}

function jsonOf(timed: readonly TimedKernel[], { pairs, versions }: ReturnType<typeof relate>): object {
  const functions = timed.map((fn) => ({ ...fn, loops: fn.loops.map(({ timeline: _, ...loop }) => loop) }));
  const comparisons = pairs.map(({ before, after, work }) => ({
    name: before.name,
    files: [before.file, after.file],
    ...('refusal' in work ? work : { by: work.by, change: work.costs[1] / work.costs[0] - 1 }),
  }));
  const rankings = versions.map(({ ranked, ...how }) => ({
    name: ranked[0].kernel.name,
    ...how,
    files: ranked.map(({ kernel: { file }, relative }) => ({ file, relative })),
  }));
  return { version: 1, functions, comparisons, rankings };
}

/** A line that names nothing is a slip, which would otherwise change nothing in silence. */
function checkLines(sides: readonly TimedKernel[][], flagsOfSides: readonly TimeFlags[]): void {
  const known = {
    trips: ({ loops }: TimedKernel) => loops.map(({ line }) => line),
    branch: (fn: TimedKernel) => fn.branches,
  };
  for (const [option, what] of [
    ['trips', 'loops'],
    ['branch', 'branches'],
  ] as const) {
    const lines = new Set(sides.flat().flatMap(known[option]));
    const stray = flagsOfSides
      .flatMap((flags) => flags[option]?.flatMap(({ line }) => line ?? []) ?? [])
      .find((line) => !lines.has(line));
    if (stray)
      throw new InputError(
        `--${option} names line ${stray}, but the ${what} are at ${[...lines].join(', ') || 'no line'}`,
      );
  }
}

async function time(words: readonly string[], flags: TimeFlags): Promise<void> {
  const [paths, compilerFlags] = splitAtDashes(words);
  checkDestinations(paths, [flags.trace, flags.listing]);
  checkTarget(flags);
  const { fits } = await withFits(flagsOfEach(flags, paths.length)[0]);
  const flagsOfSides = flagsOfEach({ ...flags, fits }, paths.length);
  const timings = flagsOfSides.map((own) => ({
    ...timingOf(own),
    waves: own.waves,
    timeline: flags.trace !== undefined,
  }));
  const { mcpu, mattr, mtriple, function: pattern, listing } = flags;
  const options = { mcpu, mattr, mtriple, function: pattern, flags: compilerFlags, timeoutMs: flags.timeout * 1000 };
  const {
    sides: files,
    texts,
    warnings,
    failures,
  } = await timeKernels(
    paths,
    { ...options, keepsTexts: listing !== undefined },
    timings,
    flags.json || flags.each || flags.function !== undefined ? Infinity : DESCRIBED_IN_FULL,
  );
  warnings.forEach(warn);
  for (const { message, code } of failures) reportError(new DriverError(message, code));
  if (texts.length > 1) throw new InputError('--listing is for one file of code; choose it with --mcpu or --function');
  const timed = files.flat();
  if (timed.length === 0) return;
  checkLines(files, flagsOfSides);
  if (flags.trace !== undefined) {
    const named = timed.map((fn) =>
      timed.some(({ file }) => file !== fn.file) ? { ...fn, name: `${fn.file}: ${fn.name}` } : fn,
    );
    await writeOutput(flags.trace, perfettoTrace(named));
  }
  if (flags.listing !== undefined) await writeOutput(flags.listing, texts[0]);
  if (flags.trace === '-' || flags.listing === '-') return;
  const related = relate(
    files,
    flagsOfSides.every(({ device }) => device !== undefined),
  );
  for (const { before, after, work } of related.pairs) {
    if (!('refusal' in work)) continue;
    const message = `${before.file} and ${after.file}: the versions of ${before.shortName} are not compared, as ${work.refusal}`;
    if (flags.json || flags.each) warn(message);
    else reportError(new InputError(message));
  }
  if (flags.json) return writeOutput('-', formatJson(jsonOf(timed, related)));
  const lines = describe(related, flags);
  if (lines.length > 0) await writeOutput('-', joinLines([...lines, FOOTNOTE]));
}

export function define(command: Command): void {
  addTimingOptions(addTargetOptions(command), true)
    .usage('[options] <path...> [-- compiler flags...]')
    .argument(
      '<path...>',
      'AMD GPU assembly, objects, IR, source or thread traces, or folders of them; - for standard input',
    )
    .option('--function <pattern>', 'only the functions with this name, or with this in their name; * is any text')
    .option('--each', 'describe each function in full, however many there are')
    .option('--waves <n>', 'time this many waves on the SIMD, whatever the launch allows', forEachFile(integerFrom(1)))
    .option('--trace <file>', 'write a trace of each loop, which Perfetto opens')
    .option('--listing <file>', 'write the assembly that the line numbers refer to')
    .option('--json', 'write JSON')
    .option('--timeout <seconds>', "give up on a compiler or another of LLVM's programs after this long", seconds, 600)
    .addHelpText('after', '\nTwo files are compared for the same work, loop by loop.')
    .action(time);
}

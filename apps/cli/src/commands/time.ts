import { checkDestinations } from '@ms/driver/internal/destinations';
import { DriverError } from '@ms/driver/internal/errors';
import { checkTarget } from '@ms/driver/internal/input/target';
import { timeKernels } from '@ms/driver/internal/kernels/time-all';
import { type Options, timingOf } from '@ms/driver/internal/options';
import { compareKernels, describeKernel, joinLines, rankKernels, type TimedKernel } from '@ms/report/internal';
import { perfettoTrace } from '@ms/timing';
import type { Command } from 'commander';
import { InputError, reportError, warn } from '../errors.js';
import { splitAtDashes } from '../llc-flags.js';
import { addTargetOptions, integerFrom, seconds } from '../options.js';
import { formatJson, writeOutput } from '../output.js';
import { addTimingOptions } from '../timing-options.js';

interface TimeFlags extends Options {
  readonly function?: string;
  readonly waves?: number;
  readonly trace?: string;
  readonly listing?: string;
  readonly each?: boolean;
  readonly json?: boolean;
  readonly timeout: number;
}

const FOOTNOTE = "Clocks are a model's estimate: the SIMD's time, divided among its waves.";

/** More functions than this get a table. */
const DESCRIBED_IN_FULL = 3;

function describe(sides: readonly TimedKernel[][], { each }: TimeFlags): string[] {
  const timed = sides.flat();
  const isOneFile = (side: TimedKernel[]): boolean => new Set(side.map(({ file }) => file)).size === 1;
  if (sides.length === 2 && sides.every(isOneFile)) {
    const { lines, alone } = compareKernels(sides[0], sides[1]);
    for (const { file, shortName } of alone) warn(`${shortName} is only in ${file}`);
    return lines;
  }
  if (each || timed.length <= DESCRIBED_IN_FULL) return timed.flatMap(describeKernel);
  return [...rankKernels(timed), 'For the loops and their stalls, add --function PATTERN or --each.'];
}

async function time(words: readonly string[], flags: TimeFlags): Promise<void> {
  const [paths, compilerFlags] = splitAtDashes(words);
  checkDestinations(paths, [flags.trace, flags.listing]);
  checkTarget(flags);
  const timing = { ...timingOf(flags), waves: flags.waves, timeline: flags.trace !== undefined };
  const options = { ...flags, flags: compilerFlags, timeoutMs: flags.timeout * 1000, timing };
  const keepsTexts = flags.listing !== undefined;
  const { sides: files, texts, warnings, failures } = await timeKernels(paths, { ...options, keepsTexts });
  warnings.forEach(warn);
  for (const { message, code } of failures) reportError(new DriverError(message, code));
  if (texts.length > 1) throw new InputError('--listing is for one file of code; choose it with --mcpu or --function');
  const timed = files.flat();
  if (timed.length === 0) return;
  const lines = new Set(timed.flatMap(({ loops }) => loops.map(({ line }) => line)));
  const stray = flags.trips?.find(({ line }) => line !== undefined && !lines.has(line));
  if (stray) throw new InputError(`--trips names line ${stray.line}, but the loops are at ${[...lines].join(', ')}`);
  if (flags.trace !== undefined) {
    const named = timed.map((fn) =>
      timed.some(({ file }) => file !== fn.file) ? { ...fn, name: `${fn.file}: ${fn.name}` } : fn,
    );
    await writeOutput(flags.trace, perfettoTrace(named));
  }
  if (flags.listing !== undefined) await writeOutput(flags.listing, texts[0]);
  if (flags.trace === '-' || flags.listing === '-') return;
  const functions = timed.map((fn) => ({ ...fn, loops: fn.loops.map(({ timeline: _, ...loop }) => loop) }));
  if (flags.json) return writeOutput('-', formatJson({ version: 1, functions }));
  await writeOutput('-', joinLines([...describe(files, flags), FOOTNOTE]));
}

export function define(command: Command): void {
  addTimingOptions(addTargetOptions(command))
    .usage('[options] <path...> [-- compiler flags...]')
    .argument('<path...>', 'AMD GPU assembly, objects, IR or source, or folders of them; - for standard input')
    .option('--function <pattern>', 'only the functions with this name, or with this in their name; * is any text')
    .option('--each', 'describe each function in full, however many there are')
    .option('--waves <n>', 'time this many waves on the SIMD, whatever the launch allows', integerFrom(1))
    .option('--trace <file>', 'write a trace of each loop, which Perfetto opens')
    .option('--listing <file>', 'write the assembly that the line numbers refer to')
    .option('--json', 'write JSON')
    .option('--timeout <seconds>', "give up on a compiler or another of LLVM's programs after this long", seconds, 600)
    .addHelpText('after', '\nTwo files are compared loop by loop.')
    .action(time);
}

import { rmSync } from 'node:fs';
import type { Code, TuneOptions, TuneProgress } from '@ms/driver';
import { checkDestinations, isSameFile } from '@ms/driver/internal/destinations';
import { tritonLaunchOf } from '@ms/driver/internal/input/triton';
import { kernelFilesAt } from '@ms/driver/internal/kernels/files';
import { moduleFiles } from '@ms/driver/internal/plugins/files';
import { tune } from '@ms/driver/internal/tune/tune';
import { type Command, Option } from 'commander';
import { printWarning, UsageError, warn } from '../errors.js';
import { createInterruption } from '../interruption.js';
import {
  addCacheKeyOption,
  addJobsOption,
  addTargetOptions,
  effortOption,
  integerFrom,
  printCacheKey,
  seconds,
} from '../options.js';
import { besideExisting, codeOutput, formatJson, writeOutput } from '../output.js';
import { addTimingOptions, measuredOption } from '../timing-options.js';
import { formatProgress, formatSummary, summarize } from '../tune/summary.js';

interface TuneFlags extends Omit<TuneOptions, 'report'> {
  readonly output?: string;
  readonly save?: string;
  readonly report?: string;
  readonly json?: boolean;
  readonly cacheKey?: boolean;
}

const CLEAR_LINE = '\r\x1b[2K';

/** `k.s` gives `k.1.s` and so on. */
function topPaths(output: string | undefined, top = 0): string[] {
  if (top > 0 && output === undefined) throw new UsageError('--top needs -o, after which its files are named');
  return Array.from({ length: top }, (_, rank) => String(output).replace(/\.[sSo]$/, `.${rank + 1}$&`));
}

function show(line: string): void {
  if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE + line.slice(0, process.stderr.columns - 1));
}

/** Until it ends or is interrupted. Undefined if nothing is to be kept. */
async function search(file: string, options: TuneOptions) {
  const { signal, listen } = createInterruption();
  const onProgress = (progress: TuneProgress): void => {
    listen();
    show(formatProgress(progress));
  };
  const onWarning: typeof printWarning = (warning) => {
    show('');
    printWarning(warning);
  };
  try {
    return await tune(file, { ...options, signal, onProgress, onWarning });
  } catch (error) {
    if (error !== signal.reason) throw error;
    return undefined;
  } finally {
    show('');
  }
}

async function tuneFile(file: string, llcFlags: string[], flags: TuneFlags): Promise<void> {
  if (flags.cacheKey)
    return printCacheKey(flags, [flags.start, ...(flags.measured ? await kernelFilesAt(flags.measured) : [])]);
  const output = codeOutput(flags);
  const { save, report } = flags;
  if (report === '-') throw new UsageError('--report needs a file, as standard output has the result');
  const ranks = topPaths(output, flags.top);
  const modules = await moduleFiles(flags);
  checkDestinations([file, flags.baseline, tritonLaunchOf(file)?.file, ...modules], [output, save, report, ...ranks]);
  checkDestinations([flags.start], [output, report, ...ranks]);
  const tuned = await search(file, {
    ...flags,
    llcFlags,
    object: output?.endsWith('.o'),
    report: report !== undefined,
    saves: save !== undefined,
  });
  if (tuned === undefined) return warn('interrupted before there was anything to write');

  const { top = [], interrupted, measurement } = tuned;
  const write = (path: string | undefined, data: string | Uint8Array) =>
    writeOutput(interrupted ? besideExisting(path, 'interrupted', 'and the best so far') : path, data);
  const contentOf = ({ assembly, object }: Code): string | Uint8Array =>
    object ?? Buffer.from(assembly, tuned.encoding);
  await write(output, contentOf(tuned));
  for (const [rank, path] of ranks.entries()) {
    if (rank < top.length) await write(path, contentOf(top[rank]));
    // It would pass for a candidate of this source.
    else if (!interrupted) rmSync(path, { force: true });
  }
  if (top.length < ranks.length && !interrupted)
    warn(`only ${top.length} of the ${measurement ? 'timed ' : ''}candidates differ, so --top wrote no more`);
  // A run that confirms nothing does not show that the schedule it began with is no gain.
  const replacesStart = !interrupted && isSameFile(save, flags.start);
  const keepsStart = replacesStart && measurement?.confirmed === false;
  if (keepsStart) warn(`${save} is kept as it was, since this run confirmed no gain`);
  else if (save !== undefined && tuned.schedule !== undefined) {
    const why = "as the measure failed for a schedule that the run began with; this run's best";
    await write(replacesStart && measurement?.startDropped ? besideExisting(save, 'new', why) : save, tuned.schedule);
  }
  if (save !== undefined && tuned.baselineWins && !keepsStart)
    warn(`${save} holds the best schedules that were found, which the baseline beat`);
  if (tuned.report !== undefined) await write(report, tuned.report);
  if (flags.json) await writeOutput(undefined, formatJson(summarize(tuned, tuned.top && ranks.slice(0, top.length))));
  else (output ? process.stdout : process.stderr).write(formatSummary(tuned));
  if (interrupted) warn('interrupted; the best so far was written');
}

export function define(command: Command): void {
  const goals =
    'speed: fewest clocks (the default); occupancy: fewest spills, then most waves; latency: fewest clocks at no cost in either';
  command
    .usage('[options] <file> [-- llc flags...]')
    .argument('<file>', 'LLVM IR or bitcode; or GPU assembly or a code object')
    .argument('[llc-flags...]', 'after --, further flags for llc')
    .option('-o, --output <file>', 'a .s, .S or .o file (default: assembly on standard output)')
    .addOption(new Option('--goal <goal>', goals).choices(['speed', 'occupancy', 'latency']))
    .option('--waves <n>', 'ask for this many waves without spills, and then the fewest clocks', integerFrom(1))
    .option('--measure <command>', 'steer by the number that this prints, or else by its time; {} is the file')
    .option('--budget <seconds>', 'how long --measure may take (default: 30 after the first candidates)', seconds)
    .addOption(measuredOption())
    .option('--strategy <name|module>', 'one more candidate, and an order for the search to start from')
    .option('--start <file>', 'start from a saved schedule too')
    .option('--baseline <file>', "another compiler's assembly of the same kernels, to compare with")
    .option('--top <n>', 'also write the n best candidates that differ, as OUTPUT.1.s and so on', integerFrom(1))
    .option('--ignore-hints', 'also try orders without the sched_barrier, sched_group_barrier and iglp_opt hints')
    .addOption(effortOption())
    .option('--seed <n>', 'seed of the searches', integerFrom(0))
    .option('--report <file>', 'write a page that shows the loops before and after')
    .option('--save <file>', "save the best schedules, for 'ms compile --schedule'");
  addCacheKeyOption(addJobsOption(addTimingOptions(addTargetOptions(command))))
    .option('--json', 'print the figures as JSON')
    .option('--timeout <seconds>', 'give up on a candidate after this long', seconds, 600)
    .action(tuneFile);
}

import { setFlagsFromString } from 'node:v8';
import { type Goal, type TuneProgress, tune } from '@ms/search';
import { lineCount } from '@ms/search/internal';
import { type Command, Option } from 'commander';
import { checkCompileFiles } from '../compile/files.js';
import { checkDestinations } from '../destinations.js';
import { UsageError, warn } from '../errors.js';
import { addJobsOption, addTargetOptions, effortOption, integerFrom, seconds, type TargetFlags } from '../options.js';
import { formatJson, writeOutput } from '../output.js';
import { createCompiler } from '../tune/compiler.js';
import { readSubject } from '../tune/subject.js';
import { formatProgress, formatSummary, summarize } from '../tune/summary.js';

interface TuneFlags extends TargetFlags {
  readonly output?: string;
  readonly goal?: 'occupancy' | 'latency';
  readonly waves?: number;
  readonly measure?: string;
  readonly effort?: number;
  readonly seed?: number;
  readonly save?: string;
  readonly json?: boolean;
  readonly jobs: number;
  readonly timeout: number;
}

const INTERRUPTED = 130;
const CLEAR_LINE = '\r\x1b[2K';

function goalOf({ goal = 'occupancy', waves, measure }: TuneFlags): Goal {
  if (measure?.includes('{}') === false)
    throw new UsageError("the --measure command needs {} for the candidate's file");
  if (waves !== undefined && goal === 'latency') throw new UsageError('--waves is a goal of its own; drop --goal');
  return measure !== undefined ? 'measured' : waves === undefined ? goal : { waves };
}

async function tuneFile(file: string, llcFlags: string[], flags: TuneFlags): Promise<void> {
  const output = checkCompileFiles(file, flags);
  checkDestinations([file], [output, flags.save]);
  const goal = goalOf(flags);
  const { jobs, measure, effort = 1, seed, save } = flags;
  // A few loops are hot and the rest runs a few times. By default V8 optimizes that too, for a quarter of the run's work.
  setFlagsFromString('--interrupt-budget=1000000');
  const subject = await readSubject(file, flags, llcFlags);

  const interruption = new AbortController();
  const { signal } = interruption;
  const interrupt = (): void => interruption.abort();
  const showsProgress = process.stderr.isTTY;
  const onProgress = (progress: TuneProgress): void => {
    // Until the plain compile is done there is nothing to keep. A second Ctrl-C ends the program as usual.
    if (progress.candidates === 1) process.once('SIGINT', interrupt);
    if (showsProgress) process.stderr.write(CLEAR_LINE + formatProgress(progress).slice(0, process.stderr.columns - 1));
  };
  const wantsObject = output?.endsWith('.o') === true;
  const searches = lineCount(goal, effort);
  const { compile, close } = await createCompiler(subject, { jobs, searches, wantsObject, measure, signal });
  const tuned = await tune(compile, { goal, effort, seed, signal, onProgress }).finally(() => {
    if (showsProgress) process.stderr.write(CLEAR_LINE);
    process.off('SIGINT', interrupt);
    return close();
  });

  process.stderr.write(tuned.product.warnings);
  await writeOutput(output, tuned.product.content);
  if (save !== undefined)
    await writeOutput(save, (await import('../tune/saved.js')).formatSaved(subject, tuned.functions));
  if (flags.json) await writeOutput(undefined, formatJson(summarize(goal, tuned, signal.aborted)));
  else (output ? process.stdout : process.stderr).write(formatSummary(goal, subject, tuned));
  if (signal.aborted) {
    warn('interrupted; the best so far was written');
    process.exitCode = INTERRUPTED;
  }
}

export function define(command: Command): void {
  const goals = 'occupancy: fewest spills, then most waves (the default); latency: fewest cycles at no cost in either';
  command
    .usage('[options] <file> [-- llc flags...]')
    .argument('<file>', 'LLVM IR or bitcode for an AMD GPU')
    .argument('[llc-flags...]', 'after --, further flags for llc')
    .option('-o, --output <file>', 'a .s or .o file (default: assembly on standard output)')
    .addOption(new Option('--goal <goal>', goals).choices(['occupancy', 'latency']))
    .option('--waves <n>', 'ask for this many waves without spills, and then the fewest cycles', integerFrom(1))
    .addOption(
      new Option(
        '--measure <command>',
        'rank by the number that this prints, or else by its time; {} is the file',
      ).conflicts('waves'),
    )
    .addOption(effortOption())
    .option('--seed <n>', 'seed of the searches', integerFrom(0))
    .option('--save <file>', "save the best schedules, for 'ms compile --schedule'");
  addJobsOption(addTargetOptions(command))
    .option('--json', 'print the figures as JSON')
    .option('--timeout <seconds>', 'give up on a candidate after this long', seconds, 600)
    .action(tuneFile);
}

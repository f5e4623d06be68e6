import { mkdirSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { checkDestinations } from '@ms/driver/internal/destinations';
import { failureOf } from '@ms/driver/internal/errors';
import { isMir } from '@ms/driver/internal/input/kind';
import { readSource } from '@ms/driver/internal/input/mir';
import type { Options } from '@ms/driver/internal/options';
import { moduleFiles } from '@ms/driver/internal/plugins/files';
import { createPool } from '@ms/driver/internal/pool';
import { loadScheduler } from '@ms/driver/internal/schedule/scheduler';
import type { Prediction, SearchReport } from '@ms/search/internal';
import { type Command, Option } from 'commander';
import { pMapIterable } from 'p-map';
import { causeOf, InputError, reportError, UsageError } from '../errors.js';
import { addJobsOption, addSchedulingOptions } from '../options.js';
import { writeOutput } from '../output.js';
import { addTimingOptions } from '../timing-options.js';

interface ScheduleFlags extends Options {
  readonly finishable?: boolean;
  readonly output?: string;
  readonly outDir?: string;
  readonly passes?: string;
  readonly jobs: number;
}

/** For more than this, even one thread repays its start: files are written while it works on the next. */
const FEW_FILES = 10;

/** Each input keeps its path below the deepest folder that holds them all, so that names cannot collide. */
function destinationsIn(folder: string, paths: readonly string[]): Map<string, string> {
  if (paths.includes('-')) throw new UsageError('standard input has no name to write under --out-dir; use -o');
  let common = dirname(resolve(paths[0]));
  for (const path of paths) while (relative(common, resolve(path)).startsWith('../')) common = dirname(common);

  const sources = new Map<string, string>();
  const inputs = new Set(paths.map((path) => resolve(path)));
  for (const path of paths) {
    const destination = join(folder, relative(common, resolve(path)).replace(/\.(ll|llir|bc)$/, '.mir'));
    const other = sources.get(destination);
    if (other !== undefined && resolve(other) !== resolve(path)) {
      throw new UsageError(`${other} and ${path} would both be written to ${destination}; schedule them separately`);
    }
    if (inputs.has(resolve(destination)) && resolve(destination) !== resolve(path)) {
      throw new UsageError(`the schedule of ${path} would replace the input ${destination}; use another --out-dir`);
    }
    sources.set(destination, path);
  }
  return new Map([...sources].map(([destination, path]) => [path, destination]));
}

async function writeInto(destination: string, text: string | Uint8Array): Promise<void> {
  try {
    mkdirSync(dirname(destination), { recursive: true });
  } catch (error) {
    throw new InputError(`cannot make the folder ${dirname(destination)}: ${causeOf(error)}`);
  }
  await writeOutput(destination, text);
}

function describePrediction({ registers, cycles, clocks = cycles }: Prediction): string {
  if (registers === undefined) return `${clocks} clocks`;
  const { residentWaves = registers.waves, vgprs, excess } = registers;
  return `${residentWaves} wave${residentWaves === 1 ? '' : 's'} (${vgprs} VGPRs${excess > 0 ? `, ${excess} too many` : ''}), ${clocks} clocks`;
}

/** What `--strategy search` predicts for a function, and how far that is from its bound. */
function describeSearch({ name, start, result, bound, regions }: SearchReport): string {
  const proved = regions.filter(({ isOptimal }) => isOptimal).length;
  return (
    `${name}: predicted ${describePrediction(result)}; best built-in ${describePrediction(start)}; ` +
    `length ${result.cycles}, lower bound ${bound} cycles; ${proved} of ${regions.length} regions optimal\n`
  );
}

async function scheduleFiles(paths: string[], given: ScheduleFlags): Promise<void> {
  const flags = {
    ...given,
    postRa: given.postRa ?? (given.passes === undefined ? undefined : given.passes === 'postmisched'),
  };
  if (paths.length > 1 && flags.output !== undefined && flags.output !== '-') {
    throw new UsageError('-o takes one input; use --out-dir for several');
  }
  // A schedule may replace the MIR that it was made from, but not the IR or the assembly.
  checkDestinations([...paths.filter((path) => !isMir(path)), ...(await moduleFiles(flags))], [flags.output]);
  const destinations = flags.outDir === undefined ? undefined : destinationsIn(flags.outDir, paths);
  // A wrong strategy is reported once, and not for each file.
  await loadScheduler(flags);
  const stdin = paths.includes('-') ? await readSource({ file: '-' }) : undefined;

  const jobs = Math.min(flags.jobs, paths.length);
  const pool = await createPool(jobs > 1 || paths.length > FEW_FILES ? jobs : 0);
  try {
    const outcomes = pMapIterable(
      destinations?.keys() ?? paths,
      async (file) => {
        const job = { file, source: file === '-' ? stdin : undefined, options: flags };
        return { file, outcome: await pool.run('schedule', job).catch(failureOf) };
      },
      { concurrency: jobs, backpressure: 8 * jobs },
    );
    for await (const { file, outcome } of outcomes) {
      if ('code' in outcome) {
        const { message, code } = outcome;
        if (code === 'usage') throw new UsageError(message);
        reportError(new InputError(file === '-' || message.includes(file) ? message : `${file}: ${message}`));
        continue;
      }
      const { text, reports } = outcome;
      for (const report of reports) process.stderr.write(describeSearch(report));
      const destination = destinations?.get(file);
      await (destination ? writeInto(destination, text) : writeOutput(flags.output, text)).catch(reportError);
    }
  } finally {
    await pool.close();
  }
}

export function define(command: Command): void {
  command
    .argument('<file...>', 'MIR or GPU assembly, or .ll or .bc if llc is installed; - for standard input')
    .option('-o, --output <file>', 'write here (default: standard output)')
    .addOption(new Option('--out-dir <folder>', 'write each result here, under its own name').conflicts('output'));
  addJobsOption(addTimingOptions(addSchedulingOptions(command)))
    .option('--verify', "run 'ms check' on each result before writing it")
    .option('--finishable', "leave out the line of IR that keeps llc from making an object, for Triton's MIR swap")
    // For pasted RUN: lines, in which it picks the phase.
    .addOption(new Option('--passes <name>').choices(['machine-scheduler', 'postmisched']).hideHelp())
    .action(scheduleFiles);
}

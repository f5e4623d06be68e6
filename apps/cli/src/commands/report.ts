import { basename } from 'node:path';
import { finalCompiles } from '@ms/driver/internal/compile/beside';
import { checkDestinations } from '@ms/driver/internal/destinations';
import { checkHeap } from '@ms/driver/internal/input/heap';
import { isFinal, isFolder } from '@ms/driver/internal/input/kind';
import { parseSource, readSource, type Source, selectFunctions } from '@ms/driver/internal/input/mir';
import { type Request, requestFor } from '@ms/driver/internal/input/request';
import { checkTarget } from '@ms/driver/internal/input/target';
import { finalBuildsOf } from '@ms/driver/internal/kernels/builds';
import { type Opened, openFile } from '@ms/driver/internal/kernels/files';
import { withFits } from '@ms/driver/internal/kernels/traces';
import { type Options, withStrategy } from '@ms/driver/internal/options';
import { moduleFiles } from '@ms/driver/internal/plugins/files';
import { loadScheduler } from '@ms/driver/internal/schedule/scheduler';
import { listening, type Warning } from '@ms/driver/internal/warnings';
import type { Trace } from '@ms/report';
import { type FinalBuild, reportWithBuilds } from '@ms/report/internal';
import type { Command } from 'commander';
import { InputError, printWarning, UsageError } from '../errors.js';
import { traceOf } from '../explain/traces.js';
import { splitAtDashes } from '../llc-flags.js';
import { addSchedulingOptions, collect } from '../options.js';
import { writeOutput } from '../output.js';
import { addTimingOptions, flagsOfEach } from '../timing-options.js';

interface ReportFlags extends Options {
  readonly function?: string;
  readonly against?: readonly string[];
  readonly measured?: string;
  readonly final: boolean;
  readonly output: string;
}

type Contents = [traces: readonly Trace[], builds: readonly FinalBuild[], title: string];

async function schedulePage(source: Source, flags: ReportFlags & Request): Promise<Contents> {
  const { against = [] } = flags;
  const runs = [await loadScheduler(flags)];
  for (const name of against) runs.push(await loadScheduler(withStrategy(flags, name)));
  const traces: Trace[] = [];
  const functions = selectFunctions(parseSource(source), flags.function);
  checkHeap(
    'explain',
    runs.flatMap(() => functions),
  );
  for (const fn of functions) {
    for (const run of runs) {
      const trace = await traceOf(fn, run, flags, { rivals: Infinity });
      if (trace) traces.push(trace);
    }
  }
  if (traces.length === 0) throw new InputError(`${source.file}: nothing is scheduled`);
  const own = traces.filter((_, index) => index % runs.length === 0);
  const compiles = flags.final ? await finalCompiles(flags, own, { against, figures: 'timeline' }) : [];
  const builds = compiles.map(({ scheduler, assembly, timed, functions }, at) => {
    const isOwn = scheduler === 'ms' || (scheduler === 'llc' && at === 0);
    const trace = isOwn ? 0 : against.includes(scheduler) ? against.indexOf(scheduler) + 1 : undefined;
    return { label: scheduler, trace, assembly, ...timed, figures: functions };
  });
  return [traces, builds, basename(flags.ir ? flags.file : source.file)];
}

async function finalPage(
  inputs: readonly (string | Opened)[],
  flagsOfSides: readonly ReportFlags[],
): Promise<Contents> {
  const [flags] = flagsOfSides;
  const other = inputs.find((input): input is Opened => typeof input !== 'string' && input.kind === 'mir');
  if (other)
    throw new UsageError(`only final code is compared with a second file, and ${other.file} is MIR; try --against`);
  const { strategy, against, mutation, set, direction, effort, model } = flags;
  const [option] =
    Object.entries({ strategy, against, mutation, set, direction, effort, model }).find(([, value]) => value) ?? [];
  if (option) throw new UsageError(`--${option} is for one file of MIR or IR; final code is shown as it is`);
  checkTarget(flags);
  const builds = await finalBuildsOf(inputs, flagsOfSides);
  return [[], builds.toReversed(), builds.map(({ label }) => label).join(' and ')];
}

async function pageOf(paths: readonly string[], given: ReportFlags): Promise<Contents> {
  const flags = await withFits(flagsOfEach(given, paths.length)[0]);
  const inputs = await Promise.all(paths.map((path) => (isFolder(path) ? path : openFile(path))));
  const [first] = inputs;
  if (paths.length > 1 || typeof first === 'string' || isFinal(first.kind))
    return finalPage(inputs, flagsOfEach({ ...given, fits: flags.fits }, paths.length));
  const llcFlags = [...(first.kind === 'source' ? ['-gline-tables-only'] : []), ...(flags.llcFlags ?? [])];
  const request = await requestFor(first.path, { ...flags, llcFlags });
  return schedulePage(
    first.isFile ? await readSource(request) : { file: first.file, text: String(first.bytes) },
    request,
  );
}

async function report(words: readonly string[], flags: ReportFlags): Promise<void> {
  const [paths, llcFlags] = splitAtDashes(words);
  if (paths.length > 2) throw new UsageError('give one file, or two of final code');
  checkDestinations([...paths, ...(await moduleFiles(flags))], [flags.output]);
  const warnings: string[] = [];
  const keep = (warning: Warning): void => {
    printWarning(warning);
    warnings.push(warning.message.trim());
  };
  const contents = await listening(keep, () => pageOf(paths, { ...flags, llcFlags }));
  await writeOutput(flags.output, reportWithBuilds(...contents, warnings));
}

export function define(command: Command): void {
  command
    .usage('[options] <file> [after] [-- compiler flags...]')
    .argument(
      '<file...>',
      'MIR, IR, source, GPU code or a thread trace, of which a second is shown beside it; - for standard input',
    )
    .requiredOption('-o, --output <file>', 'the HTML file to write; - for standard output')
    .option('--function <name>', 'only this function')
    .option('--against <name|module>', 'another strategy to show, unmodified (repeatable)', collect)
    .option('--no-final', 'do not compile IR to the end for its final code');
  addTimingOptions(addSchedulingOptions(command), true).action(report);
}

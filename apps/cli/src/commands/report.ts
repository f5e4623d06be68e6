import { basename } from 'node:path';
import { finalCompiles } from '@ms/driver/internal/compile/beside';
import { checkDestinations } from '@ms/driver/internal/destinations';
import { checkHeap } from '@ms/driver/internal/input/heap';
import { parseSource, readSource, type Source, selectFunctions } from '@ms/driver/internal/input/mir';
import { type Request, requestFor } from '@ms/driver/internal/input/request';
import { checkTarget } from '@ms/driver/internal/input/target';
import { type Options, timingOf, withStrategy } from '@ms/driver/internal/options';
import { moduleFiles } from '@ms/driver/internal/plugins/files';
import { loadScheduler } from '@ms/driver/internal/schedule/scheduler';
import type { Trace } from '@ms/report';
import { type FinalBuild, reportWithBuilds } from '@ms/report/internal';
import { timeAssembly } from '@ms/timing';
import type { Command } from 'commander';
import { InputError, UsageError, warn } from '../errors.js';
import { traceOf } from '../explain/traces.js';
import { addSchedulingOptions, collect } from '../options.js';
import { writeOutput } from '../output.js';
import { addTimingOptions } from '../timing-options.js';

interface ReportFlags extends Options {
  readonly function?: string;
  readonly against?: readonly string[];
  readonly final: boolean;
  readonly output: string;
}

/** By its ending, or else by GPU instructions without the keys of MIR. */
function isAssembly({ file, text }: Source): boolean {
  if (/\.(s|asm|amdgcn)$/i.test(file)) return true;
  return !/^\s*body\s*:/m.test(text) && /^[ \t]*(s|v|ds|global|buffer)_[a-z]/im.test(text);
}

function assemblyBuild(label: string, { file, text }: Source, flags: ReportFlags): FinalBuild {
  const { mcpu: cpu, mattr: features, function: name } = flags;
  const timing = timeAssembly(text, { ...timingOf(flags), file, timeline: true, cpu, features, function: name });
  timing.warnings.forEach(warn);
  return { label, assembly: text, timing };
}

async function schedulePage(source: Source, flags: ReportFlags & Request): Promise<string> {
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
      const trace = await traceOf(fn, run, flags);
      if (trace) traces.push(trace);
    }
  }
  if (traces.length === 0) throw new InputError(`${source.file}: nothing is scheduled`);
  const own = traces.filter((_, index) => index % runs.length === 0);
  const compiles = flags.final ? await finalCompiles(flags, own, { against, figures: 'timeline' }) : [];
  const builds = compiles.map(({ scheduler, assembly, timed, functions }) => {
    const label = scheduler === 'ms' ? `ms, ${traces[0].strategy}` : scheduler;
    return { label, assembly, ...timed, figures: functions };
  });
  return reportWithBuilds(traces, builds, basename(flags.ir ? flags.file : source.file));
}

function assemblyPage(sources: readonly Source[], flags: ReportFlags): string {
  const other = sources.find((source) => !isAssembly(source));
  if (other)
    throw new UsageError(`only assembly is compared with a second file, and ${other.file} is not; try --against`);
  const { strategy, against, mutation, set, direction, effort, model } = flags;
  const [option] =
    Object.entries({ strategy, against, mutation, set, direction, effort, model }).find(([, value]) => value) ?? [];
  if (option) throw new UsageError(`--${option} is for MIR and IR; assembly is shown as it is`);
  checkTarget(flags);
  const names = sources.map(({ file }) => basename(file));
  const builds = sources.map((source, at) =>
    assemblyBuild(names[0] === names[1] ? source.file : names[at], source, flags),
  );
  return reportWithBuilds([], builds.reverse(), names.join(' and '));
}

async function report(path: string, after: string | undefined, flags: ReportFlags): Promise<void> {
  checkDestinations([path, after, ...(await moduleFiles(flags))], [flags.output]);
  const request = await requestFor(path, flags);
  const sources = [await readSource(request)];
  if (after !== undefined) sources.push(await readSource(await requestFor(after, flags)));
  const isFinal = after !== undefined || isAssembly(sources[0]);
  await writeOutput(flags.output, isFinal ? assemblyPage(sources, request) : await schedulePage(sources[0], request));
}

export function define(command: Command): void {
  command
    .argument('<file>', 'MIR, AMD GPU assembly, or IR if llc is installed; - for standard input')
    .argument('[after]', 'a second file of assembly, to show beside the first')
    .requiredOption('-o, --output <file>', 'the HTML file to write; - for standard output')
    .option('--function <name>', 'only this function')
    .option('--against <name|module>', 'another strategy to show, unmodified (repeatable)', collect)
    .option('--no-final', 'do not compile IR to the end for its final code');
  addTimingOptions(addSchedulingOptions(command)).action(report);
}

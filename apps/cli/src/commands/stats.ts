import { openCode } from '@ms/driver/internal/input/code';
import { measuredPhase, selectFunctions } from '@ms/driver/internal/input/mir';
import { targetOf } from '@ms/driver/internal/input/target';
import { judged, type Options, timingOf } from '@ms/driver/internal/options';
import { loadScheduler } from '@ms/driver/internal/schedule/scheduler';
import { describeResidency, joinLines, loopTable, SETS_SHOWN } from '@ms/report/internal';
import { type FunctionMetrics, measure } from '@ms/scheduler';
import type { Command } from 'commander';
import { InputError, reportError, UsageError, warn } from '../errors.js';
import { addJudgeOption, addSchedulingOptions } from '../options.js';
import { formatJson, writeOutput } from '../output.js';
import { formatTable } from '../table.js';
import { addTimingOptions } from '../timing-options.js';

interface StatsFlags extends Options {
  readonly judge?: string;
  readonly strategy?: string;
  readonly function?: string;
  readonly json?: boolean;
}

interface FunctionStats extends FunctionMetrics {
  readonly file: string;
  readonly cpu: string;
  /** Null for the order in the file. */
  readonly strategy: string | null;
  readonly judge?: string;
}

function describe(stats: FunctionStats): string {
  const { file, name, cpu, strategy, instructions, pressure, occupancy, timing, cycles, stalls, regions } = stats;
  const under = stats.judge === undefined ? '' : `, judged under ${stats.judge}`;
  const sets = Object.keys(pressure);
  const { pressureLimits: limits } = stats;
  const shown = limits
    ? sets.sort((a, b) => pressure[b] * limits[a] - pressure[a] * limits[b]).slice(0, SETS_SHOWN)
    : sets;
  const facts = [
    ['instructions', instructions],
    ['registers', shown.map((set) => `${pressure[set]} ${set}${limits ? ` (limit ${limits[set]})` : ''}`).join(', ')],
    ['occupancy', occupancy ? `${occupancy.waves}, limited by ${occupancy.limiter}` : ''],
    ['at launch', timing ? describeResidency(timing.residency) : ''],
    [
      'clocks',
      timing ? `${timing.clocks} estimated, from start to end${timing.caveat ? `; ${timing.caveat}` : ''}` : '',
    ],
    ['cycles', `${cycles} estimated, ${stalls} of them stalls`],
    ['loop-weighted', `${stats.weightedCycles}, ${stats.weightedStalls} of them stalls`],
  ].filter(([, value]) => value !== '');
  const rows = regions
    .toSorted((a, b) => a.line - b.line)
    .map((region) => [
      ...[
        region.index,
        `bb.${region.block}`,
        region.line,
        region.instructions,
        region.loopDepth,
        region.cycles,
        region.stalls,
      ],
      ...shown.map((set) => region.pressure[set] ?? 0),
    ]);
  return [
    `${file}: ${name} on ${cpu}, ${strategy === null ? 'in the order of the file' : `scheduled by ${strategy}`}${under}\n`,
    formatTable(facts, 2),
    ...(timing?.loops.length ? [joinLines(loopTable(timing.loops))] : []),
    formatTable([['region', 'block', 'line', 'instructions', 'loop depth', 'cycles', 'stalls', ...shown], ...rows], 2),
  ].join('\n');
}

function dataOf({ timing, ...stats }: FunctionStats): object {
  if (timing === undefined) return stats;
  const { waves: residentWaves, residency, clocks, loops } = timing;
  return { ...stats, occupancy: { ...stats.occupancy, residentWaves }, residentWaves, residency, clocks, loops };
}

async function stats(paths: readonly string[], flags: StatsFlags): Promise<void> {
  const { strategy, mutation, set, direction, aliasAnalysis, judge, model } = flags;
  const schedules = [strategy, mutation, set, direction, judge && model].some((flag) => flag !== undefined);
  // A wrong strategy is reported once, and not for each file.
  if (schedules) await loadScheduler(flags);
  const functions: FunctionStats[] = [];
  for (const file of paths) {
    try {
      const { request, module, assembly } = await openCode(file, flags);
      const run = schedules ? await loadScheduler(request) : undefined;
      // Among several files, the function need be in only one.
      if (paths.length > 1 && flags.function && !module.functions.some((fn) => fn.name === flags.function)) continue;
      const selected = selectFunctions(module, flags.function);
      for (const fn of selected) run?.(fn, await targetOf(fn, request));
      const exact = assembly?.timings();
      for (const fn of selected) {
        const target = await targetOf(fn, request);
        const metrics = measure(fn, await targetOf(fn, judged(request)), {
          phase: measuredPhase(fn, flags),
          aliasAnalysis,
          timing: timingOf(request),
        });
        Object.assign(metrics.timing ?? {}, exact?.get(fn.name));
        metrics.timing?.warnings.forEach(warn);
        functions.push({ file, cpu: target.cpu, strategy: run ? (strategy ?? 'default') : null, judge, ...metrics });
      }
    } catch (error) {
      if (error instanceof UsageError) throw error;
      reportError(error);
    }
  }
  if (functions.length > 0) {
    await writeOutput(
      '-',
      flags.json ? formatJson({ version: 1, functions: functions.map(dataOf) }) : functions.map(describe).join('\n'),
    );
  } else if (!process.exitCode) {
    throw new InputError(`none of the files has a function '${flags.function}'`);
  }
}

export function define(command: Command): void {
  addTimingOptions(addJudgeOption(addSchedulingOptions(command)))
    .argument('<file...>', 'MIR or GPU assembly, or .ll or .bc if llc is installed; - for standard input')
    .option('--function <name>', 'only this function')
    .option('--json', 'write JSON')
    .addHelpText('after', '\nMeasures the order in the file. With --strategy, measures the result of scheduling it.')
    .action(stats);
}

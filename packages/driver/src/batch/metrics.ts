// The figures of a function in its present order. Each group is worked out only if one of its metrics is asked for.
import type { MachineFunction } from '@ms/mir';
import { finalRegisters, Liveness } from '@ms/regpressure';
import { occupancyOf } from '@ms/regpressure/internal';
import type { ScheduleResult } from '@ms/scheduler';
import { checkPhase, measureCode } from '@ms/scheduler/internal';
import { Budget } from '@ms/search/internal';
import { bindFunction, type Code, type GcnFunction, type Target } from '@ms/targets';
import { type TimingOptions, timeCode } from '@ms/timing';
import { type RegisterUse, residencyOf } from '@ms/timing/internal';
import { groupOf, METRIC_NAMES, type MetricGroup } from '../compare/metrics.js';
import { UsageError } from '../errors.js';
import { measuredPhase } from '../input/mir.js';
import { type Options, timingOf } from '../options.js';

/** A record's metrics. docs/batch.md defines them, and compare/metrics.ts says which way is better. */
export type Metrics = Record<string, number>;

export interface FunctionResult {
  readonly function: string;
  readonly cpu: string;
  readonly metrics: Metrics;
  readonly picks?: Readonly<Record<string, number>>;
}

export function checkMetrics(names: readonly string[] = [], final: boolean | undefined): void {
  for (const name of names) {
    const group = groupOf(name);
    if (!group) throw new UsageError(`unknown metric '${name}'; there are ${METRIC_NAMES.join(', ')}`);
    if (group === 'final' && !final) throw new UsageError(`${name} is a figure of final code, which needs --final`);
  }
}

const meanOf = (sum: number, count: number): number => (count > 0 ? sum / count : 0);

/** What the search expects of the allocator. `used` is what the function is left with, once it has spilled the rest. */
function allocationOf(liveness: Liveness, gcn: GcnFunction, launch: TimingOptions) {
  let used: RegisterUse = {};
  const residentWith = (registers: RegisterUse): number => {
    used = registers;
    return residencyOf(liveness.code, used, launch).waves;
  };
  // The waves that the scheduler settled for do not bind the final code.
  const budget = new Budget({ ...gcn, occupancy: occupancyOf(gcn).waves }, residentWith, 0, 0, false);
  const allocation = finalRegisters(liveness);
  const { waves, residentWaves, excess } = budget.estimate(allocation, 0);
  const { vgprs = 0, sgprs = 0 } = used;
  const agprs = Math.min(allocation.agprs, gcn.maxAgprs);
  return { used, metrics: { waves, sgprs, vgprs, agprs, excessVgprs: excess, residentWaves } };
}

function registersInUse(code: Code, pressure: RegisterUse, launch: TimingOptions) {
  const { waves } = occupancyOf({ ...(code.gcn as GcnFunction), ...pressure });
  return { used: pressure, metrics: { waves, ...pressure, residentWaves: residencyOf(code, pressure, launch).waves } };
}

export function codeMetrics(
  fn: MachineFunction,
  target: Target,
  options: Options & { readonly metric?: readonly string[] },
): Metrics {
  const wants = (group: MetricGroup): boolean => options.metric?.some((name) => groupOf(name) === group) ?? true;
  const [phase, launch] = [measuredPhase(fn, options), timingOf(options)];
  const code = bindFunction(fn, target, { aliasAnalysis: options.aliasAnalysis });
  checkPhase(code, phase);
  const measured = wants('regions') || phase === 'post-ra' ? measureCode(code, phase) : undefined;
  const metrics: Metrics = { instructions: code.instrs.filter(({ isDebug }) => !isDebug).length };
  if (code.gcn && (wants('registers') || wants('clocks'))) {
    const registers =
      measured && phase === 'post-ra'
        ? registersInUse(code, measured.metrics.pressure, launch)
        : allocationOf(measured?.liveness ?? new Liveness(code), code.gcn, launch);
    Object.assign(metrics, registers.metrics);
    if (wants('clocks')) metrics.clocks = timeCode(code, { ...launch, ...registers.used }).clocks;
  }
  if (!measured) return metrics;
  const { pressure, loads, weightedCycles, weightedStalls } = measured.metrics;
  for (const [set, peak] of phase === 'pre-ra' ? Object.entries(pressure) : []) metrics[`pressure.${set}`] = peak;
  return {
    ...metrics,
    weightedCycles,
    weightedStalls,
    loadRuns: loads.runs,
    longLoadRuns: loads.longRuns,
    meanLoadRun: meanOf(loads.loads, loads.runs),
    usedLoads: loads.usedLoads,
    meanLoadToUse: meanOf(loads.useDistance, loads.usedLoads),
  };
}

export function revertMetrics({ stages }: ScheduleResult): Metrics {
  const metrics: Metrics = { reverts: 0 };
  for (const { name, reverted } of stages) {
    metrics.reverts += reverted;
    metrics[`reverts.${name}`] = (metrics[`reverts.${name}`] ?? 0) + reverted;
  }
  return metrics;
}

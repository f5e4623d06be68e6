import type { FunctionMetrics, ScheduleResult } from '@ms/scheduler';

/** A record's metrics. docs/batch.md defines them, and compare/metrics.ts says which way is better. */
export type Metrics = Record<string, number>;

export interface FunctionResult {
  readonly function: string;
  readonly cpu: string;
  readonly metrics: Metrics;
}

const meanOf = (sum: number, count: number): number => (count > 0 ? sum / count : 0);

export function codeMetrics({ instructions, pressure, occupancy, timing, loads, ...costs }: FunctionMetrics): Metrics {
  const sets = Object.entries(pressure).map(([set, peak]) => [`pressure.${set}`, peak]);
  return {
    instructions,
    ...(occupancy ? { waves: occupancy.waves, ...pressure } : Object.fromEntries(sets)),
    ...(timing && { residentWaves: timing.waves, clocks: timing.clocks }),
    weightedCycles: costs.weightedCycles,
    weightedStalls: costs.weightedStalls,
    loadRuns: loads.runs,
    longLoadRuns: loads.longRuns,
    meanLoadRun: meanOf(loads.loads, loads.runs),
    usedLoads: loads.usedLoads,
    meanLoadToUse: meanOf(loads.useDistance, loads.usedLoads),
  };
}

export function effortMetrics({ stages }: ScheduleResult, milliseconds: number): Metrics {
  const metrics: Metrics = { reverts: 0 };
  for (const { name, reverted } of stages) {
    metrics.reverts += reverted;
    metrics[`reverts.${name}`] = (metrics[`reverts.${name}`] ?? 0) + reverted;
  }
  return { ...metrics, milliseconds: Number(milliseconds.toFixed(3)) };
}

import type { MachineFunction, Phase } from '@ms/mir';
import type { Liveness, Occupancy } from '@ms/regpressure';
import { occupancyOf } from '@ms/regpressure/internal';
import { bindFunction, type Code, type Target } from '@ms/targets';
import { type CodeTiming, loopDepths, loopWeight, type TimingOptions, timeCode } from '@ms/timing';
import { FunctionRun } from '../run/function-run.js';
import { checkPhase, type ScheduleOptions } from '../schedule.js';
import { countRuns, countUseDistances, type LoadMetrics } from './loads.js';
import { limitsOf, type RegisterCounts, registersOf } from './registers.js';
import { timeline } from './timeline.js';

/** What one region costs. Cycles are those of {@link timeline}. */
export interface RegionMetrics {
  readonly index: number;
  /** The `N` of `bb.N`. */
  readonly block: number;
  /** The lowest line of its instructions in the file that was parsed. */
  readonly line: number;
  readonly instructions: number;
  readonly loopDepth: number;
  readonly cycles: number;
  readonly stalls: number;
  readonly pressure: RegisterCounts;
}

/** What a function costs in its current order. */
export interface FunctionMetrics {
  readonly name: string;
  /** A bundle counts as one, and debug instructions as none. */
  readonly instructions: number;
  /** Before allocation, the peak of live values. After it, the registers in use on GCN, and nothing on a CPU. */
  readonly pressure: RegisterCounts;
  /** On a CPU, the limit of each set in `pressure`. */
  readonly pressureLimits?: RegisterCounts;
  /** Undefined on a CPU. */
  readonly occupancy: Occupancy | undefined;
  /** On a GPU, with the option `timing`: the waves that the launch really has with `pressure`, and the clocks at those. */
  readonly timing?: CodeTiming;
  /** The sum over regions. */
  readonly cycles: number;
  readonly stalls: number;
  /** The same, with each region counted ten times for every loop around it. */
  readonly weightedCycles: number;
  readonly weightedStalls: number;
  readonly loads: Readonly<LoadMetrics>;
  readonly regions: readonly RegionMetrics[];
}

/** Measures a function as it stands, and changes nothing. */
export function measure(
  fn: MachineFunction,
  target: Target,
  options: Pick<ScheduleOptions, 'phase' | 'aliasAnalysis'> & { readonly timing?: TimingOptions } = {},
): FunctionMetrics {
  const code = bindFunction(fn, target, { aliasAnalysis: options.aliasAnalysis });
  const { phase = 'pre-ra', timing } = options;
  checkPhase(code, phase);
  const { metrics } = measureCode(code, phase);
  return { ...metrics, ...(code.gcn && timing && { timing: timeCode(code, { ...timing, ...metrics.pressure }) }) };
}

/** The same without clocks, and with the liveness that it took. */
export function measureCode(code: Code, phase: Phase): { metrics: FunctionMetrics; liveness: Liveness } {
  const run = new FunctionRun(code, { apiVersion: 1, name: 'measure' }, { phase, seed: 0, settings: {} });
  const { whole: pressure, byRegion } = registersOf(run);
  const depths = loopDepths(code);
  const loads: LoadMetrics = { loads: 0, runs: 0, longRuns: 0, usedLoads: 0, useDistance: 0 };
  const regions = run.regions.map((region): RegionMetrics => {
    const graph = run.graph(region);
    const { cycles, stalls } = timeline(graph);
    countUseDistances(graph, loads);
    return {
      index: region.index,
      block: region.block.mir.number,
      line: region.instrs.reduce((line, instr) => Math.min(line, instr.mir.line), Infinity),
      instructions: region.instrs.length,
      loopDepth: depths[region.block.index],
      cycles,
      stalls: stalls.reduce((sum, stall) => sum + stall.cycles, 0),
      pressure: byRegion[region.index],
    };
  });
  for (const block of code.blocks) countRuns(block.instrs, loads);
  const total = (key: 'cycles' | 'stalls', weightOf: (depth: number) => number): number =>
    regions.reduce((sum, region) => sum + region[key] * weightOf(region.loopDepth), 0);
  const metrics = {
    name: code.fn.name,
    instructions: code.instrs.filter((instr) => !instr.isDebug).length,
    pressure,
    ...(!code.gcn && { pressureLimits: limitsOf(code, pressure) }),
    occupancy: code.gcn && occupancyOf({ ...code.gcn, ...pressure }),
    cycles: total('cycles', () => 1),
    stalls: total('stalls', () => 1),
    weightedCycles: total('cycles', loopWeight),
    weightedStalls: total('stalls', loopWeight),
    loads,
    regions,
  };
  return { metrics, liveness: run.liveness };
}

import type { AssemblyFunction } from '@ms/assembly/internal';
import { type AssemblyOptions, type AssemblyTiming, type Prepared, timeWith } from '../assembly/index.js';
import type { Body } from '../bodies.js';
import type { StallCause } from '../causes.js';
import type { AccessFigures, TimingOptions } from '../machine.js';
import type { Op } from '../program.js';
import { FunctionTimer, mergedWaits, round } from '../time.js';
import type { FunctionTiming, LoopTiming } from '../timings.js';
import { fitLoop } from './fit.js';
import { flowOf } from './flow.js';
import { type Fit, type FittedLoop, fittedLoop, sourcesOf } from './lend.js';
import { type MeasuredLoop, measuredLoop } from './stalls.js';
import type { ThreadTrace } from './trace.js';

/** One instruction's stall in each iteration, in the unit of a loop's `clocks`. */
export interface MeasuredWait {
  readonly line: number;
  readonly text: string;
  readonly source?: string;
  readonly cause: StallCause;
  readonly measured: number;
  readonly estimated: number;
  readonly fitted: number;
}

/** A loop of a trace. Its `clocks` are estimated from the code and the launch alone. One that never ran has nothing more. */
export interface TracedLoop extends LoopTiming {
  readonly measured?: number;
  /** The estimate with the trace's branches and trips, and with latencies and bank conflicts fitted to it. */
  readonly fitted?: number;
  readonly measuredTrips?: number;
  readonly measuredStalls?: LoopTiming['stalls'];
  readonly fittedStalls?: LoopTiming['stalls'];
  /** Each instruction that stalls in the trace or in an estimate, those where the two part most first. */
  readonly measuredWaits?: readonly MeasuredWait[];
}

/** A function of a trace. */
export interface TracedFunction extends FunctionTiming {
  readonly loops: readonly TracedLoop[];
  /** From start to end. */
  readonly measured: number;
  readonly fitted: number;
}

/** A trace beside its estimates. */
export interface TraceTiming extends AssemblyTiming {
  readonly functions: readonly TracedFunction[];
  /** For the option `measured`, to time another version of the code. */
  readonly fits: readonly Fit[];
}

/** A loop with less of its function's time than this keeps the figures that all accesses have. */
const LEAST_SHARE = 0.01;
const FIT_EFFORT = 0.25;

function compared(
  measured: MeasuredLoop,
  estimated: Body,
  fitted: Body,
  sources: ReadonlyMap<number, string>,
): MeasuredWait[] {
  const [before, after] = [estimated, fitted].map(
    ({ waits }) => new Map(mergedWaits(waits).map(({ line, clocks }) => [line, clocks])),
  );
  return [...measured.stalls]
    .map(([line, { op, clocks, cause }]) => ({
      line,
      text: op.text,
      source: sources.get(line),
      cause,
      measured: round(clocks),
      estimated: before.get(line) ?? 0,
      fitted: after.get(line) ?? 0,
    }))
    .filter((wait) => wait.measured + wait.estimated + wait.fitted > 0)
    .sort((a, b) => Math.abs(b.measured - b.estimated) - Math.abs(a.measured - a.estimated));
}

/** The address registers of an access tell buffers apart where there are no source lines. */
const baseOf = ({ text }: Op): string => /s\[\d+:\d+\]/.exec(text)?.[0] ?? '';

function traced(
  fn: AssemblyFunction,
  { timer, timing, machine, options }: Prepared,
  trace: ThreadTrace,
): [TracedFunction, Fit] {
  const { shape } = timer;
  const flow = flowOf(shape, trace);
  const sources = sourcesOf(fn);
  const counts = fn.blocks.flatMap(({ statements }) => statements.flatMap(({ line }) => trace.counts.get(line) ?? []));
  const total = counts.reduce((sum, { clocks }) => sum + clocks, 0);
  const runs = Math.max(
    1,
    ...shape.program.blocks.flatMap(({ ops, successors }) =>
      successors.length === 0 ? (trace.counts.get(ops.at(-1)?.line ?? 0)?.hits ?? 0) : [],
    ),
  );
  const known: TimingOptions = {
    ...options,
    branches: new Map([...flow.branches, ...(options.branches ?? [])]),
    tripsByLine: new Map([...flow.tripsByLine, ...(options.tripsByLine ?? [])]),
    ranges: false,
    timeline: false,
  };
  const steered = new FunctionTimer(shape.program, machine, known);
  const accesses = new Map<number, AccessFigures>();
  const measures = shape.nest.loops.map((loop, at) => {
    const iterations = flow.iterations.get(loop);
    const measured = iterations && measuredLoop(loop, iterations, shape, trace, machine);
    const isHot = measured && measured.clocks * machine.waves * iterations >= LEAST_SHARE * total;
    if (!isHot || !timing.loops[at].isInnermost) return measured || undefined;
    const keyOf = (op: Op): string => `${op.text.split(' ', 1)} ${sources.get(op.line) ?? baseOf(op)}`;
    const simulate = (own: ReadonlyMap<number, AccessFigures>) =>
      steered.varied({ effort: FIT_EFFORT }, { ...known, accesses: own }).of(steered.shape.nest.loops[at]);
    for (const [line, figures] of fitLoop(measured, keyOf, simulate, machine)) accesses.set(line, figures);
    return measured;
  });

  const fitter = new FunctionTimer(shape.program, machine, { ...known, accesses });
  const fitted = fitter.time(fn.name);
  const loops = timing.loops.map((loop, at): TracedLoop => {
    const measured = measures[at];
    if (measured === undefined) return loop;
    const causes = Object.entries(measured.byCause).map(([cause, clocks]) => [cause, round(clocks)] as const);
    const [own, twin] = [shape, fitter.shape].map(({ nest }) => nest.loops[at]);
    const waits = compared(measured, timer.bodies.of(own), fitter.bodies.of(twin), sources);
    return {
      ...loop,
      measured: round(measured.clocks),
      fitted: fitted.loops[at].clocks,
      measuredTrips: round(fitted.loops[at].trips),
      measuredStalls: Object.fromEntries(causes.filter(([, clocks]) => clocks > 0).sort((a, b) => b[1] - a[1])),
      fittedStalls: fitted.loops[at].stalls,
      measuredWaits: waits,
    };
  });
  const lent = shape.nest.loops.flatMap((loop, at): FittedLoop[] =>
    measures[at] ? [fittedLoop(loop, shape, sources, { ...known, accesses })] : [],
  );
  const { waves, residency } = timing;
  return [
    { ...timing, loops, measured: Math.round(total / runs / waves), fitted: fitted.clocks },
    {
      file: trace.file,
      name: fn.name,
      cpu: trace.assembly.cpu,
      waves,
      isCapped: waves < residency.waves,
      workgroupSize: residency.workgroupSize,
      loops: lent,
    },
  ];
}

/**
 * Sets each loop of a thread trace beside its estimate, and fits to the trace what the code does not say. The launch is
 * the trace's, where that has the files of its waves.
 */
export function timeTrace(trace: ThreadTrace, options: AssemblyOptions = {}): TraceTiming {
  const { file } = trace;
  const launched = {
    ...options,
    file,
    waves: options.waves ?? trace.waves,
    workgroupSize: options.workgroupSize ?? trace.workgroupSize,
  };
  const {
    cpu,
    warnings,
    functions: all,
  } = timeWith(trace.assembly, launched, (fn, prepared) => traced(fn, prepared, trace));
  const guess =
    launched.waves === undefined
      ? [
          `${file}: it does not say how many waves shared a SIMD, by which its clocks are divided; give its whole folder, or --waves to ms time`,
        ]
      : [];
  return {
    cpu,
    functions: all.map(([timing]) => timing),
    fits: all.map(([, fit]) => fit),
    warnings: [...trace.warnings, ...guess, ...warnings],
  };
}

import type { MachineFunction } from '@ms/mir';
import { measure } from '@ms/scheduler';
import type { Context } from '../call.js';
import { isFinal, kindAt } from '../input/kind.js';
import { measuredPhase, parseSource, readSource, type Source } from '../input/mir.js';
import { isIrRequest, type Request } from '../input/request.js';
import { targetOf } from '../input/target.js';
import { judged, llcSchedulerOf, timingOf } from '../options.js';
import { loadScheduler } from '../schedule/scheduler.js';
import { codeMetrics, effortMetrics, type FunctionResult } from './metrics.js';
import type { MeasureOptions } from './variants.js';

/** Schedules one file under one strategy, and measures each of its functions. Without a source, reads it. */
export async function measureFile(
  job: { readonly request: Request & MeasureOptions; readonly source: Source | undefined },
  { started, signal }: Context,
): Promise<FunctionResult[]> {
  const { request } = job;
  if (job.source === undefined && isFinal(kindAt(request.file))) {
    const { measureFinalCode } = await import('./final-code.js');
    started();
    return measureFinalCode(request, signal);
  }
  const source = job.source ?? (await readSource(request));
  const run = llcSchedulerOf(request) === undefined ? await loadScheduler(request) : undefined;
  started();
  const { functions } = parseSource(source);
  const resultOf = async (fn: MachineFunction, scheduled: MachineFunction): Promise<FunctionResult> => {
    const target = await targetOf(fn, request);
    // The releases differ in latencies, and variants can be compared only under one measure.
    const judge = await targetOf(fn, { ...judged(request), llvmRelease: undefined });
    const start = performance.now();
    const effort = run && effortMetrics(run(fn, target), performance.now() - start);
    const how = { aliasAnalysis: request.aliasAnalysis, phase: measuredPhase(fn, request), timing: timingOf(request) };
    return {
      function: fn.name,
      cpu: target.cpu,
      metrics: { ...codeMetrics(measure(scheduled, judge, how)), ...effort },
    };
  };
  const scheduled = run
    ? functions
    : await (await import('./llvm.js')).scheduleWithLlc(request, source, functions, signal);
  const results: FunctionResult[] = [];
  for (const [index, fn] of functions.entries()) results.push(await resultOf(fn, scheduled[index]));
  if (!request.final || !isIrRequest(request)) return results;
  const final = await (await import('./llvm.js')).finalMetrics(request, functions, signal);
  return results.map((result, index) => ({ ...result, metrics: { ...result.metrics, ...final[index] } }));
}

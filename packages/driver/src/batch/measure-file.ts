import { createHash } from 'node:crypto';
import { getHeapStatistics } from 'node:v8';
import type { MachineFunction, MirModule } from '@ms/mir';
import { rewind, stateOf } from '@ms/mir/internal';
import { pickCounter } from '@ms/scheduler/internal';
import type { Context } from '../call.js';
import { isFinal, kindAt } from '../input/kind.js';
import { parseSource, readSource, type Source } from '../input/mir.js';
import { isIrRequest, type Request } from '../input/request.js';
import { targetOf } from '../input/target.js';
import { judged, llcSchedulerOf } from '../options.js';
import { type Edition, reloadPlugins } from '../plugins/reload.js';
import { loadScheduler } from '../schedule/scheduler.js';
import { codeMetrics, type FunctionResult, type Metrics, revertMetrics } from './metrics.js';
import type { MeasureOptions } from './variants.js';

/** What has been measured of one file, by a digest of the order and of all else that the figures depend on. */
export type Memory = Map<string, Metrics>;

export interface MeasureJob {
  readonly request: Request & MeasureOptions;
  /** Without it, the file is read. */
  readonly source: Source | undefined;
  readonly memory: Memory;
  /** Of the strategy: what decides the figures of an order, and what else decides its final code. */
  readonly conditions: { readonly judging: string; readonly compiling: string };
  /** For how long the thread keeps the parsed file. What it has learned of the IR then makes the time meaningless. */
  readonly keeps?: 'until-next' | 'always';
  readonly edition?: Edition;
}

/** A parsed file takes up to about this many times the bytes of its text, and half of the heap is left for work. */
const HEAP_PER_CHARACTER = 16;

const parsed = new Map<string, { readonly text: string; readonly module: MirModule }>();

function moduleOf(source: Source, keeps: MeasureJob['keeps']): MirModule {
  const earlier = parsed.get(source.file);
  if (earlier?.text === source.text && earlier.module.functions.every(rewind)) return earlier.module;
  if (keeps === 'always') parsed.delete(source.file);
  else parsed.clear();
  const module = parseSource(source);
  const characters = [...parsed.values()].reduce((sum, { text }) => sum + text.length, source.text.length);
  if (keeps && characters * HEAP_PER_CHARACTER < getHeapStatistics().heap_size_limit) {
    parsed.set(source.file, { text: source.text, module });
  }
  return module;
}

const digestOf = (parts: readonly (string | NodeJS.ArrayBufferView)[]): string =>
  parts.reduce((hash, part) => hash.update(part).update('\0'), createHash('sha256')).digest('base64');

/** Schedules one file under one strategy, and measures each function whose order is new. It adds those to the memory. */
export async function measureFile(
  job: MeasureJob,
  { started, signal }: Context,
): Promise<{ results: FunctionResult[]; memory: Memory }> {
  const { request, memory, conditions, keeps, edition } = job;
  if (job.source === undefined && isFinal(kindAt(request.file))) {
    const { measureFinalCode } = await import('./final-code.js');
    started();
    return { results: await measureFinalCode(request, signal), memory };
  }
  const source = job.source ?? (await readSource(request));
  if (edition) await reloadPlugins(edition);
  const run = llcSchedulerOf(request) === undefined ? await loadScheduler(request) : undefined;
  started();
  const { functions } = moduleOf(source, keeps);
  const byLlc = run ? undefined : await (await import('./llvm.js')).scheduleWithLlc(request, source, functions, signal);
  const results: FunctionResult[] = [];
  const keys: string[] = [];
  for (const [index, fn] of functions.entries()) {
    const target = await targetOf(fn, request);
    // The releases differ in latencies, and variants can be compared only under one measure.
    const judge = await targetOf(fn, { ...judged(request), llvmRelease: undefined });
    const observer = pickCounter();
    const start = performance.now();
    const effort = run && revertMetrics(run(fn, target, { observer }));
    if (effort && !keeps) effort.milliseconds = Number((performance.now() - start).toFixed(3));
    const scheduled: MachineFunction = byLlc?.[index] ?? fn;
    // What llc prints is another text, in which the same numbers mean other things.
    const key = digestOf([conditions.judging, fn.name, ...(byLlc ? [conditions.compiling] : stateOf(fn))]);
    const metrics = memory.get(key) ?? codeMetrics(scheduled, judge, request);
    memory.set(key, metrics);
    keys.push(key);
    const picks = observer.picks.size > 0 ? Object.fromEntries(observer.picks) : undefined;
    results.push({ function: fn.name, cpu: target.cpu, metrics: { ...metrics, ...effort }, ...(picks && { picks }) });
  }
  if (!request.final || !isIrRequest(request)) return { results, memory };

  const { finalMetrics, referenceOf } = await import('./llvm.js');
  // A module is compiled as a whole.
  const compile = digestOf([conditions.compiling, ...keys, ...functions.map((fn) => referenceOf(request, fn))]);
  if (!memory.has(`${compile} 0`)) {
    const final = await finalMetrics(request, functions, signal);
    for (const [index, metrics] of final.entries()) memory.set(`${compile} ${index}`, metrics);
  }
  for (const [index, { metrics }] of results.entries()) Object.assign(metrics, memory.get(`${compile} ${index}`));
  return { results, memory };
}

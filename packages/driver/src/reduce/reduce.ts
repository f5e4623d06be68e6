import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { execute, runLlcOnMir } from '@ms/llvm/internal';
import type { MachineFunction } from '@ms/mir';
import { bindFunction } from '@ms/targets';
import { checkMetrics, codeMetrics } from '../batch/metrics.js';
import { type Control, call, type Warned } from '../call.js';
import { groupOf, kindOf } from '../compare/metrics.js';
import { causeOf, InputError, UsageError } from '../errors.js';
import { installedLlvm } from '../input/llvm.js';
import { measuredPhase, parseSource, readSource, type Source, selectFunctions } from '../input/mir.js';
import { type Request, requestFor } from '../input/request.js';
import { resolveTarget, targetOf } from '../input/target.js';
import { inScratchFolder } from '../kernels/tools.js';
import { type Options, type StrategyChoice, withStrategy } from '../options.js';
import { loadScheduler, type Scheduler } from '../schedule/scheduler.js';
import { note, warn } from '../warnings.js';
import { type Cut, Excerpts } from './excerpt.js';
import { litLines } from './lit.js';
import { type Parting, partingOf } from './parting.js';
import { shrink } from './shrink.js';

/** Options of {@link reduce}. It needs `metric`, `test` or both. The changes to a strategy apply to `strategy` alone. */
export interface ReduceOptions extends Options, Control<{ readonly instructions: number; readonly tries: number }> {
  /** By default, the target's own. */
  readonly against?: StrategyChoice;
  /** It has to stay worse under `strategy`. */
  readonly metric?: string;
  /** A shell command that gets each candidate's file as `{}`, and exits with 0 to keep it. */
  readonly test?: string;
  /** By default, the one that is hurt most. */
  readonly function?: string;
  /** Adds the RUN and CHECK lines of an LLVM test. */
  readonly lit?: boolean;
}

/** A function before or after reducing. All but its size need `metric`. Lines are those of its own file. */
export interface Case {
  readonly instructions: number;
  readonly against?: number;
  readonly strategy?: number;
  readonly parting?: Parting;
}

/** The result of {@link reduce}. Once `signal` has stopped it, that is the smallest so far. */
export interface Reduced {
  readonly mir: string;
  readonly function: string;
  readonly input: Case;
  readonly output: Case;
  readonly tries: number;
}

/** In seconds, for a command or llc on one candidate. */
const DEFAULT_TIMEOUT = 60;

type Asked = Request & ReduceOptions;

/** The condition that a file has to keep. */
class Condition {
  readonly timeoutMs: number;

  constructor(
    private readonly request: Asked,
    private readonly schedulers: readonly Scheduler[],
  ) {
    this.timeoutMs = (request.timeout ?? DEFAULT_TIMEOUT) * 1000;
  }

  /** The file's functions as each strategy schedules them. */
  async scheduled(source: Source, count = 2): Promise<(readonly MachineFunction[])[]> {
    const sides = this.schedulers
      .slice(0, count)
      .map(() => selectFunctions(parseSource(source), this.request.function));
    for (const [side, functions] of sides.entries()) {
      for (const fn of functions) this.schedulers[side](fn, await targetOf(fn, this.request));
    }
    return sides;
  }

  /** By function: the metric under each strategy, and by what factor it is worse. */
  async figures(source: Source, metric: string) {
    const figureOf = async (fn: MachineFunction): Promise<number | undefined> =>
      codeMetrics(fn, await targetOf(fn, this.request), { ...this.request, metric: [metric] })[metric];
    const sides = await this.scheduled(source);
    const [ours, theirs] = await Promise.all(sides.map((functions) => Promise.all(functions.map(figureOf))));
    return ours.map((strategy, at) => {
      const ratio = ((strategy ?? 0) + 1) / ((theirs[at] ?? 0) + 1);
      return { strategy, against: theirs[at], harm: kindOf(metric).better === 'lower' ? ratio : 1 / ratio };
    });
  }

  /** Why a file of one function does not meet it, if it does not. */
  async fault(text: string): Promise<string | undefined> {
    const { metric, test, signal } = this.request;
    const [figures] = metric ? await this.figures({ file: 'the candidate', text }, metric) : [];
    if (figures && figures.harm <= 1) return `${metric} is no worse`;
    if (test === undefined) return undefined;
    // A scratch folder listens for signals, so it must not outlast the command: none could then end a plug-in that hangs.
    const { status, stderr } = await inScratchFolder((folder) => {
      const path = join(folder, 'candidate.mir');
      writeFileSync(path, text);
      const how = { env: { MS_CANDIDATE: path }, timeoutMs: this.timeoutMs, signal, startsOthers: true };
      return execute('/bin/sh', ['-c', test.replaceAll('{}', '"$MS_CANDIDATE"')], how);
    });
    if (status === undefined) return 'the --test command ran out of time';
    return status === 0 ? undefined : `the --test command exits with ${status}, not 0. ${stderr.slice(0, 500)}`.trim();
  }

  async describe(source: Source, name: string): Promise<Case> {
    const { metric } = this.request;
    const functions = selectFunctions(parseSource(source), this.request.function);
    const fn = functions.find((each) => each.name === name) as MachineFunction;
    const instructions = fn.blocks.reduce((sum, block) => sum + block.instructions.length, 0);
    if (metric === undefined) return { instructions };
    const { strategy, against } = (await this.figures(source, metric))[functions.indexOf(fn)];
    const target = await targetOf(fn, this.request);
    const runs = this.schedulers.map((run) => (observing: object) => run(fn, target, observing));
    return { instructions, strategy, against, parting: partingOf(runs, metric) };
  }
}

function checkOptions({ metric, test, strategy, mutation, set, direction, against }: ReduceOptions): void {
  if (metric === undefined && test === undefined) throw new UsageError('give a --metric to keep worse, or a --test');
  if (test?.includes('{}') === false) throw new UsageError("--test needs {} where the file goes, as in 'llc {}'");
  if (metric === undefined) return;
  checkMetrics([metric], true);
  if (groupOf(metric) === 'final') {
    throw new UsageError(`MIR cannot be compiled faithfully, so it has no ${metric}; reduce by the estimate of that`);
  }
  if (!kindOf(metric).better || groupOf(metric) === 'effort') throw new UsageError(`no order is worse in ${metric}`);
  if ([strategy, mutation, set, direction, against].every((it) => it === undefined)) {
    throw new UsageError('--metric compares two strategies; give the new one with --strategy');
  }
}

/** The functions to try, the likeliest first. */
async function suspectsIn(source: Source, request: Asked, condition: Condition): Promise<readonly MachineFunction[]> {
  const functions = selectFunctions(parseSource(source), request.function);
  const { metric } = request;
  if (metric === undefined) return functions;
  const all = (await condition.figures(source, metric)).map((figures, at) => ({ ...figures, fn: functions[at] }));
  const [{ fn, harm, strategy, against }] = all.sort((a, b) => b.harm - a.harm);
  if (harm > 1) return all.filter((each) => each.harm > 1).map((each) => each.fn);
  if (strategy === undefined) throw new InputError(`${source.file}: code for this processor has no ${metric}`);
  throw new InputError(
    `${source.file}: no function is worse in ${metric}; '${fn.name}' goes from ${against} to ${strategy}`,
  );
}

/** Asks LLVM's verifier. Undefined if there is no llc. */
async function verifierFor(fn: MachineFunction, request: Asked, timeoutMs: number) {
  const llvm = await installedLlvm().catch(() => note("there is no llc, so LLVM's verifier has not seen the result"));
  const pass = measuredPhase(fn, request) === 'pre-ra' ? 'liveintervals' : 'none';
  const options = { ...resolveTarget(fn, request), timeoutMs, flags: [`-run-pass=${pass}`, '-verify-machineinstrs'] };
  return llvm && ((text: string): Promise<boolean> => runLlcOnMir(llvm, text, options).then(Boolean, () => false));
}

async function reduceFunction(fn: MachineFunction, request: Asked, condition: Condition) {
  const { signal, onProgress } = request;
  const code = bindFunction(fn, await targetOf(fn, request));
  const excerpts = new Excerpts(code, resolveTarget(fn, request));
  const fault = await condition.fault(excerpts.print(excerpts.whole)).catch(causeOf);
  if (fault !== undefined) return { fault };
  let tries = 0;
  const smallest = async (isValid?: (text: string) => Promise<boolean>): Promise<string> => {
    const holds = async (cut: Cut): Promise<boolean> => {
      // Nothing else here lets a signal in.
      await setImmediate();
      if (signal?.aborted) return false;
      const text = excerpts.print(cut);
      tries++;
      if ((await condition.fault(text).catch(causeOf)) !== undefined || (await isValid?.(text)) === false) return false;
      onProgress?.({ instructions: cut.instrs.length, tries });
      return true;
    };
    return excerpts.print(await shrink(code, excerpts.whole, holds));
  };
  const text = await smallest();
  const isValid = await verifierFor(fn, request, condition.timeoutMs);
  if (!isValid || (await isValid(text))) return { text, tries };
  // A target has rules of its own, and only llc knows them. It is then asked about each step.
  if (await isValid(excerpts.print(excerpts.whole))) return { text: await smallest(isValid), tries };
  warn("LLVM's verifier accepts neither the input nor the result");
  return { text, tries };
}

/** Shrinks one function of a file for as long as it stays worse under a strategy, or passes a test. */
export function reduce(file: string, options: ReduceOptions = {}): Promise<Warned<Reduced>> {
  return call(options, async () => {
    checkOptions(options);
    const request = await requestFor(file, options);
    const sides = [request, withStrategy(request, request.against ?? 'default')];
    const schedulers = [await loadScheduler(sides[0]), await loadScheduler(sides[1])];
    const read = await readSource(request);
    const source = { ...read, text: read.text.replace(/^\ufeff|\r(?=\n)/g, '') };
    const condition = new Condition(request, schedulers);
    const faults: string[] = [];
    for (const fn of await suspectsIn(source, request, condition)) {
      const { text, tries, fault } = await reduceFunction(fn, request, condition);
      if (text === undefined) {
        faults.push(`with '${fn.name}' alone, ${fault}`);
        continue;
      }
      const small = { file: 'the result', text };
      const checked = request.lit ? await condition.scheduled(small, request.metric || request.against ? 2 : 1) : [];
      const expected = checked.map(([scheduled], side) => ({ options: sides[side], fn: scheduled }));
      const isPostRa = measuredPhase(fn, request) === 'post-ra';
      const mir = (request.lit ? litLines(expected, resolveTarget(fn, request), isPostRa) : '') + text;
      const input = await condition.describe(source, fn.name);
      return {
        mir,
        function: fn.name,
        input,
        output: await condition.describe({ ...small, text: mir }, fn.name),
        tries,
      };
    }
    throw new InputError(`${source.file} has nothing to reduce: ${faults[0]}`);
  });
}

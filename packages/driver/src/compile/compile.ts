import { type BuildJob, type Built, build, type Code } from '../build/build.js';
import { type FinalFigures, figuresOf } from '../build/final-code.js';
import { checkPlanOptions, PLAIN, type Plan, type PlanOptions, strategyPlan } from '../build/plan.js';
import { type Control, call, type Progress, type Warned } from '../call.js';
import { causeOf, DriverError, failureOf } from '../errors.js';
import { type IrRequest, irRequestFor } from '../input/request.js';
import { llcSchedulerOf } from '../options.js';
import { isPortable } from '../plugins/files.js';
import { createPool } from '../pool.js';
import { tell, warn } from '../warnings.js';

/** Options of {@link compile}. */
export interface CompileOptions extends PlanOptions, Control<Progress> {
  /** Also makes an object file. */
  readonly object?: boolean;
  /** Makes a plain compile too, for its figures. True by default. */
  readonly compare?: boolean;
  /** False saves the time that they take. For a CPU's object there is then no assembly either. */
  readonly figures?: boolean;
}

/** The result of {@link compile}. */
export interface Compiled extends Code {
  /** The figures of each function: `ms` of this code, and `llc` of a plain compile. */
  readonly functions: readonly { readonly name: string; readonly ms: FinalFigures; readonly llc?: FinalFigures }[];
}

const DEFAULT_TIMEOUT = 600;

async function prepare(file: string, options: PlanOptions): Promise<{ request: IrRequest; plan: Plan }> {
  const { schedule, order } = options;
  checkPlanOptions(options);
  if (schedule !== undefined) return (await import('../build/replay.js')).replayOf(file, schedule, options);
  if (order === undefined) return { plan: strategyPlan(options), request: await irRequestFor(file, options) };
  const request = await irRequestFor(file, options);
  return { request, plan: await (await import('../build/edited.js')).editedPlan(order, request) };
}

/** On a thread of its own where it can be, so that a strategy that never returns can be stopped. */
async function buildOurs(job: BuildJob, signal: AbortSignal): Promise<Built> {
  const { timeout = DEFAULT_TIMEOUT } = job.request;
  const pool = await createPool(isPortable(job.request) ? 1 : 0);
  try {
    return await pool.run('build', job, { signal, timeoutMs: (job.object ? 2 : 1) * timeout * 1000 });
  } catch (error) {
    if (failureOf(error).code !== 'timeout') throw error;
    throw new DriverError(`the compile was stopped after ${timeout} s`, 'timeout');
  } finally {
    await pool.close();
  }
}

/** Compiles a file of IR or bitcode with llc, with a strategy, a saved schedule or an edited order in its scheduler's place. */
export function compile(file: string, options: CompileOptions = {}): Promise<Warned<Compiled>> {
  const { signal, onProgress, onWarning, object, compare = true, figures = true, ...asked } = options;
  return call(options, async () => {
    const { request, plan } = await prepare(file, asked);
    const ended = new AbortController();
    const end = (): void => ended.abort();
    const progress = { done: 0, total: compare ? 2 : 1 };
    const advance = (): void => onProgress?.({ ...progress, done: ++progress.done });
    // Some of LLVM's own schedulers make invalid code.
    const verifies = llcSchedulerOf(request) ? 'everywhere' : undefined;
    const job: BuildJob = { request, plan, object, verifies, figures: figures ? undefined : 'none' };
    const plainJob = { request: { ...request, verify: false }, plan: PLAIN };
    signal?.throwIfAborted();
    signal?.addEventListener('abort', end);
    const [ours, plain] = await Promise.all([
      buildOurs(job, ended.signal).finally(advance),
      compare &&
        build(plainJob, { started() {}, signal: ended.signal })
          .catch(causeOf)
          .finally(advance),
    ]).finally(() => {
      signal?.removeEventListener('abort', end);
      end();
    });
    signal?.throwIfAborted();
    ours.remarks.forEach(tell);
    if (typeof plain === 'string') warn(`there are no figures of a plain compile: ${plain.split('\n')[0]}`);
    const theirs = new Map(typeof plain === 'object' ? plain.functions.map((fn) => [fn.name, figuresOf(fn)]) : []);
    const functions = ours.functions.map((fn) => ({ name: fn.name, ms: figuresOf(fn), llc: theirs.get(fn.name) }));
    return { assembly: ours.assembly, object: ours.object, functions };
  });
}

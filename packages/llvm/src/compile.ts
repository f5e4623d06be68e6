import { PassThrough } from 'node:stream';
import { assemble } from './assemble.js';
import { type AppliedSchedule, type BridgeOptions, bridgePlugin, orderAnswer, type Scheduler } from './bridge.js';
import { type FinalCode, RESOURCE_REMARKS, readFinalCode, withCountsResolved } from './final-code.js';
import type { Llvm } from './install.js';
import { type Input, type LlcOptions, readInput } from './ir.js';
import { runLlc } from './llc.js';
import { encodeOrder } from './order.js';
import type { RunResult } from './process.js';
import { converse, type Responder } from './protocol.js';

/** How to compile. */
export interface CompileOptions extends LlcOptions, BridgeOptions {
  /** Takes the place of LLVM's scheduler. Without it this is a plain llc compile, which needs no plug-in. */
  readonly schedule?: Scheduler;
  /** Runs LLVM's verifier after every pass. Some of LLVM's own schedulers emit invalid code without it. */
  readonly verify?: boolean;
  /** Also makes an object file, by a second run of llc, beside the first, that is given the same schedules. */
  readonly object?: boolean;
}

/** The result of a compile. */
export interface Compiled {
  readonly assembly: string;
  readonly object: Uint8Array | undefined;
  readonly functions: readonly FinalCode[];
  /** Each passage through the bridge, in order. */
  readonly applied: readonly AppliedSchedule[];
  /** Whatever else llc said. */
  readonly warnings: string;
}

/** A compile that is told more closely what to do. */
export interface Job extends Pick<CompileOptions, 'phases' | 'verify' | 'object'> {
  /** Answers the plug-in. Without it none is loaded. */
  readonly respond?: Responder;
  /** A pipeline without a scheduler, as at `-O0`, gets a warning in place of an error. */
  readonly isLenient?: boolean;
  /** Has the plug-in ask whether each function goes through LLVM's software pipeliner. */
  readonly mayPipeline?: boolean;
  /** Fills {@link Compiled.applied}, for which each function is printed twice and kept. */
  readonly keepsApplied?: boolean;
  /** With `object`, saves the run that gives assembly and figures. */
  readonly skipsAssembly?: boolean;
  /** Gives the text that counts, from llc's. If the two differ, the object is assembled from that. */
  readonly repair?: (assembly: string) => Promise<string>;
}

/** Passes the answers on, for a second run to be given, and if asked keeps what came of them. */
function recording(respond: Responder, answers: PassThrough, applied: AppliedSchedule[] | undefined): Responder {
  let before = '';
  return async (request) => {
    const { kind, name, phase, mir } = request;
    if (kind === 'applied') {
      applied?.push({ name, phase, before, after: mir });
      return {};
    }
    before = mir;
    const answer = await respond(request);
    answers.write(answer);
    return { ...answer, report: applied && kind === 'schedule' };
  };
}

export async function runJob(llvm: Llvm, input: Input, job: Job): Promise<Compiled> {
  const { phases = ['pre-ra'] } = job;
  // llc ignores a plug-in that does not load, but then rejects its option as unknown.
  const settings = [...phases, ...(job.isLenient ? [] : ['strict']), ...(job.mayPipeline ? ['pipeliner'] : [])];
  const bridge = job.respond ? [`-load=${await bridgePlugin(llvm)}`, `-ms-bridge=${settings}`] : [];
  const llc = (flags: string[], respond: Responder | undefined, signal = input.signal): Promise<RunResult> =>
    runLlc(llvm, { ...input, signal }, [...bridge, ...flags], {
      converse: respond && ((channel) => converse(channel, respond)),
    });

  const answers = new PassThrough({ objectMode: true });
  const replayed = answers[Symbol.asyncIterator]();
  const applied: AppliedSchedule[] = [];
  const isObjectOnly = job.object && job.skipsAssembly;
  // The run for the object follows the other by one answer. It counts only if the text turns out to need no repair.
  const needless = new AbortController();
  const stop = (): void => needless.abort(input.signal?.reason);
  input.signal?.addEventListener('abort', stop);
  const replay = job.respond && (async () => (await replayed.next()).value ?? {});
  const second = job.object && !isObjectOnly ? llc(['-filetype=obj'], replay, needless.signal) : undefined;
  const ended = second?.catch(() => {});
  try {
    const { stdout, stderr } = await llc(
      [
        ...(isObjectOnly ? ['-filetype=obj'] : ['-filetype=asm', '-asm-verbose', RESOURCE_REMARKS]),
        ...(job.verify ? ['-verify-machineinstrs'] : []),
      ],
      job.respond && recording(job.respond, answers, job.keepsApplied ? applied : undefined),
    ).finally(() => answers.end());
    const warnings = stderr.replace(/^remark: .*\n/gm, '');
    if (isObjectOnly) return { assembly: '', object: stdout, functions: [], applied, warnings };

    const emitted = stdout.toString();
    const assembly = (await job.repair?.(emitted)) ?? emitted;
    return {
      assembly,
      object: second && (assembly === emitted ? (await second).stdout : await assemble(llvm, assembly, input)),
      functions: readFinalCode(await withCountsResolved(llvm, assembly, input), stderr),
      applied,
      warnings,
    };
  } finally {
    stop();
    input.signal?.removeEventListener('abort', stop);
    await ended;
  }
}

/** Compiles a file of IR or bitcode with llc. An error thrown by `schedule` ends the compile and is thrown on. */
export async function compile(llvm: Llvm, file: string, options: CompileOptions = {}): Promise<Compiled> {
  const { schedule } = options;
  const respond: Responder | undefined =
    schedule &&
    (async ({ kind, mir, phase, name }) =>
      kind === 'meet'
        ? { ask: 'before' }
        : orderAnswer(encodeOrder(mir, await schedule(mir, phase, name)), phase, options));
  return runJob(llvm, await readInput(llvm, file, options), { ...options, respond, keepsApplied: true });
}

// What the server of a clang build answers. It runs on a worker thread, which can be ended when a strategy does not return.
import { isMainThread } from 'node:worker_threads';
import type { Answer, Request as Message, Responder } from '@ms/llvm/internal';
import { checkPlanOptions, type Plan, type PlanOptions, strategyPlan } from '../build/plan.js';
import { responderFor } from '../build/respond.js';
import { failureOf, UsageError } from '../errors.js';
import { listening } from '../warnings.js';

export interface ServerOptions extends PlanOptions {
  /** The seconds that each function may take. */
  readonly timeout: number;
  /** The seconds without a compile after which the server ends. */
  readonly idle: number;
  /** That of the build's clang. */
  readonly llvmVersion: string;
}

export async function buildPlan(options: ServerOptions): Promise<Plan> {
  checkPlanOptions(options);
  if (options.order !== undefined) throw new UsageError('--order is for one file, and not for a build');
  if (options.schedule === undefined) return strategyPlan(options);
  // Every file of the build is held against the saved ones.
  const plan = (await import('../build/replay.js')).savedPlan(options.schedule, options.llvmVersion);
  return { ...plan, completeIn: undefined };
}

export const buildResponder = async (options: ServerOptions): Promise<Responder> =>
  responderFor({ ...options, file: "clang's input" }, await buildPlan(options));

/** The options are the same in every question to one thread. */
let responder: Promise<Responder> | undefined;

/** A server has no terminal, so what a plug-in prints, the warnings and a failure all go into the answer. */
export async function answer({ options, message }: { options: ServerOptions; message: Message }): Promise<Answer> {
  const printed: unknown[] = [];
  const warnings: string[] = [];
  if (!isMainThread) process.stderr.write = (text) => printed.push(text) > 0;
  const respond = async (): Promise<Answer> => {
    responder ??= buildResponder(options);
    return (await responder)(message);
  };
  const result = await listening((warning) => warnings.push(warning.message), respond).catch((error) => ({
    fail: failureOf(error).message,
  }));
  return { ...result, print: printed.join('') || undefined, warn: warnings.join('\nms: warning: ') || undefined };
}

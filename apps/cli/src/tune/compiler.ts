import type { Build, Compile, Plan } from '@ms/search';
import pLimit from 'p-limit';
import { InputError } from '../errors.js';
import { createPool, type Pool } from '../pool.js';
import { buildPlan, isOurs, type Product, type Subject } from './build.js';
import { measureWith } from './user-measure.js';

export interface CompilerOptions {
  readonly jobs: number;
  /** The searches that can run at once. */
  readonly searches: number;
  readonly wantsObject: boolean;
  readonly measure: string | undefined;
  readonly signal: AbortSignal;
}

/** The plain compile and our own searches are built ready to deliver; LLVM's other schedulers only if they win. */
const isLikelyToWin = (plan: Plan): boolean => [...plan.values()].every(isOurs);

/** The compile function of `ms tune`. Searches run on other threads, so that Ctrl-C is heard at once. */
export async function createCompiler(
  subject: Subject,
  { jobs, searches, wantsObject, measure, signal }: CompilerOptions,
): Promise<{ compile: Compile<Product>; close: Pool['close'] }> {
  // Nothing else runs while the user's command is timed.
  const width = measure === undefined ? jobs : 1;
  const limit = pLimit(width);
  const pool = await createPool(Math.min(width, searches));
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => (closing ??= pool.close());
  signal.addEventListener('abort', close);

  async function build(plan: Plan, isFinal: boolean): Promise<Required<Build<Product>>> {
    if (!isFinal) signal.throwIfAborted();
    const isDeliverable = isFinal || isLikelyToWin(plan);
    const request = {
      ...{ subject, plan, verifiesFully: isDeliverable },
      wantsObject: wantsObject && (isDeliverable || measure !== undefined),
    };
    if (signal.aborted) return buildPlan(request);
    if (![...plan.values()].some(isOurs)) {
      return buildPlan({ ...request, subject: { ...subject, llc: { ...subject.llc, signal } } });
    }
    const outcome = await pool.run('tune', request);
    if ('failure' in outcome) throw new InputError(outcome.failure.message);
    return outcome.value;
  }

  async function buildCandidate(plan: Plan): Promise<Build<Product>> {
    const { functions, product } = await build(plan, false);
    const delivered = isLikelyToWin(plan) ? product : undefined;
    if (measure === undefined) return { functions, product: delivered };
    const limits = { timeout: subject.llc.timeoutMs ?? 0, signal };
    const measured = await measureWith(measure, wantsObject ? 'candidate.o' : 'candidate.s', product.content, limits);
    const entries = [...functions].map(
      ([name, it]) => [name, { ...it, figures: { ...it.figures, measured } }] as const,
    );
    return { functions: new Map(entries), product: delivered };
  }

  /** An interruption also reaches llc, so a final build that it has cut short starts again. */
  function buildFinal(plan: Plan): Promise<Build<Product>> {
    const wasAborted = signal.aborted;
    return build(plan, true).catch((error) =>
      signal.aborted && !wasAborted ? build(plan, true) : Promise.reject(error),
    );
  }

  return { compile: (plan, isFinal) => limit(isFinal ? buildFinal : buildCandidate, plan), close };
}

// What the exported functions have in common.
import { DriverError, failureOf } from './errors.js';
import { checkNumbers } from './options.js';
import { listening, type Warning } from './warnings.js';

/** How to follow and stop a call. */
export interface Control<Progress> {
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
  /** Hears of each warning at once. The result has them all too. */
  readonly onWarning?: (warning: Warning) => void;
}

/** How much of the work is done. */
export interface Progress {
  readonly done: number;
  readonly total: number;
}

/** What a task gets beside its input. */
export interface Context {
  /** Starts the time limit, once the task's set-up is done. */
  started(): void;
  /** Only on the calling thread. A worker is simply ended. */
  readonly signal?: AbortSignal;
}

/** A result, with what the user should know of it. */
export type Warned<Result> = Result & { readonly warnings: readonly Warning[] };

/** Checks the options' numbers, does the work, collects its warnings, and gives any failure a code. */
export async function call<Result extends object>(
  options: Control<never>,
  work: () => Promise<Result>,
): Promise<Warned<Result>> {
  const { signal, onWarning } = options;
  const warnings: Warning[] = [];
  const listener = (warning: Warning): void => {
    warnings.push(warning);
    onWarning?.(warning);
  };
  try {
    signal?.throwIfAborted();
    checkNumbers(options as object);
    return { ...(await listening(listener, work)), warnings };
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof DriverError) throw error;
    const { message, code } = failureOf(error);
    throw new DriverError(message, code, { cause: error });
  }
}

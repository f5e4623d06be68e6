import { getSystemErrorMap, inspect } from 'node:util';

/** Why a call failed: a file or a check, wrong options, a time limit, or the size of Node's heap. */
export type FailureCode = 'input' | 'usage' | 'timeout' | 'memory';

/** What the functions of this package reject with, unless they are aborted. The message is meant for the user. */
export class DriverError extends Error {
  constructor(
    message: string,
    readonly code: FailureCode,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** A file that cannot be used, or a failed check. */
export class InputError extends DriverError {
  override name = 'InputError';
  constructor(message: string, options?: ErrorOptions) {
    super(message, 'input', options);
  }
}

/** Options that are wrong whatever the file. */
export class UsageError extends DriverError {
  override name = 'UsageError';
  constructor(message: string) {
    super(message, 'usage');
  }
}

/** An error as plain data, which can cross from a worker or go in a record. */
export interface Failure {
  readonly message: string;
  readonly code: FailureCode;
}

const BUGS = new Set(['TypeError', 'RangeError', 'ReferenceError', 'SyntaxError']);

/** The system's words for a failed file operation, without the call and path that Node adds. */
export function causeOf(error: unknown): string {
  const { code, errno, message } = error as NodeJS.ErrnoException;
  if (code === 'EISDIR') return 'it is a folder';
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message ?? String(error);
}

/** Does something to a file, and says which file if that fails. */
export function onFile<Result>(verb: string, path: string, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    throw new InputError(`cannot ${verb} ${path}: ${causeOf(error)}`);
  }
}

/** `text` is the start of a file, read as UTF-8. In UTF-16 it would have a zero beside each plain character. */
export function rejectUtf16(where: string, text: string): void {
  if (/^\ufffd{0,2}(?:.\0.\0|\0.\0.)/s.test(text)) throw new InputError(`${where}: this is UTF-16; save it as UTF-8`);
}

export function failureOf(error: unknown): Failure {
  const { name, message } = error instanceof Error ? error : new Error(String(error));
  const given = Object(error).code;
  if (given === 'ERR_WORKER_OUT_OF_MEMORY') {
    const remedy = 'split it, or set NODE_OPTIONS=--max-old-space-size=MIB';
    return { message: `it is too large for Node's heap; ${remedy}`, code: 'memory' };
  }
  const code = ['usage', 'timeout', 'memory'].includes(given) ? given : 'input';
  if (process.env.MS_DEBUG) return { message: inspect(error), code };
  return { message: BUGS.has(name) ? `internal error: ${message} (MS_DEBUG=1 shows where)` : message, code };
}

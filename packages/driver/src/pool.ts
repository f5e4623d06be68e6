import { setMaxListeners } from 'node:events';
import { MessageChannel } from 'node:worker_threads';
import { DriverError, failureOf } from './errors.js';
import { blamed, isOwnProcess } from './plugins/thrown.js';
import { TASKS, type Task, type TaskName } from './tasks.js';
import { tell } from './warnings.js';
import type { Outcome } from './worker.js';

interface Limits {
  /** From when the task says that it has started. */
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
}

export interface Pool {
  /** A task that reaches a limit has its thread ended, and with it every program that it runs. */
  run<Name extends TaskName>(
    name: Name,
    input: Parameters<Task<Name>>[0],
    limits?: Limits,
  ): Promise<Awaited<ReturnType<Task<Name>>>>;
  close(): Promise<void>;
}

/** Both tsc and the command's bundle put worker.js beside this file. */
const WORKER = import.meta.url.endsWith('.ts') ? '../source-worker.mjs' : './worker.js';

/** Runs tasks on the calling thread, where nothing can stop a strategy. */
export const THIS_THREAD: Pool = {
  run: async (name, input, { signal } = {}) =>
    (await TASKS[name]())(input as never, { started() {}, signal }) as Promise<never>,
  close: async () => {},
};

/**
 * V8 spends much of a short run on compiling, and less with this. Every Node from 20 to 26 has the
 * flag. It holds for the whole process, so a library's caller is spared it.
 */
const LESS_INLINING = '--max-inlined-bytecode-size-cumulative=200';

/** Threads start as they are needed. With 0 it is {@link THIS_THREAD}. Each has the heap of a process. */
export async function createPool(threads: number): Promise<Pool> {
  if (threads === 0) return THIS_THREAD;
  const { Tinypool } = await import('tinypool');
  if (isOwnProcess()) (await import('node:v8')).setFlagsFromString(LESS_INLINING);
  const pool = new Tinypool({
    filename: new URL(WORKER, import.meta.url).href,
    name: 'runTask',
    minThreads: 0,
    maxThreads: threads,
    // A thread that has warmed up is worth keeping.
    idleTimeout: 600_000,
  });
  // A thread that dies fails its task, which is where that gets reported.
  pool.on('error', () => {});
  return {
    async run(name, input, { timeoutMs, signal } = {}) {
      signal?.throwIfAborted();
      // Few tasks need one, and in a long run they add up to much of this thread's garbage.
      const abort = timeoutMs === undefined && signal === undefined ? undefined : new AbortController();
      const stop = (): void => abort?.abort();
      if (signal) setMaxListeners(0, signal);
      signal?.addEventListener('abort', stop);
      let timer: NodeJS.Timeout | undefined;
      // A channel costs more than a small task does.
      const { port1, port2: port } = timeoutMs === undefined ? {} : new MessageChannel();
      port1?.once('message', () => {
        timer = setTimeout(stop, timeoutMs);
      });
      const { value, failure, warnings }: Outcome = await pool
        .run({ name, input, port }, { signal: abort?.signal, transferList: port && [port] })
        .catch((error) => ({
          failure: abort?.signal.aborted ? { message: 'timed out', code: 'timeout' } : failureOf(blamed(error)),
          warnings: [],
        }));
      clearTimeout(timer);
      signal?.removeEventListener('abort', stop);
      port1?.close();
      warnings.forEach(tell);
      if (failure === undefined) return value as never;
      signal?.throwIfAborted();
      throw new DriverError(failure.message, failure.code);
    },
    close: () => pool.destroy(),
  };
}

/** A pool whose threads are told apart, so that the tasks on one file can go to the thread that has it parsed. */
export const createThreads = (count: number): Promise<Pool[]> =>
  Promise.all(Array.from({ length: count }, () => createPool(1)));

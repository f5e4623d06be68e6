// The entry of a worker thread.
import type { MessagePort } from 'node:worker_threads';
import { type Failure, failureOf } from './errors.js';
import { claimProcess } from './plugins/thrown.js';
import { TASKS, type TaskName } from './tasks.js';
import { listening, type Warning } from './warnings.js';

export interface Outcome {
  readonly value?: unknown;
  readonly failure?: Failure;
  readonly warnings: readonly Warning[];
}

claimProcess();
const { exit } = process;
// Node ends a thread with it after an uncaught error, and can abort the whole process if that throws.
process.on('uncaughtExceptionMonitor', () => Object.assign(process, { exit }));
// The pool does not notice a thread that a plug-in ends, and would wait for it forever.
process.exit = (code) => {
  throw new Error(`process.exit(${code ?? ''}) was called`);
};

export async function runTask(job: { name: TaskName; input: never; port?: MessagePort }): Promise<Outcome> {
  const warnings: Warning[] = [];
  const context = { started: () => job.port?.postMessage(undefined) };
  try {
    const task = await TASKS[job.name]();
    const work = (): Promise<unknown> => task(job.input, context);
    return { value: await listening((warning) => warnings.push(warning), work), warnings };
  } catch (error) {
    return { failure: failureOf(error), warnings };
  }
}

// Lets a long search end early and keep what it has.
import { constants } from 'node:os';

/** Ctrl-C, the time limit of a job, and a terminal that has closed. */
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** `timeout`, npm and a closing shell deliver one signal twice, so a repeat within this time is no second request. */
const ECHO_MS = 500;

export interface Interruption {
  readonly signal: AbortSignal;
  /** From the first call on, a signal aborts `signal` and sets the exit status, and only a second one ends the process. */
  listen(): void;
}

/** Listen only once there is something to keep: a listener cannot run while a plug-in hangs, and then no signal would act. */
export function createInterruption(): Interruption {
  const controller = new AbortController();
  const stopListening = (): void => {
    for (const name of SIGNALS) process.off(name, interrupt);
  };
  function interrupt(name: NodeJS.Signals): void {
    if (controller.signal.aborted) return;
    process.exitCode = 128 + constants.signals[name];
    // Node aborts as it exits, when it cannot reset a terminal that has closed. A shell shows the same status for this.
    if (name === 'SIGHUP') process.once('exit', () => process.removeAllListeners(name).kill(process.pid, name));
    setTimeout(stopListening, ECHO_MS).unref();
    controller.abort();
  }
  let hasBegun = false;
  return {
    signal: controller.signal,
    listen() {
      if (!hasBegun) for (const name of SIGNALS) process.on(name, interrupt);
      hasBegun = true;
    },
  };
}

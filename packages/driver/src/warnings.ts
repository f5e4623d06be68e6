// Warnings go to whoever made the call that they arise in, however deep. Nothing in this package prints.
import { AsyncLocalStorage } from 'node:async_hooks';

/** Something that the user should know. The level `llc` has that program's own words, with their line ends. */
export interface Warning {
  readonly level: 'warning' | 'note' | 'llc';
  readonly message: string;
}

type Listener = (warning: Warning) => void;

const listeners = new AsyncLocalStorage<Listener>();

export const tell: Listener = (warning) => listeners.getStore()?.(warning);
export const warn = (message: string): void => tell({ level: 'warning', message });
export const note = (message: string): void => tell({ level: 'note', message });

/** Runs `work`, and tells the listener of each of its warnings once. */
export function listening<Result>(listener: Listener, work: () => Result): Result {
  const said = new Set<string>();
  return listeners.run((warning) => {
    if (said.has(warning.message)) return;
    said.add(warning.message);
    listener(warning);
  }, work);
}

// Assembly in the order of a strategy. It can run on any thread.
import { bindAssembly } from '@ms/search';
import type { Context } from '../call.js';
import { targetOf } from '../input/target.js';
import type { Options } from '../options.js';
import { loadScheduler } from '../schedule/scheduler.js';
import type { Editable } from './editable.js';

export interface StrategyJob extends Pick<Editable, 'text' | 'reading'> {
  readonly options: Options;
}

export async function applyStrategy({ text, reading, options }: StrategyJob, { started }: Context): Promise<string> {
  started();
  const run = await loadScheduler({ ...options, effort: undefined, postRa: true });
  const { module, print } = await bindAssembly(text, reading);
  for (const fn of module.functions) run(fn, await targetOf(fn, options));
  return print();
}

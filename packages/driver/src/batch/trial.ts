// Loads a strategy before a run, to find what would fail for every file, and what a sweep may vary.
import { setImmediate } from 'node:timers/promises';
import type { OptionSpec } from '@ms/scheduler';
import { optionsOf } from '@ms/scheduler/internal';
import type { Context } from '../call.js';
import { failureOf, InputError } from '../errors.js';
import { readModule } from '../input/mir.js';
import { requestFor } from '../input/request.js';
import { targetOf } from '../input/target.js';
import { type Edition, reloadPlugins } from '../plugins/reload.js';
import { loadScheduler } from '../schedule/scheduler.js';
import type { MeasureOptions } from './variants.js';

export interface TrialJob {
  readonly options: MeasureOptions;
  /** With these, the result has the strategy's options. A built-in's depend on the target, so the first readable file is asked. */
  readonly files?: readonly string[];
  readonly edition?: Edition;
}

export async function tryLoading(job: TrialJob, { started }: Context): Promise<Record<string, OptionSpec>> {
  const { options, files, edition } = job;
  started();
  if (edition) await reloadPlugins(edition);
  const run = await loadScheduler(options);
  // A rejection that the loading left unhandled surfaces here, before anything is overwritten.
  await setImmediate();
  if (files === undefined) return {};
  let cause = '';
  for (const file of files) {
    try {
      const request = await requestFor(file, options);
      const [fn] = (await readModule(request)).functions;
      return optionsOf(run.strategyFor(fn, await targetOf(fn, request)));
    } catch (error) {
      if (failureOf(error).code === 'usage') throw error;
      cause ||= failureOf(error).message;
    }
  }
  throw new InputError(`no file could be measured: ${cause}`);
}

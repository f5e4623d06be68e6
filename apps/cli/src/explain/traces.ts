import type { MachineFunction } from '@ms/mir';
import { type RecordOptions, recordSchedule, type Trace } from '@ms/report';
import { warnOnce } from '../errors.js';
import { targetOf } from '../input.js';
import type { SchedulingFlags } from '../options.js';
import type { Scheduler } from '../scheduling.js';

/** Schedules a function without changing it. Undefined, after a warning, for one that is never scheduled. */
export async function traceOf(
  fn: MachineFunction,
  run: Scheduler,
  flags: SchedulingFlags,
  options?: RecordOptions,
): Promise<Trace | undefined> {
  const target = await targetOf(fn, flags);
  const trace = recordSchedule((observing) => run(fn, target, observing), options);
  if (trace === undefined) warnOnce(`${fn.file}:${fn.line}: '${fn.name}' is optnone, so it is not scheduled`);
  return trace;
}

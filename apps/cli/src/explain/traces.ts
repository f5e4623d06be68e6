import { targetOf } from '@ms/driver/internal/input/target';
import { type Options, timingOf } from '@ms/driver/internal/options';
import type { Scheduler } from '@ms/driver/internal/schedule/scheduler';
import type { MachineFunction } from '@ms/mir';
import { type RecordOptions, recordSchedule, type Trace } from '@ms/report';
import type { ScheduleOptions } from '@ms/scheduler';
import { timingWarnings } from '@ms/timing/internal';
import { warn } from '../errors.js';

/** Schedules a function without changing it. Undefined, after a warning, for one that is never scheduled. */
export async function traceOf(
  fn: MachineFunction,
  run: Scheduler,
  flags: Options,
  options?: RecordOptions,
): Promise<Trace | undefined> {
  const target = await targetOf(fn, flags);
  const schedule = (observing: ScheduleOptions, muted?: string): unknown => run(fn, target, observing, muted);
  const trace = recordSchedule(schedule, { ...options, timing: timingOf(flags), scheduleWithout: schedule });
  if (trace === undefined) warn(`${fn.file}:${fn.line}: '${fn.name}' is optnone, so it is not scheduled`);
  if (trace?.code.gcn) timingWarnings(trace.code, flags).forEach(warn);
  return trace;
}

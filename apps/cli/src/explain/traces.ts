import { targetOf } from '@ms/driver/internal/input/target';
import { type Options, timingOf } from '@ms/driver/internal/options';
import type { Scheduler } from '@ms/driver/internal/schedule/scheduler';
import type { MachineFunction } from '@ms/mir';
import { recordSchedule, type Trace } from '@ms/report';
import type { RecordOptions } from '@ms/report/internal';
import type { ScheduleOptions } from '@ms/scheduler';
import { type LlvmRules, RULE_CHANGES, type Target } from '@ms/targets';
import { timingWarnings } from '@ms/timing/internal';
import { warn } from '../errors.js';

/** By rule: the target with that one as in the other release, or with `all`. */
async function otherTargets(fn: MachineFunction, flags: Options, { llvm }: Target): Promise<Record<string, Target>> {
  const targets: Record<string, Target> = { all: await targetOf(fn, flags, { llvm: llvm === 22 ? 23 : 22 }) };
  for (const exceptRule of Object.keys(RULE_CHANGES) as (keyof LlvmRules)[]) {
    targets[exceptRule] = await targetOf(fn, flags, { exceptRule });
  }
  return targets;
}

/** Schedules a function without changing it. Undefined, after a warning, for one that is never scheduled. */
export async function traceOf(
  fn: MachineFunction,
  run: Scheduler,
  flags: Options,
  options?: RecordOptions,
): Promise<Trace | undefined> {
  const target = await targetOf(fn, flags);
  const schedule = (observing: ScheduleOptions, muted?: string): unknown => run(fn, target, observing, muted);
  // A search would take ten times as long, and its order differs whatever the rule.
  const comparesReleases = (target.llvm === 23 || flags.llvmRelease !== undefined) && flags.strategy !== 'search';
  const others = comparesReleases ? await otherTargets(fn, flags, target) : undefined;
  const scheduleUnder = others && ((observing: ScheduleOptions, rule: string) => run(fn, others[rule], observing));
  const trace = recordSchedule(schedule, {
    ...options,
    timing: timingOf(flags),
    scheduleWithout: schedule,
    scheduleUnder,
  });
  if (trace === undefined) warn(`${fn.file}:${fn.line}: '${fn.name}' is optnone, so it is not scheduled`);
  if (trace?.code.gcn) timingWarnings(trace.code, flags).forEach(warn);
  return trace;
}

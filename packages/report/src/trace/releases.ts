// Which of the rules that LLVM has changed made a difference. Scheduling with each as in the other release shows that.
import type { ScheduleOptions } from '@ms/scheduler';
import { type LlvmRules, RULE_CHANGES } from '@ms/targets';
import { harm, type Outcome, outcomeOf } from './ablation.js';
import type { Cause, Trace } from './record.js';

/** Schedules as before, but with one rule, or all of them, as in the other release. */
export type ScheduleUnder = (options: ScheduleOptions, rule: keyof LlvmRules | 'all') => unknown;

/** What 23 does to a function, as a clause; undefined if both give the same order. */
function difference({ code }: Trace, own: Outcome, other: Outcome): string | undefined {
  const blocks = code.blocks.filter(({ index }) => own.orders[index] !== other.orders[index]);
  if (blocks.length === 0) return undefined;
  const [newer, older] = code.target.llvm === 23 ? [own, other] : [other, own];
  const [loss, gain] = [harm(code, newer.counts, older.counts), harm(code, older.counts, newer.counts)];
  const names = blocks.slice(0, 3).map(({ mir }) => `bb.${mir.number}`);
  const reordered = `changed the order of ${names.join(', ')}${blocks.length > 3 ? ` and ${blocks.length - 3} more` : ''}`;
  return loss ?? (gain ? `${reordered}, where LLVM 22 ${gain}` : reordered);
}

export function changedRules(
  trace: Trace,
  schedule: (options: ScheduleOptions) => unknown,
  under: ScheduleUnder,
): Cause[] {
  const own = outcomeOf(schedule);
  const differenceUnder = (rule: keyof LlvmRules | 'all'): string | undefined =>
    difference(
      trace,
      own,
      outcomeOf((options) => under(options, rule)),
    );
  const whole = differenceUnder('all');
  if (whole === undefined) return [];
  const causes = Object.entries(RULE_CHANGES).flatMap(([rule, { summary }]) => {
    const effect = differenceUnder(rule as keyof LlvmRules);
    return effect === undefined ? [] : { input: 'LLVM 23', effect: `${summary}, which ${effect}` };
  });
  return causes.length === 1 ? causes : [{ input: "LLVM 23's rules together", effect: whole }, ...causes];
}

import { recordSchedule, type Trace } from '@ms/report';
import type { ScheduleOptions } from '@ms/scheduler';
import { loopDepths, loopWeight } from '@ms/timing';
import { groupOf } from '../compare/metrics.js';

/** What one strategy did where the two part. */
export interface Choice {
  readonly line: number;
  readonly opcode: string;
  /** These are absent where the order did not come from a pick. */
  readonly zone?: 'top' | 'bottom';
  readonly heuristic?: string;
  /** The rule by which it took the whole order back. */
  readonly reverted?: string;
}

/** Where two strategies first differ, in the region that is hurt most. */
export interface Parting {
  readonly region: number;
  /** The `N` of `bb.N`. */
  readonly block: number;
  /** Without a stage, no pick differs, and `step` is a place in the final order. It counts from 1. */
  readonly stage?: string;
  readonly step: number;
  readonly strategy: Choice;
  readonly against: Choice;
}

type Pick = Trace['histories'][number]['picks'][number][number];

function choiceOf({ line, opcode, zone, wins }: Pick, other: Pick): Choice {
  // Two that never met were still parted by whatever put the closest rival out.
  const win = wins.find(({ loser }) => loser.line === other.line) ?? wins[0];
  return { line, opcode, zone, heuristic: win?.heuristic };
}

function costOf({ histories, result, code }: Trace, region: number, metric: string | undefined): number {
  const { kept, attempts } = histories[region];
  const { graph, timeline } = result.regions[region];
  const [kind, set] = metric?.split('.') ?? [];
  if (kind !== 'pressure' && groupOf(kind ?? '') !== 'registers') {
    return timeline.cycles * loopWeight(loopDepths(code)[graph.region.block.index]);
  }
  const { vgprs = 0, sgprs = 0, pressure } = kept?.attempt.after ?? attempts[0]?.before ?? {};
  return pressure?.[set] ?? (metric?.endsWith('sgprs') ? sgprs : vgprs);
}

/** Each function schedules the same code. Undefined if they give the same order. */
export function partingOf(
  schedulers: readonly ((options: ScheduleOptions) => unknown)[],
  metric: string | undefined,
): Parting | undefined {
  const [ours, theirs] = schedulers.map((schedule) => recordSchedule(schedule, { allPicks: true }));
  if (!ours || !theirs) return undefined;
  const ordersIn = (region: number) => [ours, theirs].map(({ result }) => result.regions[region]?.graph.instrs ?? []);
  const firstDifference = (region: number): number => {
    const [one, other] = ordersIn(region);
    return one.findIndex((instr, at) => at < other.length && instr.mir.line !== other[at].mir.line);
  };
  const [worst] = [...ours.histories.keys()]
    .filter((region) => firstDifference(region) >= 0)
    .map((region) => ({ region, harm: costOf(ours, region, metric) - costOf(theirs, region, metric) }))
    .sort((a, b) => b.harm - a.harm);
  if (worst === undefined) return undefined;
  const { region } = worst;
  const block = ours.result.regions[region].graph.region.block.mir.number;
  const histories = [ours, theirs].map((trace) => trace.histories[region]);
  for (const [attempt, picks] of histories[0].picks.entries()) {
    const others = histories[1].picks[attempt] ?? [];
    const at = picks.findIndex(
      (it, i) => i < others.length && (it.line !== others[i].line || it.zone !== others[i].zone),
    );
    if (at < 0) continue;
    const [strategy, against] = [choiceOf(picks[at], others[at]), choiceOf(others[at], picks[at])].map((it, side) => ({
      ...it,
      reverted: histories[side].attempts[attempt].reverted,
    }));
    return { region, block, stage: histories[0].attempts[attempt].stage, step: at + 1, strategy, against };
  }
  const at = firstDifference(region);
  const [strategy, against] = ordersIn(region).map(({ [at]: { mir, opcode } }, side) => ({
    line: mir.line,
    opcode,
    reverted: histories[side].attempts.at(-1)?.reverted,
  }));
  return { region, block, step: at + 1, strategy, against };
}

import { recordSchedule, type Trace } from '@ms/report';
import type { Observer, ScheduleOptions } from '@ms/scheduler';
import { loopDepths, loopWeight } from '@ms/timing';
import { groupOf } from '../compare/metrics.js';

/** What one strategy did where the two part. */
export interface Choice {
  readonly line: number;
  readonly opcode: string;
  /** In a pick: where it was placed, and what put the other strategy's choice out, if that took part. */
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

type Schedule = (options: ScheduleOptions) => unknown;

/** The heuristic that put the instruction on a line out of one pick, if it took part. A trace keeps only a pick's wins. */
function heuristicAgainst(schedule: Schedule, line: number, where: { region: number; attempt: number; step: number }) {
  let [attempt, step] = [0, 0];
  let heuristic: string | undefined;
  const observer: Observer = {
    attempt({ region }) {
      if (region.index === where.region) attempt++;
    },
    pick({ duels }, { region, instrs }) {
      if (region.index !== where.region || attempt !== where.attempt || ++step !== where.step) return;
      heuristic = duels.find(({ loser }) => instrs[loser].mir.line === line)?.heuristic;
    },
  };
  schedule({ observer, dryRun: true });
  return heuristic;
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
export function partingOf(schedulers: readonly Schedule[], metric: string | undefined): Parting | undefined {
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
    const both = [picks[at], others[at]];
    const [strategy, against] = both.map(({ line, opcode, zone }, side) => ({
      line,
      opcode,
      zone,
      heuristic: heuristicAgainst(schedulers[side], both[1 - side].line, { region, attempt, step: at + 1 }),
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

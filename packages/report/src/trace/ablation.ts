// A mutation's edges can force pressure up far from where they are, so no pick shows it. Scheduling without them does.
import { occupancyOf, peakCounts, vectorRegisters } from '@ms/regpressure/internal';
import type { Observer, ScheduleOptions } from '@ms/scheduler';
import type { Code } from '@ms/targets';
import { OrderPressure, registerSets } from '../facts/pressure.js';
import { count } from '../text/words.js';
import type { Cause, Trace } from './record.js';

type Counts = Readonly<Record<string, number>>;

/** Schedules as before, except that the mutation of this name does nothing. */
export type MutedSchedule = (options: ScheduleOptions, mutation: string) => unknown;

/** What a schedule comes to. */
export interface Outcome {
  /** The peaks before allocation. */
  readonly counts: Counts;
  /** By block, the ids of its instructions. */
  readonly orders: readonly string[];
}

export function outcomeOf(schedule: (options: ScheduleOptions) => unknown): Outcome {
  const counts: Record<string, number> = {};
  const orders: string[] = [];
  const observer: Observer = {
    finish({ code, liveness }) {
      for (const block of code.blocks) {
        orders.push(block.instrs.map(({ id }) => id).join());
        for (const [name, peak] of Object.entries(peakCounts(liveness, block.instrs, liveness.liveOut(block)))) {
          counts[name] = Math.max(counts[name] ?? 0, peak);
        }
      }
    },
  };
  schedule({ observer, dryRun: true });
  return { counts, orders };
}

/** The spills or the waves that `counts` cost and `otherwise` would not, in words. */
export function harm(code: Code, counts: Counts, otherwise: Counts): string | undefined {
  const { gcn } = code;
  const rise = (name: string, limit: number, of: (each: Counts) => number): string | undefined =>
    of(counts) > Math.max(limit, of(otherwise)) ? `raised ${name} from ${of(otherwise)} to ${of(counts)}` : undefined;
  if (gcn === undefined) {
    return registerSets(code)
      .map(({ name, limit }) => rise(name, limit, (each) => each[name] ?? 0))
      .find(Boolean);
  }
  const [waves, most] = [counts, otherwise].map((each) => occupancyOf({ ...gcn, ...each }).waves);
  if (waves < most) return `lowered occupancy from ${count(most, 'wave')} to ${waves}`;
  return (
    rise('vector registers', gcn.maxVgprs, ({ vgprs = 0, agprs = 0 }) =>
      vectorRegisters(gcn.subtarget, vgprs, agprs),
    ) ?? rise('SGPRs', gcn.maxSgprs, ({ sgprs = 0 }) => sgprs)
  );
}

/** The mutations that have added edges to a graph from which nodes were picked. */
function activeMutations({ histories }: Trace): Set<string> {
  const names = new Set<string>();
  for (const { graph, picks } of histories.flatMap(({ kept }) => kept ?? [])) {
    for (let node = 0; picks.length > 0 && node < graph.exit; node++) {
      for (const edge of graph.dag.succs(node)) names.add(graph.dag.origin(edge) ?? '');
    }
  }
  names.delete('');
  return names;
}

/** The mutations that cost a function spills or waves. It is scheduled again only if it has either to gain. */
export function costlyMutations(trace: Trace, schedule: MutedSchedule): Cause[] {
  const { code, phase, result } = trace;
  if (phase !== 'pre-ra') return [];
  const counts = new OrderPressure(code, result).counts();
  if (harm(code, counts, {}) === undefined) return [];
  return [...activeMutations(trace)].flatMap((name) => {
    const effect = harm(code, counts, outcomeOf((options) => schedule(options, name)).counts);
    return effect === undefined ? [] : { input: `The mutation ${name}`, effect };
  });
}

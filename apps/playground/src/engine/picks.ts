// The picking loop of one region, step by step.
import { grounds, PickLog } from '@ms/report/internal';
import type { Observer, RegionGraph } from '@ms/scheduler';
import type { Placement } from '@ms/scheduler/internal';
import type { PickQuery, PickStep, Queue } from '../protocol.js';

interface Attempt {
  readonly stage: string;
  readonly log: PickLog;
  readonly placements: Placement[];
  reverted?: string;
}

/** `schedule` must schedule the function under the observer. */
export function attemptsAt(region: number, schedule: (observer: Observer) => void): Attempt[] {
  const attempts: Attempt[] = [];
  let stage = '';
  let heuristics: string[] = [];
  schedule({
    stage(name, { strategy }) {
      stage = name;
      heuristics = strategy.heuristics?.map((each) => each.name) ?? [];
    },
    graph(graph) {
      if (graph.region.index === region) attempts.push({ stage, log: new PickLog(graph, heuristics), placements: [] });
    },
    pick(placement, graph) {
      const attempt = attempts.at(-1);
      if (attempt?.log.graph !== graph) return;
      attempt.log.add(placement);
      attempt.placements.push({ ...placement, duels: [...placement.duels], pending: [...placement.pending] });
    },
    revert({ graph }, rule) {
      for (const attempt of attempts) if (attempt.log.graph === graph) attempt.reverted = rule;
    },
  });
  return attempts;
}

/** The nodes whose dependences a zone has met, and how each fared. */
function queueOf(graph: RegionGraph, zone: Placement['zone'], before: readonly Placement[], now: Placement): Queue {
  const { dag, instrs, exit } = graph;
  const zones = new Map(before.map((each) => [each.node, each.zone]));
  const isReleased = (node: number): boolean =>
    (zone === 'top' ? dag.preds(node) : dag.succs(node)).every((edge) => {
      const other = zone === 'top' ? dag.from(edge) : dag.to(edge);
      return dag.isWeak(edge) || other === exit || zones.get(other) === zone;
    });
  const entries = [...instrs.keys()]
    .filter((node) => !zones.has(node) && isReleased(node))
    .map((node): Queue['entries'][number] => {
      const { line } = instrs[node].mir;
      if (node === now.node && zone === now.zone) return { line, state: 'picked', note: 'picked' };
      const isPending = zone === now.zone && now.pending.includes(node);
      const lost =
        now.duels.find((duel) => duel.loser === node && duel.zone === (zone === now.zone ? zone : 'across')) ??
        now.duels.find((duel) => duel.loser === node && duel.zone === zone);
      if (lost && !(isPending && lost.heuristic === undefined)) {
        const why = grounds({ ...lost, acrossZones: lost.zone === 'across' }).replace(/ \(.*?\)/, '');
        return { line, state: 'ready', note: `lost to line ${instrs[lost.winner].mir.line} ${why}` };
      }
      if (isPending) return { line, state: 'pending', note: 'held back by a hazard, latency or a full queue' };
      return { line, state: 'pending', note: 'not compared in this pick' };
    });
  const rank = ({ state }: Queue['entries'][number]): number => ['picked', 'ready', 'pending'].indexOf(state);
  return { zone, entries: entries.sort((a, b) => rank(a) - rank(b)) };
}

/** By default, of the attempt whose order stands. */
export function stepOf(all: readonly Attempt[], query: PickQuery): PickStep {
  const standing = all.findLastIndex(({ reverted, placements }) => !reverted && placements.length > 0);
  const attempt = Math.max(0, Math.min(all.length - 1, query.attempt ?? standing));
  const attempts = all.map(({ stage, reverted }) => `${stage}, ${reverted ? `reverted: ${reverted}` : 'kept'}`);
  if (!all[attempt]?.placements.length) return { attempts, attempt, steps: 0, step: 0 };
  const { log, placements } = all[attempt];
  const wanted = query.step ?? log.picks.findIndex(({ line }) => line === query.line);
  const step = Math.max(0, Math.min(placements.length - 1, wanted));
  const { line, zone, cycle, wins } = log.picks[step];
  const why = wins[0] ? `It beat line ${wins[0].loser.line} ${grounds(wins[0])}.` : 'It was the only choice.';
  const zones = [...new Set([zone, ...placements.map((each) => each.zone)])];
  return {
    attempts,
    attempt,
    steps: placements.length,
    step,
    line,
    verdict: `The ${zone} zone places line ${line} at its cycle ${cycle}. ${why}`,
    queues: zones.map((each) => queueOf(log.graph, each, placements.slice(0, step), placements[step])),
    placed: log.picks.slice(0, step).map((pick) => pick.line),
  };
}

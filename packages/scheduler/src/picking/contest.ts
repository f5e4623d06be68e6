import type { SUnit } from '@ms/dag';
import type { Candidate, Heuristic } from '../heuristic.js';
import type { Duel } from '../observer.js';
import { CandidateSlot, type Gauge } from './gauge.js';
import { QUEUE_LIMIT, type ZoneState } from './zone.js';

/** The verdict of the first heuristic that sees a difference: positive if the challenger wins. Adds to `duels`. */
export function duel(
  heuristics: readonly Heuristic[],
  challenger: Candidate,
  best: Candidate,
  duels: Duel[] | undefined,
): number {
  for (let i = 0; i < heuristics.length; i++) {
    const verdict = heuristics[i].compare(challenger, best);
    if (!verdict) continue;
    duels?.push(verdict > 0 ? record(heuristics[i], challenger, best) : record(heuristics[i], best, challenger));
    return verdict;
  }
  duels?.push(record(undefined, best, challenger));
  return 0;
}

function record(heuristic: Heuristic | undefined, winner: Candidate, loser: Candidate): Duel {
  return {
    winner: winner.node,
    loser: loser.node,
    zone: winner.zone !== loser.zone ? 'across' : winner.zone.isTop ? 'top' : 'bottom',
    heuristic: heuristic?.name,
    winnerValue: heuristic?.value?.(winner),
    loserValue: heuristic?.value?.(loser),
  };
}

/** Finds the best node of one zone. Comparison is not transitive, so each node meets only the best before it. */
export class Contest {
  /** The winner of the last search; its node is -1 before the first. */
  best: CandidateSlot;
  /** Whether it came from the pending queue. */
  isPending = false;
  /** The comparisons of the last search, if they are being recorded. */
  duels: Duel[] | undefined;
  private challenger: CandidateSlot;
  private readonly active: Heuristic[] = [];

  constructor(
    readonly zone: ZoneState,
    private readonly heuristics: readonly Heuristic[],
    private readonly pendingHeuristics: readonly Heuristic[] | undefined,
    private readonly gauge: Gauge | undefined,
    records: boolean,
  ) {
    this.best = new CandidateSlot(zone, zone.graph.instrs[0]);
    this.challenger = new CandidateSlot(zone, zone.graph.instrs[0]);
    this.duels = records ? [] : undefined;
  }

  /** Updates the zone's queues, and returns its node if no other could compete; otherwise -1. */
  onlyChoice(): SUnit {
    this.zone.refresh();
    const { nodes } = this.zone.available;
    return nodes.length === 1 && !this.admitsPending() ? nodes[0] : -1;
  }

  search(): void {
    const { zone } = this;
    zone.hasNewcomer = false;
    zone.seesPressure = this.gauge?.mayReport(zone.isTop) ?? false;
    if (this.duels !== undefined) this.duels = [];
    this.challenger.clearPressure();
    this.best.clearPressure();
    this.enter(this.best, zone.available.nodes[0]);
    this.challenge(zone.available.nodes, 1, this.heuristics);
    this.isPending = this.admitsPending() && this.challenge(zone.pending.nodes, 0, this.pendingHeuristics ?? []);
  }

  private admitsPending(): boolean {
    const { available, pending, workload } = this.zone;
    return (
      pending.nodes.length > 0 &&
      this.pendingHeuristics !== undefined &&
      workload.model.microOpBufferSize !== 0 &&
      available.nodes.length + pending.nodes.length <= QUEUE_LIMIT
    );
  }

  /** Returns whether any of the nodes took the lead. */
  private challenge(nodes: readonly SUnit[], first: number, heuristics: readonly Heuristic[]): boolean {
    const { active, zone } = this;
    active.length = 0;
    for (let i = 0; i < heuristics.length; i++) if (heuristics[i].isActive?.(zone) ?? true) active.push(heuristics[i]);
    let hasNewLeader = false;
    for (let i = first; i < nodes.length; i++) {
      const { challenger, best } = this;
      this.enter(challenger, nodes[i]);
      if (duel(active, challenger, best, this.duels) <= 0) continue;
      this.best = challenger;
      this.challenger = best;
      hasNewLeader = true;
    }
    return hasNewLeader;
  }

  private enter(slot: CandidateSlot, node: SUnit): void {
    slot.node = node;
    slot.instr = this.zone.graph.instrs[node];
    if (!this.zone.seesPressure) return;
    slot.clearPressure();
    this.gauge?.measure(slot);
  }
}

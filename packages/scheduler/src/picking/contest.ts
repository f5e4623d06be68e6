import type { SUnit } from '@ms/dag';
import type { Candidate, Heuristic, Score } from '../heuristic.js';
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

/**
 * Finds the best node of one zone. Each node meets the best before it in the queue, since comparison need not be
 * transitive. Leading heuristics that go by scores are transitive, so it is faster, and the same, to sieve by them first.
 */
export class Contest {
  /** The winner of the last search; its node is -1 before the first. */
  best: CandidateSlot;
  /** Whether it came from the pending queue. */
  isPending = false;
  /** The comparisons of the last search, if they are being recorded. Then nothing is sieved. */
  duels: Duel[] | undefined;
  private challenger: CandidateSlot;
  private readonly survivors: SUnit[] = [];
  private searchedVersion = -1;

  constructor(
    readonly zone: ZoneState,
    private readonly heuristics: readonly Heuristic[],
    private readonly pendingHeuristics: readonly Heuristic[] | undefined,
    private readonly gauge: Gauge | undefined,
    records: boolean,
  ) {
    this.best = new CandidateSlot(zone, gauge);
    this.challenger = new CandidateSlot(zone, gauge);
    this.duels = records ? [] : undefined;
  }

  /** Updates the zone's queues, and returns its node if no other could compete; otherwise -1. */
  onlyChoice(): SUnit {
    this.zone.refresh();
    const { nodes } = this.zone.available;
    return nodes.length === 1 && !this.admitsPending() ? nodes[0] : -1;
  }

  search(): void {
    const { zone, gauge, heuristics } = this;
    if (zone.version === this.searchedVersion) return;
    this.searchedVersion = zone.version;
    zone.hasNewcomer = false;
    zone.reported = gauge === undefined ? 0 : gauge.mayReport(zone.isTop);
    const admitsPending = this.admitsPending();
    if (zone.reported !== 0 && gauge?.reachedLimit === false) {
      this.lookForLimit(zone.available.nodes);
      if (admitsPending) this.lookForLimit(zone.pending.nodes);
    }
    if (this.duels !== undefined) this.duels = [];
    let nodes = zone.available.nodes;
    let count = nodes.length;
    let next = 0;
    for (; next < heuristics.length && count > 1 && this.duels === undefined; next++) {
      const heuristic = heuristics[next];
      if (heuristic.isActive !== undefined && !heuristic.isActive(zone)) continue;
      const { scores } = heuristic.compare;
      if (scores === undefined) break;
      for (let i = 0; i < scores.length && count > 1; i++) {
        count = this.sieve(scores[i], nodes, count);
        nodes = this.survivors;
      }
    }
    this.best.assign(nodes[0]);
    if (count > 1) this.challenge(nodes, 1, count, heuristics.slice(next));
    const pending = zone.pending.nodes;
    this.isPending = admitsPending && this.challenge(pending, 0, pending.length, this.pendingHeuristics ?? []);
    // The best may be kept while the other zone picks, with the pressure that it has now.
    this.best.measure();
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

  /** Any candidate that reaches a limit counts, even one that loses before its pressure is looked at. */
  private lookForLimit(nodes: readonly SUnit[]): void {
    for (let i = 0; i < nodes.length && !this.gauge?.reachedLimit; i++) {
      this.challenger.assign(nodes[i]);
      this.challenger.measure();
    }
  }

  /** Puts those of the first `count` nodes that have the highest score in `survivors`, and returns how many they are. */
  private sieve(score: Score, nodes: readonly SUnit[], count: number): number {
    const { challenger, survivors } = this;
    let highest = -Infinity;
    let kept = 0;
    for (let i = 0; i < count; i++) {
      const node = nodes[i];
      challenger.assign(node);
      const value = +score(challenger) || 0;
      if (value < highest) continue;
      if (value > highest) kept = 0;
      highest = value;
      survivors[kept++] = node;
    }
    return kept;
  }

  /** Returns whether any of the nodes took the lead. */
  private challenge(nodes: readonly SUnit[], first: number, end: number, heuristics: readonly Heuristic[]): boolean {
    const active = heuristics.filter((heuristic) => heuristic.isActive?.(this.zone) ?? true);
    let hasNewLeader = false;
    for (let i = first; i < end; i++) {
      const { challenger, best } = this;
      challenger.assign(nodes[i]);
      if (duel(active, challenger, best, this.duels) <= 0) continue;
      this.best = challenger;
      this.challenger = best;
      hasNewLeader = true;
    }
    return hasNewLeader;
  }
}

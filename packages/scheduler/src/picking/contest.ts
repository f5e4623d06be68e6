import type { SUnit } from '@ms/dag';
import type { Candidate, Heuristic, Score } from '../heuristic.js';
import type { Duel, Observer } from '../observer.js';
import type { Scratch } from '../scratch.js';
import { CandidateSlot } from './gauge.js';
import type { Ranking, Sieve } from './ranking.js';
import type { ReadyQueue } from './ready-queue.js';
import { QUEUE_LIMIT, type ZoneState } from './zone.js';

/** The verdict of the first heuristic that sees a difference: positive if the challenger wins. Adds to both lists. */
export function duel(
  heuristics: readonly Heuristic[],
  challenger: Candidate,
  best: Candidate,
  duels: Duel[] | undefined,
  deciders?: string[],
): number {
  for (let i = 0; i < heuristics.length; i++) {
    const verdict = heuristics[i].compare(challenger, best);
    if (!verdict) continue;
    if (deciders?.includes(heuristics[i].name) === false) deciders.push(heuristics[i].name);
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
  /** The heuristics that put a node out in the last search, if picks are being counted. */
  deciders: string[] | undefined;
  private challenger: CandidateSlot;
  private readonly survivors: Int32Array;
  private readonly ratings: Int32Array;
  private searchedVersion = -1;

  constructor(
    readonly zone: ZoneState,
    private readonly ranking: Ranking,
    private readonly pendingRanking: Ranking | undefined,
    observer: Observer | undefined,
    scratch: Scratch,
  ) {
    this.best = new CandidateSlot(zone, zone.gauge);
    this.challenger = new CandidateSlot(zone, zone.gauge);
    this.duels = observer?.pick && [];
    this.deciders = observer?.tally && [];
    this.survivors = scratch.any(QUEUE_LIMIT);
    this.ratings = scratch.any(QUEUE_LIMIT);
  }

  /** Updates the zone's queues, and returns its node if no other could compete; otherwise -1. */
  onlyChoice(): SUnit {
    this.zone.refresh();
    const { available } = this.zone;
    return available.size === 1 && !this.admitsPending() ? available.nodes[0] : -1;
  }

  search(): void {
    const { zone, pendingRanking } = this;
    const { gauge, available, pending } = zone;
    if (zone.version === this.searchedVersion) return;
    this.searchedVersion = zone.version;
    zone.hasNewcomer = false;
    const admitsPending = this.admitsPending();
    zone.reported = gauge === undefined ? 0 : gauge.mayReport(zone.isTop);
    if (zone.reported !== 0 && gauge?.reachedLimit === false) {
      // Any candidate that reaches a limit counts, even one that loses before its pressure is looked at.
      if (!this.reachesLimit(available) && !(admitsPending && this.reachesLimit(pending))) zone.reported = 0;
    }
    this.deciders &&= [];
    // Picks are counted by the sieve alone, so that the counts are the same with duels and without.
    if (this.duels === undefined || this.deciders !== undefined) this.sieveAvailable();
    if (this.duels !== undefined) {
      this.duels = [];
      this.best.assign(available.nodes[0]);
      this.challenge(available.nodes, 1, available.size, this.ranking.heuristics, undefined);
    }
    this.isPending =
      admitsPending &&
      pendingRanking !== undefined &&
      this.challenge(pending.nodes, 0, pending.size, pendingRanking.heuristics, this.deciders);
    // The best may be kept while the other zone picks, with the pressure that it has now.
    this.best.measure();
  }

  private admitsPending(): boolean {
    const { available, pending, workload } = this.zone;
    return (
      pending.size > 0 &&
      this.pendingRanking !== undefined &&
      workload.bufferSize !== 0 &&
      available.size + pending.size <= QUEUE_LIMIT
    );
  }

  private reachesLimit({ nodes, size }: ReadyQueue): boolean {
    const { challenger } = this;
    for (let i = 0; i < size; i++) {
      challenger.assign(nodes[i]);
      challenger.measure();
      if (this.zone.gauge?.reachedLimit) return true;
    }
    return false;
  }

  private sieveAvailable(): void {
    const { zone } = this;
    const { sieves } = this.ranking;
    let { nodes, size: count } = zone.available;
    let rest: Sieve['rest'] | undefined;
    for (let i = 0; i < sieves.length && count > 1 && rest === undefined; i++) {
      const { isActive, score, bulk } = sieves[i];
      if (isActive !== undefined && !isActive(zone)) continue;
      const rivals = count;
      if (score === undefined) {
        rest = sieves[i].rest;
      } else if (bulk === undefined) {
        count = this.keepBestScored(score, nodes, count);
        nodes = this.survivors;
      } else if (bulk(zone, nodes, count, this.ratings)) {
        count = this.keepBestRated(nodes, count);
        nodes = this.survivors;
      }
      if (count < rivals) this.deciders?.push(sieves[i].name);
    }
    this.best.assign(nodes[0]);
    if (rest !== undefined) this.challenge(nodes, 1, count, rest, this.deciders);
  }

  /** Puts those of the first `count` nodes that have the highest score in `survivors`, and returns how many they are. */
  private keepBestScored(score: Score, nodes: Int32Array, count: number): number {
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

  /** The same for scores that are in `ratings`. */
  private keepBestRated(nodes: Int32Array, count: number): number {
    const { ratings, survivors } = this;
    let highest = ratings[0];
    let kept = 0;
    for (let i = 0; i < count; i++) {
      const value = ratings[i];
      if (value < highest) continue;
      if (value > highest) kept = 0;
      highest = value;
      survivors[kept++] = nodes[i];
    }
    return kept;
  }

  /** Returns whether any of the nodes took the lead. */
  private challenge(
    nodes: Int32Array,
    first: number,
    end: number,
    heuristics: readonly Heuristic[],
    deciders: string[] | undefined,
  ): boolean {
    const active = heuristics.filter((heuristic) => heuristic.isActive?.(this.zone) ?? true);
    let hasNewLeader = false;
    for (let i = first; i < end; i++) {
      const { challenger, best } = this;
      challenger.assign(nodes[i]);
      if (duel(active, challenger, best, this.duels, deciders) <= 0) continue;
      this.best = challenger;
      this.challenger = best;
      hasNewLeader = true;
    }
    return hasNewLeader;
  }
}

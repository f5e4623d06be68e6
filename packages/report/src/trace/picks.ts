import type { SUnit } from '@ms/dag';
import type { RegionGraph } from '@ms/scheduler';
import type { Duel, Placement } from '@ms/scheduler/internal';
import { QUEUE_LIMIT } from '@ms/scheduler/internal';
import { type InstrRef, refOf } from '../instructions.js';

/** One comparison, with the values that its heuristic looked at. */
export interface Verdict {
  /** Absent if no heuristic saw a difference. */
  readonly heuristic?: string;
  readonly winner: InstrRef;
  readonly loser: InstrRef;
  readonly winnerValue?: number | string;
  readonly loserValue?: number | string;
  /** The two were the best of the top and the best of the bottom. */
  readonly acrossZones: boolean;
}

/** The instruction that a pick would have placed had it kept the order, and why it did not. */
export interface Overtaken extends InstrRef {
  /** `pending`: held back by a hazard, latency or a full queue. `blocked`: behind an edge that a mutation added. */
  readonly state: 'lost' | 'pending' | 'blocked' | 'not-compared';
  readonly lost?: Verdict;
  /** For one that was pending: an in-order resource that it needs, and the instruction that was using it. */
  readonly busy?: { readonly resource: string; readonly holder: InstrRef };
}

/** One step of the picking loop. */
export interface Pick extends InstrRef {
  /** From 1. */
  readonly step: number;
  readonly zone: 'top' | 'bottom';
  /** Counted from the zone's end of the region. */
  readonly cycle: number;
  /** How many others the zone compared. */
  readonly rivalCount: number;
  /** The lines of the first few. */
  readonly rivals: readonly number[];
  /** How many more were held back. */
  readonly pendingCount: number;
  /** Set if the queue of ready instructions was full, so that some were not compared. */
  readonly isQueueFull?: true;
  /** One of its wins for each heuristic that decided any. The first is over its closest rival. */
  readonly wins: readonly Verdict[];
  readonly overtook?: Overtaken;
  /** How many earlier picks it lost in, and its last loss. */
  readonly passedOver?: { readonly times: number; readonly last: Verdict };
  /** In how many earlier picks of its zone it was itself held back. */
  readonly timesPending: number;
  /** Of the instructions that its zone had to place before it, the last. */
  readonly releasedBy?: InstrRef;
}

/** Boils each placement of one graph down as it happens, since a large region has millions of duels. */
export class PickLog {
  readonly picks: Pick[] = [];
  private readonly refs: readonly InstrRef[];
  private readonly zones: (Pick['zone'] | undefined)[] = [];
  private readonly lastLosses: (Duel | undefined)[];
  private readonly lossCounts: Int32Array;
  private readonly lastLossSteps: Int32Array;
  private readonly steps: Int32Array;
  private readonly pendingCounts: Record<Pick['zone'], Int32Array>;
  /** By zone and resource: the last node that used it. */
  private readonly holders = { top: new Map<number, Holder>(), bottom: new Map<number, Holder>() };
  private firstUnplaced: SUnit = 0;
  private lastUnplaced: SUnit;

  /** `heuristics` are the strategy's, in order: the later one decides a duel, the closer it was. */
  constructor(
    readonly graph: RegionGraph,
    private readonly heuristics: readonly string[],
    private readonly rivalsKept = 12,
  ) {
    this.refs = graph.instrs.map(refOf);
    this.lastLosses = new Array(graph.exit).fill(undefined);
    this.lossCounts = new Int32Array(graph.exit);
    this.lastLossSteps = new Int32Array(graph.exit);
    this.steps = new Int32Array(graph.dag.size);
    this.pendingCounts = { top: new Int32Array(graph.exit), bottom: new Int32Array(graph.exit) };
    this.lastUnplaced = graph.exit - 1;
  }

  add(placement: Placement): void {
    const { node, zone, cycle, duels, pending } = placement;
    const step = this.picks.length + 1;
    const lastLoss = this.lastLosses[node];
    const passedOver = lastLoss && { times: this.lossCounts[node], last: this.verdict(lastLoss) };
    const wins = new Map<string | undefined, Duel>();
    const rivals: number[] = [];
    let across: Duel | undefined;
    let rivalCount = 0;
    const waiting = new Set(pending);
    waiting.delete(node);
    for (const duel of duels) {
      // Some strategies let pending nodes compete. One that ties has lost only because it would have to wait.
      if (duel.heuristic === undefined && waiting.has(duel.loser)) continue;
      if (duel.zone === zone) {
        waiting.delete(duel.loser);
        if (rivalCount++ < this.rivalsKept) rivals.push(this.refs[duel.loser].line);
        if (duel.winner === node && !wins.has(duel.heuristic)) wins.set(duel.heuristic, duel);
      } else if (duel.zone !== 'across') continue;
      else if (duel.winner === node) across = duel;
      if (this.lastLossSteps[duel.loser] !== step) this.lossCounts[duel.loser]++;
      this.lastLossSteps[duel.loser] = step;
      this.lastLosses[duel.loser] = duel;
    }
    const readyCount = rivalCount + 1 - (pending.length - waiting.size);
    const closestFirst = [...wins.values()].sort((a, b) => this.rank(b) - this.rank(a));
    this.picks.push({
      ...this.refs[node],
      step,
      zone,
      cycle,
      rivalCount,
      rivals,
      pendingCount: waiting.size,
      ...(waiting.size > 0 && readyCount >= QUEUE_LIMIT && { isQueueFull: true }),
      wins: [...closestFirst, ...(across ? [across] : [])].map((duel) => this.verdict(duel)),
      overtook: this.overtaken(placement),
      passedOver,
      timesPending: this.pendingCounts[zone][node],
      releasedBy: this.releaser(node, zone),
    });
    for (const other of pending) this.pendingCounts[zone][other]++;
    this.place(placement);
  }

  private place({ node, zone, cycle }: Placement): void {
    this.zones[node] = zone;
    this.steps[node] = this.picks.length;
    while (this.zones[this.firstUnplaced]) this.firstUnplaced++;
    while (this.zones[this.lastUnplaced]) this.lastUnplaced--;
    for (const { resource, releaseAt } of this.graph.instrs[node].schedClass?.resources ?? []) {
      this.holders[zone].set(resource, { node, cycle, releaseAt });
    }
  }

  /** The nodes that a zone must place before this one. */
  private prerequisites(node: SUnit, zone: Pick['zone']): SUnit[] {
    const { dag, exit } = this.graph;
    return (zone === 'top' ? dag.preds(node) : dag.succs(node))
      .filter((edge) => !dag.isWeak(edge) && dag.to(edge) !== exit)
      .map((edge) => (zone === 'top' ? dag.from(edge) : dag.to(edge)));
  }

  private releaser(node: SUnit, zone: Pick['zone']): InstrRef | undefined {
    const nodes = this.prerequisites(node, zone);
    if (nodes.length === 0) return undefined;
    return this.refs[nodes.reduce((last, next) => (this.steps[next] > this.steps[last] ? next : last))];
  }

  private rank({ heuristic }: Duel): number {
    return heuristic === undefined ? this.heuristics.length : this.heuristics.indexOf(heuristic);
  }

  private verdict({ heuristic, winner, loser, winnerValue, loserValue, zone }: Duel): Verdict {
    const { refs } = this;
    return {
      heuristic,
      winner: refs[winner],
      loser: refs[loser],
      winnerValue,
      loserValue,
      acrossZones: zone === 'across',
    };
  }

  private overtaken({ node, zone, cycle, duels, pending }: Placement): Overtaken | undefined {
    const next = zone === 'top' ? this.firstUnplaced : this.lastUnplaced;
    if (next === node) return undefined;
    const ref = this.refs[next];
    const lost = duels.find((duel) => duel.loser === next && duel.zone === zone);
    if (pending.includes(next)) return { ...ref, state: 'pending', busy: this.busyResource(next, zone, cycle) };
    if (lost) return { ...ref, state: 'lost', lost: this.verdict(lost) };
    const isBlocked = this.prerequisites(next, zone).some((other) => this.zones[other] !== zone);
    return { ...ref, state: isBlocked ? 'blocked' : 'not-compared' };
  }

  private busyResource(node: SUnit, zone: Pick['zone'], cycle: number): Overtaken['busy'] {
    const { instrs, code } = this.graph;
    for (const use of instrs[node].schedClass?.resources ?? []) {
      const { name, bufferSize, units } = code.target.model.resources[use.resource];
      const holder = this.holders[zone].get(use.resource);
      if (holder === undefined || bufferSize !== 0 || units !== 1) continue;
      // Whichever of the two comes first in the program must be done with it.
      const { releaseAt } = zone === 'top' ? holder : use;
      if (holder.cycle + releaseAt > cycle) return { resource: name, holder: this.refs[holder.node] };
    }
    return undefined;
  }
}

interface Holder {
  readonly node: SUnit;
  readonly cycle: number;
  readonly releaseAt: number;
}

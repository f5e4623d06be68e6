import { EdgeKind, type SUnit } from '@ms/dag';
import type { Instr } from '@ms/targets';
import type { Direction } from '@ms/targets/internal';
import type { Tracker } from '../heuristic.js';
import type { Duel, Observer } from '../observer.js';
import type { RegionGraph } from '../region.js';
import type { Scratch } from '../scratch.js';
import { Contest, duel } from './contest.js';
import type { Gauge } from './gauge.js';
import { isLoopLatencyLimited } from './loop-latency.js';
import { balancePolicy, hasPolicy, solitaryPolicy } from './policy.js';
import type { Ranking } from './ranking.js';
import { Tally } from './tally.js';
import type { Workload } from './workload.js';
import { ZoneState } from './zone.js';

export interface PickingRules {
  readonly direction: Direction;
  readonly ranking: Ranking;
  readonly pendingRanking: Ranking | undefined;
  readonly trackers: readonly Tracker<unknown>[] | undefined;
  readonly tracksPressure: boolean;
  readonly ignoresLatency: boolean;
  /** Undefined where pressure is not tracked, or can't reach a limit. */
  readonly gauge: Gauge | undefined;
  readonly observer: Observer | undefined;
  /** Told of each instruction that is placed out of turn, before pressure is updated. */
  readonly onMove: ((instr: Instr) => void) | undefined;
}

/** Puts the deepest data predecessor of each node first, so that a walk up the graph follows the critical path. */
export function favourCriticalPath({ dag }: RegionGraph, scratch: Scratch): void {
  // A node's edges are still in the order of their ids, and one pass over those is kinder to the cache.
  const deepest = scratch.zeros(dag.size);
  const dataEdges = scratch.zeros(dag.size);
  for (let edge = 0; edge < dag.edgeCount; edge++) {
    const node = dag.to(edge);
    if (dag.kind(edge) !== EdgeKind.data || dag.predCount(node) < 2) continue;
    if (dataEdges[node]++ === 0) deepest[node] = dag.firstPred(node);
    if (dag.depth(dag.from(edge)) > dag.depth(dag.from(deepest[node]))) deepest[node] = edge;
  }
  for (let node = 0; node < dag.size; node++) if (dataEdges[node] >= 2) dag.swapToFront(deepest[node]);
}

function neighboursOfCopies({ dag, instrs }: RegionGraph, scratch: Scratch): Int32Array {
  const isNeighbour = scratch.zeros(dag.size);
  for (let node = 0; node < instrs.length; node++) {
    if (!instrs[node].isCopy && !instrs[node].desc.isMoveImmediate) continue;
    if (dag.succCount(node) === 1) isNeighbour[dag.to(dag.firstSucc(node))] = 1;
    if (dag.predCount(node) === 1) isNeighbour[dag.from(dag.firstPred(node))] = 1;
  }
  return isNeighbour;
}

/** The picking loop: it grows a region's order from one end or both, a node at a time. */
export class ListScheduler {
  private readonly top: Contest;
  private readonly bottom: Contest;
  private readonly isPlaced: Int32Array;
  /** By node: whether a copy or a constant may serve it alone. Undefined where none is moved for that. */
  private readonly mayHaveCopy: Int32Array | undefined;
  private readonly topOrder: SUnit[] = [];
  /** Last first. */
  private readonly bottomOrder: SUnit[] = [];
  private readonly tally: Tally | undefined;
  private criticalPath = 0;
  private firstUnplaced = 0;
  private lastUnplaced: number;

  constructor(
    private readonly graph: RegionGraph,
    private readonly rules: PickingRules,
    workload: Workload,
    private readonly scratch: Scratch,
  ) {
    workload.load(graph.instrs, scratch);
    this.isPlaced = scratch.zeros(graph.dag.size);
    this.mayHaveCopy = graph.phase === 'pre-ra' && workload.hasCopies ? neighboursOfCopies(graph, scratch) : undefined;
    this.lastUnplaced = graph.instrs.length - 1;
    this.tally = rules.observer?.tally && new Tally(rules.ranking.heuristics);
    this.top = this.contest('topdown', workload);
    this.bottom = this.contest('bottomup', workload);
    this.top.zone.opposite = this.bottom.zone;
    this.bottom.zone.opposite = this.top.zone;
  }

  run(): SUnit[] {
    const { direction, trackers } = this.rules;
    if (trackers?.length) for (const { zone } of [this.top, this.bottom]) zone.startTrackers(trackers);
    this.releaseRoots();
    for (let placed = 0; placed < this.graph.exit; placed++) {
      if (direction === 'bidirectional') this.pickFromBoth();
      else this.pickFrom(direction === 'topdown' ? this.top : this.bottom);
    }
    const { topOrder, bottomOrder, tally } = this;
    if (tally) this.rules.observer?.tally?.(tally.picks, this.graph);
    for (let i = bottomOrder.length - 1; i >= 0; i--) topOrder.push(bottomOrder[i]);
    return topOrder;
  }

  private contest(direction: 'topdown' | 'bottomup', workload: Workload): Contest {
    const { graph, rules } = this;
    const { code, phase } = graph;
    const isUsed = rules.direction === direction || rules.direction === 'bidirectional';
    const hazards = phase === 'post-ra' && isUsed ? code.target.createHazardRecognizer(code, direction) : undefined;
    const zone = new ZoneState(
      graph,
      direction === 'topdown',
      workload,
      this.isPlaced,
      hazards,
      rules.gauge,
      this.scratch,
    );
    zone.ignoresLatency = rules.ignoresLatency;
    return new Contest(zone, rules.ranking, rules.pendingRanking, rules.observer, this.scratch);
  }

  private releaseRoots(): void {
    const { graph } = this;
    const { dag, exit } = graph;
    const top = this.top.zone;
    const bottom = this.bottom.zone;
    for (let node = 0; node < exit; node++) if (top.edgesLeft(node) === 0) top.enqueue(node);
    for (let node = exit - 1; node >= 0; node--) if (bottom.edgesLeft(node) === 0) bottom.enqueue(node);
    bottom.releaseNeighbours(exit);
    // LLVM quirk: roots that are pending don't count.
    const roots = bottom.available;
    this.criticalPath = dag.depth(exit);
    for (let i = 0; i < roots.size; i++) this.criticalPath = Math.max(this.criticalPath, dag.depth(roots.nodes[i]));
    top.isLoopLatencyLimited =
      this.rules.tracksPressure && isLoopLatencyLimited(graph, top.workload, this.criticalPath, this.scratch);
    bottom.isLoopLatencyLimited = top.isLoopLatencyLimited;
  }

  private pickFrom(contest: Contest): void {
    if (this.placeOnlyChoice(contest)) return;
    solitaryPolicy(contest.zone);
    contest.search();
    this.tally?.add(contest.deciders ?? []);
    this.place(contest.best.node, contest.zone, contest.isPending, contest.duels);
  }

  private pickFromBoth(): void {
    const { top, bottom } = this;
    if (this.placeOnlyChoice(bottom) || this.placeOnlyChoice(top)) return;
    const isBottomPending = this.updateBest(bottom);
    const isTopPending = this.updateBest(top);
    const duels = bottom.duels?.concat(top.duels ?? []);
    const across: string[] | undefined = this.tally && [];
    let winner: Contest;
    let waits: boolean;
    if (isBottomPending) {
      // LLVM quirk: a pending best loses to the other zone's whatever the heuristics say, and the top to the bottom only alone.
      winner = top;
      waits = isTopPending;
    } else if (isTopPending) {
      winner = bottom;
      waits = duel(this.rules.pendingRanking?.acrossZones ?? [], top.best, bottom.best, undefined) !== 0;
    } else {
      winner = duel(this.rules.ranking.acrossZones, top.best, bottom.best, duels, across) > 0 ? top : bottom;
      waits = false;
    }
    this.tally?.add(across?.length ? across.concat(winner.deciders ?? []) : (winner.deciders ?? []));
    this.place(winner.best.node, winner.zone, waits, duels);
  }

  private placeOnlyChoice(contest: Contest): boolean {
    const node = contest.onlyChoice();
    if (node >= 0) this.place(node, contest.zone, false, undefined);
    return node >= 0;
  }

  /**
   * Returns whether the zone's best is pending. A zone without a policy keeps its best until that is placed or a rival
   * arrives, even if it is stale by then, and no longer counts it as pending.
   */
  private updateBest(contest: Contest): boolean {
    const { zone, best } = contest;
    balancePolicy(zone, this.criticalPath);
    if (best.node >= 0 && !this.isPlaced[best.node] && !zone.hasNewcomer && !hasPolicy(zone)) return false;
    if (this.graph.phase === 'post-ra') {
      // LLVM quirk: after allocation the policy decides only whether to search again, and both zones go by the top's clock.
      zone.setPolicy(false, 0, 0);
      zone.version++;
    }
    contest.search();
    return contest.isPending;
  }

  private place(node: SUnit, zone: ZoneState, waits: boolean, duels: readonly Duel[] | undefined): void {
    const { graph, rules, isPlaced } = this;
    const { isTop, cycle } = zone;
    rules.observer?.pick?.(
      { node, zone: isTop ? 'top' : 'bottom', cycle, duels: duels ?? [], pending: zone.pending.list() },
      graph,
    );
    if (waits) zone.waitFor(node);
    zone.dequeue(node);
    zone.opposite.dequeue(node);
    if (node !== (isTop ? this.firstUnplaced : this.lastUnplaced)) rules.onMove?.(graph.instrs[node]);
    isPlaced[node] = 1;
    while (isPlaced[this.firstUnplaced]) this.firstUnplaced++;
    while (this.lastUnplaced > 0 && isPlaced[this.lastUnplaced]) this.lastUnplaced--;
    if (rules.gauge?.place(node, isTop)) zone.opposite.version++;
    zone.issue(node);
    const order = isTop ? this.topOrder : this.bottomOrder;
    if (this.mayHaveCopy?.[node]) this.gatherPhysicalCopies(node, isTop, order);
    order.push(node);
    zone.releaseNeighbours(node);
    zone.updateTrackers(node);
  }

  /** Moves placed copies that serve only this node through a physical register next to it, to shorten that range. */
  private gatherPhysicalCopies(node: SUnit, isTop: boolean, order: SUnit[]): void {
    const { graph, rules } = this;
    const { dag } = graph;
    // At the bottom, each copy goes just above what followed the node, and so below the copies moved before it.
    const follower = order[order.length - 1];
    let edge = isTop ? dag.firstPred(node) : dag.firstSucc(node);
    for (; edge >= 0; edge = isTop ? dag.nextPred(edge) : dag.nextSucc(edge)) {
      if (dag.kind(edge) !== EdgeKind.data || graph.physRegOf(edge) === 0) continue;
      const copy = isTop ? dag.from(edge) : dag.to(edge);
      if (copy === graph.exit || (isTop ? dag.succCount(copy) : dag.predCount(copy)) > 1) continue;
      const instr = graph.instrs[copy];
      if (!instr.isCopy && !instr.desc.isMoveImmediate) continue;
      if (isTop || copy !== follower) {
        order.splice(order.lastIndexOf(copy), 1);
        order.splice(isTop ? order.length : order.lastIndexOf(follower) + 1, 0, copy);
      }
      rules.onMove?.(instr);
      rules.observer?.copyMoved?.(copy, node, graph);
    }
  }
}

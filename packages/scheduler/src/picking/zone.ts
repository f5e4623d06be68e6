import type { SUnit } from '@ms/dag';
import type { HazardRecognizer } from '@ms/targets/internal';
import type { Tracker, Zone } from '../heuristic.js';
import type { RegionGraph } from '../region.js';
import type { Scratch } from '../scratch.js';
import { CRITICAL, EXCESS, type Gauge, PEAK } from './gauge.js';
import { IssueClock } from './issue-clock.js';
import { ReadyQueue } from './ready-queue.js';
import { UnitUse } from './unit-use.js';
import { IS_PHYSICAL_COPY, resourceUses, USES_RESERVED, USES_UNBUFFERED, type Workload } from './workload.js';

/** The most nodes that compete in one zone; the rest wait as pending. It bounds the cost of a pick. */
export const QUEUE_LIMIT = 256;

const NO_CYCLE = 0x3fffffff;

/** One end of a region: its queues of ready nodes, its clock, and the work and latency that it has placed. */
export class ZoneState implements Zone {
  opposite: ZoneState = this;
  readonly placed: SUnit[] = [];
  previous: SUnit = -1;
  reducesLatency = false;
  reducedResource = 0;
  demandedResource = 0;
  isLoopLatencyLimited = false;
  ignoresLatency = false;
  /** The pressure changes that its candidates can have now, as bits. */
  reported = 0;
  /** Counts the events that can change which of its nodes is best. */
  version = 0;
  /** Whether a node has become ready since this was last cleared. */
  hasNewcomer = false;
  readonly available: ReadyQueue;
  readonly pending: ReadyQueue;
  /** By resource: the ticks placed in this zone. */
  readonly executed: Float64Array;
  /** The resource with the most of them. */
  busiest = 0;

  /** By node: the latency on the longest path from it to the far end. */
  readonly ahead: Int32Array;
  /** The resource with the most work outside this zone. */
  bottleneck = 0;

  private readonly clock: IssueClock;
  /** By node: when its operands arrive or, once it is placed, the cycle that it got if that is later. */
  private readonly readyCycles: Int32Array;
  private readonly left: Int32Array;
  private readonly weakLeft: Int32Array;
  private states: Map<Tracker<unknown>, unknown> | undefined = undefined;
  private unitUse: UnitUse | undefined = undefined;
  private physicalCopies = 0;
  /** The most latency behind any placed node. */
  private expectedLatency = 0;
  /** The cycle until which what has been placed keeps the rest of the region waiting. */
  private awaitedUntil = 0;
  private earliestReady = NO_CYCLE;
  /** Of the nodes that were ever queued and use an in-order resource. */
  private latestReady = 0;
  private mayReleasePending = false;
  /** The most latency ahead of any queued node, and how many have it. With none, it has to be found again. */
  private longestAhead = 0;
  private longestCount = 0;

  constructor(
    readonly graph: RegionGraph,
    readonly isTop: boolean,
    readonly workload: Workload,
    private readonly placedFlags: Int32Array,
    hazards: HazardRecognizer | undefined,
    readonly gauge: Gauge | undefined,
    scratch: Scratch,
  ) {
    const { dag } = graph;
    const { size } = dag;
    const slots = scratch.any(size);
    this.readyCycles = scratch.any(size);
    this.left = scratch.any(size);
    this.weakLeft = scratch.any(size);
    this.ahead = scratch.any(size);
    this.available = new ReadyQueue(scratch.any(size), slots);
    this.pending = new ReadyQueue(scratch.any(size), slots);
    this.executed = workload.executed[isTop ? 0 : 1];
    this.clock = new IssueClock(workload, isTop, hazards);
    for (let node = 0; node < size; node++) {
      slots[node] = this.readyCycles[node] = this.weakLeft[node] = 0;
      this.left[node] = isTop ? dag.predCount(node) : dag.succCount(node);
      this.ahead[node] = isTop ? dag.height(node) : dag.depth(node);
    }
    this.findBottleneck();
    for (let i = 0; i < dag.weakEdges.length; i++) {
      const node = isTop ? dag.to(dag.weakEdges[i]) : dag.from(dag.weakEdges[i]);
      this.weakLeft[node]++;
      this.left[node]--;
    }
    // Plug-ins get this object, and one that hid a method could make picking wait for ever.
    Object.seal(this);
  }

  get cycle(): number {
    return this.clock.cycle;
  }

  get issued(): number {
    return this.clock.issued;
  }

  /** Whether its busiest resource needs more cycles than its latency does. */
  get isResourceLimited(): boolean {
    return this.executed[this.busiest] >= (this.scheduledLatency + 1) * this.workload.ticksPerCycle;
  }

  get holdsPhysicalCopy(): boolean {
    return this.physicalCopies > 0;
  }

  mayReach(limit: 'excess' | 'critical' | 'peak'): boolean {
    return (this.reported & (limit === 'excess' ? EXCESS : limit === 'critical' ? CRITICAL : PEAK)) !== 0;
  }

  /** False if no queued node has a `stall`. */
  get mayStall(): boolean {
    return this.latestReady > this.cycle;
  }

  /** A `BulkScore` for one change in pressure. */
  ratePressure(limit: number, nodes: Int32Array, count: number, ratings: Int32Array): boolean {
    if (this.gauge === undefined || (this.reported & limit) === 0) return false;
    this.gauge.rate(limit, this.isTop, nodes, count, ratings);
    return true;
  }

  setPolicy(reducesLatency: boolean, reducedResource: number, demandedResource: number): void {
    const isSame =
      reducesLatency === this.reducesLatency &&
      reducedResource === this.reducedResource &&
      demandedResource === this.demandedResource;
    if (isSame) return;
    this.reducesLatency = reducesLatency;
    this.reducedResource = reducedResource;
    this.demandedResource = demandedResource;
    this.version++;
  }

  get scheduledLatency(): number {
    return Math.max(this.expectedLatency, this.cycle);
  }

  stall(node: SUnit): number {
    return this.workload.traits[node] & USES_UNBUFFERED ? Math.max(0, this.readyCycles[node] - this.cycle) : 0;
  }

  edgesLeft(node: SUnit): number {
    return this.left[node];
  }

  weakEdgesLeft(node: SUnit): number {
    return this.weakLeft[node];
  }

  isPlaced(node: SUnit): boolean {
    return this.placedFlags[node] === 1;
  }

  ready(): SUnit[] {
    return this.available.list();
  }

  heldBack(): SUnit[] {
    return this.pending.list();
  }

  readyCycle(node: SUnit): number {
    return this.readyCycles[node];
  }

  freeCycle(resource: number | string): number {
    this.unitUse ??= new UnitUse(this.workload.model);
    for (const node of this.placed.slice(this.unitUse.count)) {
      this.unitUse.add(this.graph.instrs[node], this.readyCycles[node]);
    }
    return this.unitUse.freeCycle(resource);
  }

  stateOf<State>(tracker: Tracker<State>): State {
    if (this.states?.has(tracker)) return this.states.get(tracker) as State;
    throw new Error(
      `the tracker '${tracker?.name}' must be listed under 'trackers', beside the heuristics that read it`,
    );
  }

  startTrackers(trackers: readonly Tracker<unknown>[]): void {
    this.states = new Map();
    for (const tracker of trackers) this.states.set(tracker, tracker.start(this));
  }

  /** Tells the trackers of a node that this zone has placed. Either zone's best may then be another. */
  updateTrackers(node: SUnit): void {
    if (this.states === undefined) return;
    for (const [tracker, state] of this.states) tracker.place(state, node, this);
    for (const zone of [this, this.opposite]) {
      zone.version++;
      zone.hasNewcomer = true;
    }
  }

  /** The longest that the rest of the region is known to take, seen from this zone. */
  remainingLatency(): number {
    if (this.longestCount === 0) {
      this.longestAhead = 0;
      this.noteQueue(this.available);
      this.noteQueue(this.pending);
    }
    return Math.max(this.awaitedUntil - this.cycle, this.longestAhead);
  }

  /** Queues a node whose binding edges on this side are all met. */
  enqueue(node: SUnit): void {
    this.hasNewcomer = true;
    this.version++;
    if (this.workload.traits[node] & IS_PHYSICAL_COPY) this.physicalCopies++;
    this.earliestReady = Math.min(this.earliestReady, this.readyCycles[node]);
    if (this.workload.traits[node] & USES_UNBUFFERED)
      this.latestReady = Math.max(this.latestReady, this.readyCycles[node]);
    (this.available.size < QUEUE_LIMIT && this.canIssue(node) ? this.available : this.pending).add(node);
    if (this.longestCount > 0) this.noteAhead(node);
  }

  /** Takes a node off whichever queue holds it, if any does. */
  dequeue(node: SUnit): void {
    if (this.left[node] !== 0) return;
    this.version++;
    if (this.workload.traits[node] & IS_PHYSICAL_COPY) this.physicalCopies--;
    (this.available.has(node) ? this.available : this.pending).remove(node);
    if (this.longestCount > 0 && this.ahead[node] === this.longestAhead) this.longestCount--;
  }

  /** Counts the edges of a placed node as met, and queues the neighbours that waited for nothing else. */
  releaseNeighbours(node: SUnit): void {
    const { dag, exit } = this.graph;
    const { readyCycles, isTop } = this;
    let edge = isTop ? dag.firstSucc(node) : dag.firstPred(node);
    for (; edge >= 0; edge = isTop ? dag.nextSucc(edge) : dag.nextPred(edge)) {
      const next = isTop ? dag.to(edge) : dag.from(edge);
      if (dag.isWeak(edge)) {
        this.weakLeft[next]--;
        continue;
      }
      readyCycles[next] = Math.max(
        readyCycles[next],
        readyCycles[node] + (isTop ? dag.latency(edge) : dag.latencyBack(edge)),
      );
      if (--this.left[next] !== 0 || next === exit || this.placedFlags[next]) continue;
      this.enqueue(next);
      // The other zone's bias for a copy depends on whether anything is left on this side.
      if (this.workload.traits[next] & IS_PHYSICAL_COPY) this.opposite.version++;
    }
  }

  /** Brings the queues up to date, and lets cycles pass until some node is available. */
  refresh(): void {
    const { available } = this;
    if (this.mayReleasePending) this.releasePending();
    if (this.clock.mayBlock) {
      for (let i = 0; i < available.size; ) {
        const node = available.nodes[i];
        if (this.hasHazard(node)) {
          available.remove(node);
          this.pending.add(node);
          this.version++;
        } else {
          i++;
        }
      }
    }
    while (available.size === 0) {
      if (this.pending.size === 0) throw new Error('no node is ready, so the graph was changed while it was scheduled');
      this.waitUntil(this.cycle + 1);
      this.releasePending();
    }
  }

  /** Lets cycles pass until the node has its operands and no hazard. */
  waitFor(node: SUnit): void {
    if (this.readyCycles[node] > this.cycle) this.waitUntil(this.readyCycles[node]);
    while (this.hasHazard(node)) this.waitUntil(this.cycle + 1);
    this.releasePending();
  }

  /** Accounts for the node's micro-ops, resources and latency, and moves the clock on. */
  issue(node: SUnit): void {
    const { clock } = this;
    const { cycle } = clock;
    const { bufferSize, traits } = this.workload;
    const ready = Math.max(this.readyCycles[node], cycle);
    this.previous = node;
    this.placed.push(node);
    this.readyCycles[node] = ready;
    this.expectedLatency = Math.max(this.expectedLatency, this.opposite.ahead[node]);
    this.awaitedUntil = Math.max(this.awaitedUntil, cycle + this.ahead[node]);
    this.countWork(node);
    // A buffer lets an instruction issue ahead of its operands, unless it uses a resource that has none.
    const stalls = bufferSize === 1 || (bufferSize > 1 && traits[node] & USES_UNBUFFERED);
    clock.issue(this.graph.instrs[node], (traits[node] & USES_RESERVED) !== 0, stalls ? ready : cycle, this.idleUntil);
    if (clock.cycle > cycle || clock.hasHazards) this.mayReleasePending = true;
    this.version++;
  }

  private countWork(node: SUnit): void {
    const { workload, executed } = this;
    const instr = this.graph.instrs[node];
    executed[0] += instr.microOps * workload.ticksPerUse[0];
    if (executed[0] - executed[this.busiest] >= workload.ticksPerCycle) this.busiest = 0;
    const uses = resourceUses(instr);
    for (let i = 0; i < uses.length; i++) {
      const { resource } = uses[i];
      executed[resource] += workload.ticksOf(uses[i]);
      if (executed[resource] > executed[this.busiest]) this.busiest = resource;
    }
    this.findBottleneck();
  }

  private findBottleneck(): void {
    const { executed } = this;
    const { total, resourceCount } = this.workload;
    let most = total[0] - executed[0];
    this.bottleneck = 0;
    for (let resource = 1; resource < resourceCount; resource++) {
      if (total[resource] - executed[resource] <= most) continue;
      most = total[resource] - executed[resource];
      this.bottleneck = resource;
    }
  }

  /** A processor without a buffer can do nothing until some node has its operands. */
  private get idleUntil(): number {
    return this.workload.bufferSize === 0 && this.earliestReady !== NO_CYCLE ? this.earliestReady : 0;
  }

  private waitUntil(cycle: number): void {
    this.clock.waitUntil(Math.max(cycle, this.idleUntil));
    this.version++;
    this.mayReleasePending = true;
  }

  private releasePending(): void {
    const { available, pending } = this;
    if (available.size === 0) this.earliestReady = NO_CYCLE;
    for (let i = 0; i < pending.size; ) {
      const node = pending.nodes[i];
      this.earliestReady = Math.min(this.earliestReady, this.readyCycles[node]);
      if (available.size >= QUEUE_LIMIT) break;
      if (this.canIssue(node)) {
        pending.remove(node);
        available.add(node);
        this.version++;
      } else {
        i++;
      }
    }
    this.mayReleasePending = false;
  }

  private canIssue(node: SUnit): boolean {
    const waitsForOperands = this.workload.bufferSize === 0 && this.readyCycles[node] > this.cycle;
    return !waitsForOperands && !this.hasHazard(node);
  }

  private hasHazard(node: SUnit): boolean {
    return this.clock.blocks(this.graph.instrs[node], (this.workload.traits[node] & USES_RESERVED) !== 0);
  }

  private noteQueue({ nodes, size }: ReadyQueue): void {
    for (let i = 0; i < size; i++) this.noteAhead(nodes[i]);
  }

  private noteAhead(node: SUnit): void {
    const ahead = this.ahead[node];
    if (ahead > this.longestAhead) this.longestCount = 0;
    if (ahead < this.longestAhead) return;
    this.longestAhead = ahead;
    this.longestCount++;
  }
}

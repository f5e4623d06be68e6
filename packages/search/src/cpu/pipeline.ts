// The `timeline` of @ms/scheduler in a form that can follow millions of moves. A test holds the two together.
import type { RegionGraph } from '@ms/scheduler';
import type { Clock, TimeModel } from '../region/clock.js';
import { type Lists, packLists } from '../region/problem.js';

/** A wait is a node and a latency. A use is a resource's first unit, its units, and when it is acquired and released. */
const WAIT_FIELDS = 2;
const USE_FIELDS = 4;

/** A node whose result takes longer than this many cycles is moved more often. */
const SLOW = 2;

interface Pipeline {
  readonly size: number;
  readonly issueWidth: number;
  readonly units: number;
  /** These three end with the region's exit. */
  readonly microOps: Int32Array;
  readonly waits: Lists;
  readonly uses: Lists;
  /** By node: when its result is written, if it may not be written before an earlier node's; otherwise 0. */
  readonly writeBack: Int32Array;
  /** No node delays another that issues more cycles later than this. */
  readonly reach: number;
}

class PipelineClock implements Clock {
  length = 0;
  /** By position: when its node issues, and the micro-ops of that cycle so far. */
  private readonly cycles: Int32Array;
  private readonly issued: Int32Array;
  private readonly acceptedCycles: Int32Array;
  private readonly acceptedIssued: Int32Array;
  private readonly unitFree: Int32Array;
  /** When the latest result so far is written. */
  private written = 0;
  private trialStart = 0;
  private trialEnd = 0;
  private shift = 0;

  constructor(
    private readonly pipeline: Pipeline,
    private readonly order: Int32Array,
    private readonly position: Int32Array,
  ) {
    [this.cycles, this.issued, this.acceptedCycles, this.acceptedIssued] = [0, 1, 2, 3].map(
      () => new Int32Array(pipeline.size + 1),
    );
    this.unitFree = new Int32Array(pipeline.units);
  }

  get steps(): number {
    return this.trialEnd - this.trialStart;
  }

  reset(): void {
    this.attempt(0, this.pipeline.size);
    this.accept();
  }

  stallAt(at: number): number {
    const { acceptedCycles, acceptedIssued } = this;
    if (at === 0) return acceptedCycles[0];
    return acceptedCycles[at] - acceptedCycles[at - 1] - Math.floor(acceptedIssued[at - 1] / this.pipeline.issueWidth);
  }

  attempt(first: number, last: number): number {
    const { cycles, issued, acceptedCycles, acceptedIssued, order } = this;
    const { size, reach } = this.pipeline;
    for (let at = this.trialStart; at < this.trialEnd; at++) {
      cycles[at] = acceptedCycles[at];
      issued[at] = acceptedIssued[at];
    }
    this.unitFree.fill(0);
    this.written = 0;
    let recent = first;
    while (recent > 0 && cycles[recent - 1] + reach >= cycles[first - 1]) recent--;
    for (; recent < first; recent++) this.occupy(order[recent], cycles[recent]);

    let shift = 0;
    // Since then, every node has been as much later as the last.
    let steadyFrom = 0;
    let at = first;
    while (at <= size) {
      this.place(at);
      const change = cycles[at] - acceptedCycles[at];
      if (at <= last || change !== shift)
        steadyFrom = Math.max(cycles[at], at > 0 ? acceptedCycles[at - 1] + change : 0);
      shift = change;
      const isSettled = cycles[at] > steadyFrom + reach && issued[at] === acceptedIssued[at];
      at++;
      if (isSettled) break;
    }
    this.trialStart = first;
    this.trialEnd = at;
    this.shift = shift;
    return acceptedCycles[size] + shift;
  }

  accept(): void {
    const { cycles, acceptedCycles, shift, trialStart, trialEnd } = this;
    for (let at = trialStart; at < trialEnd; at++) {
      acceptedCycles[at] = cycles[at];
      this.acceptedIssued[at] = this.issued[at];
    }
    for (let at = trialEnd; at < cycles.length && shift !== 0; at++) acceptedCycles[at] = cycles[at] += shift;
    this.trialStart = trialEnd;
    this.length = cycles[this.pipeline.size];
  }

  private place(at: number): void {
    const { cycles, position } = this;
    const { size, issueWidth, microOps, waits, uses, writeBack } = this.pipeline;
    const node = at === size ? size : this.order[at];
    let cycle = at > 0 ? cycles[at - 1] : 0;
    let issued = at > 0 ? this.issued[at - 1] : 0;
    if (issued > 0 && issued + microOps[node] > issueWidth) {
      cycle += Math.ceil(issued / issueWidth);
      issued = 0;
    }
    let ready = writeBack[node] > 0 ? Math.max(cycle, this.written - writeBack[node]) : cycle;
    for (let i = waits.start[node]; i < waits.start[node + 1]; i += WAIT_FIELDS) {
      ready = Math.max(ready, cycles[position[waits.items[i]]] + waits.items[i + 1]);
    }
    for (let i = uses.start[node]; i < uses.start[node + 1]; i += USE_FIELDS) {
      ready = Math.max(ready, this.unitFree[this.soonestUnit(i)] - uses.items[i + 2]);
    }
    cycles[at] = ready;
    this.issued[at] = Math.max(0, issued - (ready - cycle) * issueWidth) + microOps[node];
    this.occupy(node, ready);
  }

  private occupy(node: number, cycle: number): void {
    const { start, items } = this.pipeline.uses;
    this.written = Math.max(this.written, cycle + this.pipeline.writeBack[node]);
    for (let i = start[node]; i < start[node + 1]; i += USE_FIELDS)
      this.unitFree[this.soonestUnit(i)] = cycle + items[i + 3];
  }

  private soonestUnit(use: number): number {
    const { items } = this.pipeline.uses;
    let soonest = items[use];
    for (let unit = soonest + 1; unit < items[use] + items[use + 1]; unit++) {
      if (this.unitFree[unit] < this.unitFree[soonest]) soonest = unit;
    }
    return soonest;
  }
}

/** `writesInOrder` adds a rule of in-order cores that the timeline lacks: no result is written before an earlier one. */
export function cpuTimeModel({ dag, instrs, code }: RegionGraph, writesInOrder: boolean): TimeModel {
  const { issueWidth, resources } = code.target.model;
  const firstUnits = [0];
  for (const { units } of resources) firstUnits.push(firstUnits[firstUnits.length - 1] + units);
  const nodes = [...instrs, undefined];
  const waits = nodes.map((_, node) =>
    dag
      .preds(node)
      .flatMap((edge) => (dag.isWeak(edge) || dag.latency(edge) === 0 ? [] : [dag.from(edge), dag.latency(edge)])),
  );
  const uses = nodes.map((instr) =>
    (instr?.schedClass?.resources ?? []).flatMap(({ resource, acquireAt, releaseAt }) => [
      firstUnits[resource],
      resources[resource].units,
      acquireAt,
      releaseAt,
    ]),
  );
  const longest = (lists: number[][], fields: number): number =>
    lists.flat().reduce((most, item, i) => (i % fields === fields - 1 ? Math.max(most, item) : most), 0);
  const writeBack = Int32Array.from(nodes, (instr) =>
    writesInOrder && instr?.desc.numDefs && !instr.isTransient ? instr.latency : 0,
  );
  const pipeline: Pipeline = {
    writeBack,
    size: instrs.length,
    issueWidth,
    units: firstUnits[resources.length],
    microOps: Int32Array.from(nodes, (instr) => instr?.microOps ?? issueWidth),
    waits: packLists(waits),
    uses: packLists(uses),
    reach: Math.max(longest(waits, WAIT_FIELDS), longest(uses, USE_FIELDS), longest([[...writeBack]], 1)),
  };
  return {
    clockFor: (order, position) => new PipelineClock(pipeline, order, position),
    tick: 1 / Math.min(2, issueWidth),
    causes: pipeline.waits,
    fields: WAIT_FIELDS,
    // No two share a kind, as a CPU has no clauses.
    kinds: Int32Array.from(instrs, ({ latency }, node) => (latency > SLOW ? node + 1 : 0)),
  };
}

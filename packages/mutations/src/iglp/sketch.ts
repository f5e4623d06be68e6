import type { SUnit } from '@ms/dag';
import type { RegionGraph } from '@ms/scheduler';
import { addAll, type Bits, emptyBits, flip, has, pushDifference } from './bits.js';

/**
 * A region's graph with trial edges on top, which leave the graph itself alone. It keeps the transitive closure, so a
 * reachability question is one bit test. That is what keeps hundreds of groups affordable.
 */
export class Sketch {
  /** The trial edges, oldest first, as pairs of nodes. */
  readonly trials: SUnit[] = [];
  private readonly above: Bits[];
  private readonly below: Bits[];
  /** For each trial edge since the first `mark`, the pairs of nodes that it newly joined. */
  private joined: SUnit[][] | undefined;

  constructor(readonly graph: RegionGraph) {
    const { dag } = graph;
    this.above = dag.items.map(() => emptyBits(dag.size));
    this.below = dag.items.map(() => emptyBits(dag.size));
    const order = dag.topologicalOrder();
    for (const node of order) for (const edge of dag.preds(node)) absorb(this.above, node, dag.from(edge));
    for (const node of order.reverse()) for (const edge of dag.succs(node)) absorb(this.below, node, dag.to(edge));
  }

  reaches(from: SUnit, to: SUnit): boolean {
    return has(this.below[from], to);
  }

  ancestors(node: SUnit): Bits {
    return this.above[node];
  }

  /** The far end of each edge out of a node: the graph's first, then the trial ones. */
  succs(node: SUnit): SUnit[] {
    const { dag } = this.graph;
    return this.withTrials(node, 0, dag.succs(node).map(dag.to, dag));
  }

  preds(node: SUnit): SUnit[] {
    const { dag } = this.graph;
    return this.withTrials(node, 1, dag.preds(node).map(dag.from, dag));
  }

  /** Puts `from` before `to`, or returns false if they are bound to the opposite order. */
  order(from: SUnit, to: SUnit): boolean {
    if (this.reaches(to, from)) return false;
    if (this.reaches(from, to)) return true;
    const { above, below } = this;
    const sources = pushDifference([from], above[from], above[to]);
    const sinks = pushDifference([to], below[to], below[from]);
    this.joined?.push(
      sources.flatMap((source) => pushDifference([to], below[to], below[source]).flatMap((sink) => [source, sink])),
    );
    for (const source of sources) absorb(below, source, to);
    for (const sink of sinks) absorb(above, sink, from);
    this.trials.push(from, to);
    return true;
  }

  /** A state that `rewind` can return to. */
  mark(): number {
    this.joined ??= [];
    return this.trials.length;
  }

  rewind(mark: number): void {
    for (; this.trials.length > mark; this.trials.length -= 2) {
      const pairs = this.joined?.pop() ?? [];
      for (let i = 0; i < pairs.length; i += 2) {
        flip(this.below[pairs[i]], pairs[i + 1]);
        flip(this.above[pairs[i + 1]], pairs[i]);
      }
    }
  }

  private withTrials(node: SUnit, end: 0 | 1, neighbours: SUnit[]): SUnit[] {
    const { trials } = this;
    for (let at = trials.indexOf(node); at >= 0; at = trials.indexOf(node, at + 1)) {
      if ((at & 1) === end) neighbours.push(trials[at ^ 1]);
    }
    return neighbours;
  }
}

/** Extends the row of `node` by a neighbour and all that lies beyond it. */
function absorb(rows: Bits[], node: SUnit, neighbour: SUnit): void {
  if (has(rows[node], neighbour)) return;
  addAll(rows[node], rows[neighbour]);
  flip(rows[node], neighbour);
}

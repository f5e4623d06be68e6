import { type Edge, EdgeKind, type SUnit } from './edge.js';
import { TopologicalOrder } from './topological-order.js';

// An edge is five consecutive integers. The tag holds its label above its kind.
const FIELDS = 5;
const FROM = 0;
const TO = 1;
const LATENCY = 2;
const TAG = 3;
/** The edge added before this one out of the same node, or -1. */
const SIBLING = 4;
const KIND_BITS = 3;
const KIND_MASK = 7;

/**
 * A dependence graph over a fixed list of items. It never holds a cycle. Each node lists its edges in the order of
 * insertion, which schedulers that break ties by arrival depend on.
 */
export class Dag<Item> {
  /** The number of nodes. */
  readonly size: number;
  private fields: Int32Array;
  private nextEdge = 0;
  /** Absent until asked for: a builder adds millions of edges without looking, and then each list is made at its size. */
  private lists: { readonly preds: Edge[][]; readonly succs: Edge[][] } | undefined = undefined;
  /** By node: the latest edge out of it, or -1. With the siblings, it stands in for the lists until they exist. */
  private readonly latestOut: Int32Array;
  /** Absent until a search needs it, or an edge goes against index order. */
  private order: TopologicalOrder | undefined = undefined;
  private depths: Int32Array | undefined = undefined;
  private heights: Int32Array | undefined = undefined;
  /** `linkMarks[to] === linkMark` says that an edge joins `linkSource` to `to`, so most edges need no search for a twin. */
  private readonly linkMarks: Int32Array;
  private linkMark = 0;
  private linkSource: SUnit = -1;
  private readonly weak: Edge[] = [];
  private readonly origins: { name: string; first: Edge; end: Edge }[] = [];

  constructor(readonly items: readonly Item[]) {
    this.size = items.length;
    this.fields = new Int32Array((this.size * 4 + 1) * FIELDS);
    this.linkMarks = new Int32Array(this.size);
    this.latestOut = new Int32Array(this.size).fill(-1);
  }

  /** How many edges were ever added. A removed edge keeps its id and can still be read. */
  get edgeCount(): number {
    return this.nextEdge;
  }

  /** The weak and cluster edges: a live list. */
  get weakEdges(): readonly Edge[] {
    return this.weak;
  }

  /** The edges into a node: a live list, so copy it before adding or removing edges while iterating. */
  preds(node: SUnit): readonly Edge[] {
    return (this.lists ?? this.makeLists()).preds[node];
  }

  /** The edges out of a node; a live list, like `preds`. */
  succs(node: SUnit): readonly Edge[] {
    return (this.lists ?? this.makeLists()).succs[node];
  }

  from(edge: Edge): SUnit {
    return this.fields[edge * FIELDS + FROM];
  }

  to(edge: Edge): SUnit {
    return this.fields[edge * FIELDS + TO];
  }

  /** In cycles. */
  latency(edge: Edge): number {
    return this.fields[edge * FIELDS + LATENCY];
  }

  kind(edge: Edge): EdgeKind {
    return (this.fields[edge * FIELDS + TAG] & KIND_MASK) as EdgeKind;
  }

  /** The integer given with the edge, such as a register; 0 by default. */
  label(edge: Edge): number {
    return this.fields[edge * FIELDS + TAG] >> KIND_BITS;
  }

  /** Whether a schedule may break the edge. */
  isWeak(edge: Edge): boolean {
    return this.kind(edge) >= EdgeKind.weak;
  }

  /**
   * Adds an edge, or returns false if it would close a cycle. An artificial edge between nodes that are already joined
   * adds nothing; otherwise this is `connect`.
   */
  addEdge(from: SUnit, to: SUnit, kind: EdgeKind = EdgeKind.artificial, latency = 0, label = 0): boolean {
    if (!this.admit(from, to)) return false;
    if (kind !== EdgeKind.artificial || !this.hasEdge(from, to)) this.insert(from, to, kind, latency, label);
    return true;
  }

  /**
   * Adds an edge that must hold, and throws if it would close a cycle. An edge with the same ends, kind and label keeps
   * its place and takes the larger latency. Labels have 28 bits and a sign.
   */
  connect(from: SUnit, to: SUnit, kind: EdgeKind, latency = 0, label = 0): void {
    if (!this.admit(from, to)) throw new RangeError(`@ms/dag: an edge from node ${from} to ${to} would close a cycle`);
    this.insert(from, to, kind, latency, label);
  }

  removeEdge(edge: Edge): void {
    const preds = this.preds(this.to(edge)) as Edge[];
    const succs = this.succs(this.from(edge)) as Edge[];
    const index = preds.indexOf(edge);
    if (index < 0) return;
    preds.splice(index, 1);
    succs.splice(succs.indexOf(edge), 1);
    if (this.isWeak(edge)) this.weak.splice(this.weak.indexOf(edge), 1);
    this.linkSource = -1;
    this.depths = this.heights = undefined;
  }

  setLatency(edge: Edge, latency: number): void {
    this.fields[edge * FIELDS + LATENCY] = latency;
    this.depths = this.heights = undefined;
  }

  /** Exchanges an edge with the first of those into the same node. */
  swapToFront(edge: Edge): void {
    const preds = this.preds(this.to(edge)) as Edge[];
    const index = preds.indexOf(edge);
    if (index <= 0) return;
    preds[index] = preds[0];
    preds[0] = edge;
  }

  /** Whether an edge of any kind leads directly from one node to the other. */
  hasEdge(from: SUnit, to: SUnit): boolean {
    if (this.linkSource !== from) {
      this.linkSource = from;
      const mark = ++this.linkMark;
      if (this.lists === undefined) {
        for (let edge = this.latestOut[from]; edge >= 0; edge = this.sibling(edge))
          this.linkMarks[this.to(edge)] = mark;
      } else {
        const succs = this.lists.succs[from];
        for (let i = 0; i < succs.length; i++) this.linkMarks[this.to(succs[i])] = mark;
      }
    }
    return this.linkMarks[to] === this.linkMark;
  }

  /** Whether a path of one or more edges, weak ones included, leads from one node to the other. */
  reaches(from: SUnit, to: SUnit): boolean {
    return this.topological().reaches(from, to);
  }

  /** Every node, each after its predecessors. It is index order for as long as the edges allow that. */
  topologicalOrder(): SUnit[] {
    return Array.from(this.topological().nodes);
  }

  /** The longest sum of latencies on a path into the node. */
  depth(node: SUnit): number {
    this.depths ??= this.longestPaths(true);
    return this.depths[node];
  }

  /** The longest sum of latencies on a path out of the node. */
  height(node: SUnit): number {
    this.heights ??= this.longestPaths(false);
    return this.heights[node];
  }

  /** A graph with the same items, and the same edges under the same ids, that can change on its own. */
  copy(): Dag<Item> {
    const copy = new Dag(this.items);
    copy.fields = new Int32Array(this.fields.length);
    copy.fields.set(this.fields.subarray(0, this.nextEdge * FIELDS));
    copy.nextEdge = this.nextEdge;
    copy.latestOut.set(this.latestOut);
    const copied = (lists: Edge[][]): Edge[][] => lists.map((edges) => edges.slice());
    copy.lists = this.lists && { preds: copied(this.lists.preds), succs: copied(this.lists.succs) };
    copy.order = this.order?.copyFor(copy);
    for (const edge of this.weak) copy.weak.push(edge);
    for (const origin of this.origins) copy.origins.push(origin);
    return copy;
  }

  /** Runs `change`, and records `name` as the origin of the edges that it adds. */
  attribute(name: string, change: () => void): void {
    const first = this.nextEdge;
    change();
    if (this.nextEdge > first) this.origins.push({ name, first, end: this.nextEdge });
  }

  /** The name under which `attribute` added the edge, if it did. */
  origin(edge: Edge): string | undefined {
    return this.origins.find(({ first, end }) => first <= edge && edge < end)?.name;
  }

  private sibling(edge: Edge): Edge {
    return this.fields[edge * FIELDS + SIBLING];
  }

  private makeLists(): { preds: Edge[][]; succs: Edge[][] } {
    this.lists = { preds: this.listsBy(TO), succs: this.listsBy(FROM) };
    return this.lists;
  }

  private listsBy(end: typeof FROM | typeof TO): Edge[][] {
    const { fields, size, nextEdge } = this;
    const counts = new Int32Array(size);
    for (let edge = 0; edge < nextEdge; edge++) counts[fields[edge * FIELDS + end]]++;
    const lists: Edge[][] = [];
    for (let node = 0; node < size; node++) lists.push(new Array<Edge>(counts[node]));
    for (let edge = nextEdge - 1; edge >= 0; edge--) {
      const node = fields[edge * FIELDS + end];
      lists[node][--counts[node]] = edge;
    }
    return lists;
  }

  private topological(): TopologicalOrder {
    this.order ??= new TopologicalOrder(this, this.size);
    return this.order;
  }

  private admit(from: SUnit, to: SUnit): boolean {
    if (!(from >>> 0 === from && to >>> 0 === to && from < this.size && to < this.size)) {
      throw new RangeError(`@ms/dag: an edge from ${from} to ${to} does not join two of the ${this.size} nodes`);
    }
    return (this.order === undefined && from < to) || this.topological().admit(from, to);
  }

  /** The edge with these ends and this tag, or -1. */
  private find(from: SUnit, to: SUnit, tag: number): Edge {
    const isSame = (edge: Edge): boolean =>
      this.to(edge) === to && this.from(edge) === from && this.fields[edge * FIELDS + TAG] === tag;
    if (this.lists !== undefined) {
      const preds = this.lists.preds[to];
      const succs = this.lists.succs[from];
      return (preds.length < succs.length ? preds : succs).findLast(isSame) ?? -1;
    }
    let edge = this.latestOut[from];
    while (edge >= 0 && !isSame(edge)) edge = this.sibling(edge);
    return edge;
  }

  private insert(from: SUnit, to: SUnit, kind: EdgeKind, latency: number, label: number): void {
    const tag = (label << KIND_BITS) | kind;
    const twin = this.hasEdge(from, to) ? this.find(from, to, tag) : -1;
    if (twin >= 0) {
      if (latency > this.latency(twin)) this.setLatency(twin, latency);
      return;
    }
    const edge = this.nextEdge++;
    const at = edge * FIELDS;
    if (at === this.fields.length) {
      // Pages that are never written cost nothing, so growing fast saves copying for free.
      const grown = new Int32Array(at * 4);
      grown.set(this.fields);
      this.fields = grown;
    }
    const { fields, lists } = this;
    fields[at + FROM] = from;
    fields[at + TO] = to;
    fields[at + LATENCY] = latency;
    fields[at + TAG] = tag;
    fields[at + SIBLING] = this.latestOut[from];
    this.latestOut[from] = edge;
    lists?.preds[to].push(edge);
    lists?.succs[from].push(edge);
    if (kind >= EdgeKind.weak) this.weak.push(edge);
    this.linkMarks[to] = this.linkMark;
    this.depths = this.heights = undefined;
  }

  /** Goes by successors either way, since a node's tend to lie together in memory. */
  private longestPaths(inward: boolean): Int32Array {
    const { fields, size } = this;
    const lengths = new Int32Array(size);
    const nodes = this.order?.nodes;
    for (let step = 0; step < size; step++) {
      const rank = inward ? step : size - 1 - step;
      const node = nodes === undefined ? rank : nodes[rank];
      const edges = this.succs(node);
      for (let i = 0; i < edges.length; i++) {
        const at = edges[i] * FIELDS;
        const next = fields[at + TO];
        if (inward) lengths[next] = Math.max(lengths[next], lengths[node] + fields[at + LATENCY]);
        else lengths[node] = Math.max(lengths[node], lengths[next] + fields[at + LATENCY]);
      }
    }
    return lengths;
  }
}

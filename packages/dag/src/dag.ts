import { type Edge, EdgeKind, type SUnit } from './edge.js';
import { TopologicalOrder } from './topological-order.js';

/** The integers of an edge, stored in pairs that are read together. A link holds an edge plus one, so that 0 ends a list. */
enum EdgeField {
  from,
  nextPred,
  to,
  nextSucc,
  latency,
  /** Its label above its kind. */
  tag,
  size,
}

/** The integers of one node. */
enum NodeField {
  firstPred,
  lastPred,
  predCount,
  firstSucc,
  lastSucc,
  succCount,
  depth,
  height,
  /** Equals `linkMark` if an edge joins `linkSource` to the node, so that most edges need no search for a twin. */
  linkMark,
  size,
}

/** Where the fields of one of a node's two lists start. */
type Side = NodeField.firstPred | NodeField.firstSucc;

const LAST = 1;
const COUNT = 2;
const KIND_BITS = 3;
const KIND_MASK = 7;
const NO_EDGES = new Int32Array(0);

/** In cycles, for an edge and for a path. It leaves a scheduler room to add a clock to it in 32 bits. */
const MAX_LATENCY = 1_000_000_000;

function checkLatency(latency: number): void {
  if ((latency | 0) === latency && latency <= MAX_LATENCY && latency >= -MAX_LATENCY) return;
  throw new RangeError(`@ms/dag: a latency must be a whole number of cycles up to ${MAX_LATENCY}, not ${latency}`);
}

function linkOf(side: Side): EdgeField {
  return side === NodeField.firstPred ? EdgeField.nextPred : EdgeField.nextSucc;
}

/**
 * A dependence graph over a fixed list of items. It never holds a cycle. Each node lists its edges in the order of
 * insertion, which schedulers that break ties by arrival depend on.
 */
export class Dag<Item> {
  /** The number of nodes. */
  readonly size: number;
  /** Assigned twice from the start, so that no compiled code takes it for a constant. */
  private edges = NO_EDGES;
  /** In edges. */
  private capacity = 0;
  private readonly nodes: Int32Array;
  private nextEdge = 0;
  private removed = 0;
  /** The arrays that `preds` and `succs` have given out, by the place of the list in `nodes`. */
  private arrays: Map<number, Edge[]> | undefined = undefined;
  /** Absent until a search needs it, or an edge goes against index order. */
  private order: TopologicalOrder | undefined = undefined;
  private earlierLatencies: Map<Edge, number> | undefined = undefined;
  private hasPaths = false;
  private linkMark = 0;
  private linkSource: SUnit = -1;
  private readonly weak: Edge[] = [];
  private readonly origins: { name: string; first: Edge; end: Edge }[] = [];

  constructor(readonly items: readonly Item[]) {
    this.size = items.length;
    this.reserve(this.size * 3 + 1);
    this.nodes = new Int32Array(this.size * NodeField.size);
  }

  /** How many edges were ever added. A removed edge keeps its id and can still be read. */
  get edgeCount(): number {
    return this.nextEdge;
  }

  /** How many of those have been removed. */
  get removedCount(): number {
    return this.removed;
  }

  /** The weak and cluster edges: a live list. */
  get weakEdges(): readonly Edge[] {
    return this.weak;
  }

  /** The edges into a node: a live list, so copy it before adding or removing edges while iterating. */
  preds(node: SUnit): readonly Edge[] {
    return this.arrayOf(node, NodeField.firstPred);
  }

  /** The edges out of a node; a live list, like `preds`. */
  succs(node: SUnit): readonly Edge[] {
    return this.arrayOf(node, NodeField.firstSucc);
  }

  /** The first of `preds`, or -1. With `nextPred`, it walks them without making an array. */
  firstPred(node: SUnit): Edge {
    return this.nodes[node * NodeField.size + NodeField.firstPred] - 1;
  }

  nextPred(edge: Edge): Edge {
    return this.read(edge, EdgeField.nextPred) - 1;
  }

  firstSucc(node: SUnit): Edge {
    return this.nodes[node * NodeField.size + NodeField.firstSucc] - 1;
  }

  nextSucc(edge: Edge): Edge {
    return this.read(edge, EdgeField.nextSucc) - 1;
  }

  predCount(node: SUnit): number {
    return this.nodes[node * NodeField.size + NodeField.predCount];
  }

  succCount(node: SUnit): number {
    return this.nodes[node * NodeField.size + NodeField.succCount];
  }

  from(edge: Edge): SUnit {
    return this.read(edge, EdgeField.from);
  }

  to(edge: Edge): SUnit {
    return this.read(edge, EdgeField.to);
  }

  /** In cycles. */
  latency(edge: Edge): number {
    return this.read(edge, EdgeField.latency);
  }

  /** The latency for depths and for scheduling from the bottom. It is `latency` unless that was set by `setLatencyAhead`. */
  latencyBack(edge: Edge): number {
    return this.earlierLatencies?.get(edge) ?? this.latency(edge);
  }

  kind(edge: Edge): EdgeKind {
    return this.read(edge, EdgeField.tag) & KIND_MASK;
  }

  /** The integer given with the edge, such as a register; 0 by default. */
  label(edge: Edge): number {
    return this.read(edge, EdgeField.tag) >> KIND_BITS;
  }

  /** Whether a schedule may break the edge. */
  isWeak(edge: Edge): boolean {
    return this.kind(edge) >= EdgeKind.weak;
  }

  /**
   * Adds an edge, or returns false if it would close a cycle. An artificial edge adds nothing where a binding one of at
   * least its latency joins the nodes; otherwise this is `connect`.
   */
  addEdge(from: SUnit, to: SUnit, kind: EdgeKind = EdgeKind.artificial, latency = 0, label = 0): boolean {
    checkLatency(latency);
    if (!this.admit(from, to)) return false;
    if (kind !== EdgeKind.artificial || !this.binds(from, to, latency)) this.insert(from, to, kind, latency, label);
    return true;
  }

  /** Like `addEdge(from, to)`, but as in LLVM it adds nothing where any edge joins the nodes, even a weak one. */
  addEdgeIfAbsent(from: SUnit, to: SUnit): boolean {
    if (!this.admit(from, to)) return false;
    if (!this.hasEdge(from, to)) this.insert(from, to, EdgeKind.artificial, 0, 0);
    return true;
  }

  /**
   * Adds an edge that must hold, and throws if it would close a cycle. An edge with the same ends, kind and label keeps
   * its place and takes the larger latency. Labels have 28 bits and a sign.
   */
  connect(from: SUnit, to: SUnit, kind: EdgeKind, latency = 0, label = 0): void {
    checkLatency(latency);
    if (!this.admit(from, to)) throw new RangeError(`@ms/dag: an edge from node ${from} to ${to} would close a cycle`);
    this.insert(from, to, kind, latency, label);
  }

  removeEdge(edge: Edge): void {
    if (!this.unlink(this.to(edge), NodeField.firstPred, edge)) return;
    this.unlink(this.from(edge), NodeField.firstSucc, edge);
    if (this.isWeak(edge)) this.weak.splice(this.weak.indexOf(edge), 1);
    this.removed++;
    this.linkSource = -1;
    this.hasPaths = false;
  }

  setLatency(edge: Edge, latency: number): void {
    checkLatency(latency);
    this.write(edge, EdgeField.latency, latency);
    this.hasPaths = false;
  }

  /** Sets the latency for heights and for scheduling from the top alone. */
  setLatencyAhead(edge: Edge, latency: number): void {
    this.earlierLatencies ??= new Map();
    this.earlierLatencies.set(edge, this.latencyBack(edge));
    this.setLatency(edge, latency);
  }

  /** Exchanges an edge with the first of those into the same node. */
  swapToFront(edge: Edge): void {
    const { nodes } = this;
    const list = this.to(edge) * NodeField.size + NodeField.firstPred;
    const first = nodes[list] - 1;
    let before = first;
    if (first === edge) return;
    while (before >= 0 && this.nextPred(before) !== edge) before = this.nextPred(before);
    if (before < 0) return;
    const second = before === first ? first : this.nextPred(first);
    this.write(first, EdgeField.nextPred, this.nextPred(edge) + 1);
    this.write(edge, EdgeField.nextPred, second + 1);
    if (before !== first) this.write(before, EdgeField.nextPred, first + 1);
    nodes[list] = edge + 1;
    if (nodes[list + LAST] === edge + 1) nodes[list + LAST] = first + 1;
    const array = this.arrays?.get(list);
    if (array === undefined) return;
    array[array.indexOf(edge)] = first;
    array[0] = edge;
  }

  /** Whether an edge of any kind leads directly from one node to the other. */
  hasEdge(from: SUnit, to: SUnit): boolean {
    if (this.linkSource !== from) this.markSuccessors(from);
    return this.nodes[to * NodeField.size + NodeField.linkMark] === this.linkMark;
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
    if (!this.hasPaths) this.findLongestPaths();
    return this.nodes[node * NodeField.size + NodeField.depth];
  }

  /** The longest sum of latencies on a path out of the node. */
  height(node: SUnit): number {
    if (!this.hasPaths) this.findLongestPaths();
    return this.nodes[node * NodeField.size + NodeField.height];
  }

  /** Records `name` as the origin of the edges from `first` on, which is an earlier `edgeCount`. */
  attribute(name: string, first: Edge): void {
    if (this.nextEdge > first) this.origins.push({ name, first, end: this.nextEdge });
  }

  /** The name that `attribute` gave the edge, if any. */
  origin(edge: Edge): string | undefined {
    return this.origins.find(({ first, end }) => first <= edge && edge < end)?.name;
  }

  private arrayOf(node: SUnit, side: Side): Edge[] {
    const list = node * NodeField.size + side;
    this.arrays ??= new Map();
    let array = this.arrays.get(list);
    if (array === undefined) {
      array = [];
      const link = linkOf(side);
      for (let edge = this.nodes[list] - 1; edge >= 0; edge = this.read(edge, link) - 1) {
        array.push(edge);
      }
      this.arrays.set(list, array);
    }
    return array;
  }

  /** `list` is where the list's fields start in `nodes`. */
  private append(list: number, link: EdgeField, edge: Edge): void {
    const { nodes } = this;
    if (nodes[list + COUNT]++ === 0) nodes[list] = edge + 1;
    else this.write(nodes[list + LAST] - 1, link, edge + 1);
    nodes[list + LAST] = edge + 1;
    this.arrays?.get(list)?.push(edge);
  }

  /** Returns whether the edge was in the list. */
  private unlink(node: SUnit, side: Side, edge: Edge): boolean {
    const { nodes } = this;
    const list = node * NodeField.size + side;
    const array = this.arrayOf(node, side);
    const index = array.indexOf(edge);
    if (index < 0) return false;
    const next = this.read(edge, linkOf(side));
    if (index === 0) nodes[list] = next;
    else this.write(array[index - 1], linkOf(side), next);
    array.splice(index, 1);
    nodes[list + LAST] = (array.at(-1) ?? -1) + 1;
    nodes[list + COUNT]--;
    return true;
  }

  private markSuccessors(from: SUnit): void {
    this.linkSource = from;
    this.linkMark++;
    for (let edge = this.firstSucc(from); edge >= 0; edge = this.nextSucc(edge)) {
      this.nodes[this.to(edge) * NodeField.size + NodeField.linkMark] = this.linkMark;
    }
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

  private binds(from: SUnit, to: SUnit, latency: number): boolean {
    if (!this.hasEdge(from, to)) return false;
    return this.succs(from).some((edge) => this.to(edge) === to && !this.isWeak(edge) && this.latency(edge) >= latency);
  }

  /** The edge with these ends and this tag, or -1. */
  private find(from: SUnit, to: SUnit, tag: number): Edge {
    const isByPreds = this.predCount(to) < this.succCount(from);
    let edge = isByPreds ? this.firstPred(to) : this.firstSucc(from);
    for (; edge >= 0; edge = isByPreds ? this.nextPred(edge) : this.nextSucc(edge)) {
      if (this.to(edge) === to && this.from(edge) === from && this.read(edge, EdgeField.tag) === tag) break;
    }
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
    // Pages that are never written cost nothing, so growing fast saves copying for free.
    if (edge === this.capacity) this.reserve(8 * edge);
    this.write(edge, EdgeField.from, from);
    this.write(edge, EdgeField.to, to);
    this.write(edge, EdgeField.latency, latency);
    this.write(edge, EdgeField.tag, tag);
    this.append(to * NodeField.size + NodeField.firstPred, EdgeField.nextPred, edge);
    this.append(from * NodeField.size + NodeField.firstSucc, EdgeField.nextSucc, edge);
    if (kind >= EdgeKind.weak) this.weak.push(edge);
    this.nodes[to * NodeField.size + NodeField.linkMark] = this.linkMark;
    this.hasPaths = false;
  }

  private read(edge: Edge, field: EdgeField): number {
    return this.edges[(field & ~1) * this.capacity + 2 * edge + (field & 1)];
  }

  private write(edge: Edge, field: EdgeField, value: number): void {
    this.edges[(field & ~1) * this.capacity + 2 * edge + (field & 1)] = value;
  }

  private reserve(capacity: number): void {
    const grown = new Int32Array(capacity * EdgeField.size);
    for (let field = 0; field < EdgeField.size && this.capacity > 0; field += 2) {
      grown.set(this.edges.subarray(field * this.capacity, (field + 2) * this.capacity), field * capacity);
    }
    this.edges = grown;
    this.capacity = capacity;
  }

  /** Goes by successors either way, since a node's tend to lie together in memory. */
  private findLongestPaths(): void {
    const { nodes, size } = this;
    const ranked = this.order?.nodes;
    for (let rank = size - 1; rank >= 0; rank--) {
      const node = ranked === undefined ? rank : ranked[rank];
      let height = 0;
      for (let edge = this.firstSucc(node); edge >= 0; edge = this.nextSucc(edge)) {
        height = Math.max(height, nodes[this.to(edge) * NodeField.size + NodeField.height] + this.latency(edge));
      }
      if (height > MAX_LATENCY) throw new RangeError(`@ms/dag: the latencies on a path add up to over ${MAX_LATENCY}`);
      nodes[node * NodeField.size + NodeField.height] = height;
      nodes[node * NodeField.size + NodeField.depth] = 0;
    }
    for (let rank = 0; rank < size; rank++) {
      const node = ranked === undefined ? rank : ranked[rank];
      const depth = nodes[node * NodeField.size + NodeField.depth];
      for (let edge = this.firstSucc(node); edge >= 0; edge = this.nextSucc(edge)) {
        const at = this.to(edge) * NodeField.size + NodeField.depth;
        nodes[at] = Math.max(nodes[at], depth + this.latencyBack(edge));
      }
    }
    this.hasPaths = true;
  }
}

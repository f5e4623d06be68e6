import type { Edge, SUnit } from './edge.js';

interface Adjacency {
  firstPred(node: SUnit): Edge;
  nextPred(edge: Edge): Edge;
  firstSucc(node: SUnit): Edge;
  nextSucc(edge: Edge): Edge;
  from(edge: Edge): SUnit;
  to(edge: Edge): SUnit;
}

/**
 * A topological order that is repaired as edges arrive, after Pearce and Kelly, "A Dynamic Topological Sort Algorithm
 * for Directed Acyclic Graphs" (2006). A path between two nodes stays between their ranks, which bounds every search.
 */
export class TopologicalOrder {
  readonly nodes: Int32Array;
  readonly ranks: Int32Array;
  private readonly visited: Int32Array;
  private visit = 0;

  /** Starts from index order, which every edge of `graph` must follow. */
  constructor(
    private readonly graph: Adjacency,
    size: number,
  ) {
    this.nodes = new Int32Array(size);
    for (let node = 0; node < size; node++) this.nodes[node] = node;
    this.ranks = this.nodes.slice();
    this.visited = new Int32Array(size);
  }

  reaches(from: SUnit, to: SUnit): boolean {
    return this.ranks[from] < this.ranks[to] && this.descendantsBefore(from, to) === undefined;
  }

  /** Makes room for an edge. Returns false, and changes nothing, if it would close a cycle. */
  admit(from: SUnit, to: SUnit): boolean {
    const { ranks, nodes } = this;
    if (ranks[from] < ranks[to]) return true;
    const later = from === to ? undefined : this.descendantsBefore(to, from);
    if (later === undefined) return false;
    const byRank = (a: SUnit, b: SUnit): number => ranks[a] - ranks[b];
    const moved = this.ancestorsAfter(from, to).sort(byRank).concat(later.sort(byRank));
    const freed = moved.map((node) => ranks[node]).sort((a, b) => a - b);
    for (let i = 0; i < moved.length; i++) {
      ranks[moved[i]] = freed[i];
      nodes[freed[i]] = moved[i];
    }
    return true;
  }

  /** `start` and what it reaches among the nodes ranked before `limit`; undefined if it reaches `limit`. */
  private descendantsBefore(start: SUnit, limit: SUnit): SUnit[] | undefined {
    const { graph, ranks, visited } = this;
    const visit = ++this.visit;
    const bound = ranks[limit];
    const found: SUnit[] = [start];
    for (let i = 0; i < found.length; i++) {
      for (let edge = graph.firstSucc(found[i]); edge >= 0; edge = graph.nextSucc(edge)) {
        const next = graph.to(edge);
        if (next === limit) return undefined;
        if (ranks[next] > bound || visited[next] === visit) continue;
        visited[next] = visit;
        found.push(next);
      }
    }
    return found;
  }

  private ancestorsAfter(start: SUnit, limit: SUnit): SUnit[] {
    const { graph, ranks, visited } = this;
    const visit = ++this.visit;
    const bound = ranks[limit];
    const found: SUnit[] = [start];
    for (let i = 0; i < found.length; i++) {
      for (let edge = graph.firstPred(found[i]); edge >= 0; edge = graph.nextPred(edge)) {
        const next = graph.from(edge);
        if (ranks[next] < bound || visited[next] === visit) continue;
        visited[next] = visit;
        found.push(next);
      }
    }
    return found;
  }
}

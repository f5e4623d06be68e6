/** A flow network whose nodes are any values. */
export class Network<Node> {
  private readonly ids = new Map<Node, number>();
  private readonly arcsOf: number[][] = [];
  /** Arc `a ^ 1` is the reverse of arc `a`. */
  private readonly heads: number[] = [];
  private readonly room: number[] = [];

  connect(from: Node, to: Node, capacity: number): void {
    const [tail, head] = [this.idOf(from), this.idOf(to)];
    this.arcsOf[tail].push(this.heads.length);
    this.arcsOf[head].push(this.heads.length + 1);
    this.heads.push(head, tail);
    this.room.push(capacity, 0);
  }

  /** The smallest set of nodes on the source's side of a minimum cut, by shortest augmenting paths. */
  sourceSide(source: Node, sink: Node): Set<Node> {
    const { heads, room } = this;
    const [start, goal] = [this.idOf(source), this.idOf(sink)];
    for (;;) {
      const enteredBy = new Int32Array(this.arcsOf.length).fill(-1);
      const queue = [start];
      const lastArcs: number[] = [];
      for (const node of queue) {
        for (const arc of this.arcsOf[node]) {
          const head = heads[arc];
          if (room[arc] === 0 || head === start || enteredBy[head] >= 0) continue;
          if (head === goal) {
            lastArcs.push(arc);
          } else {
            enteredBy[head] = arc;
            queue.push(head);
          }
        }
      }
      if (lastArcs.length === 0) {
        return new Set([...this.ids].flatMap(([node, id]) => (enteredBy[id] >= 0 ? [node] : [])));
      }
      for (const last of lastArcs) {
        const path: number[] = [];
        for (let arc = last; arc >= 0; arc = enteredBy[heads[arc ^ 1]]) path.push(arc);
        const flow = path.reduce((least, arc) => Math.min(least, room[arc]), Infinity);
        for (const arc of path) {
          room[arc] -= flow;
          room[arc ^ 1] += flow;
        }
      }
    }
  }

  private idOf(node: Node): number {
    if (!this.ids.has(node)) this.ids.set(node, this.arcsOf.push([]) - 1);
    return this.ids.get(node) as number;
  }
}

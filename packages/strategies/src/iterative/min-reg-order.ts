import { EdgeKind, type SUnit } from '@ms/dag';
import type { RegionGraph } from '@ms/scheduler';
import { Frontier, takeBest } from '../orders/edges.js';

/**
 * Top-down and depth first: it follows whatever the latest node set free. When that is nothing, it turns to the other
 * inputs of that node's users, so that values are consumed soon after they are made.
 */
export function minRegOrder(graph: RegionGraph): SUnit[] {
  const { dag } = graph;
  const preds = dag.items.map((_, node) => [...new Set(dag.preds(node).map(dag.from, dag))]);
  const predsLeft = Int32Array.from(preds, ({ length }) => length);
  const isPlaced = new Uint8Array(dag.size);
  /** The latest step that set the node free, or found that it needs it. */
  const urgency = new Int32Array(dag.size);
  const neededAt = new Int32Array(dag.size).fill(-1);

  /** The edges out of an unplaced node whose targets wait for it alone. */
  const completes = (node: SUnit): number =>
    dag.succs(node).reduce((count, edge) => count + Number(predsLeft[dag.to(edge)] === 1), 0);
  const compare = (a: SUnit, b: SUnit): number => {
    if (urgency[a] !== urgency[b]) return urgency[b] - urgency[a];
    const gain = completes(a) - completes(b);
    return dag.succs(a).length - dag.succs(b).length - gain || -gain || a - b;
  };
  const urgeInputsOfUsers = (node: SUnit, step: number): void => {
    const needed = dag
      .succs(node)
      .filter((edge) => dag.kind(edge) === EdgeKind.data && dag.to(edge) !== graph.exit)
      .map(dag.to, dag);
    for (const waiting of needed) {
      for (const pred of preds[waiting]) {
        if (isPlaced[pred] || neededAt[pred] === step) continue;
        neededAt[pred] = urgency[pred] = step;
        needed.push(pred);
      }
    }
  };

  const frontier = new Frontier(graph, 'topdown');
  const ready = [...frontier.roots];
  const order: SUnit[] = [];
  for (let step = 0; ready.length > 0; step++) {
    const node = takeBest(ready, compare);
    const isDeadEnd = completes(node) === 0;
    order.push(node);
    isPlaced[node] = 1;
    for (const succ of new Set(dag.succs(node).map(dag.to, dag))) predsLeft[succ]--;
    for (const freed of frontier.place(node)) {
      urgency[freed] = step;
      ready.push(freed);
    }
    if (isDeadEnd) urgeInputsOfUsers(node, step);
  }
  return order;
}

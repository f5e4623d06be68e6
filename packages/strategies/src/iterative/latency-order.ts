import type { SUnit } from '@ms/dag';
import type { RegionGraph } from '@ms/scheduler';
import { Frontier, takeBest } from '../orders/edges.js';
import { compareTiming, registerNeed } from '../orders/register-need.js';

/** Depths or heights within this many cycles count as equal, which leaves the choice to register need. */
const WINDOW = 6;

function beyondWindow(difference: number): number {
  return Math.abs(difference) > WINDOW ? difference : 0;
}

/** Bottom-up along the critical path, with register reduction among nodes that are about equally critical. */
export function latencyOrder(graph: RegionGraph): SUnit[] {
  const { dag } = graph;
  const { operands, users, rank } = registerNeed(graph);
  const highestUser = users.map((nodes) => nodes.reduce((max, user) => Math.max(max, dag.height(user)), 0));
  const compare = (a: SUnit, b: SUnit): number =>
    beyondWindow(dag.depth(b) - dag.depth(a)) ||
    beyondWindow(dag.height(a) - dag.height(b)) ||
    rank[a] - rank[b] ||
    highestUser[b] - highestUser[a] ||
    operands[a].length - operands[b].length ||
    compareTiming(graph, a, b);

  const frontier = new Frontier(graph, 'bottomup');
  const available = [...frontier.roots];
  /** Free, but not looked at until the clock next moves; oldest first. */
  let pending = frontier.place(graph.exit);
  let cycle = 0;
  const advanceTo = (next: number): void => {
    if (next <= cycle) return;
    cycle = next;
    for (let i = pending.length - 1; i >= 0; i--) if (dag.height(pending[i]) <= cycle) available.push(pending[i]);
    pending = pending.filter((node) => dag.height(node) > cycle);
  };

  const order: SUnit[] = [];
  while (available.length + pending.length > 0) {
    if (available.length === 0) {
      const earliest = pending.reduce((min, node) => Math.min(min, dag.height(node)), Infinity);
      advanceTo(Math.max(cycle + 1, earliest));
    }
    const node = takeBest(available, compare);
    advanceTo(dag.height(node));
    order.push(node);
    for (const freed of frontier.place(node)) pending.push(freed);
  }
  return order.reverse();
}

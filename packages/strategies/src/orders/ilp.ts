import type { SUnit } from '@ms/dag';
import type { RegionGraph, Strategy } from '@ms/scheduler';
import { StdHeap } from '@ms/scheduler';
import { asLlvm } from '../as-llvm.js';
import { Frontier } from './edges.js';
import { RankedQueue } from './ranked-queue.js';
import { findSubtrees } from './subtrees.js';

/**
 * LLVM builds its heap anew for each tree, which shuffles nodes that tie. Following that takes quadratic time, so once
 * more than this many are ready, ties keep the incoming order.
 */
const MOST_SHUFFLED = 4096;

/** Bottom-up, one expression tree at a time. `sign` is 1 to favour parallelism within a tree, and -1 to avoid it. */
function subtreeOrder(graph: RegionGraph, sign: 1 | -1): SUnit[] {
  const { dag, exit } = graph;
  const { treeOf, sizes, links } = findSubtrees(graph);
  const isStarted = new Uint8Array(exit);
  /** The depth of the deepest value that a tree shares with one that has been started. */
  const level = new Int32Array(exit);
  // A node's parallelism is its expression's size over its depth; the two fractions are cross-multiplied.
  const compare = (a: SUnit, b: SUnit): number =>
    isStarted[treeOf[a]] - isStarted[treeOf[b]] ||
    level[treeOf[a]] - level[treeOf[b]] ||
    sign * (sizes[a] * (1 + dag.depth(b)) - sizes[b] * (1 + dag.depth(a)));

  const frontier = new Frontier(graph, 'bottomup');
  const ready = new StdHeap<SUnit>((a, b) => compare(a, b) < 0);
  for (const node of [...frontier.roots].reverse().concat(frontier.place(exit))) ready.push(node);
  ready.rebuild();
  const order: SUnit[] = [];
  while (ready.size > 0 && ready.size <= MOST_SHUFFLED) {
    const node = ready.pop();
    const tree = treeOf[node];
    order.push(node);
    if (!isStarted[tree]) {
      isStarted[tree] = 1;
      for (const [other, depth] of links[tree]) level[other] = Math.max(level[other], depth);
      ready.rebuild();
    }
    for (const freed of frontier.place(node)) ready.push(freed);
  }
  if (ready.size === 0) return order.reverse();

  const crowd = new RankedQueue(exit, (a, b) => compare(b, a) || b - a);
  const readyOf = new Map<SUnit, Set<SUnit>>();
  const release = (node: SUnit): void => {
    readyOf.set(treeOf[node], (readyOf.get(treeOf[node]) ?? new Set<SUnit>()).add(node));
    crowd.push(node);
  };
  while (ready.size > 0) release(ready.pop());
  while (crowd.size > 0) {
    const node = crowd.pop();
    const tree = treeOf[node];
    order.push(node);
    readyOf.get(tree)?.delete(node);
    // Until a tree is started, only its bottom node can be ready.
    for (const [other, depth] of isStarted[tree] ? [] : links[tree]) {
      if (depth <= level[other]) continue;
      const raised = readyOf.get(other) ?? [];
      for (const member of raised) crowd.remove(member);
      level[other] = depth;
      for (const member of raised) crowd.push(member);
    }
    isStarted[tree] = 1;
    frontier.place(node).forEach(release);
  }
  return order.reverse();
}

function ilpStrategy(name: string, sign: 1 | -1): Strategy {
  return {
    apiVersion: 1,
    name,
    phase: 'pre-ra',
    direction: 'bottomup',
    ignoresLanes: true,
    order: (graph) => subtreeOrder(graph, sign),
  };
}

/** LLVM's `ilpmax`: bottom-up by expression trees, for the most instruction-level parallelism. */
export function ilpMax(): Strategy {
  return asLlvm(ilpStrategy('ilpmax', 1));
}

/** LLVM's `ilpmin`: bottom-up by expression trees, for the least instruction-level parallelism. */
export function ilpMin(): Strategy {
  return asLlvm(ilpStrategy('ilpmin', -1));
}

import { registers } from '@ms/regpressure/internal';
import { Need, Pipe, packSteps, Trait } from '@ms/timing/internal';
import { Random } from '../src/random.js';
import { packLists } from '../src/region/problem.js';

const STEP = {
  issue: 1,
  hold: 0,
  slots: 1,
  pipe: 0,
  service: 0,
  lead: 0,
  latency: 0,
  posts: 0,
  drains: 0,
  traits: 0,
  shadow: 0,
};

/**
 * A problem from a list of nodes, each with the fields of a step and `{ after, reads, waitStates, result, liveOut }`, and
 * `{ release, deadline, carriedTo }`. A node reads the results of the nodes in `reads`, and only follows those in `after`.
 */
export function problemOf(nodes) {
  const preds = nodes.map(({ after = [], reads = [] }) => [...new Set([...after, ...reads])]);
  const readers = nodes.map((_, from) => nodes.flatMap(({ reads = [] }, to) => (reads.includes(from) ? [to] : [])));
  const dies = (node) => readers[node].length > 0 && !nodes[node].liveOut;
  const values = [...nodes.keys()].filter(dies);
  const column = (of) => Int32Array.from(nodes, (node, i) => of(node, i) ?? 0);
  const need = (from) => {
    const { latency = 0, posts = Need.clocks, waitStates } = nodes[from];
    return waitStates ? [from, waitStates, Need.waitStates, 0] : [from, latency, posts, 0];
  };
  const deadlines = nodes.flatMap(({ deadline, carriedTo = -1, posts, drains }, node) =>
    deadline === undefined
      ? []
      : drains
        ? [-(drains & Need.local || Need.memory), -deadline, node]
        : posts
          ? [node, deadline, carriedTo]
          : [],
  );
  return {
    size: nodes.length,
    preds: packLists(preds),
    succs: packLists(nodes.map((_, from) => preds.flatMap((list, to) => (list.includes(from) ? [to] : [])))),
    stepTable: packSteps(
      nodes.map((node) => ({ ...STEP, ...node })),
      nodes.map(({ reads = [] }) => reads.flatMap(need)),
      { slot: 1, packedGap: 2, pairs: (first, second) => !preds[second].includes(first) },
    ),
    ends: { releases: column(({ release }) => release), deadlines: Int32Array.from(deadlines) },
    tick: 1,
    entry: 0,
    defined: column(({ result, liveOut }, i) => (liveOut || dies(i) ? result : 0)),
    transient: column(({ result, liveOut }, i) => (liveOut || dies(i) ? 0 : result)),
    reads: packLists(nodes.map(({ reads = [] }) => reads.filter(dies).map((from) => values.indexOf(from)))),
    readers: packLists(values.map((node) => readers[node])),
    weights: Int32Array.from(values, (node) => nodes[node].result ?? 0),
  };
}

export function randomNodes(seed, size) {
  const random = new Random(seed);
  const earlier = (node, count) => [...new Set(Array.from({ length: node && count }, () => random.below(node)))];
  const sometimes = (times, value) => (random.below(times) === 0 ? value : undefined);
  return Array.from({ length: size }, (_, node) => {
    const kind = [
      { hold: 1, traits: Trait.mayPair },
      { hold: 2, traits: Trait.packed | (sometimes(2, Trait.splits) ?? 0) },
      { latency: 4, issue: 1 + random.below(2) },
      { hold: 1, pipe: Pipe.matrix, service: 6, lead: 5, shadow: 4, waitStates: sometimes(2, 7) },
      { pipe: Pipe.memory, service: 3, lead: 5, latency: 12, posts: Need.memory, carriedTo: sometimes(2, 0) },
      { pipe: Pipe.lds, service: 2, lead: 3, latency: 5, posts: Need.local },
      { latency: 5, posts: Need.local, traits: Trait.unordered },
      { drains: sometimes(2, 1 + random.below(3)) },
    ][random.below(8)];
    return {
      ...kind,
      release: sometimes(10, random.below(20)),
      deadline: sometimes(4, 6),
      reads: earlier(node, random.below(3)),
      after: earlier(node, random.below(4) === 0 ? 1 : 0),
      result: random.below(4) === 0 ? registers(0, 1) : registers(1 + random.below(3), 0),
      liveOut: random.below(6) === 0,
    };
  });
}

export function* legalOrders(nodes, prefix = []) {
  if (prefix.length === nodes.length) yield Int32Array.from(prefix);
  for (const [node, { after = [], reads = [] }] of nodes.entries()) {
    const isReady = !prefix.includes(node) && [...after, ...reads].every((pred) => prefix.includes(pred));
    if (isReady) yield* legalOrders(nodes, [...prefix, node]);
  }
}

/** The pressure at each position, straight from the definition. */
export function pressures(nodes, order) {
  return Array.from(order, (_, at) => {
    const isReadLater = (node) => order.slice(at + 1).some((later) => nodes[later].reads?.includes(node));
    const isLive = (node, i) => i === at || nodes[node].liveOut || isReadLater(node);
    return order.slice(0, at + 1).reduce((sum, node, i) => sum + (isLive(node, i) ? nodes[node].result : 0), 0);
  });
}

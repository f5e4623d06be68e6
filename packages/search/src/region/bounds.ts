import { Counter, DELAY_FIELDS, type Problem } from './problem.js';

/** The cycles that no order can save before and after each node. */
export interface Margins {
  /** From the start of the region until the node starts to issue. */
  readonly head: Int32Array;
  /** From when it has issued until the end of the region. */
  readonly tail: Int32Array;
}

/** Longest paths. `order` is any legal order. */
export function marginsOf({ size, preds, delays, issue }: Problem, order: Int32Array): Margins {
  const forEachPred = (node: number, visit: (pred: number, cycles: number) => void): void => {
    for (let i = preds.start[node]; i < preds.start[node + 1]; i++) visit(preds.items[i], 0);
    for (let i = delays.start[node]; i < delays.start[node + 1]; i += DELAY_FIELDS) {
      visit(delays.items[i], delays.items[i + 1]);
    }
  };
  const head = new Int32Array(size);
  const tail = new Int32Array(size);
  for (const node of order) {
    forEachPred(node, (pred, cycles) => {
      head[node] = Math.max(head[node], head[pred] + issue[pred] + cycles);
    });
  }
  for (let i = delays.start[size]; i < delays.start[size + 1]; i += DELAY_FIELDS) {
    tail[delays.items[i]] = delays.items[i + 1];
  }
  for (let at = size - 1; at >= 0; at--) {
    const node = order[at];
    forEachPred(node, (pred, cycles) => {
      tail[pred] = Math.max(tail[pred], tail[node] + issue[node] + cycles);
    });
  }
  return { head, tail };
}

/** One node issues at a time: those with a margin of at least `m` on one side need `m` and all their issue cycles. */
function issueBound(issue: Int32Array, margin: Int32Array): number {
  const nodes = Array.from(margin.keys()).sort((a, b) => margin[b] - margin[a]);
  let cycles = 0;
  let bound = 0;
  for (const node of nodes) {
    cycles += issue[node];
    bound = Math.max(bound, margin[node] + cycles);
  }
  return bound;
}

/** No order of the region is shorter than this, whatever its pressure. */
export function lengthBound(problem: Problem, { head, tail }: Margins): number {
  const { issue, delays, size } = problem;
  let bound = Math.max(issueBound(issue, head), issueBound(issue, tail));
  let issued = 0;
  for (let node = 0; node < size; node++) {
    bound = Math.max(bound, head[node] + issue[node] + tail[node]);
    issued += issue[node];
  }
  const mustWait = delays.items.some((item, i) => i % DELAY_FIELDS === 2 && item !== Counter.none);
  return Math.max(bound, issued + (mustWait ? 1 : 0));
}

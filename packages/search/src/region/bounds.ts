import { DEADLINE_FIELDS, NEED_FIELDS, Need, Pipe, type StepTable, Trait } from '@ms/timing/internal';
import type { Problem } from './problem.js';

/** The clocks that no order can save before, at and after each node. */
export interface Margins {
  /** From the start of the region until the node starts to issue. */
  readonly head: Int32Array;
  readonly issue: Int32Array;
  /** From when it has issued until the end of the region. */
  readonly tail: Int32Array;
}

/** Longest paths. `order` is any legal order. */
export function marginsOf({ size, preds, stepTable, ends }: Problem, order: Int32Array): Margins {
  const { needStart, needs, service, lead, traits, latency, posts } = stepTable;
  const issue = stepTable.issue.map((clocks, node) => (traits[node] & Trait.mayPair ? 0 : clocks));
  const untilDone = issue.map((clocks, node) => Math.min(service[node], lead[node] + clocks) - clocks);
  const forEachPred = (node: number, visit: (pred: number, clocks: number) => void): void => {
    for (let i = preds.start[node]; i < preds.start[node + 1]; i++) visit(preds.items[i], 0);
    for (let i = needStart[node]; i < needStart[node + 1]; i += NEED_FIELDS) {
      visit(
        needs[i],
        needs[i + 2] === Need.waitStates ? needs[i + 1] * stepTable.slot : untilDone[needs[i]] + needs[i + 1],
      );
    }
  };
  const head = ends.releases.slice();
  const tail = new Int32Array(size);
  for (const node of order) {
    forEachPred(node, (pred, clocks) => {
      head[node] = Math.max(head[node], head[pred] + issue[pred] + clocks);
    });
  }
  for (let i = 0; i < ends.deadlines.length; i += DEADLINE_FIELDS) {
    const [from, clocks, to] = ends.deadlines.subarray(i);
    if (to >= 0) continue;
    for (const node of from < 0 ? order.filter((each) => posts[each] & -from) : [from]) {
      tail[node] = Math.max(tail[node], untilDone[node] + (from < 0 ? latency[node] : 0) + clocks);
    }
  }
  for (let at = size - 1; at >= 0; at--) {
    const node = order[at];
    forEachPred(node, (pred, clocks) => {
      tail[pred] = Math.max(tail[pred], tail[node] + issue[node] + clocks);
    });
  }
  return { head, issue, tail };
}

/** One node issues at a time: those with a margin of at least `m` on one side need `m` and all their issue clocks. */
function issueBound(issue: Int32Array, margin: Int32Array): number {
  const nodes = Array.from(margin.keys()).sort((a, b) => margin[b] - margin[a]);
  let clocks = 0;
  let bound = 0;
  for (const node of nodes) {
    clocks += issue[node];
    bound = Math.max(bound, margin[node] + clocks);
  }
  return bound;
}

/** The work of the busiest unit, less what its queue may still hold at the end. */
function unitBound({ size, hold, traits, pipe, service, lead }: StepTable): number {
  const work = new Map<number, number>();
  const queued = new Map<number, number>();
  let vector = 0;
  for (let node = 0; node < size; node++) {
    vector += traits[node] & Trait.mayPair ? hold[node] / 2 : hold[node];
    work.set(pipe[node], (work.get(pipe[node]) ?? 0) + service[node]);
    if (pipe[node] !== Pipe.matrix) queued.set(pipe[node], Math.max(queued.get(pipe[node]) ?? 0, lead[node]));
  }
  return Math.max(Math.floor(vector), ...Array.from(work, ([unit, clocks]) => clocks - (queued.get(unit) ?? 0)));
}

/** No order of the region is shorter than this, whatever its pressure. */
export function lengthBound({ size, stepTable }: Problem, { head, issue, tail }: Margins): number {
  let bound = Math.max(issueBound(issue, head), issueBound(issue, tail), unitBound(stepTable));
  let issued = 0;
  for (let node = 0; node < size; node++) {
    bound = Math.max(bound, head[node] + issue[node] + tail[node]);
    issued += issue[node];
  }
  const mustWait = stepTable.needs.some((item, i) => i % NEED_FIELDS === 2 && item & (Need.memory | Need.local));
  return Math.max(bound, issued + (mustWait ? stepTable.slot : 0));
}

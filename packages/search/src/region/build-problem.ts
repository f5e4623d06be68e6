import { type Edge, EdgeKind } from '@ms/dag';
import { vopdPairing } from '@ms/mutations';
import type { RegionGraph, Run } from '@ms/scheduler';
import { type Instr, isSmem } from '@ms/targets';
import { counterOf, drainedBy, hasFlatAddress, issueCycles, membersOf, touchedBy } from './accesses.js';
import { outlookOf } from './outlook.js';
import { Counter, DELAY_FIELDS, type Problem, packLists, UNORDERED } from './problem.js';
import { collectValues } from './values.js';

/** The cycles after an instruction has issued until its last access ends. */
const accessTime = (instr: Instr): number => Math.max(0, ...membersOf(instr).map(({ latency }) => latency - 1));

/** Adds a delay to a node's list, or raises the one that the same predecessor already causes. */
function addDelay(list: number[], from: number, cycles: number, counter: number, member: number): void {
  for (let i = 0; i < list.length; i += DELAY_FIELDS) {
    if (list[i] !== from || list[i + 2] !== counter) continue;
    list[i + 1] = Math.max(list[i + 1], cycles);
    list[i + 3] = Math.max(list[i + 3], member);
    return;
  }
  list.push(from, cycles, counter, member);
}

/** The last access of a bundle whose result `user` touches, or -1. */
function awaitedMember({ code }: RegionGraph, access: Instr, user: Instr): number {
  if (access.bundled.length === 0) return 0;
  const touched = new Set([...touchedBy(code, user, false), ...touchedBy(code, user, true)]);
  return access.bundled.findLastIndex((member) => touchedBy(code, member, true).some((place) => touched.has(place)));
}

function collectDelays(graph: RegionGraph, counters: Uint8Array, issue: Int32Array): number[][] {
  const { code, dag, instrs } = graph;
  const isRegisterResult = (edge: Edge): boolean =>
    dag.kind(edge) === EdgeKind.data || (dag.kind(edge) === EdgeKind.output && graph.phase === 'post-ra');
  const isRead = new Uint8Array(instrs.length);
  const delays = instrs.map((instr, node) => {
    const list: number[] = [];
    for (const edge of dag.preds(node)) {
      const from = dag.from(edge);
      if (!isRegisterResult(edge)) continue;
      if (counters[from] === Counter.none) {
        if (dag.latency(edge) > issue[from]) addDelay(list, from, dag.latency(edge) - issue[from], Counter.none, 0);
        continue;
      }
      const members = membersOf(instrs[from]);
      const member = awaitedMember(graph, instrs[from], instr);
      if (member < 0) continue;
      isRead[from] = 1;
      const cycles = members[member].latency - (issue[from] - member);
      addDelay(
        list,
        from,
        cycles,
        counters[from],
        isSmem(members[member]) ? UNORDERED : Math.min(member, UNORDERED - 1),
      );
    }
    return list;
  });

  const unread = instrs.flatMap((_, node) => (counters[node] !== Counter.none && !isRead[node] ? [node] : []));
  const horizon = unread.reduce((longest, node) => Math.max(longest, accessTime(instrs[node])), 0);
  const cyclesUntilAwaited = outlookOf(code, graph.region, horizon);
  const atEnd = unread.flatMap((node) => {
    const cycles = accessTime(instrs[node]) - cyclesUntilAwaited(instrs[node]);
    return cycles > 0 ? [node, cycles, Counter.none, 0] : [];
  });
  return [...delays, atEnd];
}

/** For each node, the one that it can share an issue cycle with by following it directly, or -1. */
function dualIssueLeaders(run: Run, { code, region, instrs, phase }: RegionGraph): Int32Array {
  const leader = new Int32Array(instrs.length).fill(-1);
  if (phase !== 'post-ra' || code.target.canDualIssue === undefined) return leader;
  const { dag } = run.graph(region, { mutations: [vopdPairing()] });
  for (let node = 0; node < instrs.length; node++) {
    for (const edge of dag.preds(node)) if (dag.kind(edge) === EdgeKind.cluster) leader[node] = dag.from(edge);
  }
  return leader;
}

/** Reduces a region's graph to the flat form that the searches work on. */
export function buildProblem(run: Run, graph: RegionGraph): Problem {
  const { code, dag, instrs } = graph;
  const size = instrs.length;
  const preds = instrs.map((_, node) => [
    ...new Set(dag.preds(node).flatMap((edge) => (dag.isWeak(edge) ? [] : [dag.from(edge)]))),
  ]);
  const succs: number[][] = instrs.map(() => []);
  preds.forEach((list, node) => {
    for (const pred of list) succs[pred].push(node);
  });

  const leader = dualIssueLeaders(run, graph);
  const issue = Int32Array.from(instrs, (instr, node) => (leader[node] < 0 ? issueCycles(instr) : 0));
  const counters = Uint8Array.from(instrs, (instr) => counterOf(code, instr));
  const drains = Uint8Array.from(instrs, (instr) => drainedBy(code, instr));
  const delays = packLists(collectDelays(graph, counters, issue));
  const reach = Int32Array.from(instrs, (instr, node) => (counters[node] === Counter.none ? 0 : accessTime(instr)));
  const drained = drains.reduce((all, mask) => all | mask, 0);
  const posts = counters.map((counter) => counter & (drained | Counter.local));
  for (let i = 0; i < delays.items.length; i += DELAY_FIELDS) {
    const from = delays.items[i];
    reach[from] = Math.max(reach[from], delays.items[i + 1]);
    posts[from] |= delays.items[i + 2];
  }

  return {
    size,
    preds: packLists(preds),
    succs: packLists(succs),
    issue,
    leader,
    delays,
    reach,
    posts,
    drains,
    joinsCounters: run.settings['joined-waits'] === true && instrs.some(hasFlatAddress),
    clause: Uint8Array.from(instrs, (instr, node) => (instr.mayLoad ? counters[node] : 0)),
    ...collectValues(run.liveness, instrs, run.liveOut(graph.region)),
  };
}

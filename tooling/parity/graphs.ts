import { edgeKindName, type SUnit } from '@ms/dag';
import type { RegionGraph } from '@ms/scheduler';
import { graphsOf } from './llc-cache.js';
import { scheduleOurs } from './ours.js';
import { type Comparison, firstLine, share } from './survey.js';

/** As dump-graph.cpp prints it. */
type Pred = readonly [from: number, kind: string, latency: number];
type Node = readonly [id: number, preds: readonly Pred[], succs: readonly number[]];

const EXIT = -1;

interface Counts {
  regions: number;
  /** Binding edges of LLVM's between two instructions that no path of ours joins. */
  missing: number;
  sameEdges: number;
  /** Also with every node's edges in the same order, which breaks ties. */
  sameOrder: number;
}

interface OurRegion {
  readonly nodes: readonly Node[];
  readonly lines: ReadonlyMap<number, string>;
}

function snapshot({ dag, instrs, exit }: RegionGraph): OurRegion {
  const id = (node: SUnit): number => (node === exit ? EXIT : instrs[node].id);
  const nodes = Array.from({ length: exit + 1 }, (_, node): Node => {
    const preds = dag
      .preds(node)
      .map((edge): Pred => [id(dag.from(edge)), edgeKindName(dag.kind(edge)), dag.latency(edge)]);
    return [id(node), preds, dag.succs(node).map((edge) => id(dag.to(edge)))];
  });
  return { nodes, lines: new Map(instrs.map((instr) => [instr.id, `${instr.opcode} (line ${instr.mir.line})`])) };
}

function isBinding([, kind]: Pred): boolean {
  return kind !== 'weak' && kind !== 'cluster';
}

/** Whether a path of binding edges leads from one instruction to another. */
function precedes(preds: ReadonlyMap<number, readonly Pred[]>, from: number, to: number): boolean {
  const seen = new Set([to]);
  for (const node of seen) {
    for (const pred of preds.get(node) ?? []) {
      if (!isBinding(pred)) continue;
      if (pred[0] === from) return true;
      seen.add(pred[0]);
    }
  }
  return false;
}

/** The edges of `a` that `b` lacks, counting repeats. */
function surplus(a: readonly Pred[], b: readonly Pred[]): Pred[] {
  const others = b.map(String);
  return a.filter((pred) => {
    const at = others.indexOf(String(pred));
    if (at >= 0) others.splice(at, 1);
    return at < 0;
  });
}

function compareRegion(theirs: readonly Node[], ours: OurRegion): Record<'missing' | 'edges' | 'order', string[]> {
  const name = (id: number): string => (id === EXIT ? 'exit' : (ours.lines.get(id) ?? `instruction ${id}`));
  const edge = ([from, kind, latency]: Pred, to: number): string => `${name(from)} -> ${name(to)}, ${kind} ${latency}`;
  const ourNodes = new Map(ours.nodes.map((node) => [node[0], node]));
  const ourPreds = new Map(ours.nodes.map(([id, preds]) => [id, preds]));
  const found = { missing: [] as string[], edges: [] as string[], order: [] as string[] };
  if (theirs.length !== ours.nodes.length) found.edges.push(`llc has ${theirs.length} nodes, we ${ours.nodes.length}`);

  for (const [id, preds, succs] of theirs) {
    const [, myPreds, mySuccs] = ourNodes.get(id) ?? [id, [], []];
    if (String(succs) !== String(mySuccs)) found.order.push(`successors of ${name(id)}: llc ${succs}, ours ${mySuccs}`);
    if (String(preds) === String(myPreds)) continue;
    found.order.push(`predecessors of ${name(id)}: llc ${preds.join(' ')}, ours ${myPreds.join(' ')}`);
    for (const pred of surplus(preds, myPreds)) {
      found.edges.push(`only llc: ${edge(pred, id)}`);
      // Across the ends of a region of ours, nothing can move.
      const canSwap = id !== EXIT && ourNodes.has(id) && ourNodes.has(pred[0]);
      if (canSwap && isBinding(pred) && !precedes(ourPreds, pred[0], id))
        found.missing.push(`MISSING ${edge(pred, id)}`);
    }
    for (const pred of surplus(myPreds, preds)) found.edges.push(`only ours: ${edge(pred, id)}`);
  }
  return found;
}

/** Our first graph of each region against LLVM's. Unless `exact`, only a missing ordering is a finding. */
export function graphs({ exact = false, details = 3 }): Comparison<Counts> {
  return {
    headings: ['Missing orderings', 'Same edges', 'In the same order'],
    ask: ({ kernel, setting }) => graphsOf(kernel, setting),
    async compare({ kernel, setting }, input, answer) {
      const counts = { regions: 0, missing: 0, sameEdges: 0, sameOrder: 0 };
      const ours = new Map<string, OurRegion>();
      const graph = (built: RegionGraph): void => {
        const keys = built.instrs.map(({ id }) => `${built.code.fn.name} ${id}`);
        if (keys.some((key) => ours.has(key))) return;
        const region = snapshot(built);
        for (const key of keys) ours.set(key, region);
      };
      try {
        await scheduleOurs(input, kernel, setting, { graph });
      } catch (error) {
        return { counts, finding: `we fail: ${firstLine(error)}` };
      }

      const [missing, others]: string[][] = [[], []];
      for (const line of answer.split('\n').filter((text) => text.startsWith('{'))) {
        const { function: name, nodes } = JSON.parse(line) as { function: string; nodes: Node[] };
        // One instruction and the exit leave nothing to order.
        if (nodes.length <= 2) continue;
        counts.regions++;
        const region = nodes.map(([id]) => ours.get(`${name} ${id}`)).find(Boolean);
        const found = region ? compareRegion(nodes, region) : undefined;
        missing.push(...(found?.missing ?? [`MISSING a graph for instruction ${nodes[0][0]} of ${name}`]));
        if (found?.edges.length === 0) counts.sameEdges++;
        if (found?.order.length === 0) counts.sameOrder++;
        if (found && exact) others.push(...(found.edges.length > 0 ? found.edges : found.order).slice(0, details));
      }
      counts.missing = missing.length;
      const lines = [...missing, ...others].slice(0, details);
      return { counts, finding: lines.map((line) => `\n    ${line.slice(0, 300)}`).join('') };
    },
    cells: (total) => [total.missing, share(total.sameEdges, total.regions), share(total.sameOrder, total.regions)],
  };
}

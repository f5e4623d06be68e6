import type { SUnit } from '@ms/dag';
import type { RegionGraph, Run, Strategy } from '@ms/scheduler';
import { asLlvm } from '../as-llvm.js';
import { gcnOf } from '../gcn/progress.js';
import { type Aim, orderBlocks } from './block-order.js';
import { type BlockGraph, blockGraph } from './blocks.js';
import { Links } from './links.js';
import { type Partitioning, partition } from './partition.js';
import { Sequence } from './sequence.js';
import { RegisterUse, type Traffic, trafficOf } from './traffic.js';
import { orderWithin } from './within-block.js';

/** Each round is tried if the best so far needs more than `above` VGPRs. Later ones hide less latency. */
const ROUNDS: readonly { above: number; tries: `${Partitioning} ${Aim}`[] }[] = [
  { above: 0, tries: ['alone latency'] },
  { above: 180, tries: ['alone registers', 'grouped latency', 'runs latency'] },
  {
    above: 200,
    tries: [
      'alone only-registers',
      'grouped registers',
      'grouped only-registers',
      'runs registers',
      'runs only-registers',
    ],
  },
];

/** Lifts each scalar load, and each copy that one needs, as far as it can go without passing a wait for such loads. */
function liftShortLoads(order: readonly SUnit[], { graph, preds, succs, isShortLoad }: Links): SUnit[] {
  const lifted = new Sequence(order.length);
  let floor = 0;
  for (const node of order) {
    const isLoad = isShortLoad[node];
    const waits = preds[node].some((pred) => isShortLoad[pred]);
    const isFeeder = !waits && graph.instrs[node].opcode === 'COPY' && succs[node].some((next) => isShortLoad[next]);
    const free = (): number => lifted.placeAfter(preds[node]);
    const place = isLoad ? Math.max(floor, free()) : isFeeder ? free() : lifted.length;
    lifted.insert(node, place);
    // LLVM quirk: a copy that is lifted past this place does not move it.
    if (isLoad || waits) floor = place + 1;
  }
  return lifted.toArray();
}

function orderRegion(graph: RegionGraph, run: Run): SUnit[] {
  gcnOf(run);
  const links = new Links(graph);
  const use = new RegisterUse(graph);
  const divisions = new Map<Partitioning, { blocks: BlockGraph; traffic: Traffic }>();
  const divided = (kind: Partitioning): { blocks: BlockGraph; traffic: Traffic } => {
    const known = divisions.get(kind);
    const blocks = known?.blocks ?? blockGraph(links, partition(links, kind));
    const division = known ?? { blocks, traffic: trafficOf(blocks, links, use) };
    divisions.set(kind, division);
    return division;
  };
  let best = { vgprs: Infinity, nodes: (): SUnit[] => [] };
  for (const { above, tries } of ROUNDS) {
    for (const name of best.vgprs > above ? tries : []) {
      const [kind, aim] = name.split(' ') as [Partitioning, Aim];
      const { blocks, traffic } = divided(kind);
      const { order, vgprs } = orderBlocks(blocks, aim, use, traffic);
      const nodes = (): SUnit[] => order.flatMap((block) => orderWithin(block, links, use, traffic));
      if (vgprs < best.vgprs) best = { vgprs, nodes };
    }
  }
  return liftShortLoads(best.nodes(), links);
}

/**
 * LLVM's block scheduler for GCN. It groups a region into blocks around its long loads, orders each block for few
 * registers, and orders the blocks so that they hide each other's loads. It treats a tuple as one register, as llc does with
 * the feature `si-scheduler`.
 */
export function si(): Strategy {
  return asLlvm({ apiVersion: 1, name: 'si', phase: 'pre-ra', mutations: [], ignoresLanes: true, order: orderRegion });
}

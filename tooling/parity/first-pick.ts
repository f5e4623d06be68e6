import type { SUnit } from '@ms/dag';
import type { Observer, RegionGraph } from '@ms/scheduler';
import type { Placement } from '@ms/scheduler/internal';
import { type Line, type Listing, placesInInput, readListings } from './listing.js';
import { inputOf, referenceOf } from './llc-cache.js';
import { scheduleOurs } from './ours.js';
import { agree } from './score.js';
import { type Case, describe } from './survey.js';

/** One pass of the picking loop over one region. */
interface Pass {
  readonly stage: string;
  readonly graph: RegionGraph;
  readonly picks: Placement[];
  /** Copies that were moved after they were picked, so that their place says nothing about the pick. */
  readonly movedCopies: Set<SUnit>;
  revertedBy?: string;
}

const CONTEXT_LINES = 6;

function recordPasses(passes: Pass[]): Observer {
  let stage = '';
  return {
    stage: (name) => {
      stage = name;
    },
    graph: (graph) => passes.push({ stage, graph, picks: [], movedCopies: new Set() }),
    pick: (placement) => passes.at(-1)?.picks.push(placement),
    copyMoved: (copy) => passes.at(-1)?.movedCopies.add(copy),
    revert: (_, rule) => Object.assign(passes.at(-1) ?? {}, { revertedBy: rule }),
  };
}

function brief({ number, text }: Line): string {
  return `line ${number}: ${text
    .replace(/, implicit \$(?:exec|mode)/g, '')
    .replaceAll('\n', ' ')
    .slice(0, 130)}`;
}

/** Finds the first pick that llc's final order contradicts. `order` and the instructions' ids are places in the input. */
function printPass({ stage, graph, picks, movedCopies, revertedBy }: Pass, order: number[], input: Line[]): void {
  const nodes = new Map(graph.instrs.map((instr, node) => [instr.id, node]));
  const expected = order.flatMap((place) => nodes.get(place) ?? []).filter((node) => !movedCopies.has(node));
  const name = (node: SUnit): string => `SU(${node}) ${brief(input[graph.instrs[node].id])}`;
  const kept = revertedBy ? `, reverted (${revertedBy})` : '';
  console.log(`  stage ${stage}, region ${graph.region.index}, ${graph.instrs.length} nodes${kept}`);

  for (const [index, { node, zone, cycle, duels, pending }] of picks.entries()) {
    if (movedCopies.has(node)) continue;
    const theirs = zone === 'top' ? expected.shift() : expected.pop();
    if (theirs === node || theirs === undefined) continue;
    console.log(`    pick ${index + 1}, ${zone}, cycle ${cycle}${duels.length === 0 ? ', the only choice' : ''}`);
    console.log(`      ours: ${name(node)}`);
    console.log(`      llc:  ${name(theirs)}${pending.includes(theirs) ? ' (pending in ours)' : ''}`);
    for (const duel of duels) {
      if (![duel.winner, duel.loser].includes(theirs) && duel.zone !== 'across' && duel !== duels.at(-1)) continue;
      const reason = duel.heuristic ? `${duel.heuristic} (${duel.winnerValue} against ${duel.loserValue})` : 'a tie';
      console.log(`      ${duel.zone}: SU(${duel.winner}) beat SU(${duel.loser}) by ${reason}`);
    }
    return;
  }
  if (picks.length > 0) console.log("    every pick agrees with llc's order");
}

function printFlagDifferences(reference: Listing, ours: Listing): void {
  const theirs = reference.blocks.flatMap((block) => block.lines);
  const differing = ours.blocks
    .flatMap((block) => block.lines)
    .map((line, i) => [line, theirs[i]])
    .filter(([mine, their]) => mine.text !== their.text);
  if (differing.length > 0) console.log(`${ours.name}: same order, other flags on ${differing.length} instructions`);
  for (const [mine, their] of differing.slice(0, CONTEXT_LINES))
    console.log(`  ours: ${mine.text}\n  llc:  ${their.text}`);
}

function printFunction(input: Listing, reference: Listing, ours: Listing, passes: Pass[], blocks: number): void {
  if (ours.occupancy !== reference.occupancy) {
    console.log(`${input.name}: occupancy ${input.occupancy} became ${ours.occupancy}, in llc ${reference.occupancy}`);
  }
  const differing = [...input.blocks.keys()].filter(
    (b) => !agree(reference.blocks[b].lines, ours.blocks[b].lines, 'identity'),
  );
  if (differing.length === 0) printFlagDifferences(reference, ours);

  const lines = input.blocks.flatMap((block) => block.lines);
  const [theirOrders, ourOrders] = [reference, ours].map((side) => placesInInput(input, side));
  for (const b of differing.slice(0, blocks)) {
    const [theirs, mine] = [theirOrders[b], ourOrders[b]];
    const unchanged = [['llc', reference] as const, ['ours', ours] as const]
      .filter(([, side]) => agree(input.blocks[b].lines, side.blocks[b].lines, 'identity'))
      .map(([who]) => `; ${who} keeps the input's order`);
    const first = Math.max(
      0,
      theirs.findIndex((place, i) => place !== mine[i]),
    );
    console.log(
      `${input.name} ${input.blocks[b].label} differs from instruction ${first + 1} of ${mine.length}${unchanged}`,
    );
    for (const [who, order] of [['ours', mine] as const, ['llc ', theirs] as const]) {
      for (const place of order.slice(first, first + CONTEXT_LINES)) {
        console.log(`  ${who} ${place < 0 ? '(not in the input)' : brief(lines[place])}`);
      }
    }
    const misplaced = new Set(mine.filter((place, i) => place !== theirs[i]));
    for (const pass of passes) {
      const { code, instrs } = pass.graph;
      if (code.fn.name === input.name && instrs.some(({ id }) => misplaced.has(id))) printPass(pass, theirs, lines);
    }
  }
}

/** Shows where our schedule of a kernel first leaves llc's, in up to `blocks` blocks of each function. */
export async function showFirstDifference(item: Case, blocks: number): Promise<void> {
  const input = await inputOf(item.kernel, item.setting.phase);
  const reference = await referenceOf(item.kernel, item.setting);
  console.log(`== ${describe(item)}`);
  if (input.failure !== undefined || reference.failure !== undefined) return console.log(reference.failure);
  console.log(`lines are those of ${input.path}\nllc's answer is ${reference.path}`);

  const passes: Pass[] = [];
  const ours = readListings(await scheduleOurs(input.text, item.kernel, item.setting, recordPasses(passes)));
  const references = readListings(reference.text, { loaded: true });
  for (const [f, fn] of readListings(input.text).entries()) printFunction(fn, references[f], ours[f], passes, blocks);
}

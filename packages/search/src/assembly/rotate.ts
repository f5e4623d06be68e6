// Rotates a loop of one block. Its head, up to some access, goes once before the loop and then at the end of each
// iteration, and its tail once more after the loop. So the loop runs one trip fewer, and nothing runs that did not.
import { effectsOf, oppositeBranch } from '@ms/assembly/internal';
import type { FunctionTiming, LoopTiming } from '@ms/timing';
import type { Trips } from '@ms/timing/internal';
import { longRunClocks } from '@ms/timing/internal';
import type { Body, Item } from './body.js';
import { Draft } from './draft.js';
import { graphOf, Pinned, withAncestors } from './graph.js';
import { LOCATION } from './rewrite.js';

/** A branch reaches 128 KiB. With no more instructions than this, of 8 bytes and each copied, all still do. */
const LONGEST_FUNCTION = 8000;

/** Many cuts give the same head, or the whole loop. */
const CUTS_PER_HEAD = 8;

/** The places in an order that make the head. */
export type Head = ReadonlySet<number>;

export function isRotatable({ subject: { fn, flow } }: Draft, { block, items }: Body): boolean {
  return (
    `${fn.blocks[block].successors}` === `${block + 1},${block}` &&
    oppositeBranch(items[items.length - 1].instruction.opcode.name) !== undefined &&
    flow.blocks.flat().length <= LONGEST_FUNCTION
  );
}

/**
 * The heads worth trying, the likeliest first. Each has the loads up to a place between two barriers, the loop's
 * condition, and what those need. For the first loads, that is all. Others also take all that stands before that place.
 */
export function headsOf(order: readonly Item[], body: Body, most: number): Head[] {
  const graph = graphOf(order, body, Pinned.matrixWork);
  const branch = order.length - 1;
  const condition = [...order.keys()].filter((place) => graph[place].get(branch) === 'result');
  const phases: number[][] = [[]];
  order.forEach(({ effects, instruction }, place) => {
    if (instruction.opcode.is.barrier) phases.push([]);
    else if (effects.loads) phases[phases.length - 1].push(place);
  });
  const loads = phases.flat();
  const ends = [0.5, 1, 0.25].flatMap((share) => phases.flatMap((own) => own[Math.ceil(share * own.length) - 1] ?? []));
  const heads = new Map<string, Head>();
  const cuts = [loads, [...order.keys()]].flatMap((places) => ends.map((end) => ({ places, end })));
  for (const { places, end } of cuts.slice(0, Math.max(0, CUTS_PER_HEAD * most))) {
    const head = withAncestors(graph, new Set([...places.filter((place) => place <= end), ...condition]));
    if (head.size < branch && heads.size < most) heads.set([...head].sort().join(), head);
  }
  return [...heads.values()];
}

/** The whole file. `label` is one that it does not have. */
export function rotated(draft: Draft, body: Body, order: readonly Item[], head: Head, label: string): string {
  const parts = [true, false].flatMap((isHead) => order.filter((_, place) => head.has(place) === isHead));
  // The waits are made for the loop as it still is, so that they serve the head on both ways to it.
  const plain = new Draft(draft.write(new Map([[body, parts]])), draft.reading);
  const instructions = plain.subject.flow.blocks[body.block];
  const work = instructions.filter((instruction) => effectsOf(instruction).role !== 'padding');
  const own = new Set(instructions.map(({ statement }) => statement.line - 1));
  const [first, cut, branch] = [instructions[0], work[head.size - 1], work[work.length - 1]].map(
    ({ statement }) => statement.line - 1,
  );
  const lines: (string | undefined)[] = [...plain.lines];
  const location = (at: number): string[] =>
    plain.lines
      .slice(0, at)
      .filter((line) => LOCATION.test(line))
      .slice(-1);
  const copy = (from: number, to: number): string[] => [
    ...location(from),
    ...plain.lines.slice(from, to).filter((line, at) => own.has(from + at) || LOCATION.test(line)),
  ];
  const { mnemonic } = work[work.length - 1].statement;
  const indent = /^\s*/.exec(plain.lines[branch])?.[0];
  lines[cut] = [
    lines[cut],
    `${indent}${oppositeBranch(mnemonic)} ${label}_end`,
    `${label}:`,
    ...copy(cut + 1, branch),
    ...copy(first, cut + 1),
    `${indent}${mnemonic} ${label}`,
    `${label}_end:`,
  ].join('\n');
  lines[branch] = undefined;
  return plain.repaired(lines);
}

/** The trips with which a version does the same work as the one that has these loops. */
export const oneTripFewer = (loops: readonly LoopTiming[], rotated: readonly number[]): Trips[] =>
  loops.map(({ trips, tripsFrom }, at) => ({ trips: trips - Number(rotated.includes(at)), tripsFrom }));

/** A long run multiplies the trips, the one that is outside the loop too. */
export function withLongRun(timing: FunctionTiming, rotated: readonly number[]): FunctionTiming {
  const longRun = timing.longRun?.map((clocks, doubt) => {
    const outside = rotated
      .map((at) => timing.loops[at])
      .map((loop) => ({ ...loop, weight: loop.weight / loop.trips, clocks: loop.doubted?.[doubt] ?? loop.clocks }));
    return Math.round(longRunClocks({ clocks, loops: outside }));
  });
  return { ...timing, longRun };
}

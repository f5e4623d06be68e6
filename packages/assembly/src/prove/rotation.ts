// A rotated loop is proved by way of a version between the two.
//
// A loop of one block, `L: S; branch L`, may become
//      P; opposite branch to E
//   L: K; branch L
//   E: Q
// That runs P, K any number of times, and Q. If K were Q and then P, it would run the very instructions of the loop
// `L: P; Q; branch L`, whose branch goes by the condition as P leaves it. So that loop is proved to do what S does, and
// K to do what Q and P do. Each access that runs is then one that ran before, so none can fault that did not.
import { oppositeBranch } from '../read/flow.js';
import type { Side, Step } from './side.js';

type Link = readonly [Side, Side];

interface Block {
  readonly steps: readonly Step[];
  readonly successors: readonly number[];
}

const isWork = ({ effects }: Step): boolean => effects.role !== 'padding';
const workIn = (steps: readonly Step[]): number => steps.filter(isWork).length;

function withBlocks(side: Side, all: readonly Block[]): Side {
  const blocks = all.map(({ steps, successors }) => ({
    line: steps[0].line,
    statements: steps.map(({ instruction }) => instruction.statement),
    successors,
  }));
  const subject = { ...side.subject, fn: { ...side.subject.fn, blocks } };
  return { ...side, subject, blocks: all.map(({ steps }) => steps) };
}

/**
 * The second version in pieces: one for each block of the first, or P, K and Q. P may have joined the block before it,
 * and Q the one after. Any cut is sound, since the pieces are compared with the blocks as the blocks would be.
 */
function cut([before, after]: Link): { pieces: Block[]; starts: number[] } | undefined {
  const pieces: { steps: readonly Step[]; block: number }[] = [];
  const starts: number[] = [];
  let [block, rest] = [0, after.blocks[0]];
  /** `end` says where to cut among the waits between two pieces. */
  const take = (work: number, end: (first: number, last: number) => number = (_, last) => last): readonly Step[] => {
    const places = [-1, ...rest.flatMap((step, at) => (isWork(step) ? at : []))];
    const [first, last] = [places[work] + 1, places[work + 1]];
    const steps = last === undefined ? rest : rest.slice(0, Math.max(first, Math.min(last, end(first, last))));
    pieces.push({ steps, block });
    rest = last === undefined ? (after.blocks[++block] ?? []) : rest.slice(steps.length);
    return steps;
  };
  for (const [at, steps] of before.blocks.entries()) {
    const work = workIn(steps);
    starts.push(pieces.length);
    if (`${before.subject.fn.blocks[at].successors}` !== `${at + 1},${at}` || workIn(rest) >= work) {
      take(work, (first) => first + steps.length - 1 - steps.findLastIndex(isWork));
      continue;
    }
    const head = take(work);
    const [leaves, repeats] = [head, take(work)].map((piece) => piece.at(-1)?.name ?? '');
    if (oppositeBranch(repeats) !== leaves) return undefined;
    take(work - workIn(head), (_, last) => last - before.blocks[at + 1].findIndex(isWork));
  }
  if (block !== after.blocks.length || pieces.some(({ steps }) => steps.length === 0)) return undefined;
  const firstOf = new Map(pieces.map(({ block }, at) => [block, at] as const).reverse());
  const successorsOf = (block: number, at: number): number[] =>
    pieces[at + 1]?.block === block
      ? [at + 1]
      : after.subject.fn.blocks[block].successors.map((next) => firstOf.get(next) as number);
  return { pieces: pieces.map(({ steps, block }, at) => ({ steps, successors: successorsOf(block, at) })), starts };
}

/** Pairs of versions that must have the same blocks. If each second does what its first does, so does that of `sides`. */
export function linksOf(sides: Link): Link[] {
  const [before, after] = sides;
  const found = workIn(after.blocks.flat()) > workIn(before.blocks.flat()) ? cut(sides) : undefined;
  if (found === undefined) return [sides];
  const { pieces, starts } = found;
  const plain: Block[] = [];
  const rotated: Block[] = [];
  before.subject.fn.blocks.forEach(({ successors }, block) => {
    const at = starts[block];
    const [first, kernel, last] = pieces.slice(at, starts[block + 1]).map(({ steps }) => steps);
    if (kernel === undefined) {
      plain.push({ steps: first, successors });
      rotated.push({ steps: first, successors: successors.map((next) => starts[next]) });
      return;
    }
    const head = first.with(-1, kernel[kernel.length - 1]);
    plain.push({ steps: [...head, ...last], successors });
    rotated.push(
      { steps: first, successors: [at + 1, at + 2] },
      { steps: [...last, ...head], successors: [at + 2, at + 1] },
      { steps: last, successors: [at + 3] },
    );
  });
  return [
    [before, withBlocks(after, plain)],
    [withBlocks(after, rotated), withBlocks(after, pieces)],
  ];
}

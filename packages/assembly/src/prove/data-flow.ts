// Pairs the instructions of two versions of a function by the values that they compute.
//
// What is known at the start of a block is which registers, of either version, hold the same value. That starts as what
// the first path to arrive gives, and each further path can only split a class, so it ends. A pair that fails under more
// equalities also fails under fewer, so the first failure is final, and is the nearest to its cause.
import { reversePostOrder } from '../check/analysis.js';
import { File, nameOf, one } from '../isa/registers.js';
import { type Found, leavesText, mention, OVERLAPPING, type Side, type Step } from './side.js';
import { type Evaluated, EXEC_SLOT, evaluate, type Input, ONES, REGISTERS, SLOTS, slotOf, Values } from './values.js';

/** By block: each instruction of the second version, with the same one in the first. */
export type Pairs = readonly ReadonlyMap<Step, Step>[];

/** The slots of the first version, then those of the second. */
type State = Int32Array;

/** Slots share a class only if they do in both. Classes count from 1 in the order of their first slots. */
function meet(known: State, incoming: State): State {
  const classes = new Map<number, number>([[ONES, ONES]]);
  return known.map((value, slot) => {
    const key = incoming[slot] * (2 * SLOTS + 1) + value;
    if (!classes.has(key)) classes.set(key, classes.size);
    return classes.get(key) as number;
  });
}

function explain(after: Evaluated, candidates: readonly Evaluated[], sides: readonly [Side, Side]): Found {
  const { step } = after;
  const differing = ({ inputs }: Evaluated): number[] =>
    after.inputs.flatMap(({ value }, at) => (value === inputs[at]?.value ? [] : [at]));
  // Of two that are as near, the one with the same registers' values is the instruction itself.
  const distance = (other: Evaluated): number =>
    differing(other).reduce((sum, at) => sum + (typeof after.inputs[at].from === 'number' ? 3 : 1), 0);
  const [before] = candidates
    .filter((other) => other.step.shape === step.shape && other.inputs.length === after.inputs.length)
    .sort((a, b) => distance(a) - distance(b));
  if (before === undefined) {
    const apart = candidates.find((other) => other.step.shape + OVERLAPPING === step.shape)?.step;
    if (apart) {
      const message = `the result of ${step.name} now overlaps its sources, which it overwrites while it reads them; at ${sides[0].file}:${apart.line} it does not`;
      return { kind: 'data-flow', before: apart.line, after: step.line, message };
    }
    const like = candidates.find((other) => other.step.instruction.opcode.name === step.instruction.opcode.name)?.step;
    const message = like
      ? `${step.name} has other operands than ${mention(like, sides[0])}`
      : `this ${step.name} is not in the same block of ${sides[0].file}`;
    return { kind: 'structure', before: like?.line, after: step.line, message };
  }
  const [at] = differing(before);
  const inputs = [before.inputs[at], after.inputs[at]];
  const place = { before: before.step.line, after: step.line };
  const there = `at ${sides[0].file}:${before.step.line}`;
  if (typeof inputs[1].from !== 'number') {
    const none = inputs[1].from === 'memory' ? 'no store or barrier of its block' : 'nothing that it must not cross';
    const [was, is] = inputs.map(({ writer }, side) => (writer ? mention(writer, sides[side]) : none));
    const kind = inputs[1].from === 'memory' ? 'memory-order' : 'data-flow';
    return { kind, ...place, message: `${step.name} follows ${is}, but ${there} it follows ${was}` };
  }
  const [was, is] = inputs.map(
    ({ from, writer }: Input, side) =>
      `${nameOf(one(from as number))} from ${writer ? mention(writer, sides[side]) : 'before its block'}`,
  );
  const cause = inputs.some(({ writer }) => writer !== undefined)
    ? ''
    : ', and these are not known to be equal in every lane and on every path';
  return { kind: 'data-flow', ...place, message: `${step.name} takes ${is}, but ${there} it takes ${was}${cause}` };
}

function pair(before: Evaluated[], after: Evaluated[], sides: readonly [Side, Side]): Map<Step, Step> | Found {
  const waiting = new Map<number, Evaluated[]>();
  for (const each of before) if (!waiting.get(each.value)?.push(each)) waiting.set(each.value, [each]);
  const pairs = new Map<Step, Step>();
  let stray: Evaluated | undefined;
  for (const each of after) {
    const same = waiting.get(each.value)?.shift();
    if (same) pairs.set(each.step, same.step);
    else stray ??= each;
  }
  const left = [...waiting.values()].flat().sort((a, b) => a.step.line - b.step.line);
  const count = (all: Evaluated[], shape: string): number => all.filter(({ step }) => step.shape === shape).length;
  // What reads the result of a dropped instruction differs too, but is not the cause.
  const isShorter = after.length < before.length;
  const lost = isShorter ? left.find(({ step }) => count(after, step.shape) < count(before, step.shape)) : undefined;
  if (lost === undefined) return stray ? explain(stray, left, sides) : pairs;
  const message = `this ${lost.step.name} is not in the same block of ${sides[1].file}`;
  return { kind: 'structure', before: lost.step.line, after: undefined, message };
}

/** Unseen code may read any register. */
function differenceAtExit(state: State, block: number, sides: readonly [Side, Side]): Found | undefined {
  const registers = Object.values(File).flatMap((first) => Array.from({ length: REGISTERS }, (_, at) => first + at));
  const changed = registers.find((register) => state[slotOf(register)] !== state[SLOTS + slotOf(register)]);
  if (changed === undefined) return undefined;
  const [before, after] = sides.map(({ blocks }) => blocks[block].at(-1)?.line);
  const message = `${nameOf(one(changed))} is left with another value than at ${sides[0].file}:${before}, and what runs next may read it`;
  return { kind: 'data-flow', before, after, message };
}

/** `startsWhole`: all lanes are on at the start. The versions have the same blocks and successors. */
export function pairByValues(sides: readonly [Side, Side], startsWhole: boolean): Pairs | Found {
  const successors = sides[0].subject.fn.blocks.map((block) => block.successors);
  const start: State = new Int32Array(2 * SLOTS).map((_, slot) => 1 + (slot % SLOTS));
  if (startsWhole) for (const slot of [EXEC_SLOT, SLOTS + EXEC_SLOT]) start.fill(ONES, slot, slot + 2);
  const entries: (State | undefined)[] = [start];
  const pairs = successors.map(() => new Map<Step, Step>());
  const order = reversePostOrder(successors);
  const stale = new Set([0]);
  while (stale.size > 0) {
    for (const block of order) {
      if (!stale.delete(block)) continue;
      const state = (entries[block] as State).slice();
      const values = new Values(2 * SLOTS + 1);
      const [before, after] = sides.map(({ blocks }, side) =>
        evaluate(blocks[block], state.subarray(side * SLOTS, (side + 1) * SLOTS), values),
      );
      const paired = pair(before, after, sides);
      if (!(paired instanceof Map)) return paired;
      pairs[block] = paired;
      const atExit = leavesText(sides[0], block) ? differenceAtExit(state, block, sides) : undefined;
      if (atExit) return atExit;
      for (const next of successors[block]) {
        const known = entries[next];
        const met = meet(known ?? new Int32Array(2 * SLOTS), state);
        if (known?.every((value, slot) => value === met[slot])) continue;
        entries[next] = met;
        stale.add(next);
      }
    }
  }
  return pairs;
}

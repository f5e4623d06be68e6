// Checks that an access which had ended at some instruction still has, wherever memory order may rest on that.
//
// Both versions take the same path, so an access is followed along each path with its progress in both: the number of
// accesses since that end after it. It is dropped once it has ended in the second version.
import { Queue } from '../isa/accesses.js';
import { Counter, capacityOf } from '../isa/counters.js';
import { mayRelyOn } from '../isa/effects.js';
import type { Pairs } from './data-flow.js';
import { type Found, leavesText, mention, type Side, type Step } from './side.js';

const ENDED = Infinity;

/** One counter through one version of a block. Places count instructions, and the block's length is its end. */
class Timeline {
  readonly places: ReadonlyMap<Step, number>;
  /** Before each place: the accesses issued that end in order, how many of them have ended, and the last wait for 0. */
  private readonly issued = [0];
  private readonly ended = [-Infinity];
  private readonly drained = [-Infinity];

  constructor(
    readonly steps: readonly Step[],
    counter: Counter,
    capacity: number,
  ) {
    this.places = new Map(steps.map((step, place) => [step, place]));
    steps.forEach(({ instruction: { queues, limits } }, place) => {
      const counts = queues?.[counter] === Queue.main;
      const issued = this.issued[place] + Number(counts);
      const limit = Math.min(limits?.[counter] ?? Infinity, counts ? capacity : Infinity);
      this.issued.push(issued);
      this.ended.push(Math.max(this.ended[place], issued - limit));
      this.drained.push(limit === 0 ? place : this.drained[place]);
    });
  }

  /** The progress at `place` of an access at `from`, or of one that enters the block, at -1, with progress `entering`. */
  progress(isOrdered: boolean, from: number, entering: number, place: number): number {
    if (from >= place) return 0;
    if (entering === ENDED || this.drained[place] > from) return ENDED;
    if (!isOrdered) return 0;
    const number = from < 0 ? -entering : this.issued[from + 1];
    return number <= this.ended[place] ? ENDED : this.issued[place] - number;
  }
}

/** An access of the second version that is under way, with its place and its progress in each version. */
interface Pending {
  readonly access: Step;
  readonly from: readonly number[];
  readonly entering: readonly number[];
}

function checkCounter(sides: readonly [Side, Side], pairs: Pairs, counter: Counter, found: Map<Step, Found>): void {
  const { fn } = sides[0].subject;
  const capacity = capacityOf(counter, fn.subtarget);
  const touchesMemory = ({ effects }: Step): boolean => (effects.loads | effects.stores) !== 0;
  const blocks = pairs.map((paired, block) => {
    const lines = sides.map((side) => new Timeline(side.blocks[block], counter, capacity));
    const placesOf = (step: Step): number[] =>
      [paired.get(step), step].map((it, at) => lines[at].places.get(it as Step) as number);
    const points = [...paired.keys()].filter(touchesMemory).map((step) => ({ step, places: placesOf(step) }));
    return { lines, points, isExit: leavesText(sides[0], block) };
  });
  const work = blocks.flatMap(({ points }, block) =>
    points
      .filter(({ step }) => step.instruction.queues?.[counter])
      .map(({ step, places }): [number, Pending] => [block, { access: step, from: places, entering: [0, 0] }]),
  );
  /** By access, then by block and progress in the first version: the least progress in the second. */
  const least = new Map(work.map(([, { access }]) => [access, new Map<string, number>()]));
  for (const [block, { access, from, entering }] of work) {
    const { lines, points, isExit } = blocks[block];
    const isOrdered = access.instruction.queues?.[counter] === Queue.main;
    const progress = (side: number, place: number): number =>
      lines[side].progress(isOrdered, from[side], entering[side], place);
    const report = (step: Step, before: number | undefined, does: string): void => {
      const message = `${does} while ${mention(access, sides[1])} may not have ended; at ${sides[0].file}:${before} it has, and memory order may depend on that`;
      if (!found.has(access)) found.set(access, { kind: 'memory-order', before, after: step.line, message });
    };
    for (const { step, places } of points) {
      if (progress(1, places[1]) === ENDED) break;
      if (progress(0, places[0]) === ENDED && mayRelyOn(step, access))
        report(step, pairs[block].get(step)?.line, `${step.name} runs`);
    }
    const leaving = lines.map(({ steps }, side) => progress(side, steps.length));
    if (leaving[1] === ENDED) continue;
    if (isExit && leaving[0] === ENDED)
      report(lines[1].steps.at(-1) as Step, lines[0].steps.at(-1)?.line, 'the code is left');
    const seen = least.get(access) as Map<string, number>;
    for (const next of fn.blocks[block].successors) {
      const key = `${next} ${leaving[0]}`;
      if ((seen.get(key) ?? Infinity) <= leaving[1]) continue;
      seen.set(key, leaving[1]);
      work.push([next, { access, from: [-1, -1], entering: leaving }]);
    }
  }
}

/** A weakened wait frees several accesses, so each instruction is named once. */
export function checkCompletion(sides: readonly [Side, Side], pairs: Pairs): Found[] {
  const found = new Map<Step, Found>();
  for (const counter of [Counter.load, Counter.lds, Counter.export]) checkCounter(sides, pairs, counter, found);
  return [...new Map([...found.values()].map((each) => [each.after, each])).values()];
}

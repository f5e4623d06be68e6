// Hill climbing on one innermost loop. A step gives one block other registers and a new order, or moves a few of its
// instructions. It is timed in memory, with about the waits that it needs; the text is made only at the end.
import { type Instruction, roughMender } from '@ms/assembly/internal';
import { DOUBTS, hedged, type Loop, type LoopTimer } from '@ms/timing/internal';
import type { Random } from '../random.js';
import type { Body, Item } from './body.js';
import type { Draft, Orders } from './draft.js';
import { type Graph, graphOf, Pinned } from './graph.js';
import { FIRST_KNOBS, type Knobs, listOrder, shifted, varied } from './order.js';
import type { Pool } from './rename.js';
import { withWaits } from './waits.js';

/** The share of the usual iterations for which a candidate is simulated at first, and under each doubt. */
const GLANCE = 0.25;
/** A new order that is slower than the best by this much at a glance may still be better. */
const GLANCE_ERROR = 1.005;
/** Under a doubt a loop may lose this much. It leaves room for the error of a glance within the 3% that is promised. */
const MOST_LOSS = 1.02;
/** What an order must gain to be worth moving more across `s_setprio`. */
const PRIORITY_GAIN = 0.01;
/** An estimate of the length of a block at which the parts of a step that are quadratic cost as much as the rest. */
const QUADRATIC_FROM = 1500;
/** After so many steps for each block, most are small ones. */
const SETTLED = 80;
const WANDERING_LOSS = 1.02;
const WANDERING_TRIES = 20;

/** What the climbs of one loop have in common. */
export interface Terms {
  /** Undefined if registers keep their names. */
  readonly pool: Pool | undefined;
  readonly random: Random;
  /** The loop's clocks as it was written: its `doubted`. */
  readonly written: readonly number[];
}

/** A block at its best so far. */
interface State {
  readonly order: readonly Item[];
  readonly knobs: Knobs;
  readonly pinned: Pinned;
  graph?: Graph;
}

export class Climb {
  /** The figure to rank by, in clocks. It counts a loss under a doubt against an order. */
  score: number;
  /** What its steps have cost, in instructions. */
  work = 0;
  /** The orders after each step that gained. */
  private readonly gains: Orders[] = [];
  private glance: number;
  private readonly states = new Map<Body, State>();
  private mended = new Map<number, readonly Instruction[]>();
  private readonly mend: ReturnType<typeof roughMender>;
  private steps = 0;
  /** Each as often as its share of the steps. */
  private readonly draws: readonly Body[];
  /** An estimate of what a glance costs. */
  private readonly simulating: number;
  private readonly hasPriorities: boolean;

  constructor(
    readonly draft: Draft,
    private readonly timer: LoopTimer,
    private readonly loop: Loop,
    readonly bodies: readonly Body[],
    private readonly terms: Terms,
  ) {
    this.draws = bodies.flatMap((body) => body.items.map(() => body));
    this.mend = roughMender(draft.subject);
    const size = loop.blocks.reduce((sum, block) => sum + (draft.subject.flow.blocks[block]?.length ?? 0), 0);
    this.simulating = size / 2 + Math.max(6000, 3 * size * timer.timing.waves) / 40;
    this.hasPriorities = bodies.some(({ items }) => items.some(({ written }) => written.opcode.name === 's_setprio'));
    this.glance = timer.clocks(loop, new Map(), { effort: GLANCE });
    this.score = this.scoreOf(new Map());
  }

  get orders(): Orders {
    return new Map([...this.states].map(([body, { order }]) => [body, order]));
  }

  /** Its best, and two from on the way there: the real waits, or a longer simulation, may undo the last gains. */
  get results(): Orders[] {
    const earlier = new Set([2, 4].map((part) => this.gains[Math.ceil(this.gains.length / part) - 1]));
    return [this.orders, ...[...earlier].filter((orders) => orders !== undefined)];
  }

  /** Takes steps until they have cost so much more. */
  run(work: number): this {
    for (const end = this.work + work; this.work < end; ) this.step();
    return this;
  }

  /** Takes one step that may lose a little, if it finds one. */
  wander(): this {
    [this.glance, this.score, this.steps] = [this.glance * WANDERING_LOSS, Infinity, SETTLED * this.bodies.length];
    for (let tries = 0; tries < WANDERING_TRIES && this.states.size === 0; tries++) this.step();
    return this;
  }

  private step(): void {
    const { random, pool } = this.terms;
    const body = this.draws[random.below(this.draws.length)];
    const best = this.states.get(body) ?? { order: body.items, knobs: FIRST_KNOBS, pinned: Pinned.all };
    const { length } = body.items;
    // Whole orders gain most at first, and then seldom.
    if (random.fraction() > Math.max(0.3, 1 - this.steps++ / (SETTLED * this.bodies.length))) {
      best.graph ??= graphOf(best.order, body, best.pinned);
      const accesses = [...best.order.keys()].filter(
        (it) => best.order[it].effects.loads | best.order[it].effects.stores,
      );
      const start =
        (random.fraction() < 0.6 ? accesses[random.below(accesses.length)] : undefined) ?? random.below(length);
      const distance = random.scaleFree(Math.min(64, length)) * (random.below(2) ? 1 : -1);
      const order = shifted(best.order, best.graph, start, random.below(2) ? 1 : random.scaleFree(8), distance);
      if (order.some((item, place) => item !== best.order[place]))
        this.consider(body, { ...best, order, graph: undefined }, { isSmall: true });
      else this.work += length / 20;
      return;
    }
    const knobs = this.steps > 1 ? varied(best.knobs, random) : best.knobs;
    const pinned = this.hasPriorities ? Math.max(best.pinned, random.below(3)) : Pinned.all;
    let order = random.fraction() < 0.85 ? best.order : body.items;
    const rounds = pool ? random.below(4) : 0;
    for (let round = 0; round < Math.max(1, rounds); round++) {
      if (pool && rounds > 0) order = this.draft.rename(body, order, pool, random);
      order = listOrder(order, graphOf(order, body, pinned), knobs);
      this.work += length * (1 + length / QUADRATIC_FROM);
    }
    this.consider(body, { order, knobs, pinned }, { leastGain: pinned > best.pinned ? PRIORITY_GAIN : 0 });
  }

  private consider(body: Body, state: State, { leastGain = 0, isSmall = false } = {}): void {
    const glance = this.timer.clocks(this.loop, this.blocksWith(body, state.order, false), { effort: GLANCE });
    this.work += body.items.length + this.simulating;
    // Most small moves change nothing, and get no second look.
    if (isSmall ? glance >= this.glance : glance > this.glance * GLANCE_ERROR) return;
    const blocks = this.blocksWith(body, state.order, true);
    const score = this.scoreOf(blocks);
    this.work += 2 * body.items.length + 8 * this.simulating;
    if (score > this.score * (1 - leastGain)) return;
    this.states.set(body, state);
    if (score < this.score) this.gains.push(this.orders);
    [this.mended, this.glance, this.score] = [blocks, glance, score];
  }

  private scoreOf(blocks: ReadonlyMap<number, readonly Instruction[]>): number {
    const variations = [{}, ...DOUBTS.map((doubt) => ({ doubt, effort: GLANCE }))];
    const lightest = this.loop.blocks.length > 1 ? [{ isLightest: true, effort: GLANCE }] : [];
    const all = [...variations, ...lightest].map((variation) => this.timer.clocks(this.loop, blocks, variation));
    const losses = all.map((clocks, at) => Math.max(0, clocks - this.terms.written[at] * (at > 0 ? MOST_LOSS : 1)));
    return losses.reduce((sum, loss) => sum + 10 * loss, hedged(all.slice(0, variations.length)));
  }

  /** The blocks that have changed, one of them to this order, with their waits and wait states. */
  private blocksWith(body: Body, order: readonly Item[], isThorough: boolean): Map<number, readonly Instruction[]> {
    const { flow, fn, decoder } = this.draft.subject;
    const { block } = body;
    const instructions = withWaits(order, body, fn).map((each) =>
      typeof each === 'string' ? decoder.written(each, flow.blocks[block][0]) : each.instruction,
    );
    const repeats = isThorough && flow.successors[block].includes(block);
    return new Map(this.mended).set(block, this.mend(block, instructions, repeats));
  }
}

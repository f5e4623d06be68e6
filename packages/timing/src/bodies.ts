// Simulates the loops of one function from the inside out, and then the function.
import { CAUSES } from './causes.js';
import { Role } from './cost.js';
import { type Doubt, doubted } from './doubts.js';
import { type Loop, MAX_WEIGHT } from './loops.js';
import type { Machine, TimingOptions } from './machine.js';
import { type Route, type Stop, Ways } from './path.js';
import type { Op } from './program.js';
import type { Shape } from './shape.js';
import { runSteady, type Span, type Wait } from './steady.js';
import { type Stream, streamOf } from './stream.js';
import { addWork, busiestUnit, noWork, type Unit, type Work } from './work.js';

/** One iteration of a loop, or the whole function. Figures are means over its routes. */
export interface Body {
  readonly clocks: number;
  readonly work: Work;
  readonly products: number;
  readonly bytes: number;
  readonly stalls: readonly number[];
  readonly waits: readonly Wait[];
  /** The rest is of its likeliest route. With its inner loops unrolled; empty if some of their trips are only added on. */
  readonly ops: readonly Op[];
  /** Without its inner loops. */
  readonly own: readonly Op[];
  readonly timeline: readonly Span[] | undefined;
}

/** How one simulation departs from the estimate. */
export interface Variation {
  readonly doubt?: Doubt;
  /** Open branches go the way with less work. */
  readonly isLightest?: boolean;
  /** As for `runSteady`; 1 by default. */
  readonly effort?: number;
}

/** An inner loop is unrolled into the loop around it up to this many instructions. Its other trips are added on. */
const UNROLLED_INSTRUCTIONS = 2000;

const add = (sum: number, each: number, times: number): number => Math.min(MAX_WEIGHT, sum + each * times);

export class Bodies {
  private readonly known = new Map<Loop | undefined, Body>();

  constructor(
    private readonly shape: Shape,
    private readonly machine: Machine,
    private readonly options: TimingOptions,
    private readonly variation: Variation = {},
  ) {}

  /** Undefined stands for the whole function. */
  of(loop: Loop | undefined): Body {
    // From the inside out, so that a deep nest needs no deep stack.
    for (const each of this.known.has(loop) ? [] : [...this.shape.loopsIn(loop).toReversed(), loop])
      if (!this.known.has(each)) this.known.set(each, this.mix(each));
    return this.known.get(loop) as Body;
  }

  /** They do not depend on the order of instructions, so two orders of one function are compared along the same ones. */
  waysOf(loop: Loop | undefined): Ways {
    const sign = this.variation.isLightest ? -1 : 1;
    return new Ways(this.shape.program, this.shape.nest, loop, (stop) => sign * this.workOf(stop));
  }

  workOf(stop: Stop): number {
    const isBlock = typeof stop === 'number';
    const work = isBlock ? addWork(noWork(), this.shape.program.blocks[stop].ops, this.machine) : this.of(stop).work;
    return (work.issue + work.matrix + work.lds + work.memory) * (isBlock ? 1 : this.shape.tripsOf(stop).trips);
  }

  private mix(loop: Loop | undefined): Body {
    const routes = this.waysOf(loop).routes(this.options.branches);
    const bodies = routes.map((route, at) => this.simulate(loop, route, at === 0));
    if (bodies.length === 1) return bodies[0];
    const mean = (of: (body: Body) => number): number =>
      bodies.reduce((sum, body, at) => add(sum, of(body), routes[at].share), 0);
    const units = Object.keys(bodies[0].work) as Unit[];
    return {
      ...bodies[0],
      clocks: mean(({ clocks }) => clocks),
      work: Object.fromEntries(units.map((unit) => [unit, mean(({ work }) => work[unit])])) as Work,
      products: mean(({ products }) => products),
      bytes: mean(({ bytes }) => bytes),
      stalls: CAUSES.map((_, cause) => mean(({ stalls }) => stalls[cause])),
      waits: bodies.flatMap(({ waits }, at) =>
        waits.map((wait) => ({ ...wait, clocks: wait.clocks * routes[at].share })),
      ),
      ops: [],
    };
  }

  /** A block's instructions when `next` follows it. */
  private opsOf(block: number, next: Stop | undefined, isBackEdge: boolean): readonly Op[] {
    const { program } = this.shape;
    const { ops } = program.blocks[block];
    const last = ops.at(-1);
    const target = typeof next === 'object' ? next.header : next;
    if (last?.cost.role !== Role.branch || target === undefined || !program.isJump(block, target, isBackEdge))
      return ops;
    const issue = Math.max(last.cost.issue, this.machine.branchClocks);
    return ops.with(-1, { ...last, cost: { ...last.cost, role: Role.jump, issue } });
  }

  /** Of a loop without inner ones. */
  private likeliestOps(loop: Loop): Op[] {
    const [{ stops }] = this.waysOf(loop).routes(this.options.branches);
    return stops.flatMap((stop, at) =>
      this.opsOf(stop as number, stops[at + 1] ?? loop.header, at + 1 === stops.length),
    );
  }

  private withOwnFigures(stream: Stream): Stream {
    const { accesses } = this.options;
    if (accesses === undefined) return stream;
    const figuresAt = (at: number) => (stream.counters[at] === 0 ? undefined : accesses.get(stream.ops[at].line));
    return {
      ...stream,
      latency: stream.latency.map((clocks, at) => figuresAt(at)?.latency ?? clocks),
      service: stream.service.map((clocks, at) => Math.round(clocks * (figuresAt(at)?.conflicts ?? 1))),
      traffic: stream.traffic.map((clocks, at) => Math.round(clocks * (figuresAt(at)?.traffic ?? 1))),
    };
  }

  private simulate(loop: Loop | undefined, { stops }: Route, isLikeliest: boolean): Body {
    const { machine, shape } = this;
    const { doubt, effort = 1 } = this.variation;
    const pieces: (readonly Op[])[] = [];
    const own: (readonly Op[])[] = [];
    const work = noWork();
    const rest = { clocks: 0, products: 0, bytes: 0, stalls: CAUSES.map(() => 0) };
    stops.forEach((stop, at) => {
      if (typeof stop === 'number') {
        own.push(this.opsOf(stop, stops[at + 1] ?? loop?.header, at + 1 === stops.length));
        pieces.push(own[own.length - 1]);
        addWork(work, own[own.length - 1], machine);
        return;
      }
      const inner = this.of(stop);
      const { trips } = shape.tripsOf(stop);
      // One trip is enough to join a loop to code that runs once. A body that left trips out cannot be unrolled.
      const isPingPong = shape.staggered.has(stop.header) || shape.partners.has(stop);
      const room = isPingPong ? 0 : Math.floor(UNROLLED_INSTRUCTIONS / (inner.ops.length || Infinity));
      const copies = Math.min(room, loop ? Math.floor(trips) : 1);
      for (let copy = 0; copy < copies; copy++) pieces.push(inner.ops);
      for (const unit of Object.keys(work) as Unit[]) work[unit] = add(work[unit], inner.work[unit], trips);
      rest.clocks = add(rest.clocks, inner.clocks, trips - copies);
      rest.products = add(rest.products, inner.products, trips);
      rest.bytes = add(rest.bytes, inner.bytes, trips);
      rest.stalls = rest.stalls.map((sum, cause) => add(sum, inner.stalls[cause], trips - copies));
    });
    const ops = pieces.flat();
    const partner = loop && shape.partners.get(loop);
    const partnerOps = partner ? this.likeliestOps(partner) : [];
    const stream = this.withOwnFigures(streamOf(ops, machine, partnerOps));
    const steady = runSteady(...(doubt ? doubted(stream, machine, doubt) : ([stream, machine] as const)), {
      isStaggered: loop !== undefined && shape.staggered.has(loop.header),
      keepsTimeline: loop !== undefined && isLikeliest && this.options.timeline === true && effort === 1 && !doubt,
      effort,
    });
    // Each of two partners is run by half of the waves.
    if (partner) addWork(work, partnerOps, machine);
    for (const unit of partner ? (Object.keys(work) as Unit[]) : []) work[unit] /= 2;
    // The other figures of accesses may lower what the bandwidth takes.
    const floor = { ...work, bandwidth: doubt || this.options.accesses ? 0 : work.bandwidth };
    return {
      clocks: Math.max(steady.clocks + rest.clocks, floor[busiestUnit(floor)]),
      work,
      products: own.flat().reduce((sum, { cost }) => sum + cost.products, rest.products),
      bytes: own.flat().reduce((sum, { cost, isSpill }) => sum + (isSpill ? 0 : cost.bytes), rest.bytes),
      stalls: steady.stalls.map((clocks, cause) => clocks + rest.stalls[cause]),
      waits: steady.waits,
      ops: rest.clocks > 0 ? [] : ops,
      own: own.flat(),
      timeline: steady.timeline,
    };
  }
}

import type { Residency } from '@ms/regpressure';
import { CAUSES, type StallCause } from './causes.js';
import { Role } from './cost.js';
import { DOUBTS, type Doubt, doubted, longRunClocks } from './doubts.js';
import { ASSUMED_TRIPS, findLoops, type Loop, type LoopNest, MAX_WEIGHT } from './loops.js';
import type { Machine, TimingOptions } from './machine.js';
import { longestPath, type Stop } from './path.js';
import type { Op, Program } from './program.js';
import { runSteady, type Span, type Wait } from './steady.js';
import { streamOf } from './stream.js';
import { addWork, busiestUnit, noWork, type Unit, type Work } from './work.js';

/** One iteration of a loop in its steady state, with all the trips of the loops inside it. */
export interface LoopTiming {
  /** Where its header starts. */
  readonly line: number;
  /** 1 for an outermost loop. */
  readonly depth: number;
  readonly isInnermost: boolean;
  /** The time for all resident waves to iterate once, divided by their number. */
  readonly clocks: number;
  /** The clocks for which the busiest unit works. No order of the same instructions is faster. */
  readonly floor: number;
  readonly busiestUnit: Unit;
  /** The share of the time in which the matrix pipe works, from 0 to 1. */
  readonly matrixUse: number;
  /** How much of `clocks` a wave spends waiting, by cause, the largest first. In the rest it issues. */
  readonly stalls: Readonly<Partial<Record<StallCause, number>>>;
  /** The instructions that wait longest. */
  readonly waits: readonly Wait[];
  /** These three count its own instructions on the way that it is taken to go, without inner loops. */
  readonly instructions: number;
  readonly matrixInstructions: number;
  /** Stores to spill slots and loads from them. */
  readonly spills: number;
  /** How often it is taken to run for each run of the function. */
  readonly weight: number;
  /** About two iterations, if the option `timeline` was set. */
  readonly timeline?: readonly Span[];
}

/** The estimated time of one function. */
export interface FunctionTiming {
  readonly name: string;
  /** Resident on the SIMD. */
  readonly waves: number;
  /** The waves that its launch allows, and why no more. The option `waves` does not change this. */
  readonly residency: Residency;
  /** VGPRs in the way of another wave that the assembly declares but does not use. `nextWave` leaves them out. */
  readonly paddingVgprs?: number;
  /** The SIMD's clocks for one wave from start to end, with each loop repeated by its trip count. */
  readonly clocks: number;
  /** Each before those inside it and those that follow it. */
  readonly loops: readonly LoopTiming[];
  /**
   * With the option `doubts`: its clocks with ten times the trips of its innermost loops, unless trips were given. The
   * first is as estimated. In the other four, the latencies and queues of LDS and memory are halved or doubled.
   */
  readonly longRun?: readonly number[];
}

const WAITS_KEPT = 8;

/** An inner loop is unrolled into the loop around it up to this many instructions. Its other trips are added on. */
const UNROLLED_INSTRUCTIONS = 2000;

/** A loop, or the whole function, as simulated. */
interface Body {
  readonly ops: readonly Op[];
  readonly clocks: number;
  readonly work: Work;
  readonly stalls: readonly number[];
}

const round = (value: number, digits = 1): number => (value < 1e15 ? Number(value.toFixed(digits)) : value);

/**
 * The headers of the loops in which half of a workgroup runs one barrier behind the other. Ping-pong kernels arrange
 * that with a barrier that only some waves reach, and end it with another.
 */
function staggeredHeaders({ blocks }: Program, { order, innermost }: LoopNest): Set<number> {
  const staggered = new Set<number>();
  let isStaggered = false;
  for (const block of order) {
    const { ops, successors } = blocks[block];
    const roles = ops
      .map(({ cost }) => cost.role)
      .filter((role) => ![Role.free, Role.wait, Role.branch].includes(role));
    const isSkippable = blocks[block - 1]?.successors.includes(successors[0]) && successors.length === 1;
    if (isSkippable && roles.length > 0 && roles.every((role) => role >= Role.barrier && role <= Role.barrierWait)) {
      isStaggered = !isStaggered;
    }
    if (isStaggered && innermost[block]?.header === block) staggered.add(block);
  }
  return staggered;
}

export class FunctionTimer {
  private readonly nest: LoopNest;
  private readonly staggered: ReadonlySet<number>;
  private readonly bodies = new Map<Loop, Body>();

  constructor(
    private readonly program: Program,
    private readonly machine: Machine,
    private readonly options: TimingOptions,
    private readonly doubt?: Doubt,
  ) {
    this.nest = findLoops(program);
    this.staggered = machine.wavesPerGroup > 1 ? staggeredHeaders(program, this.nest) : new Set();
  }

  /** The clocks of an innermost loop alone: as estimated, and then under each doubt. */
  clocksOf(header: number): number[] {
    return [this, ...this.underDoubt()].map((timer) => timer.simulate(timer.nest.innermost[header]).body.clocks);
  }

  time(name: string): FunctionTiming {
    const timing = this.timeOnce(name);
    if (!this.options.doubts) return timing;
    const all = [timing, ...this.underDoubt().map((timer) => timer.timeOnce(name))];
    return { ...timing, longRun: all.map((each) => Math.round(longRunClocks(each, this.options))) };
  }

  /** For each of these lines that stalls: for how long, in one iteration of its innermost loop. */
  stallsAt(lines: ReadonlySet<number>): Map<number, number> {
    const { loops, innermost } = this.nest;
    const homes = new Map<number, Loop | undefined>();
    this.program.blocks.forEach(({ ops }, block) => {
      for (const { line } of ops) if (lines.has(line)) homes.set(line, innermost[block]);
    });
    const wanted = new Set(homes.values());
    // What lies around a loop is timed from that loop's time.
    for (const loop of loops) if (wanted.has(loop.parent)) wanted.add(loop);
    const stalls = new Map<number, number>();
    for (const loop of [...loops.toReversed(), undefined].filter((each) => wanted.has(each))) {
      const { body, waits } = this.simulate(loop, true);
      if (loop) this.bodies.set(loop, body);
      for (const { line, clocks } of waits) if (homes.has(line) && homes.get(line) === loop) stalls.set(line, clocks);
    }
    return stalls;
  }

  private underDoubt(): FunctionTimer[] {
    return DOUBTS.map((doubt) => new FunctionTimer(this.program, this.machine, this.options, doubt));
  }

  private timeOnce(name: string): FunctionTiming {
    const weights = new Map<Loop | undefined, number>();
    for (const loop of this.nest.loops) {
      weights.set(loop, Math.min(MAX_WEIGHT, (weights.get(loop.parent) ?? 1) * this.tripsOf(loop)));
    }
    const parents = new Set(this.nest.loops.map(({ parent }) => parent));
    const loops = this.nest.loops.toReversed().map((loop): LoopTiming => {
      const { body, own, waits, timeline } = this.simulate(loop);
      const { clocks, work, stalls } = body;
      this.bodies.set(loop, body);
      const unit = busiestUnit(work);
      const causes = CAUSES.map((cause, index) => [cause, round(stalls[index])] as const);
      return {
        line: this.program.blocks[loop.header].line,
        depth: loop.depth,
        isInnermost: !parents.has(loop),
        clocks: round(clocks),
        floor: round(work[unit]),
        busiestUnit: unit,
        matrixUse: clocks > 0 ? round(work.matrix / clocks, 3) : 0,
        stalls: Object.fromEntries(causes.filter(([, time]) => time > 0).sort((a, b) => b[1] - a[1])),
        waits: longestWaits(waits),
        instructions: own.filter(({ cost }) => cost.role !== Role.free).length,
        matrixInstructions: own.filter(({ cost }) => cost.role === Role.matrix).length,
        spills: own.filter(({ isSpill }) => isSpill).length,
        weight: weights.get(loop) ?? 1,
        ...(timeline && { timeline }),
      };
    });
    const clocks = Math.round(this.simulate(undefined).body.clocks);
    const { waves, residency } = this.machine;
    return { name, waves, residency, clocks, loops: loops.reverse() };
  }

  private tripsOf({ header }: Loop): number {
    return this.options.tripsByLine?.get(this.program.blocks[header].line) ?? this.options.trips ?? ASSUMED_TRIPS;
  }

  /** It does not depend on the order of instructions, so two orders of one function are compared along one path. */
  private readonly workOf = (stop: Stop): number => {
    const work =
      typeof stop === 'number'
        ? addWork(noWork(), this.program.blocks[stop].ops, this.machine)
        : this.bodyOf(stop).work;
    return (work.issue + work.matrix + work.lds + work.memory) * (typeof stop === 'number' ? 1 : this.tripsOf(stop));
  };

  private bodyOf(loop: Loop): Body {
    return this.bodies.get(loop) as Body;
  }

  /** A block's instructions when `next` follows it. */
  private opsOf(block: number, next: Stop | undefined, isBackEdge: boolean): readonly Op[] {
    const { ops } = this.program.blocks[block];
    const last = ops.at(-1);
    const target = typeof next === 'object' ? next.header : next;
    if (last?.cost.role !== Role.branch || target === undefined || !this.program.isJump(block, target, isBackEdge))
      return ops;
    const issue = Math.max(last.cost.issue, this.machine.branchClocks);
    return ops.with(-1, { ...last, cost: { ...last.cost, role: Role.jump, issue } });
  }

  private simulate(
    loop: Loop | undefined,
    isRough = false,
  ): {
    body: Body;
    own: Op[];
    waits: readonly Wait[];
    timeline?: readonly Span[];
  } {
    const { machine, options } = this;
    const path = longestPath(this.program, this.nest, loop, this.workOf);
    const pieces: (readonly Op[])[] = [];
    const own: (readonly Op[])[] = [];
    const work = noWork();
    const rest = { clocks: 0, stalls: CAUSES.map(() => 0) };
    path.forEach((stop, at) => {
      if (typeof stop === 'number') {
        own.push(this.opsOf(stop, path[at + 1] ?? loop?.header, at + 1 === path.length));
        pieces.push(own[own.length - 1]);
        addWork(work, own[own.length - 1], machine);
        return;
      }
      const inner = this.bodyOf(stop);
      const trips = this.tripsOf(stop);
      // One trip is enough to join a loop to code that runs once. A body that left trips out cannot be unrolled.
      const room = this.staggered.has(stop.header)
        ? 0
        : Math.floor(UNROLLED_INSTRUCTIONS / (inner.ops.length || Infinity));
      const copies = Math.min(room, loop ? Math.floor(trips) : 1);
      for (let copy = 0; copy < copies; copy++) pieces.push(inner.ops);
      const add = (sum: number, each: number, times: number): number => Math.min(MAX_WEIGHT, sum + each * times);
      for (const unit of Object.keys(work) as Unit[]) work[unit] = add(work[unit], inner.work[unit], trips);
      rest.clocks = add(rest.clocks, inner.clocks, trips - copies);
      rest.stalls = rest.stalls.map((sum, cause) => add(sum, inner.stalls[cause], trips - copies));
    });
    const ops = pieces.flat();
    const isStaggered = loop !== undefined && this.staggered.has(loop.header);
    const stream = streamOf(ops, machine);
    const steady = runSteady(...(this.doubt ? doubted(stream, machine, this.doubt) : ([stream, machine] as const)), {
      isStaggered,
      keepsTimeline: loop !== undefined && options.timeline === true,
      isRough,
    });
    const body = {
      ops: rest.clocks > 0 ? [] : ops,
      clocks: Math.max(steady.clocks + rest.clocks, work[busiestUnit(work)]),
      work,
      stalls: steady.stalls.map((clocks, cause) => clocks + rest.stalls[cause]),
    };
    return { body, own: own.flat(), waits: steady.waits, timeline: steady.timeline };
  }
}

/** An instruction of an unrolled inner loop waits once in each copy. */
function longestWaits(waits: readonly Wait[]): Wait[] {
  const merged = new Map<string, Wait>();
  for (const wait of waits.toSorted((a, b) => b.clocks - a.clocks)) {
    const key = `${wait.line} ${wait.text}`;
    const known = merged.get(key);
    merged.set(key, known ? { ...known, clocks: known.clocks + wait.clocks } : wait);
  }
  return [...merged.values()]
    .sort((a, b) => b.clocks - a.clocks)
    .slice(0, WAITS_KEPT)
    .map((wait) => ({ ...wait, clocks: round(wait.clocks) }));
}

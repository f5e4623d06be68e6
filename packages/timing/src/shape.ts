import { withSingleEntries } from './entries.js';
import { ASSUMED_TRIPS, findLoops, type Loop, type LoopNest } from './loops.js';
import type { Machine, TimingOptions } from './machine.js';
import { partnerLoops, staggeredHeaders } from './partners.js';
import type { Program } from './program.js';
import type { Trips } from './timings.js';

/** A function's loops, and what does not depend on how long its instructions take. */
export class Shape {
  readonly program: Program;
  readonly nest: LoopNest;
  readonly staggered: ReadonlySet<number>;
  readonly partners: ReadonlyMap<Loop, Loop>;
  private readonly trips = new Map<Loop, Trips>();
  private readonly children = new Map<Loop | undefined, Loop[]>();

  constructor(
    program: Program,
    { wavesPerGroup }: Machine,
    private readonly options: TimingOptions,
  ) {
    // Orders of MIR are timed by the thousand, and their callers name loops by the blocks that they have.
    this.program = program.facts ? withSingleEntries(program) : program;
    this.nest = findLoops(this.program);
    this.staggered = wavesPerGroup > 1 ? staggeredHeaders(this.program, this.nest) : new Set();
    this.partners = wavesPerGroup > 1 ? partnerLoops(this.program, this.nest) : new Map();
    for (const loop of this.nest.loops)
      if (!this.children.get(loop.parent)?.push(loop)) this.children.set(loop.parent, [loop]);
  }

  lineOf({ header }: Loop): number {
    return this.program.blocks[header].line;
  }

  /** Each before those inside it. */
  loopsIn(loop: Loop | undefined): Loop[] {
    const loops = [...(this.children.get(loop) ?? [])];
    for (const each of loops) loops.push(...(this.children.get(each) ?? []));
    return loops;
  }

  tripsOf(loop: Loop): Trips {
    if (!this.trips.has(loop)) this.trips.set(loop, this.count(loop));
    return this.trips.get(loop) as Trips;
  }

  private count(loop: Loop): Trips {
    const { trips, tripsByLine, sameTrips } = this.options;
    const given = tripsByLine?.get(this.lineOf(loop)) ?? trips;
    if (given !== undefined) return { trips: given, tripsFrom: 'given' };
    if (sameTrips?.length === this.nest.loops.length) return sameTrips[this.nest.loops.indexOf(loop)];
    const isOpen = sameTrips?.every(({ tripsFrom }) => tripsFrom !== 'code');
    const constant = isOpen ? undefined : this.program.facts?.tripsOf(loop, this.nest);
    return constant === undefined
      ? { trips: ASSUMED_TRIPS, tripsFrom: 'assumed' }
      : { trips: constant, tripsFrom: 'code' };
  }
}

import type { Registers } from '@ms/regpressure/internal';
import type { RegionGraph, Run } from '@ms/scheduler';
import { CPUS } from '../constants.js';
import type { Random } from '../random.js';
import { ordersOf } from '../region/build-problem.js';
import type { TimeModel } from '../region/clock.js';
import type { Orders } from '../region/problem.js';
import { Profile } from '../region/profile.js';
import { Sequence } from '../region/sequence.js';
import { collectPieces, type Files } from '../region/values.js';
import { walk } from '../region/walk.js';
import { cpuTimeModel } from './pipeline.js';
import { type Traffic, trafficOf } from './traffic.js';

/** One region of a CPU function, with what prices its orders. */
export interface CpuRegion {
  readonly orders: Orders;
  readonly timeModel: TimeModel;
  readonly cap: Registers;
  readonly traffic: Traffic;
}

export function cpuRegion(run: Run, graph: RegionGraph, files: Files, cap: Registers): CpuRegion {
  const pieces = collectPieces(run.liveness, graph.instrs, run.liveOut(graph.region), files);
  return {
    orders: ordersOf(run, graph, files),
    timeModel: cpuTimeModel(graph, run.code.target.model.microOpBufferSize <= 1),
    cap,
    traffic: trafficOf(graph.instrs.length, pieces, cap),
  };
}

/** Prices and heat are in loads of a spilled value. */
export interface Refinement {
  readonly tries: number;
  /** Moves start within so many neighbouring positions. */
  readonly span: number;
  readonly cyclePrice: number;
  /** Of a register over the cap at one instruction. It gives a slope where the spills are level. */
  readonly excessPrice: number;
  readonly heat: number;
}

/** Anneals an order for spill code and cycles together, where the two must be traded. */
export function refine(region: CpuRegion, start: Int32Array, how: Refinement, random: Random): Int32Array {
  const { size } = region.orders;
  const sequence = new Sequence(region.orders);
  const { order, previous } = sequence;
  sequence.load(start);
  const clock = region.timeModel.clockFor(order, sequence.position);
  const profile = new Profile(region.orders, order);
  clock.reset();
  profile.reset(region.cap);
  let traffic = region.traffic(order);
  const span = Math.min(size, how.span);
  // Drawn so that the ends are in the span as often as the middle.
  const from = Math.max(0, Math.min(size - span, random.below(size + span) - span));
  walk(sequence, profile, how.tries * Math.min(1, (CPUS.large / size) ** 2), {
    drawWork: 1,
    positionWork: 0,
    move: () => sequence.moveAtRandom(from + random.below(span), random.below(2) * 2 - 1, random),
    keeps(cooling) {
      const cycles = clock.attempt(sequence.first, sequence.last, previous) - clock.length;
      const allowance =
        how.heat * cooling * cooling * random.exponential() -
        how.excessPrice * profile.excessChange -
        how.cyclePrice * cycles;
      const trial = allowance > -CPUS.mostSaved ? region.traffic(order) : traffic;
      if (trial - traffic > allowance) return false;
      traffic = trial;
      clock.accept();
      return true;
    },
  });
  return order;
}

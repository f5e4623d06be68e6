import type { Residency } from '@ms/regpressure';
import type { StallCause } from './causes.js';
import type { Device } from './devices.js';
import type { Unknown } from './doubts.js';
import type { Lending } from './measured/lend.js';
import type { Span, Wait } from './steady.js';
import type { Unit } from './work.js';

/** One iteration of a loop in its steady state, with all the trips of the loops inside it. */
export interface LoopTiming {
  /** Where its header starts. */
  readonly line: number;
  /** 1 for an outermost loop. */
  readonly depth: number;
  readonly isInnermost: boolean;
  /** The time for all resident waves to iterate once, divided by their number. */
  readonly clocks: number;
  /** What `clocks` may be, by what the code leaves open. Absent without the option `ranges`. */
  readonly range?: readonly [low: number, high: number];
  /** With the option `doubts`: `clocks`, and then what it comes to at each end of each unknown. */
  readonly doubted?: readonly number[];
  /** The unknown that moves the clocks most. Absent if none moves them by more than the model's own error. */
  readonly spannedBy?: Unknown;
  /** The clocks for which the busiest unit works. No order of the same instructions is faster. */
  readonly floor: number;
  readonly busiestUnit: Unit;
  /** The share of the time in which the matrix pipe works, from 0 to 1. */
  readonly matrixUse: number;
  /** How much of `clocks` a wave spends waiting, by cause, the largest first. In the rest it issues. */
  readonly stalls: Readonly<Partial<Record<StallCause, number>>>;
  /** The instructions that wait longest; with the option `timeline`, all that wait. */
  readonly waits: readonly Wait[];
  /** These three count its own instructions on the way that it is taken to go, without inner loops. */
  readonly instructions: number;
  readonly matrixInstructions: number;
  /** Stores to spill slots and loads from them. */
  readonly spills: number;
  /** Copies to, from and between AGPRs. */
  readonly accumulatorMoves: number;
  /** The multiplications of its matrix instructions, for one wave. */
  readonly products: number;
  /** What its vector accesses move for one wave, but for spills. */
  readonly bytes: number;
  /** The branches that are only assumed to go the way with more work, if the other would save 2% of it or more. */
  readonly assumedBranches: readonly { readonly line: number; readonly saves: number }[];
  /** The line of the loop that the other half of each workgroup runs meanwhile. */
  readonly partner?: number;
  /** How often it repeats each time that it is entered, and how that is known. */
  readonly trips: number;
  readonly tripsFrom: 'given' | 'code' | 'assumed';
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
  /** The multiplications of one wave's matrix instructions, and the bytes of its vector accesses, likewise. */
  readonly products: number;
  readonly bytes: number;
  /** The waves of one workgroup. */
  readonly groupWaves: number;
  /** The GPU that its bandwidth and its time are of. */
  readonly device: Device;
  /** With the option `grid`: the time of the whole launch at the device's peak clock, without starting it. */
  readonly microseconds?: number;
  /** With the option `measured`: how its accesses were matched with the trace's. */
  readonly lent?: Lending;
  /** In assembly: the lines of its conditional branches. */
  readonly branches: readonly number[];
  /** Each before those inside it and those that follow it. */
  readonly loops: readonly LoopTiming[];
  /**
   * With the option `doubts`: its clocks with ten times the trips of those innermost loops whose trips are
   * assumed. The first is as estimated, and the others are under the doubts that span a loop's `range`.
   */
  readonly longRun?: readonly number[];
}

/** How often a loop repeats, and how that is known. */
export type Trips = Pick<LoopTiming, 'trips' | 'tripsFrom'>;

import { largerOf, type Registers, scalarsOf, UNLIMITED, vectorsOf } from '@ms/regpressure/internal';
import { ANNEALING } from '../constants.js';
import type { Orders } from './problem.js';

function excessOf(count: Registers, cap: Registers): number {
  const vectors = vectorsOf(count) - vectorsOf(cap);
  const scalars = scalarsOf(count) - scalarsOf(cap);
  let excess = 0;
  if (vectors > 0) excess += vectors * (1 + vectors / ANNEALING.steepness);
  if (scalars > 0) excess += ANNEALING.scalarShare * scalars * (1 + scalars / ANNEALING.steepness);
  return excess;
}

/** The register pressure along an order. A change to a window of the order alters it only there. */
export class Profile {
  cap: Registers = UNLIMITED;
  /** Summed over the accepted order; 0 exactly when it keeps within `cap`. */
  excess = 0;
  /** By how much the latest attempt changes `excess`. */
  excessChange = 0;
  /** By how much it changes the sum of vector registers over all positions. */
  areaChange = 0;
  /** Live after each position. */
  private readonly live: Int32Array;
  private readonly trialLive: Int32Array;
  /** The position of each value's last reader. */
  private readonly death: Int32Array;
  private readonly trialDeath: Int32Array;
  private readonly seenIn: Int32Array;
  private readonly dying: Int32Array;
  private dyingCount = 0;
  private attempts = 0;

  constructor(
    private readonly problem: Orders,
    private readonly order: Int32Array,
  ) {
    const values = problem.weights.length;
    this.live = new Int32Array(problem.size);
    this.trialLive = new Int32Array(problem.size);
    this.death = new Int32Array(values);
    this.trialDeath = new Int32Array(values);
    this.seenIn = new Int32Array(values);
    this.dying = new Int32Array(values);
  }

  /** Tracks the whole order afresh and accepts it. */
  reset(cap: Registers): void {
    const { order, death } = this;
    const { size, reads, weights, defined, entry } = this.problem;
    this.cap = cap;
    this.excess = 0;
    for (let at = 0; at < size; at++) {
      for (let i = reads.start[order[at]]; i < reads.start[order[at] + 1]; i++) death[reads.items[i]] = at;
    }
    let live = entry;
    for (let at = 0; at < size; at++) {
      live += defined[order[at]];
      for (let i = reads.start[order[at]]; i < reads.start[order[at] + 1]; i++) {
        if (death[reads.items[i]] === at) live -= weights[reads.items[i]];
      }
      this.live[at] = live;
      this.excess += this.excessAt(at);
    }
  }

  /** The highest pressure at any instruction of the accepted order. */
  peak(): Registers {
    let peak = 0;
    for (let at = 0; at < this.problem.size; at++) peak = largerOf(peak, this.pressureAt(at));
    return peak;
  }

  pressureAt(at: number): Registers {
    return this.live[at] + this.problem.transient[this.order[at]];
  }

  excessAt(at: number): number {
    return excessOf(this.pressureAt(at), this.cap);
  }

  /** Finds the changes now that the positions from `first` to `last` differ from `previous`, the accepted order. */
  attempt(first: number, last: number, previous: Int32Array): void {
    const { order, death, seenIn, cap } = this;
    const { reads, weights, defined, transient } = this.problem;
    const attempt = ++this.attempts;
    let live = this.live[last];
    let excessChange = 0;
    let areaChange = 0;
    let dyingCount = 0;
    for (let at = last; at >= first; at--) {
      const node = order[at];
      const before = this.live[at];
      this.trialLive[at] = live;
      excessChange += excessOf(live + transient[node], cap) - excessOf(before + transient[previous[at]], cap);
      areaChange += vectorsOf(live) - vectorsOf(before);
      live -= defined[node];
      for (let i = reads.start[node], end = reads.start[node + 1]; i < end; i++) {
        const value = reads.items[i];
        if (death[value] > last || seenIn[value] === attempt) continue;
        seenIn[value] = attempt;
        this.trialDeath[value] = at;
        this.dying[dyingCount++] = value;
        live += weights[value];
      }
    }
    this.excessChange = excessChange;
    this.areaChange = areaChange;
    this.dyingCount = dyingCount;
  }

  /** Makes the latest attempt, on the same window, the accepted order. */
  accept(first: number, last: number): void {
    for (let at = first; at <= last; at++) this.live[at] = this.trialLive[at];
    for (let i = 0; i < this.dyingCount; i++) this.death[this.dying[i]] = this.trialDeath[this.dying[i]];
    this.excess += this.excessChange;
  }
}

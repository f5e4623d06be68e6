import { Counter, DELAY_FIELDS, MEMBER_BITS, type Problem, UNORDERED } from './problem.js';

/** The state of the pipeline after each position of an order. Slot `i + 1` follows position `i`. */
class States {
  /** The cycle in which the next instruction can issue. */
  readonly time: Int32Array;
  /** The cycles from then until nothing that has issued can delay anything. */
  readonly inFlight: Int32Array;
  /** For each counter, the latest access that a wait has covered, as position and member. */
  readonly coveredVector: Int32Array;
  readonly coveredLocal: Int32Array;

  constructor(size: number) {
    this.time = new Int32Array(size + 1);
    this.inFlight = new Int32Array(size + 1);
    this.coveredVector = new Int32Array(size + 1).fill(-1);
    this.coveredLocal = new Int32Array(size + 1).fill(-1);
  }
}

/**
 * Times an order on a pipeline that issues in order and waits for memory through counters. After a change to a window
 * of the order, it simulates only until the pipeline is in its old state again.
 */
export class Timeline {
  /** The length of the accepted order, in cycles. */
  length = 0;
  private readonly accepted: States;
  private readonly trial: States;
  private trialStart = 0;
  private trialEnd = 0;
  private trialLength = 0;

  constructor(
    private readonly problem: Problem,
    private readonly order: Int32Array,
    private readonly position: Int32Array,
  ) {
    this.accepted = new States(problem.size);
    this.trial = new States(problem.size);
  }

  /** How many positions the latest attempt simulated. */
  get steps(): number {
    return this.trialEnd - this.trialStart;
  }

  /** Times the whole order afresh and accepts it. */
  reset(): void {
    this.begin(0);
    for (let at = 0; at < this.problem.size; at++) this.step(at);
    this.trialEnd = this.problem.size;
    this.trialLength = this.finish();
    this.accept();
  }

  /** The cycles that the accepted order loses just before a position. */
  stallAt(at: number): number {
    const { time } = this.accepted;
    return time[at + 1] - time[at] - this.problem.issue[this.order[at]];
  }

  /** The length now that the positions from `first` to `changedUntil` have changed. `previous` is the accepted order. */
  attempt(first: number, changedUntil: number, previous: Int32Array): number {
    const { accepted, trial, order } = this;
    const { size, reach, posts } = this.problem;
    // The node after the window has a new neighbour.
    const last = Math.min(changedUntil + 1, size - 1);
    this.begin(first);
    let longestReach = 0;
    // The old and new states can't be compared until waits have covered every access that changed places.
    let unsettledVector = -1;
    let unsettledLocal = -1;
    for (let at = first; at <= last; at++) {
      this.step(at);
      if (reach[order[at]] > longestReach) longestReach = reach[order[at]];
      const counters = posts[order[at]] | posts[previous[at]];
      if (counters & Counter.vector) unsettledVector = at << MEMBER_BITS;
      if (counters & Counter.local) unsettledLocal = at << MEMBER_BITS;
    }
    let slot = last + 1;
    let shift = trial.time[slot] - accepted.time[slot];
    const inFlight = Math.max(trial.inFlight[slot], accepted.inFlight[slot]);
    let horizon = trial.time[slot] + (shift === 0 ? Math.min(inFlight, longestReach) : inFlight);
    while (slot < size) {
      const vector = trial.coveredVector[slot];
      const local = trial.coveredLocal[slot];
      const isSettled = trial.time[slot] >= horizon && vector >= unsettledVector && local >= unsettledLocal;
      if (isSettled && vector === accepted.coveredVector[slot] && local === accepted.coveredLocal[slot]) break;
      this.step(slot++);
      if (trial.time[slot] - accepted.time[slot] !== shift) {
        shift = trial.time[slot] - accepted.time[slot];
        horizon = trial.time[slot] + Math.max(trial.inFlight[slot], accepted.inFlight[slot]);
      }
    }
    this.trialEnd = slot;
    this.trialLength = slot === size ? this.finish() : this.length + shift;
    return this.trialLength;
  }

  /** Makes the latest attempt the accepted order. */
  accept(): void {
    const { accepted, trial, trialEnd } = this;
    const { time } = accepted;
    const shift = trial.time[trialEnd] - time[trialEnd];
    for (let slot = this.trialStart + 1; slot <= trialEnd; slot++) {
      time[slot] = trial.time[slot];
      accepted.inFlight[slot] = trial.inFlight[slot];
      accepted.coveredVector[slot] = trial.coveredVector[slot];
      accepted.coveredLocal[slot] = trial.coveredLocal[slot];
    }
    if (shift !== 0) for (let slot = trialEnd + 1; slot < time.length; slot++) time[slot] += shift;
    this.length = this.trialLength;
  }

  /** Starts a trial from the accepted state before a position. */
  begin(first: number): void {
    const { accepted, trial } = this;
    this.trialStart = first;
    trial.time[first] = accepted.time[first];
    trial.inFlight[first] = accepted.inFlight[first];
    trial.coveredVector[first] = accepted.coveredVector[first];
    trial.coveredLocal[first] = accepted.coveredLocal[first];
  }

  /** Issues the node at a position, once those before it have been, and gives the cycle after. */
  step(at: number): number {
    const { problem, trial, position } = this;
    const { start, items } = problem.delays;
    const node = this.order[at];
    const now = trial.time[at];
    let vector = trial.coveredVector[at];
    let local = trial.coveredLocal[at];
    let operandsReady = now;
    let memoryReady = -1;
    let drains = problem.drains[node];

    for (let i = start[node], end = start[node + 1]; i < end; i += DELAY_FIELDS) {
      const from = position[items[i]];
      const ready = this.timeAfter(from) + items[i + 1];
      const counter = items[i + 2];
      if (ready > operandsReady) operandsReady = ready;
      if (counter === Counter.none) continue;
      const access = (from << MEMBER_BITS) | items[i + 3];
      if (access <= (counter === Counter.vector ? vector : local)) continue;
      if (ready > memoryReady) memoryReady = ready;
      if (items[i + 3] === UNORDERED) drains |= counter;
      else if (counter === Counter.vector) vector = access;
      else local = access;
    }
    if (drains & Counter.vector) {
      memoryReady = Math.max(memoryReady, this.drained(at, Counter.vector, trial.coveredVector[at]));
      vector = (at << MEMBER_BITS) - 1;
    }
    if (drains & Counter.local) {
      memoryReady = Math.max(memoryReady, this.drained(at, Counter.local, trial.coveredLocal[at]));
      local = (at << MEMBER_BITS) - 1;
    }
    if (problem.joinsCounters && memoryReady >= 0 && local !== trial.coveredLocal[at]) {
      memoryReady = Math.max(memoryReady, now + trial.inFlight[at]);
    }

    const issued = memoryReady < 0 ? operandsReady : Math.max(operandsReady, Math.max(now, memoryReady) + 1);
    const leader = problem.leader[node];
    const after = issued + problem.issue[node] + (leader < 0 || (at > 0 && this.order[at - 1] === leader) ? 0 : 1);
    trial.time[at + 1] = after;
    trial.inFlight[at + 1] = Math.max(problem.reach[node], now + trial.inFlight[at] - after);
    trial.coveredVector[at + 1] = vector;
    trial.coveredLocal[at + 1] = local;
    return after;
  }

  /** The length of a trial in which every position has been issued. */
  finish(): number {
    const { size, delays } = this.problem;
    let length = this.trial.time[size];
    for (let i = delays.start[size]; i < delays.start[size + 1]; i += DELAY_FIELDS) {
      length = Math.max(length, this.timeAfter(this.position[delays.items[i]]) + delays.items[i + 1]);
    }
    return length;
  }

  private timeAfter(at: number): number {
    return at < this.trialStart ? this.accepted.time[at + 1] : this.trial.time[at + 1];
  }

  /** When the last access before a position ends, or -1 if a wait has covered them all. */
  private drained(before: number, counter: number, covered: number): number {
    const { posts, reach } = this.problem;
    for (let at = before - 1; at > covered >> MEMBER_BITS; at--) {
      if (posts[this.order[at]] === counter) return this.timeAfter(at) + reach[this.order[at]];
    }
    return -1;
  }
}

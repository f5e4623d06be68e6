import type { Registers } from '@ms/regpressure/internal';
import { ANNEALING } from '../constants.js';
import type { Random } from '../random.js';
import type { Clock, TimeModel } from './clock.js';
import type { Orders } from './problem.js';
import { Profile } from './profile.js';
import { Sequence } from './sequence.js';
import { walk } from './walk.js';

/** An order with what it comes to. */
export interface Solution {
  readonly order: Int32Array;
  /** In clocks. */
  readonly length: number;
  readonly peak: Registers;
}

/** Simulated annealing over the legal orders of one region. */
export class Annealer {
  private readonly sequence: Sequence;
  private readonly clock: Clock;
  private readonly profile: Profile;
  private readonly accesses: number[] = [];

  constructor(
    private readonly problem: Orders,
    private readonly timeModel: TimeModel,
    private readonly random: Random,
  ) {
    this.sequence = new Sequence(problem);
    this.clock = timeModel.clockFor(this.sequence.order, this.sequence.position);
    this.profile = new Profile(problem, this.sequence.order);
    for (let node = 0; node < problem.size; node++) if (timeModel.kinds[node] !== 0) this.accesses.push(node);
  }

  evaluate(order: Int32Array): Solution {
    this.load(order, 0);
    return { order, length: this.clock.length, peak: this.profile.peak() };
  }

  /** How far an order is from keeping within `cap`; 0 if it does. */
  excess(order: Int32Array, cap: Registers): number {
    this.sequence.load(order);
    this.profile.reset(cap);
    return this.profile.excess;
  }

  /** Lowers the pressure, whatever that does to the length, until it is within `cap` or the work is done. */
  relieve(start: Int32Array, cap: Registers, work: number, heat = 1): Solution {
    const { sequence, profile, random } = this;
    const best = start.slice();
    let bestExcess = this.excess(start, cap);
    walk(sequence, profile, work, {
      ...ANNEALING.costs,
      isDone: () => profile.excess === 0,
      move: () => {
        let at = random.below(start.length);
        for (let tries = ANNEALING.focusDraws; tries > 0 && profile.excessAt(at) === 0; tries--)
          at = random.below(start.length);
        return this.moveNear(at);
      },
      keeps(cooling) {
        const allowance =
          heat * (ANNEALING.relieving.cold + ANNEALING.relieving.hot * cooling * cooling) * random.exponential();
        if (profile.excessChange + ANNEALING.relieving.area * profile.areaChange > allowance) return false;
        if (profile.excessChange > 0 && profile.excess < bestExcess) {
          bestExcess = profile.excess;
          best.set(sequence.previous);
        }
        return true;
      },
    });
    return this.evaluate(profile.excess <= bestExcess ? sequence.order.slice() : best);
  }

  /** Shortens an order until it reaches `bound` or the work is done, without adding to its excess over `cap`. */
  shorten(start: Int32Array, cap: Registers, bound: number, work: number, heat = 1): Solution {
    const { sequence, clock, profile, random } = this;
    this.load(start, cap);
    const best = start.slice();
    let bestLength = clock.length;
    let timed = 0;
    walk(sequence, profile, work, {
      ...ANNEALING.costs,
      isDone: () => clock.length <= bound,
      move: () => this.moveForLength(),
      keeps: (cooling) => {
        timed = 0;
        if (profile.excessChange > 0) return false;
        const { first, last, previous } = sequence;
        const allowance =
          heat * (ANNEALING.shortening.cold + ANNEALING.shortening.hot * cooling * cooling) * random.exponential();
        const lengthChange = clock.attempt(first, last, previous) - clock.length;
        timed = clock.steps;
        const { area, clause, excess } = ANNEALING.shortening;
        const sideEffects = area * profile.areaChange + clause * this.clauseChange() + excess * profile.excessChange;
        if (lengthChange / this.timeModel.tick + sideEffects > allowance) return false;
        if (lengthChange > 0 && clock.length < bestLength) {
          bestLength = clock.length;
          best.set(previous);
        }
        clock.accept();
        return true;
      },
      spent: () => timed,
    });
    return this.evaluate(clock.length <= bestLength ? sequence.order.slice() : best);
  }

  private load(order: Int32Array, cap: Registers): void {
    this.sequence.load(order);
    this.clock.reset();
    this.profile.reset(cap);
  }

  /** Most moves start where they can help: at a stall, or at an instruction that takes long. */
  private moveForLength(): boolean {
    const { random, accesses, clock, problem } = this;
    const choice = random.below(4);
    if (choice === 0 && accesses.length > 0) {
      return this.moveNear(this.sequence.position[accesses[random.below(accesses.length)]]);
    }
    let at = random.below(problem.size);
    if (choice <= 2) {
      for (let left = ANNEALING.stallScan; left > 0 && at + 1 < problem.size && clock.stallAt(at) <= 0; left--) at++;
      if (choice === 2 && clock.stallAt(at) > 0) {
        const { start, items } = this.timeModel.causes;
        const node = this.sequence.order[at];
        const count = (start[node + 1] - start[node]) / this.timeModel.fields;
        if (count > 0)
          return this.moveFrom(
            this.sequence.position[items[start[node] + this.timeModel.fields * random.below(count)]],
            -1,
          );
      }
      return this.moveFrom(at, 1);
    }
    return this.moveNear(at);
  }

  private moveNear(at: number): boolean {
    return this.moveFrom(at, this.random.below(2) * 2 - 1);
  }

  private moveFrom(at: number, step: number): boolean {
    return this.sequence.moveAtRandom(at, step, this.random);
  }

  /** How many more clauses the latest move leaves. */
  private clauseChange(): number {
    const { kinds: clause } = this.timeModel;
    const { size } = this.problem;
    const { order, previous, first, last } = this.sequence;
    let change = 0;
    let kind = first > 0 ? clause[order[first - 1]] : 0;
    let oldKind = kind;
    for (let at = first, end = Math.min(last + 1, size - 1); at <= end; at++) {
      const next = clause[order[at]];
      const oldNext = clause[previous[at]];
      if (next !== 0 && next !== kind) change++;
      if (oldNext !== 0 && oldNext !== oldKind) change--;
      kind = next;
      oldKind = oldNext;
    }
    return change;
  }
}

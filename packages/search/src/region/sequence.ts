import { ANNEALING } from '../constants.js';
import type { Random } from '../random.js';
import type { Lists, Orders } from './problem.js';

/** An order of a region under trial moves. Every move keeps it legal, and changes only `first` to `last`. */
export class Sequence {
  readonly order: Int32Array;
  readonly position: Int32Array;
  /** The order before the latest move. */
  readonly previous: Int32Array;
  first = 0;
  last = 0;
  private readonly markedIn: Int32Array;
  private readonly carried: Int32Array;
  private moves = 0;

  constructor(private readonly problem: Orders) {
    this.order = new Int32Array(problem.size);
    this.position = new Int32Array(problem.size);
    this.previous = new Int32Array(problem.size);
    this.markedIn = new Int32Array(problem.size);
    this.carried = new Int32Array(problem.size);
  }

  load(order: Int32Array): void {
    this.order.set(order);
    this.previous.set(order);
    for (let at = 0; at < order.length; at++) this.position[order[at]] = at;
  }

  /** How far the node at a position can go alone, up (`step` -1) or down (1). */
  slack(at: number, step: number): number {
    const { start, items } = step < 0 ? this.problem.preds : this.problem.succs;
    const node = this.order[at];
    let slack = step < 0 ? at : this.problem.size - 1 - at;
    for (let i = start[node]; i < start[node + 1]; i++) {
      slack = Math.min(slack, (this.position[items[i]] - at) * step - 1);
    }
    return slack;
  }

  /**
   * Moves `count` nodes, from `at` onwards in the direction of `step`, past the position `to`. They push along whatever
   * must stay ahead of them, and pull along those of the `trail` nodes behind them that nothing else holds back.
   * Returns false if that changes nothing.
   */
  move(at: number, count: number, to: number, step: number, trail: number): boolean {
    const { order, position, previous, markedIn, carried } = this;
    const ahead = step < 0 ? this.problem.preds : this.problem.succs;
    const move = ++this.moves;
    for (let i = 0; i < count; i++) markedIn[order[at + i * step]] = move;
    let end = to;
    let from = at;
    for (let place = at; place !== to + step; place += step) {
      const node = order[place];
      if (markedIn[node] !== move) {
        end = place;
        continue;
      }
      for (let i = ahead.start[node]; i < ahead.start[node + 1]; i++) markedIn[ahead.items[i]] = move;
    }
    if (markedIn[order[end]] === move) return false;
    for (let place = at - step, left = trail; left > 0 && place >= 0 && place < order.length; place -= step, left--) {
      if (!this.canFollow(order[place], ahead, end, step)) continue;
      markedIn[order[place]] = move;
      from = place;
    }

    let free = from;
    let carriedCount = 0;
    for (let place = from; place !== end + step; place += step) {
      const node = previous[place];
      if (markedIn[node] === move) {
        carried[carriedCount++] = node;
      } else {
        order[free] = node;
        position[node] = free;
        free += step;
      }
    }
    for (let i = 0; i < carriedCount; i++, free += step) {
      order[free] = carried[i];
      position[carried[i]] = free;
    }
    this.first = Math.min(from, end);
    this.last = Math.max(from, end);
    return true;
  }

  /** Moves the node at a position up or down, by any distance and in any style. */
  moveAtRandom(at: number, step: number, random: Random): boolean {
    const room = step < 0 ? at : this.problem.size - 1 - at;
    if (room === 0) return false;
    // A quarter of the moves go as far as they can alone, half pull others along, and an eighth take a run of nodes.
    const style = random.below(8);
    const slack = style < 2 ? this.slack(at, step) : 0;
    const distance = slack > 0 ? slack : Math.min(room, random.scaleFree(Math.min(room, ANNEALING.maxDistance)));
    const count = style === 7 ? Math.min(distance, 1 + random.scaleFree(8)) : 1;
    return this.move(at, count, at + distance * step, step, style & 1 ? random.scaleFree(32) : 0);
  }

  accept(): void {
    for (let at = this.first; at <= this.last; at++) this.previous[at] = this.order[at];
  }

  undo(): void {
    for (let at = this.first; at <= this.last; at++) {
      this.order[at] = this.previous[at];
      this.position[this.previous[at]] = at;
    }
  }

  /** Whether the node is tied to one that moves, and to none that stays short of `end`. */
  private canFollow(node: number, ahead: Lists, end: number, step: number): boolean {
    let isTied = false;
    for (let i = ahead.start[node]; i < ahead.start[node + 1]; i++) {
      const other = ahead.items[i];
      if ((this.position[other] - end) * step > 0) continue;
      if (this.markedIn[other] !== this.moves) return false;
      isTied = true;
    }
    return isTied;
  }
}

import { MirError } from '@ms/mir';
import { NO_INTS, resized } from '@ms/mir/internal';
import type { Code, Lanes } from '@ms/targets';
import type { BlockSummaries } from './block-summaries.js';

/** Live sets grow as values times blocks, so a small file can ask for more memory than there is. */
const MAX_LIVE_VALUES = 10_000_000;

/** Refuses a function whose live sets, one for each block or region, hold `count` values in all, if that is too many. */
export function checkLiveValues({ fn }: Code, count: number): void {
  if (count <= MAX_LIVE_VALUES) return;
  const cause = `summed over its blocks or regions, '${fn.name}' has over ${MAX_LIVE_VALUES} live values; split the function`;
  throw new MirError(cause, fn);
}

/** The fields of an entry of {@link BlockLiveness.entries}. */
export enum Entry {
  block,
  liveIn,
  liveOut,
  size,
}

/** What is known of one block while one register is solved. */
enum State {
  /** The register, plus one, that the other fields are about. */
  owner,
  ended,
  defined,
  neededIn,
  neededOut,
  definedIn,
  size,
}

/**
 * The lanes at both ends of every block. A lane is live where some path leads on to a read of it and some path comes
 * from a write. Registers are solved one at a time, so the work is in proportion to the answer.
 */
export class BlockLiveness {
  /** By register, from `first[reg]` up to `first[reg + 1]`: every block that it enters or leaves, and a few more. */
  entries = NO_INTS;
  readonly first: Int32Array;
  private readonly states: Int32Array;
  private readonly touched: Int32Array;
  private touchedCount = 0;
  private readonly work: number[] = [];

  /** Also fills in the ends of `summaries`, and corrects `defCounts`. */
  constructor(
    private readonly code: Code,
    private readonly summaries: BlockSummaries,
    private readonly defCounts: Int32Array,
  ) {
    const { blocks, virtualRegs } = code;
    this.entries = new Int32Array(4 * summaries.count * Entry.size);
    this.first = new Int32Array(virtualRegs.length + 1);
    this.states = new Int32Array(blocks.length * State.size);
    this.touched = new Int32Array(blocks.length);
    for (let reg = 0, end = 0; reg < virtualRegs.length; reg++) {
      if (summaries.latest[reg] >= 0) end = this.solve(reg, end);
      this.first[reg + 1] = end;
    }
  }

  /** Appends the register's entries at `end`, and returns the new end. */
  private solve(reg: number, end: number): number {
    const { summaries, states, work } = this;
    for (let at = summaries.latest[reg]; at >= 0; at = summaries.previous[at]) {
      if (summaries.exposed[at] !== 0) work.push(summaries.block[at]);
    }
    if (work.length === 0) return end;
    this.touchedCount = 0;
    for (let at = summaries.latest[reg]; at >= 0; at = summaries.previous[at]) {
      const state = this.touch(summaries.block[at], reg);
      states[state + State.ended] = summaries.ended[at];
      states[state + State.defined] = summaries.defined[at];
      states[state + State.neededIn] = summaries.exposed[at];
    }
    if (this.spreadNeeds(reg)) this.keepDefined(reg);
    for (let at = summaries.latest[reg]; at >= 0; at = summaries.previous[at]) {
      summaries.liveIn[at] = states[summaries.block[at] * State.size + State.neededIn];
      summaries.liveOut[at] = states[summaries.block[at] * State.size + State.neededOut];
    }
    return this.record(end);
  }

  private record(start: number): number {
    const { states, touched, touchedCount } = this;
    const end = start + touchedCount * Entry.size;
    checkLiveValues(this.code, end / Entry.size);
    if (end > this.entries.length) this.entries = resized(this.entries, 4 * end);
    const { entries } = this;
    for (let i = 0, at = start; i < touchedCount; i++, at += Entry.size) {
      entries[at + Entry.block] = touched[i];
      entries[at + Entry.liveIn] = states[touched[i] * State.size + State.neededIn];
      entries[at + Entry.liveOut] = states[touched[i] * State.size + State.neededOut];
    }
    return end;
  }

  /** Returns where the block's state starts, and clears that if it is about another register. */
  private touch(block: number, reg: number): number {
    const { states } = this;
    const state = block * State.size;
    if (states[state + State.owner] !== reg + 1) {
      states[state + State.owner] = reg + 1;
      states[state + State.ended] = states[state + State.defined] = states[state + State.definedIn] = 0;
      states[state + State.neededIn] = states[state + State.neededOut] = 0;
      this.touched[this.touchedCount++] = block;
    }
    return state;
  }

  /** Returns whether a needed lane lacks a value on some path. */
  private spreadNeeds(reg: number): boolean {
    const { states, work } = this;
    const { blocks } = this.code;
    let lacksValue = false;
    while (work.length > 0) {
      const block = work.pop() as number;
      const { predecessors } = blocks[block];
      const needed = states[block * State.size + State.neededIn];
      if (block === 0 || predecessors.length === 0) lacksValue = true;
      for (let i = 0; i < predecessors.length; i++) {
        const pred = this.touch(predecessors[i], reg);
        const added = needed & ~states[pred + State.neededOut];
        const ended = states[pred + State.ended];
        states[pred + State.neededOut] |= added;
        if (added & ended & ~states[pred + State.defined]) lacksValue = true;
        if ((added & ~ended & ~states[pred + State.neededIn]) === 0) continue;
        states[pred + State.neededIn] |= added & ~ended;
        work.push(predecessors[i]);
      }
    }
    return lacksValue;
  }

  /** Narrows the needed lanes to those that some write reaches. */
  private keepDefined(reg: number): void {
    const { states, work, touched, summaries } = this;
    for (let i = 0; i < this.touchedCount; i++) work.push(touched[i]);
    while (work.length > 0) {
      const block = work.pop() as number;
      const { successors } = this.code.blocks[block];
      for (let i = 0; i < successors.length; i++) {
        const succ = successors[i] * State.size;
        if (states[succ + State.owner] !== reg + 1) continue;
        const added = this.definedOut(block) & states[succ + State.neededIn] & ~states[succ + State.definedIn];
        if (added === 0) continue;
        states[succ + State.definedIn] |= added;
        work.push(successors[i]);
      }
    }
    for (let i = 0; i < this.touchedCount; i++) {
      const state = touched[i] * State.size;
      states[state + State.neededIn] = states[state + State.definedIn];
      states[state + State.neededOut] &= this.definedOut(touched[i]);
    }
    // A read that has no value the first time round must stay above the only definition, as if there were another.
    for (let at = summaries.latest[reg]; at >= 0 && this.defCounts[reg] === 1; at = summaries.previous[at]) {
      if (summaries.exposed[at] & summaries.defined[at]) this.defCounts[reg] = 2;
    }
  }

  private definedOut(block: number): Lanes {
    const { states } = this;
    const state = block * State.size;
    return (states[state + State.definedIn] & ~states[state + State.ended]) | states[state + State.defined];
  }
}

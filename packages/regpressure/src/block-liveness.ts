import { MirError } from '@ms/mir';
import type { Code, Lanes } from '@ms/targets';
import { type References, RefFlag } from './references.js';

/** Live sets grow as values times blocks, so a small file can ask for more memory than there is. */
const MAX_LIVE_VALUES = 10_000_000;

/** Refuses a function whose live sets, one for each block or region, hold `count` values in all, if that is too many. */
export function checkLiveValues({ fn }: Code, count: number): void {
  if (count <= MAX_LIVE_VALUES) return;
  const cause = `summed over its blocks or regions, '${fn.name}' has over ${MAX_LIVE_VALUES} live values; split the function`;
  throw new MirError(cause, fn);
}

/** A live set while it is being filled. */
export interface GrowingSet {
  readonly regs: number[];
  readonly lanes: Lanes[];
}

/** What each block does to each register that it mentions, linked per register. */
interface Summaries {
  readonly latest: Int32Array;
  readonly previous: number[];
  readonly block: number[];
  /** Read before the block writes them. */
  readonly exposed: Lanes[];
  /** Their incoming values do not leave the block. */
  readonly ended: Lanes[];
  /** They leave the block with a value that it gave them. */
  readonly defined: Lanes[];
}

/**
 * The live sets at both ends of every block. A lane is live where some path leads on to a read of it and some path
 * comes from a write. Registers are solved one at a time, so the work is in proportion to the answer.
 */
export function solveBlocks(code: Code, refs: References): { liveIn: GrowingSet[]; liveOut: GrowingSet[] } {
  const { blocks } = code;
  const liveIn = blocks.map((): GrowingSet => ({ regs: [], lanes: [] }));
  const liveOut = blocks.map((): GrowingSet => ({ regs: [], lanes: [] }));
  const summaries = summarize(code, refs);
  const perBlock = (): Int32Array => new Int32Array(blocks.length);
  const [ended, defined, neededIn, neededOut, definedIn] = [perBlock(), perBlock(), perBlock(), perBlock(), perBlock()];
  const touchedBy = perBlock().fill(-1);
  const touched: number[] = [];
  const work: number[] = [];
  let liveValues = 0;

  const touch = (block: number, reg: number): void => {
    if (touchedBy[block] === reg) return;
    touchedBy[block] = reg;
    ended[block] = defined[block] = neededIn[block] = neededOut[block] = definedIn[block] = 0;
    touched.push(block);
  };
  const definedOut = (block: number): Lanes => (definedIn[block] & ~ended[block]) | defined[block];

  /** Returns whether a needed lane lacks a value on some path. */
  const spreadNeeds = (reg: number): boolean => {
    let lacksValue = false;
    for (let block = work.pop(); block !== undefined; block = work.pop()) {
      const { predecessors } = blocks[block];
      if (block === 0 || predecessors.length === 0) lacksValue = true;
      for (let i = 0; i < predecessors.length; i++) {
        const pred = predecessors[i];
        touch(pred, reg);
        const added = neededIn[block] & ~neededOut[pred];
        neededOut[pred] |= added;
        if (added & ended[pred] & ~defined[pred]) lacksValue = true;
        if ((added & ~ended[pred] & ~neededIn[pred]) === 0) continue;
        neededIn[pred] |= added & ~ended[pred];
        work.push(pred);
      }
    }
    return lacksValue;
  };
  const spreadValues = (reg: number): void => {
    for (const block of touched) work.push(block);
    for (let block = work.pop(); block !== undefined; block = work.pop()) {
      for (const succ of blocks[block].successors) {
        const added = touchedBy[succ] === reg ? definedOut(block) & neededIn[succ] & ~definedIn[succ] : 0;
        if (added === 0) continue;
        definedIn[succ] |= added;
        work.push(succ);
      }
    }
  };

  for (let reg = 0; reg < code.virtualRegs.length; reg++) {
    for (let at = summaries.latest[reg]; at >= 0; at = summaries.previous[at]) {
      if (summaries.exposed[at] !== 0) work.push(summaries.block[at]);
    }
    if (work.length === 0) continue;
    touched.length = 0;
    for (let at = summaries.latest[reg]; at >= 0; at = summaries.previous[at]) {
      const block = summaries.block[at];
      touch(block, reg);
      ended[block] = summaries.ended[at];
      defined[block] = summaries.defined[at];
      neededIn[block] = summaries.exposed[at];
    }
    const lacksValue = spreadNeeds(reg);
    if (lacksValue) {
      spreadValues(reg);
      // A read that has no value the first time round must stay above the only definition, as if there were another.
      if (refs.defCounts[reg] === 1 && isReadThenWritten(summaries, reg)) refs.defCounts[reg] = 2;
    }
    liveValues += touched.length;
    checkLiveValues(code, liveValues);
    for (let i = 0; i < touched.length; i++) {
      const block = touched[i];
      add(liveIn[block], reg, lacksValue ? definedIn[block] : neededIn[block]);
      add(liveOut[block], reg, lacksValue ? neededOut[block] & definedOut(block) : neededOut[block]);
    }
  }
  return { liveIn, liveOut };
}

function isReadThenWritten({ latest, previous, exposed, defined }: Summaries, reg: number): boolean {
  for (let at = latest[reg]; at >= 0; at = previous[at]) if (exposed[at] & defined[at]) return true;
  return false;
}

function add(set: GrowingSet, reg: number, lanes: Lanes): void {
  if (lanes === 0) return;
  set.regs.push(reg);
  set.lanes.push(lanes);
}

function summarize(code: Code, refs: References): Summaries {
  const latest = new Int32Array(code.virtualRegs.length).fill(-1);
  const summaries: Summaries = { latest, previous: [], block: [], exposed: [], ended: [], defined: [] };
  const { previous, block, exposed, ended, defined } = summaries;
  for (const { index, instrs } of code.blocks) {
    for (let i = 0; i < instrs.length; i++) {
      const { id } = instrs[i];
      for (let ref = refs.start[id]; ref < refs.start[id + 1]; ref++) {
        const reg = refs.reg[ref];
        let at = latest[reg];
        if (at < 0 || block[at] !== index) {
          previous.push(at);
          at = latest[reg] = block.length;
          block.push(index);
          exposed.push(0);
          ended.push(0);
          defined.push(0);
        }
        const ends = refs.flags[ref] & RefFlag.endsAll ? -1 : refs.written[ref];
        exposed[at] |= refs.read[ref] & ~ended[at];
        ended[at] |= ends;
        defined[at] = (defined[at] & ~ends) | refs.written[ref];
      }
    }
  }
  return summaries;
}

import { NO_INTS } from '@ms/mir/internal';
import { ints } from './arena.js';
import type { RegionRegisters } from './region-registers.js';

const UNLISTED = 0;
const LIST_END = -1;

/** For one end of a region: which nodes have seen no change in any of their registers since they were watched. */
export class Watchers {
  /** By node. */
  readonly isUnchanged: Int32Array;
  /** False until the first node is watched, which in most regions none is. */
  isInUse = false;
  /** Lists of references by register, in which each is stored plus one. */
  private heads = NO_INTS;
  private links = NO_INTS;

  constructor(private readonly regs: RegionRegisters) {
    this.isUnchanged = ints(regs.nodeCount);
  }

  watch(node: number): void {
    const { start, reg, keys } = this.regs;
    if (!this.isInUse) {
      this.isInUse = true;
      this.heads = ints(keys.length).fill(LIST_END);
      this.links = ints(reg.length);
    }
    const { heads, links } = this;
    this.isUnchanged[node] = 1;
    for (let ref = start[node]; ref < start[node + 1]; ref++) {
      if (links[ref] !== UNLISTED) continue;
      links[ref] = heads[reg[ref]];
      heads[reg[ref]] = ref + 1;
    }
  }

  noteChange(r: number): void {
    for (let listed = this.heads[r]; listed !== LIST_END; ) {
      const ref = listed - 1;
      this.isUnchanged[this.regs.node[ref]] = 0;
      listed = this.links[ref];
      this.links[ref] = UNLISTED;
    }
    this.heads[r] = LIST_END;
  }
}

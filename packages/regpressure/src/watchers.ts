import type { RegionRegisters } from './region-registers.js';

const UNLISTED = 0;
const LIST_END = -1;

/** For one end of a region: which nodes have seen no change in any of their registers since they were watched. */
export class Watchers {
  /** By node. */
  readonly isUnchanged: Uint8Array;
  /** Lists of references by register, in which each is stored plus one. */
  private readonly heads: Int32Array;
  private readonly links: Int32Array;

  constructor(private readonly regs: RegionRegisters) {
    this.isUnchanged = new Uint8Array(regs.nodeCount);
    this.heads = new Int32Array(regs.keys.length).fill(LIST_END);
    this.links = new Int32Array(regs.reg.length);
  }

  watch(node: number): void {
    const { start, reg } = this.regs;
    this.isUnchanged[node] = 1;
    for (let ref = start[node]; ref < start[node + 1]; ref++) {
      if (this.links[ref] !== UNLISTED) continue;
      this.links[ref] = this.heads[reg[ref]];
      this.heads[reg[ref]] = ref + 1;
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

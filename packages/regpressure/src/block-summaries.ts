import type { Code } from '@ms/targets';
import { type References, RefFlag } from './references.js';

/** What each block does to each register that it mentions. Those of a block run from `first[b]` up to `first[b + 1]`. */
export class BlockSummaries {
  readonly first: Int32Array;
  /** By register: its summary in the last block that has one, or -1. `previous` leads on to the others. */
  readonly latest: Int32Array;
  readonly previous: Int32Array;
  readonly reg: Int32Array;
  readonly block: Int32Array;
  /** The lanes that are read before the block writes them. */
  readonly exposed: Int32Array;
  /** Those whose incoming values do not leave the block. */
  readonly ended: Int32Array;
  /** Those that leave the block with a value that it gave them. */
  readonly defined: Int32Array;
  /** Those that are live at each end, once the blocks are solved. */
  readonly liveIn: Int32Array;
  readonly liveOut: Int32Array;
  count = 0;

  constructor({ blocks, virtualRegs }: Code, refs: References) {
    const column = (): Int32Array => new Int32Array(refs.reg.length);
    this.first = new Int32Array(blocks.length + 1);
    this.latest = new Int32Array(virtualRegs.length).fill(-1);
    this.previous = column();
    this.reg = column();
    this.block = column();
    this.exposed = column();
    this.ended = column();
    this.defined = column();
    this.liveIn = column();
    this.liveOut = column();
    for (let block = 0; block < blocks.length; block++) {
      const { instrs } = blocks[block];
      for (let i = 0; i < instrs.length; i++) this.addInstr(block, instrs[i].id, refs);
      this.first[block + 1] = this.count;
    }
  }

  /** Sets the entries of `lanes`, which is by register, for the registers that the block mentions. */
  load(lanes: Int32Array, block: number, end: 'liveIn' | 'liveOut'): Int32Array {
    const { first, reg } = this;
    const live = end === 'liveIn' ? this.liveIn : this.liveOut;
    for (let at = first[block]; at < first[block + 1]; at++) lanes[reg[at]] = live[at];
    return lanes;
  }

  private addInstr(block: number, id: number, { start, reg, read, written, flags }: References): void {
    const { latest, exposed, ended, defined } = this;
    for (let ref = start[id]; ref < start[id + 1]; ref++) {
      let at = latest[reg[ref]];
      if (at < this.first[block]) {
        this.previous[this.count] = at;
        at = latest[reg[ref]] = this.count++;
        this.reg[at] = reg[ref];
        this.block[at] = block;
      }
      const ends = flags[ref] & RefFlag.endsAll ? -1 : written[ref];
      exposed[at] |= read[ref] & ~ended[at];
      ended[at] |= ends;
      defined[at] = (defined[at] & ~ends) | written[ref];
    }
  }
}

import type { Lanes } from '@ms/targets';

/** The virtual registers that are live at one point, in no order: `lanes[i]` of `regs[i]`, never 0. */
export interface LiveSet {
  readonly regs: readonly number[];
  readonly lanes: readonly Lanes[];
}

/** The number of bits set in a 32-bit word. */
export function bitCount(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** A changing live set, indexed by register. Loading and reading it cost only as much as it holds. */
export class LiveLanes {
  readonly lanes: Int32Array;
  private readonly isListed: Uint8Array;
  private readonly listed: number[] = [];

  constructor(regCount: number) {
    this.lanes = new Int32Array(regCount);
    this.isListed = new Uint8Array(regCount);
  }

  load(set: LiveSet): void {
    for (let i = 0; i < this.listed.length; i++) {
      this.lanes[this.listed[i]] = 0;
      this.isListed[this.listed[i]] = 0;
    }
    this.listed.length = 0;
    for (let i = 0; i < set.regs.length; i++) this.set(set.regs[i], set.lanes[i]);
  }

  set(reg: number, lanes: Lanes): void {
    this.lanes[reg] = lanes;
    if (this.isListed[reg]) return;
    this.isListed[reg] = 1;
    this.listed.push(reg);
  }

  snapshot(): LiveSet {
    const regs: number[] = [];
    const lanes: Lanes[] = [];
    for (let i = 0; i < this.listed.length; i++) {
      const reg = this.listed[i];
      if (this.lanes[reg] === 0) continue;
      regs.push(reg);
      lanes.push(this.lanes[reg]);
    }
    return { regs, lanes };
  }
}

import type { PhysReg } from '@ms/machine-model/internal';
import { RegFlag } from '@ms/mir';
import type { UnitLiveness } from '@ms/regpressure/internal';
import { type Code, type Instr, operandsOf } from '@ms/targets';
import type { Direction } from '@ms/targets/internal';
import type { RegionState } from './regions.js';

/**
 * The physical register units whose live ranges LLVM would have computed by now, before allocation: those that enter the
 * function, and those of any instruction that has moved. Only they inform pressure, and only they lose their kill flags.
 */
export class UnitRanges {
  private readonly known: Uint8Array;

  constructor(private readonly code: Code) {
    this.known = new Uint8Array(code.target.registers.unitCount);
    for (const unit of code.blocks[0]?.liveInUnits ?? []) this.known[unit] = 1;
  }

  readonly noteMove = ({ id }: Instr): void => {
    const { start, reg, slot, flags } = this.code.mentions;
    for (let at = start[id]; at < start[id + 1]; at++) {
      if (reg[at] >= 0 || (flags[slot[at]] & (RegFlag.def | RegFlag.undef)) === RegFlag.undef) continue;
      flags[slot[at]] &= ~RegFlag.kill;
      if (this.code.isReserved(~reg[at])) continue;
      const units = this.code.target.registers.units(~reg[at]);
      for (let i = 0; i < units.length; i++) this.known[units[i]] = 1;
    }
  };

  /** Notes the instructions that have to move if `before` is turned into `after`, starting from one end. */
  noteReorder(before: readonly Instr[], after: readonly Instr[], direction: Direction): void {
    const [old, wanted] = direction === 'bottomup' ? [before.toReversed(), after.toReversed()] : [before, after];
    const moved = new Set<Instr>();
    let next = 0;
    for (const instr of wanted) {
      while (moved.has(old[next])) next++;
      if (old[next] === instr) next++;
      else moved.add(instr);
    }
    moved.forEach(this.noteMove);
  }

  after(region: RegionState): UnitLiveness {
    return { isKnown: (unit) => this.known[unit] === 1, isLiveAfter: (unit) => this.isLiveAfter(region, unit) };
  }

  /** Takes off the kill flags that a move may have made wrong. */
  dropKillFlags(): void {
    const { instrs, mentions } = this.code;
    const { reg, slot, flags, count } = mentions;
    for (let at = 0; at < count; at++) {
      if (reg[at] < 0 && flags[slot[at]] & RegFlag.kill && this.isKnown(~reg[at])) flags[slot[at]] &= ~RegFlag.kill;
    }
    for (let id = 0; id < instrs.length; id++) if (instrs[id].bundled.length > 0) this.dropInMembers(instrs[id]);
  }

  private dropInMembers({ bundled }: Instr): void {
    for (const operand of bundled.flatMap(({ operands }) => operands)) {
      if (operand.physReg !== 0 && this.isKnown(operand.physReg)) operand.flags &= ~RegFlag.kill;
    }
  }

  private isKnown(reg: PhysReg): boolean {
    return this.code.target.registers.units(reg).some((unit) => this.known[unit]);
  }

  private isLiveAfter({ block, end }: RegionState, unit: number): boolean {
    const { code } = this;
    for (let index = end + 1; index < block.instrs.length; index++) {
      if (block.instrs[index].isDebug) continue;
      let isWritten = false;
      for (const { physReg, flags } of operandsOf(code, block.instrs[index])) {
        if (physReg === 0 || !code.target.registers.units(physReg).includes(unit)) continue;
        if (flags & RegFlag.def) isWritten = true;
        else if ((flags & RegFlag.undef) === 0) return true;
      }
      if (isWritten) return false;
    }
    return block.successors.some((successor) => code.blocks[successor].liveInUnits.includes(unit));
  }
}

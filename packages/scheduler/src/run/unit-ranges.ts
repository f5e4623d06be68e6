import { RegFlag } from '@ms/mir';
import { operandsOf } from '@ms/regpressure';
import type { UnitLiveness } from '@ms/regpressure/internal';
import type { Code, Instr } from '@ms/targets';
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

  readonly noteMove = (instr: Instr): void => {
    const operands = operandsOf(this.code, instr);
    for (let i = 0; i < operands.length; i++) {
      const operand = operands[i];
      if (operand.physReg === 0 || (operand.flags & (RegFlag.def | RegFlag.undef)) === RegFlag.undef) continue;
      operand.flags &= ~RegFlag.kill;
      if (this.code.isReserved(operand.physReg)) continue;
      for (const unit of this.code.target.registers.units(operand.physReg)) this.known[unit] = 1;
    }
  };

  after(region: RegionState): UnitLiveness {
    return { isKnown: (unit) => this.known[unit] === 1, isLiveAfter: (unit) => this.isLiveAfter(region, unit) };
  }

  /** Takes off the kill flags that a move may have made wrong. */
  dropKillFlags(instrs: readonly Instr[] = this.code.instrs): void {
    const { registers } = this.code.target;
    for (const { operands, bundled } of instrs) {
      for (let i = 0; i < operands.length; i++) {
        const operand = operands[i];
        if ((operand.flags & RegFlag.kill) === 0 || operand.physReg === 0) continue;
        if (registers.units(operand.physReg).some((unit) => this.known[unit])) operand.flags &= ~RegFlag.kill;
      }
      if (bundled.length > 0) this.dropKillFlags(bundled);
    }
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

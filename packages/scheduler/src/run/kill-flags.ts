import { RegFlag } from '@ms/mir';
import type { Code, Instr } from '@ms/targets';

/** After allocation: marks the last read of each physical register as a kill, and no other read. */
export function recomputeKillFlags(code: Code): void {
  const { registers } = code.target;
  /** By unit: equals the block's stamp while it is live. */
  const liveIn = new Int32Array(registers.unitCount);
  const mentioned = new Set<number>();
  let stamp = 0;

  const makeLive = (unit: number): void => {
    if (liveIn[unit] === 0) mentioned.add(unit);
    liveIn[unit] = stamp;
  };
  const endValues = ({ operands }: Instr): void => {
    for (const { physReg, flags, kind, mir } of operands) {
      if (physReg !== 0 && flags & RegFlag.def) for (const unit of registers.units(physReg)) liveIn[unit] = 0;
      const preserved = kind === 'registerMask' ? registers.preservedBy(mir.name) : undefined;
      if (preserved === undefined) continue;
      for (const unit of mentioned) if (!preserved.has(registers.unitRoot(unit))) liveIn[unit] = 0;
    }
  };
  const markReads = ({ operands }: Instr, extendsLives: boolean): void => {
    for (const operand of operands) {
      if (operand.physReg === 0 || operand.flags & (RegFlag.def | RegFlag.undef | RegFlag.internal)) continue;
      const units = registers.units(operand.physReg);
      const isKill = !code.isReserved(operand.physReg) && units.every((unit) => liveIn[unit] !== stamp);
      operand.flags = isKill ? operand.flags | RegFlag.kill : operand.flags & ~RegFlag.kill;
      if (extendsLives) units.forEach(makeLive);
    }
  };

  for (const { instrs, successors } of code.blocks) {
    stamp++;
    for (const successor of successors) code.blocks[successor].liveInUnits.forEach(makeLive);
    for (let index = instrs.length - 1; index >= 0; index--) {
      const instr = instrs[index];
      if (instr.isDebug) continue;
      const { bundled } = instr;
      endValues(instr);
      bundled.forEach(endValues);
      // A header only sums up its members, so its reads don't hide theirs.
      if (instr.opcode === 'BUNDLE') markReads(instr, false);
      for (let member = bundled.length - 1; member >= 0; member--) {
        if (!bundled[member].isDebug) markReads(bundled[member], true);
      }
      if (instr.opcode !== 'BUNDLE') markReads(instr, true);
    }
  }
}

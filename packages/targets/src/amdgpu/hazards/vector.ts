import type { Instr, InstrOperand } from '../../instr.js';
import { isDef, namedOperand, readsPhysReg } from '../../operands.js';
import { Encoding, hasEncoding, isTrans, isValu } from '../kinds.js';
import { type Hardware, type HazardCheck, isInlineAsm, overUses } from './history.js';

const SDWA_WHOLE_DWORD = 6;
/** Bits of a source's modifiers. */
const OpSel = { source: 1 << 2, destination: 1 << 3 } as const;

const LANE_ACCESSES = new Set(['V_READLANE_B32', 'V_WRITELANE_B32']);
const SELECTS_A_BYTE = /^V_CVT_(?:(?:SCALEF32_)?SR_(?:FP8|BF8)|SCALEF32_PK_FP4)_/;
const ALWAYS_WRITES_A_BYTE = /^V_CVT_SCALEF32_SR_PK_FP4_/;

/** Results that reach DPP, `V_DIV_FMAS` and lane selects by a slower path than other operands. */
function slowOperandCheck({ registers, exec, vcc }: Hardware): HazardCheck {
  return (instr, history) => {
    if (!isValu(instr)) return 0;
    if (hasEncoding(instr, Encoding.dpp)) {
      const sourceWait = (use: InstrOperand) =>
        registers.fileOf(use) === 'vgpr' ? history.afterWrite(use.physReg, () => true, 2) : 0;
      return Math.max(history.afterWrite(exec, isValu, 5), ...instr.operands.slice(instr.desc.numDefs).map(sourceWait));
    }
    if (instr.opcode === 'V_DIV_FMAS_F32_e64' || instr.opcode === 'V_DIV_FMAS_F64_e64') {
      return history.afterWrite(vcc, isValu, 4);
    }
    const lane = LANE_ACCESSES.has(instr.opcode) ? namedOperand(instr, 'src1') : undefined;
    return lane && registers.fileOf(lane) === 'sgpr' ? history.afterWrite(lane.physReg, isValu, 4) : 0;
  };
}

export function writesPartOfRegister(instr: Instr): boolean {
  if (!isValu(instr)) return false;
  const value = (name: string, fallback = 0) => namedOperand(instr, name)?.value ?? fallback;
  if (hasEncoding(instr, Encoding.sdwa)) return value('dst_sel', SDWA_WHOLE_DWORD) !== SDWA_WHOLE_DWORD;
  if (instr.desc.operandIndex('op_sel') < 0) return false;
  if (value('src0_modifiers') & OpSel.destination) return true;
  if (value('src2_modifiers') & OpSel.source && SELECTS_A_BYTE.test(instr.opcode)) return true;
  return ALWAYS_WRITES_A_BYTE.test(instr.opcode);
}

/** From gfx942, transcendental and partial results are not forwarded to the next instruction. */
function forwardingCheck({ registers: { table } }: Hardware): HazardCheck {
  const mentions = (instr: Instr, result: InstrOperand | undefined) =>
    result !== undefined &&
    instr.operands.some(({ physReg }) => physReg !== 0 && table.overlaps(physReg, result.physReg));
  const reads = (instr: Instr, result: InstrOperand) =>
    overUses(instr, (use) => (table.overlaps(use.physReg, result.physReg) ? 1 : 0)) > 0;
  return (instr, history) => {
    if (!isValu(instr) && !isInlineAsm(instr)) return 0;
    return history.after((earlier) => {
      // Inline assembly may hold any instruction.
      if (isInlineAsm(earlier)) return earlier.operands.some((operand) => isDef(operand) && mentions(instr, operand));
      if (isTrans(earlier) && isValu(instr) && !isTrans(instr) && reads(instr, earlier.operands[0])) return true;
      return writesPartOfRegister(earlier) && mentions(instr, namedOperand(earlier, 'vdst'));
    }, 1);
  };
}

/** From gfx942, the decoder runs ahead of scalar results of the vector ALU. */
function decoderCheck({ registers, exec, vcc }: Hardware): HazardCheck {
  return (instr, history) => {
    if (!isValu(instr)) return 0;
    const readsLane = instr.opcode === 'V_READLANE_B32' || instr.opcode === 'V_READFIRSTLANE_B32';
    return Math.max(
      overUses(instr, (use) => {
        if (!registers.isVector(use)) return history.afterWrite(use.physReg, isValu, 2);
        return readsLane ? history.afterWrite(use.physReg, isValu, 1) : 0;
      }),
      readsPhysReg(registers.table, instr, vcc) ? history.afterWrite(vcc, isValu, 2) : 0,
      readsLane || instr.opcode === 'V_WRITELANE_B32' ? history.afterWrite(exec, isValu, 4) : 0,
    );
  };
}

/** The hazards between vector ALU instructions that this processor has. */
export function vectorChecks(hardware: Hardware): HazardCheck[] {
  const checks = [slowOperandCheck(hardware)];
  if (hardware.subtarget.features.has('gfx940-insts')) checks.push(forwardingCheck(hardware), decoderCheck(hardware));
  return checks;
}

import type { Processor } from '@ms/machine-model';
import { MirError } from '@ms/mir';
import type { Code } from '../code.js';
import type { TargetRules } from '../create-target.js';
import { isCommonBoundary, isRematerializable } from '../generic-rules.js';
import type { Instr, InstrOperand } from '../instr.js';
import { latencyRules } from '../latency.js';
import { clobbers, definesRegisterOf, isImplicit, isUse, namedOperand, physRegs } from '../operands.js';
import type { LlvmRules } from '../releases.js';
import type { Direction, RegionPolicy, TargetOptions } from '../target.js';
import { decodeAddress, shouldCluster } from './address.js';
import { usesXnack } from './budgets.js';
import { bundleLatency, latencyIntoBundle, latencyOutOfBundle } from './bundles.js';
import { hazardRecognizers } from './hazards/recognizer.js';
import { BUFFER, Encoding, hasEncoding, isSmem, isValu } from './kinds.js';
import { functionLimits } from './limits.js';
import { feedsPackedSource } from './packed-halves.js';
import { GcnRegisters } from './registers.js';
import { dualIssueRule } from './vopd.js';
import { waveRules } from './waves.js';

const POLICY: RegionPolicy = { direction: 'bidirectional', tracksPressure: true, disablesLatencyHeuristic: false };

const HINTS = new Set(['SCHED_BARRIER', 'SCHED_GROUP_BARRIER', 'IGLP_OPT']);

/** These change state that other instructions depend on without saying so. */
const MODE_CHANGES = new Set([
  'S_SETREG_B32',
  'S_SETREG_IMM32_B32',
  'S_SETPRIO',
  'S_SETPRIO_INC_WG',
  'S_SET_GPR_IDX_ON',
  'S_SET_GPR_IDX_OFF',
  'S_SET_GPR_IDX_MODE',
]);

/** With their mask fresh in `$vcc`, these shrink to a 32-bit encoding. */
const MASK_READERS = new Set(['V_ADDC_U32_e64', 'V_SUBB_U32_e64', 'V_SUBBREV_U32_e64', 'V_CNDMASK_B32_e64']);

/** Opcodes of LLVM 19, with the ones of LLVM 22 that schedule alike. */
const RENAMED_OPCODES: ReadonlyMap<string, string> = new Map([
  ['V_CNDMASK_B16_e32', 'V_CNDMASK_B16_fake16_e32'],
  ['V_CNDMASK_B16_e64', 'V_CNDMASK_B16_fake16_e64'],
  ['V_SET_INACTIVE_B64', 'V_SET_INACTIVE_B32'],
  ...['FP8', 'BF8'].map((type) => [`V_CVT_PK_F32_${type}_OP_SEL_e64`, `V_CVT_PK_F32_${type}_fake16_e64`] as const),
  ...['P10', 'P10_RTZ', 'P2', 'P2_RTZ'].map(
    (step) => [`V_INTERP_${step}_F16_F32_inreg`, `V_INTERP_${step}_F16_F32_inreg_fake16`] as const,
  ),
]);

/** Formats 0 and 1 of a scaled matrix instruction are the 8-bit ones, which take twice the passes. */
function selects8BitFormat(instr: Instr, operands: readonly string[]): boolean {
  return operands.some((name) => (namedOperand(instr, name)?.value ?? 0) <= 1);
}

function holds(registers: GcnRegisters, predicate: string, instr: Instr): boolean {
  switch (predicate) {
    case 'isVGPRCopy32':
    case 'isVGPRCopy64': {
      if (instr.operands.length === 0 || !registers.isVector(instr.operands[0])) return false;
      // LLVM compares a size in bytes with 32, so only a copy of more than eight registers counts as wide.
      return registers.operandBytes(instr, 0) <= 32 === (predicate === 'isVGPRCopy32');
    }
    case 'hasVGPRUses':
      return instr.operands.some((use) => isUse(use) && !isImplicit(use) && registers.fileOf(use) === 'vgpr');
    case 'isF8MfmaScale':
      return selects8BitFormat(instr, ['cbsz', 'blgp']);
    case 'isF8WmmaScale':
      return selects8BitFormat(instr, ['matrix_a_fmt', 'matrix_b_fmt']);
    default:
      throw new Error(`AMDGPU has no scheduling predicate '${predicate}'`);
  }
}

function postRaDirection({ fn }: Code): Direction {
  const direction = fn.attributes.get('amdgpu-post-ra-direction') ?? 'topdown';
  if (direction === 'topdown' || direction === 'bottomup' || direction === 'bidirectional') return direction;
  throw new MirError(`"amdgpu-post-ra-direction" is "${direction}"; use topdown, bottomup or bidirectional`, fn);
}

/** ALU work and invariant scalar loads, which may read `$exec` and `$mode` where other instructions may not. */
function isPlainComputation(instr: Instr): boolean {
  const { salu, vop1, vop2, vop3, sdwa } = Encoding;
  const loadsConstant =
    isSmem(instr) && instr.memOperands.length > 0 && instr.memOperands.every((it) => it.isLoad && it.isInvariant);
  if (!loadsConstant && !hasEncoding(instr, salu | vop1 | vop2 | vop3 | sdwa)) return false;
  const implicit = instr.operands.filter(isImplicit);
  return implicit.every(isUse) && implicit.length === instr.desc.implicitUses.length && !instr.mayRaiseFpException;
}

/** Whether `$exec` decides only which lanes are written, and not their values. */
function worksLaneByLane(instr: Instr): boolean {
  return isValu(instr) && !instr.opcode.startsWith('V_CMP') && instr.opcode !== 'V_READFIRSTLANE_B32';
}

/** The rules of the GCN processors. */
export function amdgpuRules(processor: Processor, options: TargetOptions, llvmRules: LlvmRules): TargetRules {
  const { gcn: subtarget, registers: table, instructions } = processor;
  if (subtarget === undefined) throw new Error(`${processor.cpu} is not a GCN processor`);
  const registers = new GcnRegisters(table);
  const [exec, vcc, vccLo] = physRegs(table, ['exec', 'vcc', 'vcc_lo']);
  const isHighLatency: TargetRules['isHighLatency'] = (desc) =>
    desc.mayLoad && ((desc.knownFlags ?? 0) & (BUFFER | Encoding.mimg | Encoding.flat)) !== 0;
  const { dataLatency } = latencyRules(processor.model, isHighLatency);
  const counted = llvmRules.countsSgprBlocks
    ? { ...subtarget, wavesWithSgprs: subtarget.wavesWithSgprBlocks }
    : subtarget;
  const laneMaskVcc = subtarget.wavefrontSize === 32 ? vccLo : vcc;

  function carried(written: InstrOperand, read: InstrOperand): InstrOperand {
    if (!llvmRules.timesRegisterParts || read.physReg === 0) return read;
    const units = table.units(written.physReg);
    return table.units(read.physReg).every((unit) => units.includes(unit)) ? read : written;
  }

  return {
    waves: waveRules(table, subtarget.generation),
    tracksLanes: true,
    stackGrowsUp: true,
    limitsOf: functionLimits(table, counted, options, llvmRules),
    describe: (opcode) => instructions.get(opcode) ?? instructions.get(RENAMED_OPCODES.get(opcode) ?? opcode),
    implicitRegister: (reg) => (reg === vcc ? laneMaskVcc : reg),
    registerFile: (regClass) => registers.fileOfClass(regClass),
    isSchedulingHint: (desc) => HINTS.has(desc.name),
    holds: (predicate, instr) => holds(registers, predicate, instr),
    isHighLatency,
    bundleLatency,
    regionPolicy: () => POLICY,
    postRaDirection,
    address: (_code, instr) => decodeAddress(registers, instr),
    shouldCluster,
    canDualIssue: dualIssueRule(registers, subtarget, llvmRules),
    createHazardRecognizer: hazardRecognizers(registers, subtarget, usesXnack(subtarget, options)),

    isBoundary(code, block, index) {
      const instr = block.instrs[index];
      if (instr.opcode === 'SCHED_BARRIER') return !instr.operands[0]?.value;
      return isCommonBoundary(instr) || MODE_CHANGES.has(instr.opcode) || clobbers(code, instr, exec);
    },

    adjustDataLatency(def, defOperand, use, useOperand, latency) {
      if (use === undefined || useOperand < 0) return latency;
      if (def.opcode === 'BUNDLE' || use.opcode === 'BUNDLE') {
        const register = carried(def.operands[defOperand], use.operands[useOperand]);
        return def.opcode === 'BUNDLE'
          ? latencyOutOfBundle(table, def, register)
          : latencyIntoBundle(table, def, use, register);
      }
      // In wave32 `$vcc_lo` looks like an implicit operand that the opcode does not declare, which would cost nothing.
      const isMisread = latency === 0 && use.operands[useOperand].physReg === vccLo;
      return isMisread ? dataLatency(def, defOperand, use, useOperand) : latency;
    },

    feeds: llvmRules.timesRegisterParts ? (...ends) => feedsPackedSource(table, ...ends) : undefined,

    shouldFuse(_code, first, second) {
      const mask = MASK_READERS.has(second.opcode) ? namedOperand(second, 'src2') : undefined;
      return mask !== undefined && (first === undefined || definesRegisterOf(table, first, mask));
    },

    isRematerializable(code, instr) {
      if (!instr.desc.isRematerializable || !isPlainComputation(instr)) return isRematerializable(code, instr);
      const isUnchanging = (use: InstrOperand) =>
        code.isConstant(use.physReg) || (use.physReg === exec && isImplicit(use) && worksLaneByLane(instr));
      return instr.operands.every((operand) => operand.physReg === 0 || !isUse(operand) || isUnchanging(operand));
    },
  };
}

import type { Processor } from '@ms/machine-model';
import type { MachineFunction } from '@ms/mir';
import type { Instr, InstrOperand } from '../code.js';
import { frameOf, isWorthTracking } from '../cpu-rules.js';
import type { TargetRules } from '../create-target.js';
import { isCommonBoundary } from '../generic-rules.js';
import { physRegs, writesPhysReg } from '../operands.js';
import { fusionRule } from './fusion.js';

/** What an indirect branch lands on, and the loading of the tile configuration. */
const FIXED_OPCODES = new Set(['ENDBR32', 'ENDBR64', 'PLDTILECFGV']);

/** With this immediate, `VPERM2F128` clears both halves. */
const PERMUTE_TO_ZERO = 0x88;

const numbered = (prefix: string, first: number, count: number): string[] =>
  Array.from({ length: count }, (_, index) => `${prefix}${first + index}`);

const ALWAYS_RESERVED = [...'fpcw fpsw mxcsr rsp ssp rip cs ss ds es fs gs'.split(' '), ...numbered('st', 0, 8)];

function reservedNames(fn: MachineFunction, features: ReadonlySet<string>): string[] {
  const frame = frameOf(fn);
  const movesStackPointer = frame.hasVariableSize || frame.field('hasOpaqueSPAdjustment') === 1;
  const unwinds = ['callsUnwindInit', 'callsEHReturn'].some((key) => String(fn.properties[key]) === 'true');
  const names = [...ALWAYS_RESERVED];
  if (frame.reservesFramePointer || movesStackPointer || unwinds) names.push('rbp');
  if (frame.isRealigned && movesStackPointer) names.push('rbx');
  if (!features.has('avx512f')) names.push(...numbered('xmm', 16, 16));
  if (!features.has('egpr')) names.push(...numbered('r', 16, 16));
  return names;
}

/** As in LLVM's predicates, the parts of one register count as the same. */
function isSameRegister(a: InstrOperand | undefined, b: InstrOperand | undefined): boolean {
  return a?.virtualReg === b?.virtualReg && a?.physReg === b?.physReg;
}

/** An address with a scale, or with all of base, index and displacement. */
function isSlowAddress([, base, scale, index, displacement]: readonly InstrOperand[]): boolean {
  const isRegister = (operand?: InstrOperand): boolean =>
    !!operand && (operand.virtualReg >= 0 || operand.physReg !== 0);
  const isDisplaced =
    displacement?.kind === 'global' || (displacement?.kind === 'immediate' && displacement.value !== 0);
  return (scale?.kind === 'immediate' && scale.value !== 1) || (isRegister(base) && isRegister(index) && isDisplaced);
}

function holds(predicate: string, { desc, operands }: Instr): boolean {
  switch (predicate) {
    case 'hasEqualSources':
      return isSameRegister(operands[desc.numDefs], operands[desc.numDefs + 1]);
    case 'isZeroPermute':
      return isSameRegister(operands[1], operands[2]) && operands[3]?.value === PERMUTE_TO_ZERO;
    case 'isSlowLEA':
      return isSlowAddress(operands);
    default:
      throw new Error(`X86 has no scheduling predicate '${predicate}'`);
  }
}

/** The rules of the X86-64 processors. */
export function x86Rules({ registers, features }: Processor): TargetRules {
  const [rsp] = physRegs(registers, ['rsp']);
  const fuses = fusionRule(features);

  return {
    limitsOf: (fn) => ({ reserved: physRegs(registers, reservedNames(fn, features)) }),
    holds,
    shouldFuse: (_code, first, second) => fuses(first, second),

    regionPolicy: (code, instrCount) => ({
      direction: 'bottomup',
      tracksPressure: isWorthTracking(code, registers.regClass('gr64'), instrCount),
      disablesLatencyHeuristic: false,
    }),

    isBoundary(_code, block, index) {
      const instr = block.instrs[index];
      if (isCommonBoundary(instr) || FIXED_OPCODES.has(instr.opcode)) return true;
      const { flags } = instr.mir;
      return flags.includes('frame-setup') || flags.includes('frame-destroy') || writesPhysReg(registers, instr, rsp);
    },
  };
}

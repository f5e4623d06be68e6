import type { GcnSubtarget } from '@ms/machine-model';
import type { PhysReg, RegisterTable } from '@ms/machine-model/internal';
import type { MachineFunction } from '@ms/mir';
import { hasFlaggedUnit, unitFlags } from '../bind/function-registers.js';
import { existingRegs } from '../operands.js';
import type { LlvmRules } from '../releases.js';
import type { FunctionLimits, TargetOptions } from '../target.js';
import { type Budgets, budgetsOf } from './budgets.js';
import { FunctionInfo } from './function-info.js';

/** In bytes. A frame that needs more gets a base pointer. */
const STACK_ALIGNMENT = 16;

const ALWAYS_RESERVED = [
  ...[
    'mode',
    'exec',
    'flat_scr',
    'm0',
    'xnack_mask',
    'lds_direct',
    'tba',
    'tma',
    'sgpr_null64',
    'asynccnt',
    'tensorcnt',
  ],
  ...['vccz', 'execz', 'scc', 'pops_exiting_wave_id'].map((name) => `src_${name}`),
  ...['shared_base', 'shared_limit', 'private_base', 'private_limit'].map((name) => `src_${name}`),
  ...['src_flat_scratch_base_lo', 'src_flat_scratch_base_hi'],
  ...Array.from({ length: 16 }, (_, index) => `ttmp${index}`),
];

function needsBasePointer(info: FunctionInfo): boolean {
  if (info.flag('isEntryFunction') || info.fn.callingConvention.startsWith('amdgpu_cs_chain')) return false;
  const frame = info.fn.properties.frameInfo as { maxAlignment?: unknown } | undefined;
  return info.fn.attributes.has('stackrealign') || Number(frame?.maxAlignment) > STACK_ALIGNMENT;
}

/** The registers that the function has set aside for its frame, spills and whole-wave values. */
function dedicatedRegisters(
  info: FunctionInfo,
  { features, hasUnifiedRegisterFile }: GcnSubtarget,
  budgets: Budgets,
): string[] {
  const copiesAgprsThroughVgpr = features.has('mai-insts') && !hasUnifiedRegisterFile;
  const [agprCopy = `vgpr${budgets.maxVgprs - 1}`] = info.registers('vgprForAGPRCopy');
  return [
    ...info.registers('scratchRSrcReg', 'private_rsrc_reg'),
    ...info.registers('frameOffsetReg', 'fp_reg'),
    ...info.registers('stackPtrOffsetReg', 'sp_reg'),
    ...info.registers('longBranchReservedReg'),
    ...info.registers('sgprForEXECCopy'),
    ...info.registers('wwmReservedRegs'),
    ...(copiesAgprsThroughVgpr ? [agprCopy] : []),
    ...(needsBasePointer(info) ? ['sgpr34'] : []),
  ];
}

/** Makes the `limitsOf` rule of a subtarget. */
export function functionLimits(
  registers: RegisterTable,
  subtarget: GcnSubtarget,
  options: TargetOptions,
  llvmRules: LlvmRules,
): (fn: MachineFunction) => FunctionLimits {
  const alwaysReserved = existingRegs(registers, ALWAYS_RESERVED);
  const [sgprs, vgprs, agprs] = ['sgpr_32', 'vgpr_32', 'agpr_32'].map(
    (name) => registers.regClass(name)?.members ?? [],
  );

  return (fn) => {
    const info = new FunctionInfo(fn);
    const budgets = budgetsOf(info, subtarget, options);
    const dedicated = dedicatedRegisters(info, subtarget, budgets).map((name): PhysReg => {
      const reg = registers.lookup(name);
      if (reg === undefined) throw info.error(`machineFunctionInfo names an unknown register '$${name}'`);
      return reg;
    });
    const dedicatedUnits = unitFlags(registers, dedicated);
    const allocatable = (file: readonly PhysReg[], budget: number) =>
      file.slice(0, budget).filter((reg) => !hasFlaggedUnit(registers, dedicatedUnits, reg)).length;
    const [fewestWaves] = subtarget.wavesWithWorkgroups(budgets.ldsBytes, budgets.workgroupSizes);
    return {
      reserved: alwaysReserved.concat(
        dedicated,
        sgprs.slice(budgets.maxSgprs),
        vgprs.slice(budgets.maxArchVgprs),
        agprs.slice(budgets.maxAgprs),
      ),
      pressureLimit: (set) =>
        registers.pressureSets[set].name.toLowerCase() === 'sreg_32'
          ? Math.min(subtarget.maxSgprs(fewestWaves, true), budgets.maxSgprs)
          : Math.min(subtarget.maxVgprs(fewestWaves, budgets.dynamicVgprBlockSize), budgets.maxVgprs),
      gcn: {
        allocatableSgprs: allocatable(sgprs, budgets.maxSgprs),
        allocatableVgprs: allocatable(vgprs, budgets.maxArchVgprs),
        llvmRules,
        // Last, because an object that starts with a spread gets a hidden class of its own.
        ...budgets,
      },
    };
  };
}

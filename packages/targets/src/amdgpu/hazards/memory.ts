import type { RegisterTable } from '@ms/machine-model/internal';
import type { Instr, InstrOperand } from '../../instr.js';
import { isDef, namedOperand } from '../../operands.js';
import { BUFFER, Encoding, hasEncoding, hasTrait, isFlat, isSalu, isSmem, isValu, isVmem, Trait } from '../kinds.js';
import { type Hardware, type HazardCheck, type History, isInlineAsm, overDefs, overUses } from './history.js';

/**
 * A run of memory instructions of one kind is replayed as a whole after a fault, so none of them may overwrite what
 * another reads, and a store may not join loads.
 */
function clauseWait(table: RegisterTable, instr: Instr, history: History, isMember: (instr: Instr) => boolean): number {
  const operands: InstrOperand[] = [];
  for (const earlier of history.slots) {
    if (earlier === undefined || !isMember(earlier)) break;
    operands.push(...earlier.operands);
  }
  if (!operands.some(isDef)) return 0;
  if (instr.mayStore) return 1;
  const registers = operands.concat(instr.operands).filter((operand) => operand.physReg !== 0);
  const isRead = (def: InstrOperand) =>
    registers.some((use) => !isDef(use) && table.overlaps(use.physReg, def.physReg));
  return registers.some((operand) => isDef(operand) && isRead(operand)) ? 1 : 0;
}

function scalarLoadCheck({ subtarget, registers, usesXnack }: Hardware): HazardCheck {
  return (instr, history) => {
    if (!isSmem(instr)) return 0;
    if (subtarget.generation > 6) return usesXnack ? clauseWait(registers.table, instr, history, isSmem) : 0;
    const readsDescriptor = registers.declaredBytes(instr, instr.desc.operandIndex('sbase')) === 16;
    const isWriter = (earlier: Instr) => isValu(earlier) || (readsDescriptor && isSalu(earlier));
    return overUses(instr, (use) => history.afterWrite(use.physReg, isWriter, 4));
  };
}

function vectorAccessCheck({ registers, usesXnack }: Hardware): HazardCheck {
  return (instr, history) => {
    if (!isVmem(instr)) return 0;
    let wait = usesXnack ? clauseWait(registers.table, instr, history, isVmem) : 0;
    for (let index = instr.desc.numDefs; index < instr.operands.length; index++) {
      const use = instr.operands[index];
      if (use.physReg !== 0 && !registers.isVector(use))
        wait = Math.max(wait, history.afterWrite(use.physReg, isValu, 5));
    }
    return wait;
  };
}

/** A store of more than 64 bits is still reading its data when the next instruction could overwrite it. */
function storeDataCheck({ subtarget, registers }: Hardware): HazardCheck {
  const wait = subtarget.features.has('gfx940-insts') ? 2 : 1;
  const readsLate = (store: Instr) =>
    store.mayStore &&
    (isFlat(store) || (hasEncoding(store, BUFFER) && namedOperand(store, 'soffset')?.kind !== 'register')) &&
    registers.declaredBytes(store, store.desc.operandIndex('vdata')) > 8;
  return (instr, history) => {
    if (!isValu(instr) && !isInlineAsm(instr)) return 0;
    const overwrites = (data: InstrOperand | undefined) =>
      overDefs(instr, (def) => (data && registers.table.overlaps(def.physReg, data.physReg) ? 1 : 0)) > 0;
    return history.after((store) => readsLate(store) && overwrites(namedOperand(store, 'vdata')), wait);
  };
}

/** On gfx10.1, an image instruction of 16 bytes or more disturbs bits 1 and 2 of the next buffer offset. */
function longImageCheck(instr: Instr, history: History): number {
  if (!hasEncoding(instr, BUFFER) || ((namedOperand(instr, 'offset')?.value ?? 0) & 6) === 0) return 0;
  const hasSixAddresses = ({ desc }: Instr) =>
    desc.operandIndex('vaddr0') >= 0 && desc.operandIndex('srsrc') - desc.operandIndex('vaddr0') >= 6;
  return history.after((image) => hasEncoding(image, Encoding.mimg) && hasSixAddresses(image), 1);
}

function denormModeCheck(instr: Instr, history: History): number {
  if (instr.opcode !== 'S_DENORM_MODE') return 0;
  const isFloatAtomic = (earlier: Instr) => isVmem(earlier) && hasTrait(earlier, Trait.fpAtomic);
  const drains = (earlier: Instr) => isValu(earlier) || /^S_WAIT(?:CNT|_IDLE)/.test(earlier.opcode);
  return history.after(
    (earlier) => isFloatAtomic(earlier) || drains(earlier),
    (cause) => (isFloatAtomic(cause) ? 3 : 0),
  );
}

/** The hazards around memory instructions that this processor has. */
export function memoryChecks(hardware: Hardware): HazardCheck[] {
  const { generation, features } = hardware.subtarget;
  const checks: HazardCheck[] = [];
  if (generation === 6 || hardware.usesXnack) checks.push(scalarLoadCheck(hardware));
  if (features.has('nsa-to-vmem-bug')) checks.push(longImageCheck);
  if (generation === 10) checks.push(denormModeCheck);
  if (features.has('no-data-dep-hazard')) return checks;
  if (generation >= 7) checks.push(storeDataCheck(hardware));
  if (generation >= 8) checks.push(vectorAccessCheck(hardware));
  return checks;
}

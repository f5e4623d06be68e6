import { type MemOperand, RegFlag } from '@ms/mir';
import type { Code, Instr, InstrOperand } from '@ms/targets';

/** Where an instruction stands in one of the two functions. */
export interface Slot {
  readonly instr: Instr;
  readonly block: number;
  /** The boundaries above it in its block. A boundary thus belongs to the region that it ends. */
  readonly region: number;
  readonly isBoundary: boolean;
}

/** One instruction in both functions. An `Instr.id` is a position in its function. */
export interface Pair {
  readonly before: Slot;
  readonly after: Slot;
}

export interface Pairing {
  /** In the order before, without debug instructions. */
  readonly pairs: readonly Pair[];
  readonly missing: readonly Instr[];
  readonly added: readonly Instr[];
}

/** Scheduling may rewrite these; every other bit is part of what the instruction is. */
const LIVENESS_FLAGS = RegFlag.dead | RegFlag.kill | RegFlag.undef;

function slotsOf(code: Code): Slot[] {
  const slots: Slot[] = [];
  for (const block of code.blocks) {
    let region = 0;
    block.instrs.forEach((instr, index) => {
      const isBoundary = !instr.isDebug && code.target.isBoundary(code, block, index);
      slots.push({ instr, block: block.index, region, isBoundary });
      if (isBoundary) region++;
    });
  }
  return slots;
}

function operandKey(operand: InstrOperand, names: readonly string[]): string {
  const { kind, mir } = operand;
  if (kind === 'immediate') return mir.name || String(mir.value);
  // llc renumbers metadata when it prints.
  if (kind !== 'register') return `${kind}:${mir.name.replace(/!\d+/g, '!')}:${mir.value}`;
  const register = mir.virtualReg < 0 ? operand.physReg : `${names[mir.virtualReg]}.${mir.subReg}`;
  return `${operand.flags & ~LIVENESS_FLAGS}%${register}:${operand.regClass?.name ?? ''}:${mir.tiedTo}`;
}

function accessKey(access: MemOperand): string {
  const { isLoad, isStore, isVolatile, isInvariant, isDereferenceable, isNonTemporal } = access;
  const traits = [isLoad, isStore, isVolatile, isInvariant, isDereferenceable, isNonTemporal].map(Number).join('');
  const place = `${access.value?.name ?? access.pseudo?.name}+${access.offset}@${access.addressSpace}`;
  return `${traits} ${access.ordering} ${access.syncScope} ${access.size} ${access.align} ${place}`;
}

/** Equal for two spellings of one instruction. */
function instrKey(instr: Instr, names: readonly string[]): string {
  let key = `${instr.mir.flags.toSorted()} ${instr.opcode}`;
  for (const operand of instr.operands) key += `,${operandKey(operand, names)}`;
  for (const access of instr.memOperands) key += `(${accessKey(access)})`;
  for (const member of instr.bundled) key += `{${instrKey(member, names)}}`;
  return key;
}

function keysOf(slots: readonly Slot[], names: readonly string[]): string[] {
  return slots.map(({ instr }) => instrKey(instr, names));
}

/** Twins pair up within a region first, so that one which moved or vanished is not confused with one that stayed. */
const SCOPES: readonly ((slot: Slot) => string)[] = [
  ({ block, region }) => `${block}.${region}`,
  ({ block }) => `${block}`,
  () => '',
];

function pairByKey(before: Slot[], beforeKeys: string[], after: Slot[], afterKeys: string[]): Pairing {
  const partners = new Array<Slot | undefined>(before.length).fill(undefined);
  let missing = before;
  let added = after;
  for (const scopeOf of SCOPES) {
    const waiting = new Map<string, Slot[]>();
    for (const slot of missing.toReversed()) {
      const key = scopeOf(slot) + beforeKeys[slot.instr.id];
      const twins = waiting.get(key);
      if (twins) twins.push(slot);
      else waiting.set(key, [slot]);
    }
    added = added.filter((slot) => {
      const twin = waiting.get(scopeOf(slot) + afterKeys[slot.instr.id])?.pop();
      if (twin) partners[twin.instr.id] = slot;
      return !twin;
    });
    missing = missing.filter(({ instr }) => !partners[instr.id]);
  }
  const pairs: Pair[] = [];
  for (const slot of before) {
    const partner = partners[slot.instr.id];
    if (partner && !slot.instr.isDebug) pairs.push({ before: slot, after: partner });
  }
  return { pairs, missing: missing.map(({ instr }) => instr), added: added.map(({ instr }) => instr) };
}

/**
 * Finds each instruction of `before` in `after`. Identical instructions pair up in order, which loses nothing: they
 * have the same dependences, so if any pairing of them is legal, that one is.
 */
export function pairInstructions(before: Code, after: Code): Pairing {
  const beforeSlots = slotsOf(before);
  const afterSlots = slotsOf(after);
  const namesOf = ({ fn }: Code) => fn.virtualRegisters.map(({ name }) => name);
  const afterKeys = keysOf(afterSlots, namesOf(after));
  const pairWith = (names: string[]) => pairByKey(beforeSlots, keysOf(beforeSlots, names), afterSlots, afterKeys);
  const unpaired = ({ missing, added }: Pairing) => missing.length + added.length;

  const asWritten = pairWith(namesOf(before));
  if (unpaired(asWritten) === 0) return asWritten;
  // llc prints numbered registers by the order in which it met them.
  const renumbered = pairWith(namesOf(before).map((name, index) => (/^\d+$/.test(name) ? String(index) : name)));
  return unpaired(renumbered) < unpaired(asWritten) ? renumbered : asWritten;
}

import { type MemOperand, RegFlag } from '@ms/mir';
import type { Code, Instr, InstrOperand } from '@ms/targets';
import { cached } from './effects.js';
import { StackSlots } from './stack-slots.js';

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

function operandKey(operand: InstrOperand, stack: StackSlots): string {
  const { kind, mir } = operand;
  if (kind === 'immediate') return mir.name || String(mir.value);
  if (kind === 'frameIndex') return stack.byIndex(mir.value);
  // llc renumbers metadata when it prints.
  if (kind !== 'register') return `${kind}:${mir.name.replace(/!\d+/g, '!')}:${mir.value}`;
  const register = mir.virtualReg < 0 ? operand.physReg : `.${mir.subReg}`;
  return `${operand.flags & ~LIVENESS_FLAGS}%${register}:${operand.regClass?.name ?? ''}:${mir.tiedTo}`;
}

function accessKey(access: MemOperand, stack: StackSlots): string {
  const { isLoad, isStore, isVolatile, isInvariant, isDereferenceable, isNonTemporal } = access;
  const traits = [isLoad, isStore, isVolatile, isInvariant, isDereferenceable, isNonTemporal].map(Number).join('');
  const place = `${access.value?.name ?? stack.byName(access.pseudo?.name ?? '')}+${access.offset}@${access.addressSpace}`;
  return `${traits} ${access.ordering} ${access.syncScope} ${access.size} ${access.align} ${place}`;
}

/** Equal for two spellings of one instruction. It leaves out the names of virtual registers. */
function shapeOf(instr: Instr, stack: StackSlots): string {
  const parts = [instr.opcode, ...instr.mir.flags.toSorted()];
  for (const operand of instr.operands) parts.push(operandKey(operand, stack));
  for (const access of instr.memOperands) parts.push(accessKey(access, stack));
  for (const member of instr.bundled) parts.push(shapeOf(member, stack));
  return parts.join();
}

function registersOf(instr: Instr, names: readonly string[]): string {
  let text = '';
  for (const { mir } of instr.operands) if (mir.virtualReg >= 0) text += `%${names[mir.virtualReg]}`;
  for (const member of instr.bundled) text += registersOf(member, names);
  return text;
}

/** Twins pair up within a region first, so that one which moved or vanished is not confused with one that stayed. */
const SCOPES: readonly ((slot: Slot) => string)[] = [
  ({ block, region }) => ` ${block}.${region}`,
  ({ block }) => ` ${block}`,
  () => '',
];

function pairByKey(before: Slot[], beforeKeys: number[], after: Slot[], afterKeys: number[]): Pairing {
  const partners = new Array<Slot | undefined>(before.length).fill(undefined);
  let missing = before;
  let added = after;
  for (const scopeOf of SCOPES) {
    const waiting = new Map<string, Slot[]>();
    for (const slot of missing.toReversed()) {
      cached(waiting, beforeKeys[slot.instr.id] + scopeOf(slot), (): Slot[] => []).push(slot);
    }
    added = added.filter((slot) => {
      const twin = waiting.get(afterKeys[slot.instr.id] + scopeOf(slot))?.pop();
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
  const numbers = new Map<string, number>();
  const numberOf = (text: string) => cached(numbers, text, () => numbers.size);
  const shapesOf = ({ fn, instrs }: Code) => {
    const stack = new StackSlots(fn);
    return instrs.map((instr) => numberOf(shapeOf(instr, stack)));
  };
  const namesOf = ({ fn }: Code) => fn.virtualRegisters.map(({ name }) => name);
  const keysOf = ({ instrs }: Code, shapes: readonly number[], names: readonly string[]) =>
    instrs.map((instr) => numberOf(shapes[instr.id] + registersOf(instr, names)));

  const afterKeys = keysOf(after, shapesOf(after), namesOf(after));
  const known = new Set(afterKeys);
  const strangers = (keys: readonly number[]) => keys.filter((key) => !known.has(key)).length;
  const shapes = shapesOf(before);
  let keys = keysOf(before, shapes, namesOf(before));
  if (strangers(keys) > 0) {
    // llc prints numbered registers by the order in which it met them.
    const names = namesOf(before).map((name, index) => (/^\d+$/.test(name) ? String(index) : name));
    const renumbered = keysOf(before, shapes, names);
    if (strangers(renumbered) < strangers(keys)) keys = renumbered;
  }
  return pairByKey(slotsOf(before), keys, slotsOf(after), afterKeys);
}

// An order is a text of numbers, for native/apply-order.h. It has four parts, and each list starts with its length:
//   the instructions to copy;
//   for each block, its instructions;
//   triples of instruction, operand and the virtual register that it is to name, which is new if the function lacks it;
//   triples of instruction, operand and flags (1 dead, 2 kill, 4 undef).
// Instructions are numbered in the order of the text that was sent, members of bundles included, and then the copies.
import { type MachineFunction, type MachineInstr, parseMir, RegFlag } from '@ms/mir';
import type { ParsedFunction, ParsedInstr } from '@ms/mir/internal';
import { LlvmError } from './error.js';
import { type Listing, listingOf, matchInstructions } from './matching.js';

export interface Order {
  readonly numbers: string;
  /** Some instruction has another place. */
  readonly hasMoves: boolean;
  /** The scheduler has changed nothing at all. */
  readonly isEmpty: boolean;
}

/** How a scheduled function relates to the one that was sent. */
interface Lineage {
  readonly copies: readonly MachineInstr[];
  /** The instruction that was sent, which this one is or is a copy of. */
  sourceOf(instr: MachineInstr): MachineInstr;
}

const wireFlags = (flags: number): number =>
  (flags & RegFlag.dead ? 1 : 0) | (flags & RegFlag.kill ? 2 : 0) | (flags & RegFlag.undef ? 4 : 0);

const counted = (items: readonly unknown[]): string => `${items.length} ${items.join(' ')}`.trimEnd();

/** Calls `visit` for each instruction and each member of a bundle, in the order of their numbers. */
function eachInstr(blocks: readonly (readonly MachineInstr[])[], visit: (instr: ParsedInstr) => void): void {
  for (const block of blocks) {
    for (const instr of block) {
      visit(instr as ParsedInstr);
      for (const member of instr.bundled) visit(member as ParsedInstr);
    }
  }
}

function encode(sent: ParsedFunction, scheduled: ParsedFunction, { copies, sourceOf }: Lineage): Order {
  const before = sent.blocks.map((block) => block.slots);
  const after = scheduled.blocks.map((block) => block.instructions);
  const ids = new Map<MachineInstr, number>();
  eachInstr([...before, copies], (instr) => ids.set(instr, ids.size));
  const idOf = (instr: MachineInstr) => ids.get(instr) ?? ids.get(sourceOf(instr));

  const registers: string[] = [];
  const flags: string[] = [];
  const [now, was] = [scheduled.operands, sent.operands];
  const [names, sentNames] = [scheduled.virtualRegisters, sent.virtualRegisters];
  const hasRenamed = now.renamed.size > 0;
  eachInstr(after, (instr) => {
    const { firstSlot: firstSentSlot } = sourceOf(instr) as ParsedInstr;
    for (let index = 0; index < instr.endSlot - instr.firstSlot; index++) {
      const slot = instr.firstSlot + index;
      const sentSlot = firstSentSlot + index;
      if (now.virtualRegs[slot] >= 0) {
        const { name } = names[now.virtualRegs[slot]];
        if ((hasRenamed && now.renamed.has(slot)) || name !== sentNames[was.virtualRegs[sentSlot]].name) {
          registers.push(`${idOf(instr)} ${index} ${name}`);
        }
      }
      const wanted = wireFlags(now.flags[slot]);
      if (wanted !== wireFlags(was.writtenFlags[sentSlot])) flags.push(`${idOf(instr)} ${index} ${wanted}`);
    }
  });
  const layout = after.map((block) => counted(block.map(idOf)));
  const hasMoves = after.some(
    (block, b) => block.length !== before[b].length || block.some((instr, i) => sourceOf(instr) !== before[b][i]),
  );
  const copied = counted(copies.map((copy) => ids.get(sourceOf(copy))));
  return {
    numbers: [copied, ...layout, counted(registers), counted(flags)].join('\n'),
    hasMoves,
    isEmpty: !hasMoves && flags.length === 0 && scheduled.occupancy === sent.writtenOccupancy,
  };
}

/** The order of a function that was scheduled in place, which saves printing it and reading it twice more. */
export function orderOf(scheduled: MachineFunction): Order {
  const fn = scheduled as ParsedFunction;
  const copies = fn.blocks.flatMap((block) => (block.instructions as ParsedInstr[]).filter((it) => it.isDuplicate));
  const byLine = new Map(copies.length === 0 ? [] : fn.blocks.flatMap(({ slots }) => slots.map((it) => [it.line, it])));
  return encode(fn, fn, {
    copies,
    sourceOf: (instr) => ((instr as ParsedInstr).isDuplicate && byLine.get(instr.line)) || instr,
  });
}

function between(before: Listing, after: Listing): Order {
  const { sources, copies } = matchInstructions(before, after);
  const sourceOf = (instr: MachineInstr) => sources.get(instr) ?? instr;
  return { ...encode(before.fn as ParsedFunction, after.fn as ParsedFunction, { copies, sourceOf }), isEmpty: false };
}

/** By name, how to get from each function of one MIR file to its namesake in a scheduled one. */
export function encodeOrders(beforeMir: string, afterMir: string): Map<string, Order> {
  const scheduled = new Map(parseMir(afterMir, { file: 'the scheduled MIR' }).functions.map((fn) => [fn.name, fn]));
  const [beforeLines, afterLines] = [beforeMir, afterMir].map((mir) => mir.split('\n'));
  const orders = new Map<string, Order>();
  for (const fn of parseMir(beforeMir, { file: "the compiler's MIR" }).functions) {
    const after = scheduled.get(fn.name);
    if (afterMir === beforeMir) orders.set(fn.name, orderOf(fn));
    else if (after) orders.set(fn.name, between(listingOf(fn, beforeLines), listingOf(after, afterLines)));
  }
  return orders;
}

/** The same for a file of one function. */
export function encodeOrder(beforeMir: string, afterMir: string): Order {
  const [order] = encodeOrders(beforeMir, afterMir).values();
  if (!order) throw new LlvmError(`the scheduled MIR has no function ${parseMir(beforeMir).functions[0].name}`);
  return order;
}

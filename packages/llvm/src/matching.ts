// Finds each instruction of a scheduled function in the function that the compiler sent.
import { type MachineFunction, type MachineInstr, type Operand, RegFlag } from '@ms/mir';
import { LlvmError } from './error.js';

const MOVABLE_FLAGS = /\b(?:dead|killed|undef) /g;
/** What a copy, or one of its readers, does not share with the instruction that it was made from. */
const RENAMED = /(?<=%)\d+\b|,? debug-instr-number \d+/g;

export interface Listing {
  readonly fn: MachineFunction;
  /** The part of an instruction's text that a move leaves alone. */
  identity(instr: MachineInstr): string;
  /** The name of an operand's virtual register. */
  registerOf(operand: Operand): string | undefined;
}

export interface Matching {
  /** For each instruction after, members of bundles too: the one before that it is, or is a copy of. */
  readonly sources: ReadonlyMap<MachineInstr, MachineInstr>;
  readonly copies: readonly MachineInstr[];
}

const withMembers = (instr: MachineInstr): MachineInstr[] => [instr, ...instr.bundled];

export function listingOf(fn: MachineFunction, lines: readonly string[]): Listing {
  const registers = fn.virtualRegisters;
  return {
    fn,
    identity: (instr) =>
      withMembers(instr)
        .map(({ line }) => lines[line - 1].replace(MOVABLE_FLAGS, '').trim())
        .join('\n'),
    registerOf: ({ virtualReg }) => (virtualReg < 0 ? undefined : registers[virtualReg].name),
  };
}

function groupBy(instrs: readonly MachineInstr[], keyOf: (instr: MachineInstr) => string): Map<string, MachineInstr[]> {
  const groups = new Map<string, MachineInstr[]>();
  for (const instr of instrs) {
    const key = keyOf(instr);
    const alike = groups.get(key);
    if (alike) alike.push(instr);
    else groups.set(key, [instr]);
  }
  return groups;
}

export function matchInstructions(before: Listing, after: Listing): Matching {
  const mismatch = (cause: string): LlvmError => new LlvmError(`the schedule of ${before.fn.name} ${cause}`);
  if (after.fn.blocks.length !== before.fn.blocks.length) throw mismatch('has another number of blocks');
  const sources = new Map<MachineInstr, MachineInstr>();
  const pair = (instr: MachineInstr, source: MachineInstr): void => {
    sources.set(instr, source);
    for (const [index, member] of instr.bundled.entries()) sources.set(member, source.bundled[index]);
  };
  /** Pairs those that read alike, and gives the rest of each side. */
  const pairAlike = (sent: readonly MachineInstr[], scheduled: readonly MachineInstr[]) => {
    const unmatched = groupBy(sent, before.identity);
    const strangers = scheduled.filter((instr) => {
      const source = unmatched.get(after.identity(instr))?.shift();
      if (source) pair(instr, source);
      return !source;
    });
    return { missing: [...unmatched.values()].flat(), strangers };
  };
  // Every block first takes its own instructions. What is then left over has moved, or has to do with a copy.
  const own = before.fn.blocks.map((block, b) => pairAlike(block.instructions, after.fn.blocks[b].instructions));
  const { missing, strangers } = pairAlike(
    own.flatMap((block) => block.missing),
    own.flatMap((block) => block.strangers),
  );

  const copies: MachineInstr[] = [];
  const unmatched = new Set(missing);
  if (strangers.length > 0) {
    const known = new Set([undefined, ...before.fn.virtualRegisters.map(({ name }) => name)]);
    const all = before.fn.blocks.flatMap((block) => block.instructions);
    const byShape = groupBy(all, (instr) => before.identity(instr).replace(RENAMED, ''));
    for (const instr of strangers) {
      const operands = withMembers(instr).flatMap((member) => member.operands);
      const renamed = operands.filter((operand) => !known.has(after.registerOf(operand)));
      const isCopy = renamed.some(({ flags }) => flags & RegFlag.def);
      // Any of this shape would give the right code. The one with the most registers in common has the right source line.
      const shared = (source: MachineInstr): number =>
        source.operands.filter((operand, i) => before.registerOf(operand) === after.registerOf(operands[i])).length;
      const [source] = (byShape.get(after.identity(instr).replace(RENAMED, '')) ?? [])
        .filter((candidate) => isCopy || unmatched.has(candidate))
        .sort((a, b) => shared(b) - shared(a));
      if (!source || renamed.length === 0 || (isCopy && instr.bundled.length > 0)) {
        throw mismatch(`has an instruction that the compiler's function lacks: ${after.identity(instr)}`);
      }
      pair(instr, source);
      if (isCopy) copies.push(instr);
      else unmatched.delete(source);
    }
  }
  const [dropped] = unmatched;
  if (dropped) throw mismatch(`leaves out an instruction: ${before.identity(dropped)}`);
  return { sources, copies };
}

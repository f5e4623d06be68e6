import { type MachineFunction, type MachineInstr, parseMir, RegFlag } from '@ms/mir';
import { LlvmError } from './error.js';

const MOVABLE_FLAGS = /\b(?:dead|killed|undef) /g;

/** The bits that bridge.cpp expects. */
function wireFlags(flags: number): number {
  return (flags & RegFlag.dead ? 1 : 0) | (flags & RegFlag.kill ? 2 : 0) | (flags & RegFlag.undef ? 4 : 0);
}

function withMembers(instr: MachineInstr): MachineInstr[] {
  return [instr, ...instr.bundled];
}

interface Side {
  readonly fn: MachineFunction;
  /** The part of an instruction's text that scheduling leaves alone. */
  identity(instr: MachineInstr): string;
}

function read(mir: string, file: string, name?: string): Side {
  const fn = parseMir(mir, { file }).functions.find((candidate) => name === undefined || candidate.name === name);
  if (!fn) throw new LlvmError(`${file} has no function ${name}`);
  const lines = mir.split('\n');
  const identity = (instr: MachineInstr): string =>
    withMembers(instr)
      .map(({ line }) => lines[line - 1].replace(MOVABLE_FLAGS, '').trim())
      .join('\n');
  return { fn, identity };
}

/** For each block of `after`, the instructions of `before` that stand there. */
function matchInstructions(before: Side, after: Side): MachineInstr[][] {
  const mismatch = (cause: string): LlvmError => new LlvmError(`the schedule of ${before.fn.name} ${cause}`);
  if (after.fn.blocks.length !== before.fn.blocks.length) throw mismatch('has another number of blocks');

  const unmatched = before.fn.blocks.map((block) => {
    const byIdentity = new Map<string, MachineInstr[]>();
    for (const instr of block.instructions) {
      const identity = before.identity(instr);
      const alike = byIdentity.get(identity);
      if (alike) alike.push(instr);
      else byIdentity.set(identity, [instr]);
    }
    return byIdentity;
  });
  // Every block first takes its own instructions. What is then left over was rematerialized.
  const own = after.fn.blocks.map((block, index) =>
    block.instructions.map((instr) => unmatched[index].get(after.identity(instr))?.shift()),
  );
  const takeMoved = (instr: MachineInstr): MachineInstr => {
    const identity = after.identity(instr);
    const moved = unmatched
      .find((block) => block.get(identity)?.length)
      ?.get(identity)
      ?.shift();
    if (!moved) throw mismatch(`has an instruction that the compiler's function lacks: ${identity}`);
    return moved;
  };
  const blocks = own.map((block, b) => block.map((instr, i) => instr ?? takeMoved(after.fn.blocks[b].instructions[i])));

  const [dropped] = unmatched.flatMap((block) => [...block.values()].flat());
  if (dropped) throw mismatch(`leaves out an instruction: ${before.identity(dropped)}`);
  return blocks;
}

/** How to get from one function's MIR to its scheduled MIR, as the `order` message that bridge.cpp describes. */
export function encodeOrder(beforeMir: string, afterMir: string): string {
  if (afterMir === beforeMir) return '';
  const before = read(beforeMir, "the compiler's MIR");
  const after = read(afterMir, 'the scheduled MIR', before.fn.name);
  const originals = before.fn.blocks.flatMap((block) => block.instructions).flatMap(withMembers);
  const ids = new Map(originals.map((instr, id) => [instr, id]));
  const blocks = matchInstructions(before, after);

  const scheduled = after.fn.blocks.flatMap((block) => block.instructions).flatMap(withMembers);
  const edits = blocks
    .flat()
    .flatMap(withMembers)
    .flatMap((original, position) =>
      original.operands.flatMap((operand, index) => {
        const flags = wireFlags(scheduled[position].operands[index].flags);
        return flags === wireFlags(operand.flags) ? [] : [`${ids.get(original)} ${index} ${flags}`];
      }),
    );
  const orders = blocks.map((block) => [block.length, ...block.map((instr) => ids.get(instr))].join(' '));
  return [...orders, edits.length, ...edits].join('\n');
}

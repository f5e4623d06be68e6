import type { AssemblyFunction } from '@ms/assembly';
import { Decoder, type Instruction, type Span, Special } from '@ms/assembly/internal';
import { classifier, withBankConflict } from '../classify.js';
import { type Cost, Role } from '../cost.js';
import type { Machine } from '../machine.js';
import { nopOp, type Op, type Program } from '../program.js';
import { withoutAlignment } from './padding.js';

/** `s_sleep N` idles for about N times this many clocks. */
const SLEEP_CLOCKS = 64;

/** EXEC and SCC are forwarded, and hold nothing up. */
function registersOf(spans: readonly Span[]): number[] {
  const registers: number[] = [];
  for (const { first, count } of spans)
    for (let register = first; register < Math.min(first + count, Special.exec); register++) registers.push(register);
  return registers;
}

/** Gives instructions their costs on one machine. */
class OpReader {
  private readonly costOf: ReturnType<typeof classifier>;

  constructor(
    private readonly machine: Machine,
    private readonly decoder: Decoder,
  ) {
    this.costOf = classifier(machine);
  }

  read(instruction: Instruction): Op {
    const { statement, limits, waitStates } = instruction;
    const { mnemonic, operands, line, comment } = statement;
    const reads = registersOf(instruction.sources);
    const op = {
      cost: this.costFor(instruction, reads),
      line,
      text: `${mnemonic} ${operands.replace(/\s+/g, ' ')}`.trim(),
      reads,
      writes: registersOf(instruction.results),
      isSpill: /-byte Folded (Spill|Reload)/.test(comment) || mnemonic.startsWith('scratch_'),
    };
    if (op.cost.role === Role.wait) return { ...op, limits };
    if (op.cost.role === Role.priority) return { ...op, priority: this.decoder.countOf(statement) };
    if (op.cost.role !== Role.nop || mnemonic === 's_sleep_var') return op;
    const sleeps = mnemonic === 's_nop' ? 0 : (this.decoder.countOf(statement) & 0x7f) * SLEEP_CLOCKS;
    return { ...op, cost: nopOp(Math.ceil(waitStates + sleeps / this.machine.issueClocks), line, this.machine).cost };
  }

  private costFor({ opcode, operands }: Instruction, reads: readonly number[]): Cost {
    const hasNarrowInputs =
      opcode.name.includes('f8f6f4') && /cbsz:\s*[2-4]/.test(operands) && /blgp:\s*[2-4]/.test(operands);
    const cost = this.costOf(opcode.name + (hasNarrowInputs ? '_f4_f4' : ''), opcode.results > 0);
    return withBankConflict(cost, reads, this.machine);
  }
}

export function programOf(
  { blocks, subtarget }: AssemblyFunction,
  machine: Machine,
  file: string,
): { readonly program: Program; readonly instructions: readonly Instruction[] } {
  const decoder = new Decoder(subtarget, file);
  const reader = new OpReader(machine, decoder);
  const decoded = blocks.map(({ statements }) =>
    withoutAlignment(statements, subtarget).map((statement) => decoder.decode(statement)),
  );
  const program: Program = {
    blocks: blocks.map((block, at) => ({ ...block, ops: decoded[at].map((it) => reader.read(it)) })),
    isJump: (from, to) => to !== from + 1 || blocks[from].statements.at(-1)?.mnemonic === 's_branch',
  };
  return { program, instructions: decoded.flat() };
}

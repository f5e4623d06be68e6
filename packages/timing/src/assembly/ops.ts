import type { AssemblyFunction } from '@ms/assembly/internal';
import { Decoder, type Instruction, type Span, Special } from '@ms/assembly/internal';
import { classifier, withBankConflict } from '../classify.js';
import { type Cost, Role } from '../cost.js';
import type { Machine } from '../machine.js';
import { nopOp, type Op, type Program } from '../program.js';
import { Facts } from './facts.js';
import { withoutAddedNops } from './padding.js';

/** `s_sleep N` idles for about N times this many clocks. */
const SLEEP_CLOCKS = 64;

const NON_TEMPORAL = /\b(nt|slc|th_(load|store)_nt)\b/i;

/** EXEC and SCC are forwarded, and hold nothing up. */
function registersOf(spans: readonly Span[]): number[] {
  const registers: number[] = [];
  for (const { first, count } of spans)
    for (let register = first; register < Math.min(first + count, Special.exec); register++) registers.push(register);
  return registers;
}

/**
 * Before scratch had instructions of its own, a spill was a buffer access at a fixed offset through these registers. Only
 * that tells one in a disassembly, which lacks llc's comments.
 */
function scratchAddressOf({ isKernel, descriptor, subtarget, blocks }: AssemblyFunction): string | undefined {
  const usesScratch =
    descriptor?.get('user_sgpr_private_segment_buffer') && descriptor.get('private_segment_fixed_size');
  if (subtarget.features.has('architected-flat-scratch') || (isKernel && !usesScratch)) return undefined;
  const moved = blocks[0].statements.find(
    ({ mnemonic, operands }) => mnemonic === 's_mov_b64' && operands.endsWith(' s[0:1]'),
  );
  const first = isKernel && moved ? Number.parseInt(moved.operands.slice('s['.length), 10) : 0;
  return `, off, s[${first}:${first + 3}],`;
}

/** Gives instructions their costs on one machine. */
export class OpReader {
  private readonly costOf: ReturnType<typeof classifier>;

  constructor(
    private readonly machine: Machine,
    private readonly decoder: Decoder,
    private readonly scratchAddress?: string,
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
      isSpill:
        (/-byte Folded (Spill|Reload)/.test(comment) && mnemonic !== 's_clause') ||
        mnemonic.startsWith('scratch_') ||
        (this.scratchAddress !== undefined && operands.includes(this.scratchAddress)),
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
    const cost = this.costOf(
      opcode.name + (hasNarrowInputs ? '_f4_f4' : ''),
      opcode.results > 0,
      opcode.is.vmem && NON_TEMPORAL.test(operands),
    );
    return withBankConflict(cost, reads, this.machine);
  }
}

interface Decoded {
  readonly decoder: Decoder;
  readonly blocks: readonly (readonly Instruction[])[];
}

export function decoded(fn: AssemblyFunction, file: string): Decoded {
  const decoder = new Decoder(fn.subtarget, file);
  return {
    decoder,
    blocks: fn.blocks.map((_, at) => withoutAddedNops(fn, at).map((it) => decoder.decode(it))),
  };
}

export function programOf(fn: AssemblyFunction, code: Decoded, machine: Machine): Program {
  const { blocks } = fn;
  const reader = new OpReader(machine, code.decoder, scratchAddressOf(fn));
  return {
    blocks: blocks.map((block, at) => ({ ...block, ops: code.blocks[at].map((it) => reader.read(it)) })),
    facts: new Facts(code.blocks, { blocks }),
    isJump: (from, to) => to !== from + 1 || blocks[from]?.statements.at(-1)?.mnemonic === 's_branch',
  };
}

// What else an added instruction forces to change: whatever counts instructions or bytes across its place.
import type { Subject } from '../check/subject.js';
import { AssemblyError } from '../error.js';
import type { Instruction } from '../isa/decode.js';
import type { Mended } from './mend.js';

/** Every cure is one word. */
const CURE_BYTES = 4;
const RELATIVE = /(@\w*rel32@(?:lo|hi)\s*\+\s*)(\d+)/;
/** How far after an `s_getpc` the distance is added. */
const GET_PC_REACH = 8;
const DISTANCE = /^-?(\d+|0x[\da-f]+)$/;

/** A hard clause may hold no wait, so it ends where one is added. */
function endClauses(block: Instruction[], { added }: Mended, { decoder }: Subject): void {
  block.forEach((instruction, at) => {
    if (instruction.opcode.name !== 's_clause') return;
    const length = (decoder.countOf(instruction.statement) & 63) + 1;
    const kept = block.slice(at + 1, at + 1 + length).findIndex((it) => added.has(it));
    if (kept >= 0)
      block[at] = decoder.written(kept > 1 ? `s_clause 0x${(kept - 1).toString(16)}` : 's_nop 0', instruction);
  });
}

/** A symbol's distance is from the operand that holds it, and the number after it is how far that lies past `s_getpc`. */
function keepAddresses(block: Instruction[], { added }: Mended, { decoder }: Subject, file: string): void {
  block.forEach(({ opcode, statement }, start) => {
    if (!/^s_get_?pc/.test(opcode.name)) return;
    const rest = block.slice(start + 1, start + 1 + GET_PC_REACH);
    if (!rest.some((it) => /[@.]|label/.test(it.operands)) && statement.address !== undefined) {
      throw new AssemblyError(
        `${file}:${statement.line}: a number is added to this address, so no instruction can be added to the code; repair its source`,
      );
    }
    let bytes = 0;
    for (const [at, instruction] of rest.entries()) {
      const { mnemonic, operands } = instruction.statement;
      if (/^s_get_?pc/.test(mnemonic)) break;
      if (added.has(instruction)) bytes += CURE_BYTES;
      if (bytes === 0 || !RELATIVE.test(operands)) continue;
      const moved = operands.replace(RELATIVE, (_, symbol, offset) => `${symbol}${Number(offset) + bytes}`);
      block[start + 1 + at] = decoder.written(`${mnemonic} ${moved}`, instruction);
    }
  });
}

/** Changes the blocks of `mended`, and gives the labels that some of them now need, by block. */
export function keepLayout(mended: Mended, subject: Subject, file: string): Map<number, string> {
  const labels = new Map<number, string>();
  if (mended.added.size === 0) return labels;
  mended.blocks.forEach((block, at) => {
    endClauses(block, mended, subject);
    keepAddresses(block, mended, subject, file);
    const last = block[block.length - 1];
    if (!last.opcode.is.branch || !DISTANCE.test(last.operands)) return;
    const target = subject.fn.blocks[at].successors.at(-1) as number;
    labels.set(target, `.Lline${subject.fn.blocks[target].statements[0].line}`);
    block[block.length - 1] = subject.decoder.written(`${last.statement.mnemonic} ${labels.get(target)}`, last);
  });
  return labels;
}

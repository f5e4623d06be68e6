import type { Statement } from '@ms/assembly';
import { classifier, withBankConflict } from '../classify.js';
import { type Cost, Role } from '../cost.js';
import { MNEMONICS } from '../data/mnemonics.js';
import { TimingError } from '../error.js';
import type { Machine } from '../machine.js';
import { counterNamed, decodeWait, type Limits, noLimits, nopOp, type Op } from '../program.js';
import { effectsOf } from './operands.js';

const ENCODING = /(_(e32|e64|dpp|sdwa))+$/;

/** `s_sleep N` idles for about N times this many clocks. */
const SLEEP_CLOCKS = 64;

let mnemonics: ReadonlySet<string> | undefined;

/** Whether LLVM 22 has this mnemonic for any processor. Older spellings only lack an underscore or a type. */
export function isKnown(mnemonic: string): boolean {
  mnemonics ??= new Set(MNEMONICS.split(/\s/));
  const name = mnemonic.replace(ENCODING, '');
  return mnemonics.has(name) || mnemonics.has(`${name}_b32`) || mnemonics.has(name.replace(/(x\d+)_?([a-z])/, '$1_$2'));
}

/** Turns statements into instructions of one machine. */
export class OpReader {
  private readonly costOf: ReturnType<typeof classifier>;

  constructor(
    private readonly machine: Machine,
    private readonly file: string,
  ) {
    this.costOf = classifier(machine);
  }

  read(statement: Statement): Op {
    const { mnemonic, operands, line, comment } = statement;
    const [first, second = ''] = operands.split('::');
    const [, otherName, otherOperands] = /(\S+)\s+(.*)/.exec(second) ?? [];
    const halves = [effectsOf(mnemonic, first), ...(otherName ? [effectsOf(otherName, otherOperands)] : [])];
    const reads = halves.flatMap((half) => half.reads);
    const op = {
      cost: this.costFor(statement, reads),
      line,
      text: `${mnemonic} ${operands.replace(/\s+/g, ' ')}`.trim(),
      reads,
      writes: halves.flatMap((half) => half.writes),
      isSpill: /-byte Folded (Spill|Reload)/.test(comment) || mnemonic.startsWith('scratch_'),
    };
    if (op.cost.role === Role.wait) return { ...op, limits: this.limitsOf(statement) };
    if (op.cost.role === Role.priority) return { ...op, priority: this.numberIn(statement) };
    if (op.cost.role !== Role.nop || mnemonic === 's_sleep_var') return op;
    const count = this.numberIn(statement);
    const slots =
      mnemonic === 's_nop' ? (count & 0x7f) + 1 : 1 + ((count & 0x7f) * SLEEP_CLOCKS) / this.machine.issueClocks;
    return { ...op, cost: nopOp(Math.ceil(slots), line, this.machine).cost };
  }

  private costFor({ mnemonic, operands }: Statement, reads: readonly number[]): Cost {
    const hasNarrowInputs =
      mnemonic.includes('f8f6f4') && /cbsz:\s*[2-4]/.test(operands) && /blgp:\s*[2-4]/.test(operands);
    const name = mnemonic.replace(ENCODING, '') + (hasNarrowInputs ? '_f4_f4' : '');
    const cost = this.costOf(name, /\b(glc|sc0|TH_ATOMIC\w*RETURN)\b/.test(operands));
    return withBankConflict(cost, reads, this.machine);
  }

  private numberIn({ mnemonic, operands, line }: Statement): number {
    const value = Number(operands.split(',').at(-1)?.trim() || Number.NaN);
    if (Number.isInteger(value)) return value;
    throw new TimingError(`${this.file}:${line}: ${mnemonic} needs a number, not '${operands}'`);
  }

  private limitsOf(statement: Statement): Limits {
    const { mnemonic, operands, line } = statement;
    if (!mnemonic.includes('cnt')) return decodeWait(mnemonic, 0, this.machine);
    if (!operands.includes('(')) return decodeWait(mnemonic, this.numberIn(statement), this.machine);
    const limits = noLimits();
    const rest = operands
      .toLowerCase()
      .replace(/([a-z]+)cnt(?:_sat)?\s*\(\s*(\d+|0x[\da-f]+)\s*\)/g, (all, name, limit) => {
        const counter = counterNamed(name);
        if (counter !== undefined) limits[counter] = Number(limit) < 63 ? Number(limit) : Infinity;
        return counter === undefined ? all : '';
      });
    if (/[^\s,&]/.test(rest))
      throw new TimingError(`${this.file}:${line}: cannot tell what '${mnemonic} ${operands}' waits for`);
    return limits;
  }
}

import { RegFlag } from '@ms/mir';
import type { Instr, InstrOperand } from '@ms/targets';

export const operandsIn = (instr: Instr): InstrOperand[] =>
  [instr, ...instr.bundled].flatMap(({ operands }) => operands.filter(({ kind }) => kind === 'register'));

/** By the flags of the text, which are those of the cut that is being printed. A partial definition reads the rest. */
const reads = ({ mir: { flags }, hasSubReg }: InstrOperand): boolean =>
  !(flags & RegFlag.undef) && (hasSubReg || !(flags & RegFlag.def));

/**
 * The verifier wants values that have nothing to do with each other in different registers. For a line of blocks, this
 * numbers the values of each register from 0, the one that comes from outside. Without an instruction it gives the last.
 */
export function numberValues(
  blocks: Iterable<readonly Instr[]>,
): (virtualReg: number, at: Instr | undefined) => number {
  type Value = { number: number };
  const current = new Map<number, Value>();
  const seen = new Map<Instr | undefined, Map<number, Value>>([[undefined, current]]);
  let count = 0;
  for (const instrs of blocks) {
    const incoming = new Map<number, Value | undefined>();
    for (const instr of instrs) {
      const operands = instr.isDebug ? [] : operandsIn(instr).filter(({ virtualReg }) => virtualReg >= 0);
      const own = new Map<number, Value>();
      for (const { virtualReg: reg, mir } of operands) {
        const isRead = operands.some((other) => other.virtualReg === reg && reads(other));
        const isNew = !isRead && (mir.flags & RegFlag.def) !== 0 && !own.has(reg);
        const value = isNew ? { number: ++count } : (current.get(reg) ?? { number: 0 });
        if (!incoming.has(reg) && (isRead || isNew)) incoming.set(reg, isRead ? value : undefined);
        current.set(reg, value);
        own.set(reg, value);
      }
      seen.set(instr, own);
    }
    // A block with a terminator is a loop, which reads again what it has left.
    for (const [reg, value] of instrs.at(-1)?.isTerminator ? incoming : []) {
      if (value) (current.get(reg) as Value).number = value.number;
    }
  }
  return (reg, at) => seen.get(at)?.get(reg)?.number ?? 0;
}

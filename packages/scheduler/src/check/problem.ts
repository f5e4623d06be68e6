import type { Instr } from '@ms/targets';

/** One reason why a function is not a legal schedule of another. */
export interface ScheduleProblem {
  /**
   * `structure`: the blocks differ. `missing`, `added`: an instruction has no counterpart. `region`: one left its
   * region. `register`, `memory`: a pair is out of order. `flag`: an `undef`, `dead` or `killed` flag is untrue.
   */
  readonly kind: 'structure' | 'missing' | 'added' | 'region' | 'register' | 'memory' | 'flag';
  /** Without the place. Lines that it mentions are in the same file. */
  readonly message: string;
  /** The scheduled file, except for a `missing` instruction. */
  readonly file: string;
  readonly line: number;
}

/** Records a problem at an instruction of the scheduled function. */
export type Report = (kind: ScheduleProblem['kind'], at: Instr, message: string) => void;

export function mention(instr: Instr): string {
  return `${instr.opcode} (line ${instr.mir.line})`;
}

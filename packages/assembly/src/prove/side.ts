// One of the two versions of a function, as the proof takes it.
import type { Subject } from '../check/subject.js';
import type { Instruction } from '../isa/decode.js';
import { type Effectful, effectsOf } from '../isa/effects.js';
import { nameOf, overlap, replaceRegisters, type Span } from '../isa/registers.js';
import { inDecimal } from '../read/expression.js';

/** A reason why the second text is not proved to do what the first does. */
export interface Difference {
  /**
   * - `structure`: the functions, blocks, instructions or directives are not the same.
   * - `data-flow`: an instruction gets another value.
   * - `memory-order`: an access has passed a store or a barrier, or no longer ends where it did.
   * - `registers`: a tuple is not aligned, or the descriptor or the metadata does not cover the registers.
   * - `wait`, `wait-states`: the second text is unsafe by itself.
   * - `unfollowed`: the proof cannot tell.
   */
  readonly kind: 'structure' | 'data-flow' | 'memory-order' | 'registers' | 'wait' | 'wait-states' | 'unfollowed';
  readonly function: string | undefined;
  /** The line in each text. At least one is given. */
  readonly before: number | undefined;
  readonly after: number | undefined;
  /** Without its own place, which is `after` if there is one. Other lines are named with their file. */
  readonly message: string;
}

export type Found = Omit<Difference, 'function'>;

export interface Step extends Effectful {
  /** Equal for instructions that differ only in the numbers of their registers and the base of their integers. */
  readonly shape: string;
  readonly line: number;
  readonly name: string;
}

export interface Side {
  readonly file: string;
  readonly subject: Subject;
  readonly blocks: readonly (readonly Step[])[];
}

/** Their results are written while their sources are still read. */
const WRITES_EARLY = /^v_(s?mfma|m?qsad|cvt_scale)/;

/** A result may take the very place of an MFMA's addend. Any other overlap changes what such an instruction computes. */
function overwritesSource({ opcode, results: [result], sources }: Instruction): boolean {
  if (!WRITES_EARLY.test(opcode.name) || result === undefined || result.count <= (opcode.is.mfma ? 4 : 1)) return false;
  const isAddend = (at: number, first: number): boolean => opcode.is.mfma && at === 2 && first === result.first;
  return sources.some((source) => overlap(source, result) && !isAddend(source.at, source.first));
}

/** Ends the shape of such an instruction. */
export const OVERLAPPING = ' overlapping';

const kindOf = (span: Span): string => `${nameOf(span)[0]}#${span.count}`;

function shapeOf(instruction: Instruction): string {
  const { opcode, operands, statement } = instruction;
  // Where a branch goes is compared by block.
  const masked = opcode.is.branch
    ? ''
    : inDecimal(replaceRegisters(operands, kindOf)).replace(/\s*([,:])\s*|\s+/g, '$1 ');
  const form = /_(dpp|sdwa)/.exec(statement.mnemonic)?.[0] ?? '';
  return `${opcode.name}${form} ${masked}${overwritesSource(instruction) ? OVERLAPPING : ''}`;
}

export function sideOf(subject: Subject, file: string): Side {
  const stepOf = (instruction: Instruction): Step => ({
    instruction,
    effects: effectsOf(instruction),
    shape: shapeOf(instruction),
    line: instruction.statement.line,
    name: instruction.statement.mnemonic,
  });
  return { file, subject, blocks: subject.flow.blocks.map((block) => block.map(stepOf)) };
}

export const mention = ({ name, line }: Step, { file }: Side): string => `the ${name} at ${file}:${line}`;

/** Whether code that the proof does not see may run after a block, as after a return or the end of a snippet. */
export function leavesText({ subject: { fn }, blocks }: Side, block: number): boolean {
  const { opcode, statement } = blocks[block][blocks[block].length - 1].instruction;
  if (opcode.is.end) return false;
  const { successors } = fn.blocks[block];
  const skipsNothing = fn.blocks[block + 1]?.statements[0].labels.some(({ name }) => name === statement.operands);
  const ways = opcode.is.branch && opcode.name !== 's_branch' && !skipsNothing ? 2 : 1;
  return successors.length < ways || (fn.isBareLoop && block === blocks.length - 1);
}

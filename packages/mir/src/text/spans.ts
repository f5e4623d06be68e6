import type { IrFunction } from '../ir/function.js';
import type { MachineBlock, MachineFunction, MachineInstr, MirModule, Operand } from '../model.js';

// What the parser returns: the public model plus the offsets that let printing copy the text around a change.

export interface ParsedOperand extends Operand {
  readonly writtenFlags: number;
  /** Where a register's flags start. */
  readonly start: number;
}

export interface ParsedInstr extends MachineInstr {
  readonly operands: readonly ParsedOperand[];
  bundled: readonly ParsedInstr[];
  /** The metadata after `debug-location`, or empty. */
  readonly debugLocation: string;
  /** The whole file. */
  readonly source: string;
  readonly start: number;
  /** Past the last token, which for a bundle is its closing brace. */
  end: number;
  /** Past the comment on that token's line, which moves with the instruction. */
  commentEnd: number;
}

export interface ParsedBlock extends MachineBlock {
  /** The instructions as they were written. Their places are refilled in the new order. */
  readonly slots: readonly ParsedInstr[];
  readonly start: number;
  /** The end of the last line of the label and its lists. */
  readonly headerEnd: number;
}

export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface ParsedFunction extends MachineFunction {
  readonly blocks: readonly ParsedBlock[];
  readonly ir: IrFunction;
  readonly writtenOccupancy: number | undefined;
  readonly occupancySpan: Span | undefined;
}

export interface ParsedModule extends MirModule {
  readonly functions: readonly ParsedFunction[];
  /** The file, ending in a line feed whether or not it was saved with one. */
  readonly source: string;
  /** How much of `source` is printed. */
  readonly end: number;
}

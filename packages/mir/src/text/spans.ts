import type { IrFunction } from '../ir/function.js';
import type { MachineBlock, MachineFunction, MachineInstr, MemOperand, MirModule, Operand } from '../model.js';
import { type OperandTable, ParsedOperand } from './operand-table.js';
import type { VirtualRegisters } from './registers.js';

// What the parser returns: the public model plus the offsets that let printing copy the text around a change.

const NO_MEMBERS: readonly ParsedInstr[] = [];

export class ParsedInstr implements MachineInstr {
  bundled = NO_MEMBERS;
  /** Its operands are in the slots of `table` from `firstSlot` up to here. */
  readonly endSlot: number;
  /** Past the comment on the line of its last token, which moves with the instruction. */
  commentEnd: number;
  /** It repeats another instruction's text, with operands of its own. */
  isDuplicate = false;
  declare assembly?: MachineInstr['assembly'];
  private listed: Operand[] | undefined = undefined;

  constructor(
    readonly opcode: string,
    readonly flags: readonly string[],
    readonly table: OperandTable,
    readonly firstSlot: number,
    readonly memOperands: readonly MemOperand[],
    readonly line: number,
    /** The metadata after `debug-location`, or empty. */
    readonly debugLocation: string,
    readonly start: number,
    /** Past the last token, which for a bundle is its closing brace. */
    public end: number,
  ) {
    this.endSlot = table.count;
    this.commentEnd = end;
  }

  get operands(): readonly Operand[] {
    if (this.listed === undefined) {
      this.listed = [];
      for (let slot = this.firstSlot; slot < this.endSlot; slot++)
        this.listed.push(new ParsedOperand(this.table, slot));
    }
    return this.listed;
  }

  /** To be called when a slot names another register. */
  forgetOperands(): void {
    this.listed = undefined;
  }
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
  readonly operands: OperandTable;
  readonly registers: VirtualRegisters;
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

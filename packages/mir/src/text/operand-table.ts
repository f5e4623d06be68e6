import type { Operand, OperandKind, VirtualRegister } from '../model.js';

/** What operands that are spelled alike, flags and virtual register aside, can share. */
export interface OperandForm {
  readonly kind: OperandKind;
  readonly name: string;
  readonly subReg: string;
  readonly tiedTo: number;
  value: number;
}

export function operandForm(kind: OperandKind, name: string, value: number, subReg = '', tiedTo = -1): OperandForm {
  return { kind, name, subReg, tiedTo, value };
}

/**
 * What a field holds until its constructor gives it a column that may grow. An engine takes a field that was assigned
 * once for a constant, and throws away the code that it compiled on that belief when the column first grows.
 */
export const NO_INTS: Int32Array = new Int32Array(0);

/** A longer column that starts with the same entries. */
export function resized<Column extends Uint8Array | Uint16Array | Int32Array>(column: Column, length: number): Column {
  const grown = new (column.constructor as new (length: number) => Column)(length);
  grown.set(column);
  return grown;
}

/** The operands of one function, each in a slot of several columns. Most are never wanted as objects. */
export class OperandTable {
  readonly forms: OperandForm[] = [];
  /** `RegFlag` bits, as they are now and as the text has them. */
  flags = new Uint16Array(0);
  writtenFlags = this.flags;
  /** -1 for any other operand. */
  virtualRegs = NO_INTS;
  /** Where a register's flags start in `source`. */
  starts = NO_INTS;
  /** By slot: the virtual register that stands in place of the one in the text. */
  readonly renamed = new Map<number, VirtualRegister>();

  /** Whether any operand is a register mask. */
  hasMasks = false;
  /** Whether any inline assembly has its flags in words. */
  hasAsmWords = false;

  /** `source` is the whole file. */
  constructor(
    readonly source: string,
    capacity: number,
  ) {
    this.grow(capacity);
  }

  get count(): number {
    return this.forms.length;
  }

  add(form: OperandForm, flags: number, virtualReg: number, start: number): void {
    const slot = this.forms.push(form) - 1;
    if (slot === this.flags.length) this.grow(2 * slot + 1);
    this.flags[slot] = flags;
    this.writtenFlags[slot] = flags;
    this.virtualRegs[slot] = virtualReg;
    this.starts[slot] = start;
  }

  hasMaskIn(firstSlot: number, endSlot: number): boolean {
    if (!this.hasMasks) return false;
    for (let slot = firstSlot; slot < endSlot; slot++) if (this.forms[slot].kind === 'registerMask') return true;
    return false;
  }

  /** Takes back the latest operand. */
  drop(): void {
    this.forms.pop();
  }

  private grow(capacity: number): void {
    this.flags = resized(this.flags, capacity);
    this.writtenFlags = resized(this.writtenFlags, capacity);
    this.virtualRegs = resized(this.virtualRegs, capacity);
    this.starts = resized(this.starts, capacity);
  }
}

/** One slot as an object. Its flags stay in the table. */
export class ParsedOperand implements Operand {
  readonly kind: OperandKind;
  readonly virtualReg: number;
  readonly name: string;
  readonly subReg: string;
  readonly tiedTo: number;
  readonly value: number;
  readonly #table: OperandTable;
  readonly #slot: number;

  constructor(table: OperandTable, slot: number) {
    const form = table.forms[slot];
    this.kind = form.kind;
    this.virtualReg = table.virtualRegs[slot];
    this.name = form.name;
    this.subReg = form.subReg;
    this.tiedTo = form.tiedTo;
    this.value = form.value;
    this.#table = table;
    this.#slot = slot;
  }

  get flags(): number {
    return this.#table.flags[this.#slot];
  }

  set flags(flags: number) {
    this.#table.flags[this.#slot] = flags;
  }
}

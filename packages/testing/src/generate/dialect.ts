import type { Place } from './pointers.js';

/** A register file. Targets without a scalar unit have only `vector`, their general registers. */
export type File = 'vector' | 'scalar';

/** An access to memory, as the parts of an instruction's text. */
export interface Access {
  readonly pointer: string;
  /** In bytes. */
  readonly offset: number;
  readonly memOperand: string;
}

/** Supplies operands that are valid at the end of the function so far. Widths count registers of the file. */
export interface Writer {
  /** A number from 0 to `count - 1` that shrinks towards 0. */
  pick(count: number): number;
  oneOf<T>(choices: readonly T[]): T;
  use(file?: File, width?: number): string;
  /** A new register, an old one, or a part of either. */
  def(file?: File, width?: number): string;
  access(direction: 'load' | 'store', places: readonly Place[], bytes: number): Access;
  /** A fixed physical register that is written by this instruction, and may be read later in the block. */
  set(register: string): string;
  /** Like `set`, but nothing may read the value. */
  clobber(register: string): string;
  /** A fixed physical register that holds a value. If it holds none, `producer` is written: so call this first. */
  get(register: string, producer: Template): string;
  /** The name of a virtual register that nothing else uses. */
  fresh(): string;
}

/** Writes whole blocks. */
export interface BlockWriter extends Writer {
  add(template: Template): void;
  /** Gives the name of the new block. */
  startBlock(shape: 'plain'): string;
}

/** Writes a piece of control flow before allocation. What follows it runs exactly once. */
export type Scene = (writer: BlockWriter) => void;

/** Writes one instruction. */
export type Template = (writer: Writer) => string;

/** How to write MIR for one processor. */
export interface Dialect {
  /** The first is what a failing case shrinks to. One that is listed twice is drawn twice as often. */
  readonly templates: readonly Template[];
  readonly scenes?: readonly Scene[];
  /** The widths of the registers that are written part by part; empty where lanes are not tracked. */
  readonly tupleWidths: readonly number[];
  /** The indices of the physical registers that hold values after allocation, and arguments before it. */
  readonly valueRegisters: Readonly<Record<File, { readonly first: number; readonly count: number }>>;
  regClass(file: File, width: number): string;
  physical(file: File, index: number, width: number): string;
  /** Where the address of a place arrives. Nothing else uses the register. */
  pointer(place: Place): { readonly register: string; readonly regClass: string };
  addressSpace(place: Place): number;
  /** Writes a constant to `result` in a way that can be rematerialized. */
  constant(result: string, value: number): string;
  /** Reads `value`, and can't be rematerialized. */
  consume(writer: Writer, value: string): string;
  /** Loads `result`, which is `ballastWidth` wide. */
  ballast(writer: Writer, result: string): string;
  readonly ballastWidth: number;
  branch(writer: Writer, block: string): string;
  /** Implicit operands can follow it after a comma. */
  readonly exit: string;
}

/** An instruction that reads a fixed physical register, which `producer` can write. */
export function reading(register: string, producer: Template, template: Template): Template {
  return (writer) => {
    writer.get(register, producer);
    return template(writer);
  };
}

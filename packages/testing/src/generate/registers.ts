import type { Dialect, File } from './dialect.js';

/** A number from 0 to `count - 1`. */
export type Pick = (count: number) => number;

/** Chooses register operands, so that nothing undefined is ever read. */
export interface Registers {
  /** Physical registers that must be live into the entry block. */
  readonly liveIns: Set<string>;
  /** Instructions that must open the entry block. */
  readonly prologue: string[];
  use(file: File, width: number, pick: Pick): string;
  def(file: File, width: number, pick: Pick): string;
  /** An operand that holds what arrives in `register`. */
  argument(register: string, regClass: string): string;
  /** A register that `use` and `def` never choose: its text when defined, and when read. */
  reserve(width: number): { readonly def: string; readonly use: string };
  /** Lets later instructions read what `def` has given out. */
  finishInstr(): void;
  /** In a loop, values must survive to the next round; what a block that may be skipped defines is lost after it. */
  startBlock(shape: BlockShape): void;
  /** Some values that are defined here, the latest first. */
  latest(count: number): string[];
}

export type BlockShape = 'plain' | 'loop' | 'optional';

/** After allocation every register of a small file always holds a value. */
export class PhysicalRegisters implements Registers {
  readonly liveIns = new Set<string>();
  readonly prologue: string[] = [];
  private readonly written: string[] = [];

  constructor(private readonly dialect: Dialect) {}

  use(file: File, width: number, pick: Pick): string {
    const { first, count } = this.dialect.valueRegisters[file];
    const index = first + width * pick(Math.floor(count / width));
    for (let part = 0; part < width; part++) this.liveIns.add(this.dialect.physical(file, index + part, 1));
    return this.dialect.physical(file, index, width);
  }

  def(file: File, width: number, pick: Pick): string {
    const register = this.use(file, width, pick);
    this.written.unshift(register);
    return register;
  }

  argument(register: string): string {
    this.liveIns.add(register);
    return register;
  }

  reserve(width: number): { def: string; use: string } {
    const register = this.def('vector', width, (count) => this.written.length % count);
    return { def: register, use: register };
  }

  finishInstr(): void {}

  startBlock(): void {}

  latest(count: number): string[] {
    return [...new Set(this.written)].slice(0, count);
  }
}

interface Virtual {
  readonly name: string;
  readonly file: File;
  readonly width: number;
  /** One bit for each part that holds a value on every path to here. */
  defined: number;
  /** The same, at the start of the block. */
  definedAtEntry: number;
}

/** Consecutive parts of a virtual register. */
interface Range {
  readonly register: Virtual;
  readonly start: number;
  readonly width: number;
}

const maskOf = ({ start, width }: Range): number => ((1 << width) - 1) << start;
const isDefined = (range: Range): boolean => (maskOf(range) & ~range.register.defined) === 0;

function textOf({ register, start, width }: Range): string {
  if (width === register.width) return register.name;
  return `${register.name}.${Array.from({ length: width }, (_, part) => `sub${start + part}`).join('_')}`;
}

function rangesOf(register: Virtual, width: number): Range[] {
  const length = Math.floor(register.width / width);
  return Array.from({ length }, (_, index) => ({ register, start: index * width, width }));
}

export class VirtualRegisters implements Registers {
  readonly liveIns = new Set<string>();
  readonly prologue: string[] = [];
  /** The latest first, so that small picks make chains. */
  private readonly pool: Virtual[] = [];
  private readonly copies = new Map<string, string>();
  private written: { readonly range: Range; readonly isUndef: boolean }[] = [];
  private shape: BlockShape = 'plain';
  private count = 0;

  constructor(private readonly dialect: Dialect) {}

  use(file: File, width: number, pick: Pick): string {
    const ranges = this.ranges(file, width).filter(isDefined);
    if (ranges.length > 0) return textOf(ranges[pick(ranges.length)]);
    const source = this.dialect.physical(file, this.dialect.valueRegisters[file].first, width);
    return this.argument(source, this.dialect.regClass(file, width));
  }

  def(file: File, width: number, pick: Pick): string {
    const manner = (['new', 'new', 'new', 'start tuple', 'fill', 'fill', 'overwrite', 'restart'] as const)[pick(8)];
    const old = this.ranges(file, width).filter((range) => {
      if (manner === 'fill') return !isDefined(range);
      return manner === 'overwrite' || (manner === 'restart' && this.mayRestart(range));
    });
    if (old.length > 0) return this.write(old[pick(old.length)], manner === 'restart');

    const wider = manner === 'start tuple' && file === 'vector' ? this.dialect.tupleWidths : [];
    const widths = wider.filter((tuple) => tuple > width);
    const total = widths.length > 0 ? widths[pick(widths.length)] : width;
    const register: Virtual = { name: `%${this.count++}`, file, width: total, defined: 0, definedAtEntry: 0 };
    this.pool.unshift(register);
    return this.write(rangesOf(register, width)[pick(total / width)], true);
  }

  argument(register: string, regClass: string): string {
    let name = this.copies.get(register);
    if (name === undefined) {
      name = `%${this.count++}`;
      this.copies.set(register, name);
      this.liveIns.add(register);
      this.prologue.push(`${name}:${regClass} = COPY ${register}`);
    }
    return name;
  }

  reserve(width: number): { def: string; use: string } {
    const name = `%${this.count++}`;
    return { def: `${name}:${this.dialect.regClass('vector', width)}`, use: name };
  }

  finishInstr(): void {
    for (const { range, isUndef } of this.written) {
      range.register.defined = (isUndef ? 0 : range.register.defined) | maskOf(range);
    }
    this.written = [];
  }

  startBlock(shape: BlockShape): void {
    for (const register of this.pool) {
      if (this.shape === 'optional') register.defined &= register.definedAtEntry;
      register.definedAtEntry = register.defined;
    }
    this.shape = shape;
  }

  latest(count: number): string[] {
    const ranges = this.pool.flatMap((register) => [...rangesOf(register, register.width), ...rangesOf(register, 1)]);
    const firstOfEach = new Map(
      ranges
        .filter(isDefined)
        .toReversed()
        .map((range) => [range.register, range]),
    );
    return [...firstOfEach.values()].toReversed().slice(0, count).map(textOf);
  }

  private mayRestart({ register }: Range): boolean {
    return this.shape !== 'loop' || register.definedAtEntry === 0;
  }

  private ranges(file: File, width: number): Range[] {
    const usable = this.pool.filter((register) => register.file === file && register.defined !== 0);
    return usable.flatMap((register) => rangesOf(register, width));
  }

  private write(range: Range, startsValue: boolean): string {
    const { register } = range;
    const isUndef = startsValue && range.width < register.width;
    this.written.push({ range, isUndef });
    return `${isUndef ? 'undef ' : ''}${textOf(range)}:${this.dialect.regClass(register.file, register.width)}`;
  }
}

import type { Scanner } from './scanner.js';

/** How far a register's number may exceed the count of registers and still get a slot in the array. */
const DENSE_SLACK = 1 << 12;

/** A function's virtual registers, numbered in the order that they are first met. */
export class VirtualRegisters {
  readonly list: { readonly name: string; regClass: string }[] = [];
  /** One more than a register's index, so that 0 means none. */
  private byNumber = new Int32Array(16);
  private readonly sparse = new Map<number, number>();
  private readonly byName = new Map<string, { readonly index: number; readonly line: number }>();

  /** Adds an entry of the `registers` list; false if the register is there already. */
  declare(number: number, regClass: string): boolean {
    const register = this.list[this.numbered(number)];
    if (register.regClass !== '') return false;
    register.regClass = regClass;
    return true;
  }

  /** Counts a YAML value such as `'%7'` as a mention, if it is a virtual register. */
  mention(value: unknown, line: number): void {
    if (typeof value !== 'string' || value[0] !== '%') return;
    if (/^%\d+$/.test(value)) this.numbered(Number(value.slice(1)));
    else this.named(value.slice(1), line);
  }

  numbered(number: number): number {
    if (number >= this.byNumber.length) {
      if (this.sparse.size > 0 || number > 4 * this.list.length + DENSE_SLACK) return this.sparseIndex(number);
      const grown = new Int32Array(4 * number);
      grown.set(this.byNumber);
      this.byNumber = grown;
    }
    this.byNumber[number] ||= this.list.push({ name: String(number), regClass: '' });
    return this.byNumber[number] - 1;
  }

  private sparseIndex(number: number): number {
    const index = this.sparse.get(number) ?? this.list.push({ name: String(number), regClass: '' }) - 1;
    this.sparse.set(number, index);
    return index;
  }

  named(name: string, line: number): number {
    const known = this.byName.get(name);
    if (known !== undefined) return known.index;
    this.byName.set(name, { index: this.list.length, line });
    return this.list.push({ name, regClass: '' }) - 1;
  }

  setClass(index: number, regClass: string, scanner: Scanner): void {
    const register = this.list[index];
    if (register.regClass === '') register.regClass = regClass;
    else if (register.regClass !== regClass) {
      scanner.fail(`%${register.name} is ${regClass} here but ${register.regClass} earlier: give it one class`);
    }
  }

  /** A named register without a class is nearly always a physical one in the old syntax. */
  checkNamed(scanner: Scanner): void {
    for (const [name, { index, line }] of this.byName) {
      if (this.list[index].regClass !== '') continue;
      scanner.fail(`${oldSyntaxReason(name)}; if it is virtual, give it a class, as in %${name}:CLASS`, line);
    }
  }
}

export function oldSyntaxReason(name: string): string {
  return `%${name} looks like a physical register in the syntax of LLVM 6 and earlier: write $${name}`;
}

import type { Scanner } from './scanner.js';

/** Above this, a register's number is looked up by name so that no array grows to its size. */
const MAX_DENSE_NUMBER = 1 << 22;

/** A function's virtual registers, numbered in the order that they are first met. */
export class VirtualRegisters {
  readonly list: { readonly name: string; regClass: string }[] = [];
  private readonly byNumber: number[] = [];
  private readonly byName = new Map<string, { readonly index: number; readonly line: number }>();

  /** Adds an entry of the `registers` list; false if the register is there already. */
  declare(number: number, regClass: string): boolean {
    const register = this.list[this.numbered(number, 0)];
    if (register.regClass !== '') return false;
    register.regClass = regClass;
    return true;
  }

  /** Counts a YAML value such as `'%7'` as a mention, if it is a virtual register. */
  mention(value: unknown, line: number): void {
    if (typeof value !== 'string' || value[0] !== '%') return;
    if (/^%\d+$/.test(value)) this.numbered(Number(value.slice(1)), line);
    else this.named(value.slice(1), line);
  }

  numbered(number: number, line: number): number {
    if (number >= MAX_DENSE_NUMBER) return this.named(String(number), line);
    const known = this.byNumber[number];
    if (known !== undefined) return known;
    this.byNumber[number] = this.list.length;
    return this.list.push({ name: String(number), regClass: '' }) - 1;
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

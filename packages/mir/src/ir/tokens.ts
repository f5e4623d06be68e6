import { unescapeString } from '../text/chars.js';
import { type DataLayout, type IrType, UNKNOWN_TYPE } from './layout.js';
import type { Promises } from './values.js';

/** Types and constants nested deeper than this are not read, so accesses through them may alias anything. */
export const MAX_IR_NESTING = 64;
const MAX_INTEGER_BITS = 1024;

const TOKEN = /[%@!#]?(?:[-\w.$+]+|"[^"\n]*")|;.*|\S/g;
const TYPE_START =
  /^(?:i\d+|ptr|void|half|bfloat|float|double|x86_fp80|fp128|ppc_fp128|label|metadata|token|x86_amx|target|[<[{]|%.*)$/;
const VALUE_START =
  /^(?:[^a-z].*|null|undef|poison|true|false|zeroinitializer|none|splat|getelementptr|\w+cast|inttoptr|ptrtoint|trunc|add|sub|xor|blockaddress)$/;
const FLOAT_BITS = new Map([
  ['half', 16],
  ['bfloat', 16],
  ['float', 32],
  ['double', 64],
  ['x86_fp80', 80],
  ['fp128', 128],
  ['ppc_fp128', 128],
]);

/** Thrown, and caught within this folder, for IR that the reader does not understand. */
export const UNREADABLE = Symbol('unreadable IR');

/** Runs `read`, and gives `fallback` if the IR is not understood: llc, not the scheduler, judges the IR. */
export function orElse<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch (error) {
    if (error !== UNREADABLE) throw error;
    return fallback;
  }
}

/** The name in a token such as `%x` or `@"a b"`. */
export function nameOf(token: string): string {
  return token[1] === '"' ? unescapeString(token.slice(2, -1)) : token.slice(1);
}

export interface TypeScope {
  readonly layout: DataLayout;
  namedType(name: string, depth: number): IrType;
}

/** Reads types and attributes from a piece of IR. */
export class Tokens {
  readonly list: readonly string[];
  index = 0;

  constructor(
    text: string,
    private readonly scope: TypeScope,
  ) {
    const tokens = text.match(TOKEN) ?? [];
    this.list = text.includes(';') ? tokens.filter((token) => token[0] !== ';') : tokens;
  }

  /** Empty at the end. */
  peek(ahead = 0): string {
    return this.index + ahead < this.list.length ? this.list[this.index + ahead] : '';
  }

  next(): string {
    if (this.index >= this.list.length) throw UNREADABLE;
    return this.list[this.index++];
  }

  accept(token: string): boolean {
    if (this.peek() !== token) return false;
    this.index++;
    return true;
  }

  expect(token: string): void {
    if (!this.accept(token)) throw UNREADABLE;
  }

  integer(): bigint {
    const token = this.next();
    if (!/^-?\d{1,400}$/.test(token)) throw UNREADABLE;
    return BigInt(token);
  }

  /** Skips one token or, if it opens a bracket, all up to its partner. Gives what it skipped. */
  skipGroup(): readonly string[] {
    const start = this.index;
    let depth = 0;
    do {
      const token = this.next();
      if ('([{<'.includes(token)) depth++;
      else if (')]}>'.includes(token)) depth--;
    } while (depth > 0);
    return this.list.slice(start, this.index);
  }

  /** An optional `addrspace(N)`. */
  addressSpace(): number {
    if (!this.accept('addrspace')) return 0;
    this.expect('(');
    const space = Number(this.integer());
    this.expect(')');
    return space;
  }

  type(depth = 0): IrType {
    if (depth > MAX_IR_NESTING) throw UNREADABLE;
    const type = this.plainType(depth + 1);
    // The pointers of LLVM 14 and earlier, which llc still reads.
    let pointer: IrType | undefined;
    while (this.peek() === '*' || (this.peek() === 'addrspace' && this.peek(4) === '*')) {
      pointer = this.scope.layout.pointer(this.addressSpace());
      this.index++;
    }
    return pointer ?? type;
  }

  private plainType(depth: number): IrType {
    const { layout } = this.scope;
    const token = this.next();
    if (token === 'ptr') return layout.pointer(this.addressSpace());
    if (token[0] === 'i' && /^i[1-9]\d*$/.test(token)) {
      const bits = Number(token.slice(1));
      return bits > MAX_INTEGER_BITS ? UNKNOWN_TYPE : layout.integer(bits);
    }
    if (token[0] === '%') return this.scope.namedType(nameOf(token), depth);
    if (token === '{') return this.struct(depth, false);
    if (token === '<' && this.accept('{')) return this.struct(depth, true);
    if (token === '<' || token === '[') {
      const isScalable = this.accept('vscale') && this.accept('x');
      const count = Number(this.integer());
      this.expect('x');
      const element = this.type(depth);
      this.expect(token === '<' ? '>' : ']');
      return token === '<' ? layout.vector(count, element, isScalable) : layout.array(count, element);
    }
    const floatBits = FLOAT_BITS.get(token);
    if (floatBits !== undefined) return layout.float(floatBits);
    if (!TYPE_START.test(token)) throw UNREADABLE;
    if (token === 'target') this.skipGroup();
    return UNKNOWN_TYPE;
  }

  private struct(depth: number, isPacked: boolean): IrType {
    const members: IrType[] = [];
    while (!this.accept('}')) {
      members.push(this.type(depth));
      this.accept(',');
    }
    if (isPacked) this.expect('>');
    return this.scope.layout.struct(members, isPacked);
  }

  /** Reads the words before a result type. */
  resultAttributes(promises: Promises): void {
    while (!TYPE_START.test(this.peek())) this.attribute(promises);
  }

  /** Reads the words between a parameter's type and its value or name. */
  parameterAttributes(promises: Promises): void {
    while (this.peek()[0] === '"' || this.peek() === '=' || !VALUE_START.test(this.peek())) this.attribute(promises);
  }

  private attribute(promises: Promises): void {
    const word = this.next();
    if (word === 'noalias') promises.isNoAlias = true;
    else if (word === 'returned') promises.isReturned = true;
    else if (word === 'noundef') promises.isNeverUndef = true;
    else if (word === 'nocapture') promises.isNotCaptured = true;
    else if (word === 'align' && this.peek() !== '(') promises.align = Number(this.integer());
    else if (word === 'captures') {
      const parts = this.skipGroup();
      const others = parts.includes('ret') ? parts.slice(0, parts.indexOf('ret')) : parts;
      promises.isNotCaptured = !others.some((part) => part.endsWith('provenance'));
      promises.flowsToResult = others.length < parts.length;
    } else if (this.peek() === '(') {
      const start = this.index++;
      if (word === 'dereferenceable') promises.dereferenceableBytes = Number(this.integer());
      else if (word === 'byval') promises.byval = this.type();
      else if (word === 'range') {
        this.type();
        const low = this.integer();
        this.expect(',');
        promises.ranges = [[low, this.integer()]];
      }
      this.index = start;
      this.skipGroup();
    }
  }
}

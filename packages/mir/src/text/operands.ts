import { type OperandKind, RegFlag } from '../model.js';
import * as Char from './chars.js';
import type { Frame } from './frame.js';
import type { VirtualRegisters } from './registers.js';
import type { Scanner } from './scanner.js';
import type { ParsedOperand } from './spans.js';
import type { Word } from './words.js';

const { PERCENT, DOLLAR, DOT, COLON, OPEN_PAREN, MINUS, REGISTER_NAME, isDigit } = Char;

/** A block operand whose `value` is still the block's number, until all labels are known. */
export interface BlockReference {
  readonly operand: { value: number };
  readonly line: number;
}

const CONSTANT_TYPE = /^(?:[isp]\d+|half|bfloat|float|double|x86_fp80|fp128|ppc_fp128)$/;
const CONSTANT_VALUE = /true|false|[-+]?\d[\w.+-]*/y;
const NOT_A_REGISTER = /%(?:bb|stack|fixed-stack|subreg|const|jump-table|ir-block)\./y;

function operand(kind: OperandKind, name: string, value: number): ParsedOperand & { value: number } {
  return { kind, flags: 0, virtualReg: -1, name, subReg: '', tiedTo: -1, value, writtenFlags: 0, start: 0 };
}

/** Reads single operands. */
export class OperandReader {
  readonly blockReferences: BlockReference[] = [];
  /** An immediate has nothing to change, so equal small ones are one object. */
  private readonly smallImmediates: (ParsedOperand | undefined)[] = new Array(256).fill(undefined);

  constructor(
    private readonly scanner: Scanner,
    private readonly registers: VirtualRegisters,
    private readonly frame: Frame,
  ) {}

  /** Reads any operand; gives the word instead if it starts an annotation. */
  read(code: number): ParsedOperand | Word {
    const { scanner } = this;
    const start = scanner.pos;
    if (code === PERCENT) {
      return isDigit(scanner.text.charCodeAt(start + 1)) ? this.readRegister(0, start) : this.readPercentName();
    }
    if (code === DOLLAR) return this.readRegister(0, start);
    if (isDigit(code)) return this.immediate(scanner.unsigned(), start);
    if (code === MINUS) {
      scanner.pos++;
      return this.immediate(0 - scanner.unsigned(), start);
    }
    const word = scanner.word();
    if (word.regFlags !== 0) return this.readRegister(word.regFlags, start);
    return word.isAnnotation ? word : this.readRare(word.text, start);
  }

  private immediate(value: number, start: number): ParsedOperand {
    if (value < 0 || value >= this.smallImmediates.length) {
      const digits = Number.isSafeInteger(value) ? '' : this.scanner.text.slice(start, this.scanner.pos);
      return operand('immediate', digits, value);
    }
    this.smallImmediates[value] ??= operand('immediate', '', value);
    return this.smallImmediates[value];
  }

  /** Reads a register from the flags that are not yet in `leadingFlags` onward. */
  readRegister(leadingFlags: number, start: number): ParsedOperand {
    const { scanner, registers } = this;
    let flags = leadingFlags;
    let virtualReg = -1;
    let name = '';
    let subReg = '';
    let tiedTo = -1;

    let code = scanner.peek();
    while (code !== PERCENT && code !== DOLLAR) {
      const wordStart = scanner.pos;
      const word = scanner.word();
      if (word.text === '_') break;
      if (word.regFlags === 0) {
        scanner.pos = wordStart;
        scanner.expected('a register');
      }
      flags |= word.regFlags;
      code = scanner.peek();
    }
    if (code === PERCENT) {
      scanner.pos++;
      virtualReg = isDigit(scanner.char)
        ? registers.numbered(scanner.unsigned())
        : registers.named(this.readName('a register'), scanner.line);
      if (scanner.char === DOT) {
        scanner.pos++;
        subReg = this.readName('a subregister index');
      }
      if (scanner.char === COLON && scanner.text.charCodeAt(scanner.pos + 1) !== COLON) {
        scanner.pos++;
        scanner.peek();
        registers.setClass(virtualReg, this.readName('a register class'), scanner);
      }
    } else if (code === DOLLAR) {
      scanner.pos++;
      name = this.readName('a register');
    } else name = 'noreg';

    while (scanner.peek() === OPEN_PAREN) {
      if (scanner.acceptText('(tied-def ')) {
        tiedTo = scanner.unsigned();
        scanner.expect(Char.CLOSE_PAREN);
      } else scanner.skipBrackets();
    }
    if (flags & (flags & RegFlag.def ? RegFlag.kill : RegFlag.dead)) {
      scanner.fail(
        flags & RegFlag.def
          ? "a definition cannot be 'killed': write 'dead'"
          : "a use cannot be 'dead': write 'killed'",
      );
    }
    return { kind: 'register', flags, virtualReg, name, subReg, tiedTo, value: 0, writtenFlags: flags, start };
  }

  private readName(what: string): string {
    return this.scanner.word(REGISTER_NAME).text || this.scanner.expected(what);
  }

  /** Reads `%bb.N` with its optional name, as the block's number. */
  readBlockNumber(): number {
    const { scanner } = this;
    scanner.peek();
    if (!scanner.acceptText('%bb.')) scanner.expected('a block such as %bb.1');
    const number = scanner.unsigned();
    scanner.skipSuffix();
    return number;
  }

  private readPercentName(): ParsedOperand {
    const { scanner } = this;
    const start = scanner.pos;
    NOT_A_REGISTER.lastIndex = start;
    if (!NOT_A_REGISTER.test(scanner.text)) return this.readRegister(0, start);
    if (scanner.text.startsWith('%bb.', start)) {
      const block = operand('block', '', this.readBlockNumber());
      this.blockReferences.push({ operand: block, line: scanner.line });
      return block;
    }
    const frameIndex = this.frame.readIndex(scanner);
    if (frameIndex !== undefined) return operand('frameIndex', '', frameIndex);
    scanner.pos = NOT_A_REGISTER.lastIndex;
    scanner.name();
    return this.other(start);
  }

  /** The operands that are neither registers nor plain numbers. `word` has been read, and may be empty. */
  private readRare(word: string, start: number): ParsedOperand | Word {
    const { scanner } = this;
    const code = scanner.char;
    if (word === '_' || word === 'distinct') scanner.pos = start;
    if (word === '_') return this.readRegister(0, start);
    if (word === 'target-flags' && code === OPEN_PAREN) {
      scanner.skipBrackets();
      const next = scanner.peek();
      if (scanner.text.startsWith(word, scanner.pos)) scanner.expected('an operand');
      return this.read(next);
    }
    if (word === 'distinct' || (word === '' && code === Char.BANG)) scanner.metadata();
    else if (word === '') {
      if (scanner.accept(Char.AT)) return operand('global', scanner.name(), scanner.offset());
      if (scanner.accept(Char.AMPERSAND)) scanner.name();
      else if (code === Char.LESS) scanner.skipBrackets();
      else scanner.expected('an operand');
    } else if (code === OPEN_PAREN) {
      scanner.skipBrackets();
      if (word === 'CustomRegMask') return operand('registerMask', scanner.text.slice(start, scanner.pos), 0);
    } else if (CONSTANT_TYPE.test(word)) {
      scanner.peek();
      CONSTANT_VALUE.lastIndex = scanner.pos;
      if (!CONSTANT_VALUE.test(scanner.text)) scanner.expected(`a constant of type ${word}`);
      scanner.pos = CONSTANT_VALUE.lastIndex;
    } else if (!word.startsWith('.')) return operand('registerMask', word, 0);
    return this.other(start);
  }

  private other(start: number): ParsedOperand {
    const { scanner } = this;
    scanner.offset();
    scanner.peek();
    return operand('other', scanner.text.slice(start, scanner.tokenEnd), 0);
  }

  /** A call-frame directive is one operand, commas and all. */
  readDirective(): ParsedOperand {
    const { scanner } = this;
    const start = scanner.pos;
    const rest = scanner.text.slice(start, Char.endOfLine(scanner.text, start));
    const directive = rest.split(/;|,\s*debug-location/, 1)[0].trimEnd();
    scanner.pos += directive.length;
    return operand('other', directive, 0);
  }
}

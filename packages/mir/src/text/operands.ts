import { RegFlag } from '../model.js';
import * as Char from './chars.js';
import type { Frame } from './frame.js';
import { readAsmFlags } from './inline-asm.js';
import { type OperandForm, type OperandTable, operandForm } from './operand-table.js';
import type { VirtualRegisters } from './registers.js';
import type { Scanner } from './scanner.js';
import type { Word } from './words.js';

const { PERCENT, DOLLAR, DOT, COLON, OPEN_PAREN, MINUS, REGISTER_NAME, isDigit } = Char;

/** A block operand whose `value` is still the block's number, until all labels are known. */
export interface BlockReference {
  readonly form: OperandForm;
  readonly line: number;
}

const CONSTANT_TYPE = /^(?:[isp]\d+|half|bfloat|float|double|x86_fp80|fp128|ppc_fp128)$/;
const CONSTANT_VALUE = /true|false|[-+]?\d[\w.+-]*/y;
const NOT_A_REGISTER = /%(?:bb|stack|fixed-stack|subreg|const|jump-table|ir-block)\./y;

const WHOLE_REGISTER = operandForm('register', '', 0);
const NO_REGISTER = operandForm('register', 'noreg', 0);
const SMALL_IMMEDIATES = Array.from({ length: 256 }, (_, value) => operandForm('immediate', '', value));

/** Reads single operands into a table. */
export class OperandReader {
  readonly blockReferences: BlockReference[] = [];

  constructor(
    private readonly scanner: Scanner,
    readonly table: OperandTable,
    private readonly registers: VirtualRegisters,
    private readonly frame: Frame,
  ) {}

  /** Reads any operand; gives the word instead if it starts an annotation. */
  read(code: number): Word | undefined {
    const { scanner } = this;
    const start = scanner.pos;
    let flags = 0;
    if (isDigit(code) || code === MINUS) return this.add(this.readImmediate());
    if (code === PERCENT) {
      const form = isDigit(scanner.text.charCodeAt(start + 1)) ? undefined : this.readPercentName();
      if (form !== undefined) return this.add(form);
    } else if (code !== DOLLAR) {
      const word = scanner.word();
      if (word.isAnnotation) return word;
      if (word.text === '_') scanner.pos = start;
      else if (word.text === 'target-flags' && scanner.char === OPEN_PAREN) return this.read(this.skipTargetFlags());
      else if (word.regFlags === 0) return this.add(this.readRare(word.text, start));
      flags = word.regFlags;
    }
    this.readRegister(flags, start);
    return undefined;
  }

  /** False, with nothing read, if the operand is not flags in words. */
  readAsmFlags(): boolean {
    const flags = readAsmFlags(this.scanner);
    if (flags === undefined) return false;
    this.add(SMALL_IMMEDIATES[flags]);
    this.table.hasAsmWords = true;
    return true;
  }

  private add(form: OperandForm): undefined {
    if (form.kind === 'registerMask') this.table.hasMasks = true;
    this.table.add(form, 0, -1, 0);
  }

  private readImmediate(): OperandForm {
    const { scanner } = this;
    const start = scanner.pos;
    const isNegative = scanner.char === MINUS;
    if (isNegative) scanner.pos++;
    const size = scanner.unsigned();
    if (!isNegative && size < SMALL_IMMEDIATES.length) return SMALL_IMMEDIATES[size];
    const digits = Number.isSafeInteger(size) ? '' : scanner.text.slice(start, scanner.pos);
    return operandForm('immediate', digits, isNegative ? 0 - size : size);
  }

  /** Gives the first character of the operand that follows. */
  private skipTargetFlags(): number {
    const { scanner } = this;
    scanner.skipBrackets();
    const next = scanner.peek();
    if (scanner.text.startsWith('target-flags', scanner.pos)) scanner.expected('an operand');
    return next;
  }

  /** Reads a register from the flags that are not yet in `leadingFlags` onward. */
  readRegister(leadingFlags: number, start: number): void {
    const { scanner, registers } = this;
    let flags = leadingFlags;
    let virtualReg = -1;
    let form = NO_REGISTER;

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
      form = WHOLE_REGISTER;
      virtualReg = isDigit(scanner.char)
        ? registers.numbered(scanner.unsigned())
        : registers.named(this.readName('a register').text, scanner.line);
      if (scanner.char === DOT) {
        scanner.pos++;
        const index = this.readName('a subregister index');
        form = index.asSubReg ??= operandForm('register', '', 0, index.text);
      }
      if (scanner.peek() === COLON && scanner.text.charCodeAt(scanner.pos + 1) !== COLON) {
        scanner.pos++;
        scanner.peek();
        registers.setClass(virtualReg, this.readName('a register class').text, scanner);
      }
    } else if (code === DOLLAR) {
      scanner.pos++;
      const name = this.readName('a register');
      form = name.asRegister ??= operandForm('register', name.text, 0);
    }

    while (scanner.peek() === OPEN_PAREN) {
      if (scanner.acceptText('(tied-def ')) {
        form = operandForm('register', form.name, 0, form.subReg, scanner.unsigned());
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
    this.table.add(form, flags, virtualReg, start);
  }

  private readName(what: string): Word {
    const word = this.scanner.word(REGISTER_NAME);
    return word.text === '' ? this.scanner.expected(what) : word;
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

  /** Reads nothing if the name is that of a register. */
  private readPercentName(): OperandForm | undefined {
    const { scanner } = this;
    const start = scanner.pos;
    NOT_A_REGISTER.lastIndex = start;
    if (!NOT_A_REGISTER.test(scanner.text)) return undefined;
    if (scanner.text.startsWith('%bb.', start)) {
      const block = operandForm('block', '', this.readBlockNumber());
      this.blockReferences.push({ form: block, line: scanner.line });
      return block;
    }
    const frameIndex = this.frame.readIndex(scanner);
    if (frameIndex !== undefined) return operandForm('frameIndex', '', frameIndex);
    scanner.pos = NOT_A_REGISTER.lastIndex;
    scanner.name();
    return this.other(start);
  }

  /** The operands that are neither registers nor plain numbers. `word` has been read, and may be empty. */
  private readRare(word: string, start: number): OperandForm {
    const { scanner } = this;
    const code = scanner.char;
    if (word === 'distinct') scanner.pos = start;
    if (word === 'distinct' || (word === '' && code === Char.BANG)) scanner.metadata();
    else if (word === '') {
      if (scanner.accept(Char.AT)) return operandForm('global', scanner.name(), scanner.offset());
      if (scanner.accept(Char.AMPERSAND)) scanner.name();
      else if (code === Char.LESS) scanner.skipBrackets();
      else scanner.expected('an operand');
    } else if (code === OPEN_PAREN) {
      scanner.skipBrackets();
      if (word === 'CustomRegMask') return operandForm('registerMask', scanner.text.slice(start, scanner.pos), 0);
    } else if (CONSTANT_TYPE.test(word)) {
      scanner.peek();
      CONSTANT_VALUE.lastIndex = scanner.pos;
      if (!CONSTANT_VALUE.test(scanner.text)) scanner.expected(`a constant of type ${word}`);
      scanner.pos = CONSTANT_VALUE.lastIndex;
    } else if (!word.startsWith('.')) return operandForm('registerMask', word, 0);
    return this.other(start);
  }

  private other(start: number): OperandForm {
    const { scanner } = this;
    scanner.offset();
    scanner.peek();
    return operandForm('other', scanner.text.slice(start, scanner.tokenEnd), 0);
  }

  /** A call-frame directive is one operand, commas and all. */
  readDirective(): void {
    const { scanner } = this;
    const start = scanner.pos;
    const rest = scanner.text.slice(start, Char.endOfLine(scanner.text, start));
    const directive = rest.split(/;|,\s*debug-location/, 1)[0].trimEnd();
    scanner.pos += directive.length;
    this.add(operandForm('other', directive, 0));
  }
}

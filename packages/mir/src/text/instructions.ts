import { type MemOperand, RegFlag } from '../model.js';
import * as Char from './chars.js';
import type { MemOperandReader } from './mem-operands.js';
import type { OperandReader } from './operands.js';
import type { Scanner } from './scanner.js';
import { ParsedInstr } from './spans.js';
import type { Word } from './words.js';

const { PERCENT, DOLLAR, COMMA, COLON, LF, SEMICOLON, OPEN_BRACE, CLOSE_BRACE } = Char;

const NO_FLAGS: readonly string[] = [];
const NO_ACCESSES: readonly MemOperand[] = [];

function endsOperands(code: number): boolean {
  return code === LF || code === COLON || code === SEMICOLON || code === OPEN_BRACE || code === CLOSE_BRACE;
}

/** Reads instructions and bundles. */
export class InstrReader {
  constructor(
    private readonly scanner: Scanner,
    private readonly operands: OperandReader,
    private readonly accesses: MemOperandReader,
  ) {}

  /** Reads an instruction or a whole bundle, and stops at the end of its last line. */
  read(): ParsedInstr {
    const { scanner } = this;
    const instr = this.readSingle();
    if (scanner.accept(OPEN_BRACE)) {
      instr.bundled = this.readMembers(instr.line);
      instr.end = scanner.pos;
    }
    if (!scanner.atLineEnd()) scanner.expected("',' or the end of the line");
    instr.commentEnd = endOfComment(scanner);
    return instr;
  }

  private readMembers(line: number): ParsedInstr[] {
    const { scanner } = this;
    const members: ParsedInstr[] = [];
    for (;;) {
      if (scanner.pos >= scanner.end || scanner.text.startsWith('bb.', Char.skipBlanks(scanner.text, scanner.pos))) {
        scanner.fail("this bundle is not closed: add '}' after its last instruction", line);
      }
      if (scanner.accept(CLOSE_BRACE)) return members;
      if (scanner.atLineEnd()) scanner.nextLine();
      else {
        members.push(this.readSingle());
        if (scanner.peek() === OPEN_BRACE) scanner.fail("bundles cannot be nested: close the outer one with '}'");
        if (!scanner.atLineEnd() && scanner.char !== CLOSE_BRACE) scanner.expected("',' or the end of the line");
      }
    }
  }

  private readSingle(): ParsedInstr {
    const { scanner, operands } = this;
    const { table } = operands;
    const start = scanner.pos;
    const firstSlot = table.count;
    let word = this.readDefinitions();
    let flags = NO_FLAGS;
    while (word.instrFlags !== undefined) {
      flags = flags === NO_FLAGS ? word.instrFlags : flags.concat(word.instrFlags);
      scanner.peek();
      word = scanner.word();
    }
    const opcode = word.text || scanner.expected('an opcode');

    const isInlineAsm = opcode === 'INLINEASM' || opcode === 'INLINEASM_BR';
    let debugLocation = '';
    for (let code = scanner.peek(); !endsOperands(code); code = scanner.peek()) {
      if (opcode === 'CFI_INSTRUCTION' && table.count === firstSlot) operands.readDirective();
      else if (!(isInlineAsm && operands.readAsmFlags())) {
        const annotation = operands.read(code);
        if (annotation?.text === 'debug-location') debugLocation = scanner.metadata();
        else if (annotation !== undefined) this.skipValueOf(annotation);
      }
      if (!scanner.accept(COMMA)) break;
    }
    let memOperands = NO_ACCESSES;
    if (scanner.char === COLON) {
      if (opcode === 'liveins' || opcode === 'successors') {
        scanner.fail(`'${opcode}:' must come before the block's first instruction`);
      }
      if (!scanner.acceptText('::')) scanner.expected("'::' before a memory operand");
      memOperands = this.accesses.readList();
    }
    scanner.peek();
    const { line, tokenEnd } = scanner;
    return new ParsedInstr(opcode, flags, table, firstSlot, memOperands, line, debugLocation, start, tokenEnd);
  }

  private skipValueOf(annotation: Word): void {
    const { scanner, operands } = this;
    if (operands.read(scanner.peek()) !== undefined) scanner.expected(`a value for ${annotation.text}`);
    operands.table.drop();
  }

  /** Reads whatever stands left of `=`, and gives the first word after it. */
  private readDefinitions(): Word {
    const { scanner } = this;
    let start = scanner.pos;
    let flags: number = RegFlag.def;
    if (scanner.char !== PERCENT && scanner.char !== DOLLAR) {
      const word = scanner.word();
      if (word.text === '_') scanner.pos = start;
      else if (word.regFlags === 0) return word;
      flags |= word.regFlags;
    }
    for (;;) {
      this.operands.readRegister(flags, start);
      if (!scanner.accept(COMMA)) break;
      scanner.peek();
      start = scanner.pos;
      flags = RegFlag.def;
    }
    scanner.expect(Char.EQUALS);
    scanner.peek();
    return scanner.word();
  }
}

/** Moves to the line feed, and gives the offset of the line's ending, which may start with a carriage return. */
export function endOfComment(scanner: Scanner): number {
  if (scanner.char !== LF) scanner.pos = Char.endOfLine(scanner.text, scanner.pos);
  return scanner.text.charCodeAt(scanner.pos - 1) === Char.CR ? scanner.pos - 1 : scanner.pos;
}

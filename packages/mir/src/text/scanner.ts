import { MirError } from '../error.js';
import * as Char from './chars.js';
import type { Word, WordTable } from './words.js';

const { CHAR_CLASS, IDENTIFIER, LF, CR, SPACE, TAB, SLASH, SEMICOLON, ZERO } = Char;

/** A position in a function's body. It never leaves its line except through {@link nextLine}. */
export class Scanner {
  /** Where the last token before the blanks that {@link peek} skipped ends. */
  tokenEnd = 0;
  private blanksEnd = -1;

  /** `text` must have a line feed at or after `end`, which stops every loop. */
  constructor(
    readonly text: string,
    public pos: number,
    readonly end: number,
    public line: number,
    readonly file: string,
    private readonly words: WordTable,
  ) {}

  fail(reason: string, line = this.line): never {
    throw new MirError(reason, { file: this.file, line });
  }

  expected(what: string): never {
    const found = /^(\w[\w.-]*|\S+)/.exec(this.text.slice(this.pos, this.pos + 40))?.[0];
    this.fail(`expected ${what}, but ${found ? `found '${found}'` : 'the line ends'}`);
  }

  /** The character here, blank or not. */
  get char(): number {
    return this.text.charCodeAt(this.pos);
  }

  /** Skips blanks and inline comments, and gives the next character. */
  peek(): number {
    const text = this.text;
    let pos = this.pos;
    if (pos !== this.blanksEnd) this.tokenEnd = pos;
    let code = text.charCodeAt(pos);
    for (;;) {
      if (code === SPACE || code === CR || code === TAB) pos++;
      else if (code === SLASH && text.charCodeAt(pos + 1) === Char.STAR) pos = this.afterInlineComment(pos);
      else break;
      code = text.charCodeAt(pos);
    }
    this.pos = pos;
    this.blanksEnd = pos;
    return code;
  }

  private afterInlineComment(start: number): number {
    for (let pos = start + 2; this.text.charCodeAt(pos) !== LF; pos++) {
      if (this.text.startsWith('*/', pos)) return pos + 2;
    }
    this.fail("this comment is not closed: add '*/'");
  }

  atLineEnd(): boolean {
    const code = this.peek();
    return code === LF || code === SEMICOLON;
  }

  nextLine(): void {
    this.pos = (this.char === LF ? this.pos : this.text.indexOf('\n', this.pos)) + 1;
    this.line++;
  }

  accept(code: number): boolean {
    if (this.peek() !== code) return false;
    this.pos++;
    return true;
  }

  expect(code: number): void {
    if (!this.accept(code)) this.expected(`'${String.fromCharCode(code)}'`);
  }

  acceptText(prefix: string): boolean {
    if (!this.text.startsWith(prefix, this.pos)) return false;
    this.pos += prefix.length;
    return true;
  }

  /** The longest run of characters of a class from here; it may be empty. */
  word(charClass = IDENTIFIER): Word {
    const text = this.text;
    const start = this.pos;
    let pos = start;
    let hash = 0;
    for (let code = text.charCodeAt(pos); (CHAR_CLASS[code] & charClass) !== 0; code = text.charCodeAt(++pos)) {
      hash = (Math.imul(hash, 16777619) ^ code) & 0x3fffffff;
    }
    this.pos = pos;
    return this.words.get(text, start, pos, hash);
  }

  /** An identifier or a quoted string, as names of IR values, blocks and symbols are. */
  name(): string {
    if (this.char === Char.QUOTE) return Char.unescapeString(this.delimited());
    const start = this.pos;
    while ((CHAR_CLASS[this.char] & IDENTIFIER) !== 0) this.pos++;
    if (this.pos === start) this.expected('a name');
    return this.text.slice(start, this.pos);
  }

  /** Skips the `.name` that may follow the number of a block or a stack object. */
  skipSuffix(): void {
    if (!this.acceptText('.')) return;
    if (this.char === Char.QUOTE) this.delimited();
    else this.word();
  }

  /** What stands between the quote here and its partner. */
  delimited(): string {
    const quote = this.char;
    const start = ++this.pos;
    for (; this.char !== quote; this.pos++) {
      if (this.char === LF) this.fail(`this string is not closed: add ${String.fromCharCode(quote)}`);
    }
    return this.text.slice(start, this.pos++);
  }

  unsigned(): number {
    const text = this.text;
    const start = this.pos;
    let pos = start;
    let value = 0;
    for (let digit = text.charCodeAt(pos) - ZERO; digit >= 0 && digit <= 9; digit = text.charCodeAt(++pos) - ZERO) {
      value = value * 10 + digit;
    }
    if (pos === start) this.expected('a number');
    this.pos = pos;
    return pos - start > 15 ? Number(text.slice(start, pos)) : value;
  }

  /** An optional `+ N` or `- N`. */
  offset(): number {
    const sign = this.peek();
    if (sign !== Char.PLUS && sign !== Char.MINUS) return 0;
    this.pos++;
    this.peek();
    return sign === Char.PLUS ? this.unsigned() : 0 - this.unsigned();
  }

  /** Skips from the opening bracket here to just past its partner. */
  skipBrackets(): void {
    const opening = this.text[this.pos];
    let depth = 0;
    do {
      const code = this.char;
      if (code === LF) this.fail(`a '${opening}' is not closed on this line`);
      if (code === Char.QUOTE) {
        this.delimited();
        continue;
      }
      if (Char.isOpening(code)) depth++;
      else if (Char.isClosing(code)) depth--;
      this.pos++;
    } while (depth > 0);
  }

  /** A reference such as `!12`, or a node written in place such as `!DIExpression()`. */
  metadata(): string {
    this.peek();
    const start = this.pos;
    if (this.acceptText('distinct')) this.peek();
    if (this.char !== Char.LESS) {
      this.expect(Char.BANG);
      if (!Char.isOpening(this.char)) this.name();
    }
    if (Char.isOpening(this.char)) this.skipBrackets();
    return this.text.slice(start, this.pos);
  }
}

export const TAB = 9;
export const LF = 10;
export const CR = 13;
export const SPACE = 32;
export const BANG = 33;
export const QUOTE = 34;
export const HASH = 35;
export const DOLLAR = 36;
export const PERCENT = 37;
export const AMPERSAND = 38;
export const OPEN_PAREN = 40;
export const CLOSE_PAREN = 41;
export const STAR = 42;
export const PLUS = 43;
export const COMMA = 44;
export const MINUS = 45;
export const DOT = 46;
export const SLASH = 47;
export const ZERO = 48;
export const COLON = 58;
export const SEMICOLON = 59;
export const LESS = 60;
export const EQUALS = 61;
export const GREATER = 62;
export const AT = 64;
export const OPEN_BRACKET = 91;
export const CLOSE_BRACKET = 93;
export const BACKTICK = 96;
export const OPEN_BRACE = 123;
export const CLOSE_BRACE = 125;

/** Bits of {@link CHAR_CLASS}: identifiers may hold a dot, and register names may not. */
export const IDENTIFIER = 1;
export const REGISTER_NAME = 2;

/** Indexed by any UTF-16 code unit. llc prints the names of blocks and stack objects unquoted, whatever their script. */
export const CHAR_CLASS = new Uint8Array(0x10000).fill(IDENTIFIER, 0xa1);
for (let code = 0; code < 128; code++) {
  if (/[\w$-]/.test(String.fromCharCode(code))) CHAR_CLASS[code] = IDENTIFIER | REGISTER_NAME;
}
CHAR_CLASS[DOT] = IDENTIFIER;

export function isDigit(code: number): boolean {
  return code >= ZERO && code <= ZERO + 9;
}

export function isOpening(code: number): boolean {
  return code === OPEN_PAREN || code === LESS || code === OPEN_BRACKET || code === OPEN_BRACE;
}

export function isClosing(code: number): boolean {
  return code === CLOSE_PAREN || code === GREATER || code === CLOSE_BRACKET || code === CLOSE_BRACE;
}

/** The offset of the line feed that ends the line at `from`, or of the end of the text. */
export function endOfLine(text: string, from: number): number {
  const end = text.indexOf('\n', from);
  return end < 0 ? text.length : end;
}

export function skipBlanks(text: string, from: number): number {
  let pos = from;
  for (; pos < text.length; pos++) {
    const code = text.charCodeAt(pos);
    if (code !== SPACE && code !== TAB && code !== CR) break;
  }
  return pos;
}

/** Decodes what stands between the quotes of an LLVM string, where `\\` and `\HH` are bytes of UTF-8. */
export function unescapeString(quoted: string): string {
  if (!quoted.includes('\\')) return quoted;
  return quoted.replace(/\\\\|(?:\\[0-9a-fA-F]{2})+/g, (bytes) => {
    if (bytes === '\\\\') return '\\';
    try {
      return decodeURIComponent(bytes.replaceAll('\\', '%'));
    } catch {
      // Not UTF-8: the escapes themselves keep distinct names distinct.
      return bytes.toUpperCase();
    }
  });
}

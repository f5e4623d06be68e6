// Cuts text into lines, and each line into its code and its comment.
import { AssemblyError } from '../error.js';

/** Past these, text is refused at once. The largest of hipBLASLt's custom kernels has about 100,000 lines. */
export const ASSEMBLY_LIMITS = {
  characters: 128 * 2 ** 20,
  lines: 2_000_000,
  lineLength: 2 ** 20,
  /** In one function. */
  instructions: 500_000,
  /** Of loops, of the parentheses in an expression, and of symbols that are defined by others. */
  nesting: 200,
} as const;

/** One line of what an assembler made of a text. */
export interface ExpandedLine {
  readonly text: string;
  /** The line of the user's text that it comes from. */
  readonly line: number;
  /** That line does not spell it out, or stands for more than it. */
  readonly isExpanded: boolean;
}

export function splitLines(text: string, file: string): string[] {
  const { characters, lines: most, lineLength } = ASSEMBLY_LIMITS;
  const tooLarge = (limit: string) =>
    new AssemblyError(`${file}: it has more than ${limit}, the limit for assembly; give its kernels in several files`);
  if (text.length > characters) throw tooLarge(`${characters / 2 ** 20} MB`);
  const lines = text.split(/\r\n?|\n/, most + 1);
  if (lines.length > most) throw tooLarge(`${most} lines`);
  const long = lines.findIndex(({ length }) => length > lineLength);
  if (long >= 0) {
    throw new AssemblyError(`${file}:${long + 1}: this line has more than ${lineLength} characters, the limit`);
  }
  return lines;
}

/** Takes the comments out of one line after another, since one of them may span several. */
export class CommentCutter {
  isInComment = false;
  private readonly special = /["#;]|\/[/*]/g;

  cut(line: string): { code: string; comment: string } {
    const { special } = this;
    let code = '';
    for (let from = 0; ; ) {
      if (this.isInComment) {
        const end = line.indexOf('*/', from);
        if (end < 0) return { code: code.trim(), comment: '' };
        this.isInComment = false;
        from = end + 2;
      }
      special.lastIndex = from;
      const found = special.exec(line);
      code += line.slice(from, found?.index);
      if (!found) return { code: code.trim(), comment: '' };
      from = special.lastIndex;
      if (found[0] === '/*') {
        this.isInComment = true;
        code += ' ';
      } else if (found[0] === '"') {
        while (from < line.length && line[from] !== '"') from += line[from] === '\\' ? 2 : 1;
        code += line.slice(found.index, ++from);
      } else if (found[0] === '#' && /\S/.test(line[found.index - 1] ?? '') && /\w/.test(line[from] ?? '')) {
        // As in a section's flag, `,#alloc`.
        code += '#';
      } else return { code: code.trim(), comment: line.slice(from) };
    }
  }
}

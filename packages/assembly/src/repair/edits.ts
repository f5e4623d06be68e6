/** One change to the text. Several on one line are made in their order. */
export interface Edit {
  readonly line: number;
  /** Before the line's instruction, or in its place. */
  readonly kind: 'insert' | 'replace';
  /** One instruction, or a label. */
  readonly text: string;
}

/** A line's labels, the space before its instruction, the instruction, and its comment with the space before that. */
const LINE =
  /^((?:\s*(?:"[^"]*"|[\w.$@\u0080-\uffff]+)\s*:(?!:))*)(\s*(?:\/\*.*?\*\/\s*)*)(.*?)(\s*(?:[;#].*|\/[/*].*)?)$/s;

/** Leaves every other character as it is, the ends of lines too. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  if (edits.length === 0) return text;
  const parts = text.split(/(\r\n?|\n)/);
  const byLine = new Map<number, Edit[]>();
  for (const edit of edits) if (!byLine.get(edit.line)?.push(edit)) byLine.set(edit.line, [edit]);
  for (const [line, own] of byLine) {
    const at = 2 * (line - 1);
    const [, labels, space, instruction, comment] = LINE.exec(parts[at]) as RegExpExecArray;
    const indent = labels ? '\t' : /^[ \t]*/.exec(space)?.[0];
    const end = parts[at + 1] ?? parts[1] ?? '\n';
    const before = own.filter(({ kind }) => kind === 'insert').map((edit) => `${edit.text}${end}${indent}`);
    const replaced = own.find(({ kind }) => kind === 'replace')?.text ?? instruction;
    parts[at] = `${labels}${space}${before.join('')}${replaced}${comment}`;
  }
  return parts.join('');
}

import { checkAssembly } from '../check/index.js';
import { type Problem, problemOf } from '../check/problem.js';
import { type Subject, subjectsOf, type Unjudged } from '../check/subject.js';
import { AssemblyError } from '../error.js';
import { type ReadOptions, readAssembly } from '../read/index.js';
import { applyEdits, type Edit } from './edits.js';
import { keepLayout } from './layout.js';
import { type Mended, mend } from './mend.js';

/** Assembly in which the check finds no problem. */
export interface Repaired {
  /** The very text that was given, if nothing was wrong. */
  readonly text: string;
  /** What was wrong. Here and in the other lists, lines are those of the text that was given. */
  readonly repaired: readonly Problem[];
  /** The functions named here may still be unsafe. */
  readonly unjudged: readonly Unjudged[];
  readonly edits: readonly Edit[];
}

function editsOf(mended: Mended, subject: Subject, file: string): Edit[] {
  if (mended.findings.length === 0) return [];
  const labels = keepLayout(mended, subject, file);
  const originals = new Set(subject.flow.blocks.flat());
  return mended.blocks.flatMap((block, at) => {
    const changed = block.filter((instruction) => !originals.has(instruction));
    const label = labels.has(at) ? [{ ...block[0].statement, mnemonic: `${labels.get(at)}:`, operands: '' }] : [];
    const statements = [...label, ...changed.map(({ statement }) => statement)];
    return statements.map(({ line, mnemonic, operands, isExpanded }, index): Edit => {
      const text = `${mnemonic} ${operands}`.trim();
      if (isExpanded) {
        throw new AssemblyError(
          `${file}:${line}: '${text}' must go into what this line stands for; add it by hand, or repair what llvm-mc prints for the file`,
        );
      }
      const isNew = index < label.length || mended.added.has(changed[index - label.length]);
      return { line, kind: isNew ? 'insert' : 'replace', text };
    });
  });
}

/**
 * Adds or tightens the waits and wait states that {@link checkAssembly} misses. Throws an `AssemblyError` for text that
 * it cannot read, or where a cure would have to go inside a macro.
 */
export function repairAssembly(text: string, options: ReadOptions = {}): Repaired {
  const { file = '<assembly>' } = options;
  const subjects = subjectsOf(readAssembly(text, options).functions, file);
  const repaired: Problem[] = [];
  const edits: Edit[] = [];
  for (const subject of subjects) {
    const mended = mend(subject);
    for (const finding of mended.findings) repaired.push(problemOf(finding, subject));
    for (const edit of editsOf(mended, subject, file)) edits.push(edit);
  }
  edits.sort((a, b) => a.line - b.line);
  const result = applyEdits(text, edits);
  // The text is what gets assembled, so it is that which must pass. An expansion is of the old text, and cannot be used.
  const [left] = edits.length > 0 && !options.expansion ? checkAssembly(result, options).problems : [];
  if (left)
    throw new AssemblyError(`${file}: it cannot be repaired: after the repair, on line ${left.line}, ${left.message}`);
  return {
    text: result,
    repaired: repaired.sort((a, b) => a.line - b.line),
    unjudged: subjects.flatMap(({ unjudged }) => unjudged),
    edits,
  };
}

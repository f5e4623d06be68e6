import { type Assembly, AssemblyError, type ReadOptions, readAssembly } from '@ms/assembly';
import type { ExpandOptions } from './expansion.js';

type Reading = ReadOptions & { readonly file: string };

/** Words in a disassembly are those that LLVM could not decode. */
const hasRawWords = ({ functions }: Assembly): boolean =>
  functions.some(
    ({ blocks, gaps }) => blocks[0].statements[0].address === undefined && gaps.some(({ kind }) => kind === 'words'),
  );

/**
 * Reads assembly, and gives the options with which it can be read again. It goes through the assembler only if it has to:
 * most needs no LLVM, and some is of a later one.
 */
export async function readText(
  text: string,
  reading: Reading,
  options: Omit<ExpandOptions, 'file'>,
): Promise<{ reading: Reading; assembly: Assembly }> {
  try {
    const assembly = readAssembly(text, reading);
    if (!hasRawWords(assembly)) return { reading, assembly };
  } catch (error) {
    if (!(error instanceof AssemblyError && error.code === 'needs-assembler')) throw error;
  }
  // Of a bundle, only one part is assembled.
  const part: string[] = [];
  for (const { line, text } of reading.expansion ?? []) part[line - 1] = text;
  const { expand } = await import('./expansion.js');
  const expansion = await expand(reading.expansion ? part.join('\n') : text, { ...options, ...reading });
  return { reading: { ...reading, expansion }, assembly: readAssembly(text, { ...reading, expansion }) };
}

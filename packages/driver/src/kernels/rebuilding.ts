// Whether the text of a code object gives that object again. It is assembled, and the two are compared.
import { join } from 'node:path';
import { type CodeObject, type Instruction, readCodeObject } from './code-object.js';
import { DESCRIPTOR_BYTES } from './descriptor.js';
import { targetFlags } from './expansion.js';
import { type ObjectSymbol, readHeader } from './object-header.js';
import { inScratchFolder, type Tools } from './tools.js';

const at = ({ text, address }: Instruction): string => `'${text}' at 0x${address.toString(16)}`;

/** The text has no data but descriptors and zeros. Unwinding tables serve only a debugger. */
function lostData({ sections, symbols, kernels }: CodeObject): string | undefined {
  const descriptors = new Set(kernels.map((name) => symbols.get(`${name}.kd`)));
  const lost = sections.find((section) => {
    if (section.name === '.eh_frame') return false;
    const isData = /^(PROGBITS|\w+_ARRAY)$/.test(section.type) && /^[^X]*A[^X]*$/.test(section.flags);
    return isData && section.size > DESCRIPTOR_BYTES * [...descriptors].filter((it) => it?.section === section).length;
  });
  if (lost === undefined) return undefined;
  const named = [...symbols.values()].find((it) => it.section === lost && it.size > 0 && !descriptors.has(it));
  return `it has data in ${lost.name}${named ? `, such as ${named.name}` : ''}`;
}

/** An edit or another layout would move what these refer to. */
function fixedAddress({ instructions }: CodeObject): string | undefined {
  const relocated = instructions.find(({ relocations }) => relocations.length > 0);
  if (relocated) return `${at(relocated)} has a relocation against ${relocated.relocations[0][2]}`;
  const computed = instructions.find(({ text }) => /^s_(get_?pc|add_pc)/.test(text));
  return computed && `${at(computed)} computes an address from its own`;
}

function changedCode(before: CodeObject, after: CodeObject): string | undefined {
  let next = 0;
  for (const instruction of before.instructions) {
    // Sections are joined, with padding before a kernel.
    const kernel = instruction.labels.find((name) => before.descriptors.has(name));
    while (kernel && after.instructions[next]?.labels.includes(kernel) === false) next++;
    const made = after.instructions[next++];
    if (made?.words !== instruction.words) {
      return `${at(instruction)} is ${instruction.words}, and LLVM assembles it as ${made?.words ?? 'nothing'}`;
    }
  }
  return undefined;
}

function changedDeclaration(before: CodeObject, after: CodeObject): string | undefined {
  if (before.target !== after.target) return `it is for ${before.target}, and would be for ${after.target}`;
  for (const [name, bytes] of before.descriptors) {
    if (!after.descriptors.get(name)?.equals(bytes)) return `LLVM cannot write the descriptor of ${name} as it is`;
  }
  if (before.metadata.join() !== after.metadata.join()) return 'LLVM cannot write its metadata as it is';
  const keys: (keyof ObjectSymbol)[] = ['type', 'binding', 'visibility', 'size'];
  for (const [name, symbol] of before.symbols) {
    if (symbol.binding === 'LOCAL' && symbol.type !== 'FUNC') continue;
    if (keys.some((key) => after.symbols.get(name)?.[key] !== symbol[key])) return `the symbol ${name} would change`;
  }
  return undefined;
}

/** The first thing that would be lost, in words. `features` are as for llc's `-mattr`. */
export async function lossOnRebuilding(
  object: CodeObject,
  text: string,
  tools: Tools,
  features?: string,
): Promise<string | undefined> {
  if (object.range) return 'it is so large that it is read in parts, each with only some of its functions';
  if (object.version === undefined) return 'it is no HSA code object of version 4 or later';
  const known = lostData(object) ?? fixedAddress(object);
  if (known) return known;
  return inScratchFolder(async (folder) => {
    const path = join(folder, 'rebuilt.o');
    try {
      await tools('llvm-mc', [...targetFlags(text, { file: path, features }), '-filetype=obj', '-o', path], text);
    } catch (error) {
      const cause = /error: (.*)/.exec((error as Error).message)?.[1];
      if (cause === undefined) throw error;
      return `llvm-mc refuses it (${cause})`;
    }
    const rebuilt = await readCodeObject(path, path, await readHeader(path, path, tools), tools, features);
    return changedCode(object, rebuilt) ?? changedDeclaration(object, rebuilt);
  });
}

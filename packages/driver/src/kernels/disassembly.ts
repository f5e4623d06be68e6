// Prints a code object as assembly, with labels for its branches and an address on each instruction.
import { BRANCH, branchTarget } from '@ms/assembly/internal';
import type { CodeObject, Instruction } from './code-object.js';
import type { ObjectSymbol } from './object-header.js';
import type { Tools } from './tools.js';

const PLAIN_NAME = /^[A-Za-z_.$][\w.$]*$/;
const quoted = (name: string): string => (PLAIN_NAME.test(name) ? name : `"${name}"`);

export const headOf = ({ target, functions }: CodeObject): string[] => [
  `.amdgcn_target "amdgcn-amd-amdhsa--${target}"`,
  '.text',
  ...Array.from(functions.keys(), (name) => `.type ${quoted(name)},@function`),
];

export const tailOf = ({ declarations }: CodeObject): string[] =>
  declarations.length > 0 ? ['.rodata', '.p2align 6', ...declarations] : [];

export const labelLine = (name: string): string => `${quoted(name)}:`;

/** Where the linker has yet to fill an address in, the instruction names the symbol, as it did in its assembly. */
export function instructionLine({ text, address, words, relocations }: Instruction): string {
  const [, type, value] = relocations.find(([, kind]) => /REL32_(LO|HI)$/.test(kind)) ?? [];
  const half = type?.toLowerCase().replace(/^r_amdgpu_(.*)_/, '@$1@');
  const code = value ? text.replace(/[^ ]+$/, () => value.replace(/(?=[+-]0x)|$/, half ?? '')) : text;
  return `\t${code.padEnd(58)} // ${address.toString(16).toUpperCase().padStart(12, '0')}: ${words}`;
}

/** Gives each branch that has only a distance a label, so that the text can be edited. */
function withLabels(instructions: readonly Instruction[]): Instruction[] {
  const indices = new Map(instructions.map(({ section, address }, index) => [`${section} ${address}`, index]));
  const labelled = [...instructions];
  instructions.forEach(({ text, section, address }, index) => {
    const distance = BRANCH.test(text) || text.startsWith('s_call') ? / (-?\d+)$/.exec(text)?.[1] : undefined;
    const target = distance && indices.get(`${section} ${branchTarget(address, Number(distance))}`);
    if (typeof target !== 'number') return;
    const label = `.L${target}`;
    const { labels } = labelled[target];
    if (!labels.includes(label)) labelled[target] = { ...labelled[target], labels: [...labels, label] };
    labelled[index] = { ...labelled[index], text: text.replace(/-?\d+$/, label) };
  });
  return labelled;
}

/** For each instruction, the calls that were inlined at it, as llc writes them: `lib.h:3:1 @[ k.hip:9:5 ]`. */
async function sourcePlaces(path: string, { instructions, hasLineTable }: CodeObject, tools: Tools): Promise<string[]> {
  // In an object that is not linked, every section starts at address 0.
  const isAmbiguous = instructions.some(({ address }, index) => address <= instructions[index - 1]?.address);
  if (!hasLineTable || isAmbiguous) return [];
  const addresses = instructions.map(({ address }) => `${address}\n`).join('');
  const flags = [`--obj=${path}`, '--inlines', '--functions=none', '--relativenames', '--no-debuginfod'];
  const places = await tools('llvm-symbolizer', flags, addresses);
  return (/:[1-9]/.test(places) ? places : '')
    .split('\n\n')
    .map((frames) => frames.split('\n').reduceRight((outer, frame) => `${frame} @[ ${outer} ]`));
}

function linkageOf({ name, binding, visibility }: ObjectSymbol): string[] {
  const directives = [{ GLOBAL: 'globl', WEAK: 'weak' }[binding], visibility !== 'DEFAULT' && visibility.toLowerCase()];
  return directives.flatMap((directive) => (directive ? `.${directive} ${quoted(name)}` : []));
}

/** What stands before a label in the code. */
function declarationOf(name: string, { symbols }: CodeObject): string[] {
  const [symbol, descriptor] = [symbols.get(name), symbols.get(`${name}.kd`)];
  if (symbol === undefined) return [];
  // The assembler gives a descriptor its kernel's visibility, and only then protects a kernel that has none.
  return descriptor
    ? [...linkageOf({ ...symbol, visibility: descriptor.visibility }), '.p2align 8']
    : linkageOf(symbol);
}

/** Variables that start as zeros, such as the byte by which HIP tells its files apart. */
function zeroedVariables({ symbols }: CodeObject): string[] {
  const variables = [...symbols.values()].filter(({ type, section }) => type === 'OBJECT' && section?.name === '.bss');
  return variables.flatMap((symbol) => {
    const { address, size } = symbol;
    const name = quoted(symbol.name);
    const head = ['.section .bss', `.type ${name},@object`, ...linkageOf(symbol)];
    return [
      ...head,
      `.balign ${Math.min(address & -address || 256, 256)}`,
      `${name}:`,
      `.zero ${size}`,
      `.size ${name}, ${size}`,
    ];
  });
}

const endOf = ({ address, words }: Instruction): number => address + words.replaceAll(' ', '').length / 2;

export async function printCodeObject(path: string, object: CodeObject, tools: Tools): Promise<string> {
  const places = await sourcePlaces(path, object, tools);
  const lines = headOf(object);
  if (object.version) lines.splice(1, 0, `.amdhsa_code_object_version ${object.version}`);
  /** The functions that end at each place. */
  const ends = new Map<string, string[]>();
  for (const { name, type, section, address, size } of object.symbols.values()) {
    const place = `${section?.name} ${address + size}`;
    if (type === 'FUNC' && size > 0) ends.set(place, [...(ends.get(place) ?? []), quoted(name)]);
  }
  withLabels(object.instructions).forEach((instruction, index) => {
    const starts = instruction.labels.some((name) => object.functions.has(name));
    lines.push(...instruction.labels.flatMap((name) => declarationOf(name, object)));
    lines.push(...instruction.labels.map(labelLine));
    if (places[index] && (starts || places[index] !== places[index - 1])) lines.push(`\t; at ${places[index]}`);
    lines.push(instructionLine(instruction));
    for (const name of ends.get(`${instruction.section} ${endOf(instruction)}`) ?? [])
      lines.push(`.size ${name}, .-${name}`);
  });
  return `${lines.concat(zeroedVariables(object), tailOf(object)).join('\n')}\n`;
}

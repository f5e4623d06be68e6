// What LLVM's tools say of a code object: its processor, functions, descriptors, metadata and instructions.
import { ASSEMBLY_LIMITS } from '@ms/assembly';
import { InputError } from '../errors.js';
import type { Tools } from './tools.js';

export interface Instruction {
  readonly text: string;
  readonly section: string;
  readonly address: number;
  /** Its encoding, in hexadecimal. */
  readonly words: string;
  /** The symbols at its address. */
  readonly labels: readonly string[];
  /** Each as its offset, its type and its value. */
  readonly relocations: (readonly [number, string, string])[];
}

export interface CodeObject {
  /** The processor, with the features of its target ID. */
  readonly target: string;
  readonly functions: ReadonlySet<string>;
  /** The `.amdhsa_kernel` blocks and the `.amdgpu_metadata` block. */
  readonly declarations: readonly string[];
  readonly instructions: readonly Instruction[];
  readonly hasLineTable: boolean;
  readonly warnings: readonly string[];
}

interface Section {
  readonly name: string;
  readonly size: number;
  readonly isCode: boolean;
}

const SECTION = /^ *\[ *(\d+)\] (\S+) +\w+ +[\da-f]{16} [\da-f]+ ([\da-f]+) [\da-f]+ +([A-Za-z]*) /gm;
const SYMBOL = /^ *\d+: ([\da-f]{16}) +(\w+) (\w+) +\w+ +\w+ +(\d+) (.+)$/gm;
const DESCRIPTOR = /^\.amdhsa_kernel (.*)\n(?:\t.*\n)*\.end_amdhsa_kernel$/gm;
const METADATA = /^ +---\n([\s\S]*?)^\.\.\.$/gm;
const INSTRUCTION = /^\t(.*?) *\/\/ ([\dA-F]{12,16}): ((?:[\dA-F]+ ?)*)/;
const LABEL = /^[\da-f]{16} <(.*)>:$/;
const RELOCATION = /^\t+([\da-f]{16}): +(\w+)\s+(.*)/;
/** Most instructions take 4 or 8 bytes, and each takes a line. */
const MAX_CODE_BYTES = 5 * ASSEMBLY_LIMITS.lines;

function targetIn(header: string, file: string): string {
  const [flags, cpu, ...features] = /^ *Flags: +(.*)/m.exec(header)?.[1].split(', ') ?? [];
  if (cpu?.startsWith('gfx'))
    return [cpu, ...features.filter((name) => /^(xnack|sramecc)[+-]$/.test(name)).sort()].join(':');
  throw new InputError(`${file}: this code object is for no processor that this LLVM knows (its flags are ${flags})`);
}

function instructionsIn(disassembly: string): Instruction[] {
  const instructions: Instruction[] = [];
  let section = '';
  let labels: string[] = [];
  for (const line of disassembly.split('\n')) {
    const found = INSTRUCTION.exec(line);
    if (found) {
      const address = Number.parseInt(found[2], 16);
      instructions.push({ text: found[1], section, address, words: found[3].trimEnd(), labels, relocations: [] });
      labels = [];
      continue;
    }
    const [, offset, type, value] = RELOCATION.exec(line) ?? [];
    if (offset) instructions.at(-1)?.relocations.push([Number.parseInt(offset, 16), type, value]);
    const label = LABEL.exec(line)?.[1];
    if (label !== undefined && label !== section) labels.push(label);
    section = /^Disassembly of section (.*):$/.exec(line)?.[1] ?? section;
  }
  return instructions;
}

/** Takes each function from the disassembly that was made for its wave size, on which the names of its masks depend. */
function byWaveSize(wave32: Instruction[], wave64: Instruction[], sizes: ReadonlyMap<string, boolean>): Instruction[] {
  const wide = new Map(wave64.map((each) => [`${each.section} ${each.address}`, each]));
  let isWave64 = false;
  return wave32.map((each) => {
    for (const label of each.labels) isWave64 = sizes.get(label) ?? isWave64;
    return (isWave64 && wide.get(`${each.section} ${each.address}`)) || each;
  });
}

/** `features` are as for llc's `-mattr`. They give the wave size of code that has no descriptor. */
export async function readCodeObject(path: string, file: string, tools: Tools, features = ''): Promise<CodeObject> {
  const header = await tools('llvm-readelf', ['--file-header', '--sections', '--symbols', '--notes', '--wide', path]);
  const target = targetIn(header, file);
  const sections = new Map<string, Section>();
  for (const [, index, name, size, flags] of header.matchAll(SECTION)) {
    sections.set(index, { name, size: Number.parseInt(size, 16), isCode: flags.includes('X') });
  }
  const bytes = [...sections.values()].reduce((sum, { size, isCode }) => sum + (isCode ? size : 0), 0);
  if (bytes > MAX_CODE_BYTES) {
    throw new InputError(`${file}: it has ${bytes} bytes of code, and the limit is ${MAX_CODE_BYTES}`);
  }
  const symbols = Array.from(header.matchAll(SYMBOL), ([, , , type, section, name]) => ({ type, section, name }));
  const kernels = symbols.filter(({ type, name }) => type === 'OBJECT' && name.endsWith('.kd'));
  const holders = new Set(kernels.map(({ section }) => `--section=${sections.get(section)?.name}`));
  const objdump = (...flags: string[]) => tools('llvm-objdump', [...flags, path]);
  const described = holders.size > 0 ? await objdump('--disassemble-all', ...holders) : '';
  const descriptors = new Map(Array.from(described.matchAll(DESCRIPTOR), ([block, name]) => [name, block]));
  const undecoded = new Set(
    kernels.map(({ name }) => name.slice(0, -'.kd'.length)).filter((name) => !descriptors.has(name)),
  );

  const isWave64 = new Map(Array.from(descriptors, ([name, block]) => [name, block.includes('wavefront_size32 0')]));
  const disassemble = async (mattr: string): Promise<Instruction[]> =>
    instructionsIn(
      await objdump('--disassemble', '--disassemble-zeroes', '--show-all-symbols', '--reloc', `--mattr=${mattr}`),
    );
  const sizes = new Set(isWave64.values());
  const first = await disassemble(sizes.has(true) ? '+wavefrontsize64' : features);
  const metadata = Array.from(header.matchAll(METADATA), ([, yaml]) => yaml).filter((yaml) => yaml.includes('amdhsa.'));
  return {
    target,
    functions: new Set(symbols.filter(({ type }) => type === 'FUNC').map(({ name }) => name)),
    declarations: [
      ...descriptors.values(),
      ...metadata.map((yaml) => `.amdgpu_metadata\n---\n${yaml}...\n.end_amdgpu_metadata`),
    ].flatMap((block) => block.split('\n')),
    instructions: sizes.size > 1 ? byWaveSize(await disassemble(''), first, isWave64) : first,
    hasLineTable: [...sections.values()].some(({ name }) => name === '.debug_line'),
    warnings: Array.from(
      undecoded,
      (name) => `${file}: LLVM cannot decode the descriptor of ${name}; its metadata is taken in its place`,
    ),
  };
}

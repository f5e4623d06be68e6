// What llvm-objdump says of a code object: its descriptors and instructions.
import { ASSEMBLY_LIMITS } from '@ms/assembly';
import { InputError } from '../errors.js';
import { asAssembled, readDescriptors } from './descriptor.js';
import type { ObjectHeader } from './object-header.js';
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

export interface CodeObject extends ObjectHeader {
  /** The `.amdhsa_kernel` blocks and the `.amdgpu_metadata` block. */
  readonly declarations: readonly string[];
  /** The bytes of each kernel's descriptor. */
  readonly descriptors: ReadonlyMap<string, Buffer>;
  readonly instructions: readonly Instruction[];
  readonly warnings: readonly string[];
}

const DESCRIPTOR = /^\.amdhsa_kernel (.*)\n(?:\t.*\n)*\.end_amdhsa_kernel$/gm;
const INSTRUCTION = /^\t(.*?) *\/\/ ([\dA-F]{12,16}): ((?:[\dA-F]+ ?)*)/;
const LABEL = /^[\da-f]{16} <(.*)>:$/;
const RELOCATION = /^\t+([\da-f]{16}): +(\w+)\s+(.*)/;
/** Most instructions take 4 or 8 bytes, and each takes a line. */
const MAX_CODE_BYTES = 5 * ASSEMBLY_LIMITS.lines;

/** A command line has room for this many long names. */
const NAMES_AT_ONCE = 200;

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
export async function readCodeObject(
  path: string,
  file: string,
  header: ObjectHeader,
  tools: Tools,
  features = '',
): Promise<CodeObject> {
  const { kernels, metadata, codeSizes, range: [start, stop] = [] } = header;
  const bytes = codeSizes.reduce((sum, size) => sum + size, 0);
  if (start === undefined && bytes > MAX_CODE_BYTES) {
    throw new InputError(
      `${file}: it has ${bytes} bytes of code, and the limit for an object that is not linked is ${MAX_CODE_BYTES}`,
    );
  }
  const objdump = (...flags: string[]) => tools('llvm-objdump', [...flags, path]);
  // Only the descriptors: llvm-objdump can crash on other data.
  let described = '';
  for (let at = 0; at < kernels.length; at += NAMES_AT_ONCE) {
    const flags = kernels.slice(at, at + NAMES_AT_ONCE).map((name) => `--disassemble-symbols=${name}.kd`);
    described += await objdump('--disassemble-all', ...flags);
  }
  const descriptors = new Map(Array.from(described.matchAll(DESCRIPTOR), ([block, name]) => [name, block]));
  const undecoded = kernels.filter((name) => !descriptors.has(name));
  const bounds = [...(start ? [`--start-address=${start}`] : []), ...(stop ? [`--stop-address=${stop}`] : [])];
  const isWave64 = new Map(Array.from(descriptors, ([name, block]) => [name, block.includes('wavefront_size32 0')]));
  const disassemble = async (mattr: string): Promise<Instruction[]> =>
    instructionsIn(
      await objdump(
        '--disassemble',
        '--disassemble-zeroes',
        '--show-all-symbols',
        '--reloc',
        `--mattr=${mattr}`,
        ...bounds,
      ),
    );
  const sizes = new Set(isWave64.values());
  const first = await disassemble(sizes.has(true) ? '+wavefrontsize64' : features);
  const raw = await readDescriptors(path, header);
  return {
    ...header,
    descriptors: raw,
    declarations: [
      ...Array.from(descriptors, ([name, block]) => asAssembled(block, raw.get(name), header.target)),
      ...metadata.map((yaml) => `.amdgpu_metadata\n---\n${yaml}...\n.end_amdgpu_metadata`),
    ].flatMap((block) => block.split('\n')),
    instructions: sizes.size > 1 ? byWaveSize(await disassemble(''), first, isWave64) : first,
    warnings: Array.from(
      undecoded,
      (name) => `${file}: LLVM cannot decode the descriptor of ${name}; its metadata is taken in its place`,
    ),
  };
}

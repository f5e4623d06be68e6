// What llvm-readelf says of a code object, and how a large one is cut into pieces that are read one by one.
import { InputError } from '../errors.js';
import type { Tools } from './tools.js';

export interface Section {
  readonly name: string;
  readonly type: string;
  readonly address: number;
  /** In the file. */
  readonly offset: number;
  readonly size: number;
  readonly flags: string;
}

/** In llvm-readelf's words. One that is absolute or not defined has no section. */
export interface ObjectSymbol {
  readonly name: string;
  readonly type: string;
  readonly binding: string;
  readonly visibility: string;
  readonly address: number;
  readonly size: number;
  readonly section: Section | undefined;
}

export interface ObjectHeader {
  /** The processor, with the features of its target ID. */
  readonly target: string;
  /** The version of the code object, if it is for HSA and LLVM can still write it. */
  readonly version: number | undefined;
  readonly sections: readonly Section[];
  readonly symbols: ReadonlyMap<string, ObjectSymbol>;
  /** The address of each. */
  readonly functions: ReadonlyMap<string, number>;
  /** The functions that have a descriptor. */
  readonly kernels: readonly string[];
  /** As YAML. An object that was linked from others may have one document for each. */
  readonly metadata: readonly string[];
  readonly hasLineTable: boolean;
  /** In bytes, of each section of code. */
  readonly codeSizes: readonly number[];
  /** If it stands for a piece of the object: where that starts, and where the next does. */
  readonly range?: readonly [number, number | undefined];
}

const SECTION = /^ *\[ *(\d+)\] (\S+) +(\w+) +([\da-f]{16}) ([\da-f]+) ([\da-f]+) [\da-f]+ +([A-Za-z]*) /gm;
const SYMBOL = /^ *\d+: ([\da-f]{16}) +(\w+) (\w+) +(\w+) +(\w+) +(\w+) (.+)$/gm;
const METADATA = /^ +---\n([\s\S]*?)^\.\.\.$/gm;
const KERNEL_ENTRY = /^ {2}- \..*\n(?: {4}.*\n)*/gm;

/** The disassembly of this much code stays well within the limits on assembly. */
const PIECE_BYTES = 2 ** 21;

const hex = (digits: string): number => Number.parseInt(digits, 16);

function versionIn(text: string): number | undefined {
  const version = Number(/OS\/ABI: +AMDGPU - HSA\n *ABI Version: +(\d+)/.exec(text)?.[1]) + 2;
  return version >= 4 ? version : undefined;
}

function targetIn(text: string, file: string): string {
  const [flags, cpu, ...features] = /^ *Flags: +(.*)/m.exec(text)?.[1].split(', ') ?? [];
  const settings = features.filter((name) => /^(xnack|sramecc)[+-]$/.test(name)).sort();
  if (cpu?.startsWith('gfx')) return [cpu, ...settings].join(':');
  throw new InputError(`${file}: this code object is for no processor that this LLVM knows (its flags are ${flags})`);
}

export async function readHeader(path: string, file: string, tools: Tools): Promise<ObjectHeader> {
  const text = await tools('llvm-readelf', ['--file-header', '--sections', '--symbols', '--notes', '--wide', path]);
  const numbered = new Map<string, Section>();
  for (const [, number, name, type, address, offset, size, flags] of text.matchAll(SECTION)) {
    numbered.set(number, { name, type, address: hex(address), offset: hex(offset), size: hex(size), flags });
  }
  const sections = [...numbered.values()];
  if (sections.length === 0) throw new InputError(`${file}: this code object has no sections; is it cut short?`);
  const functions = new Map<string, number>();
  const kernels = new Set<string>();
  const symbols = new Map<string, ObjectSymbol>();
  for (const [, address, size, type, binding, visibility, number, name] of text.matchAll(SYMBOL)) {
    const section = numbered.get(number);
    symbols.set(name, { name, type, binding, visibility, address: hex(address), size: Number(size), section });
    if (section === undefined) continue;
    if (type === 'FUNC') functions.set(name, hex(address));
    else if (type === 'OBJECT' && name.endsWith('.kd')) kernels.add(name.slice(0, -'.kd'.length));
  }
  return {
    target: targetIn(text, file),
    version: versionIn(text),
    sections,
    symbols,
    functions,
    kernels: [...kernels],
    metadata: Array.from(text.matchAll(METADATA), ([, yaml]) => yaml).filter((yaml) => yaml.includes('amdhsa.')),
    hasLineTable: sections.some(({ name }) => name === '.debug_line'),
    codeSizes: sections.flatMap(({ size, flags }) => (flags.includes('X') ? size : [])),
  };
}

/** Runs of whole functions. Where there are several sections, addresses repeat, and so the object stays one piece. */
export function piecesOf(header: ObjectHeader): ObjectHeader[] {
  const runs: [string, number][][] = [];
  for (const entry of [...header.functions].sort((a, b) => a[1] - b[1])) {
    const run = runs.at(-1);
    if (run && entry[1] - run[0][1] < PIECE_BYTES) run.push(entry);
    else runs.push([entry]);
  }
  if (runs.length < 2 || header.codeSizes.filter(Boolean).length > 1) return [header];
  return runs.map((run, index) => {
    const functions = new Map(run);
    const isOwn = (entry: string): boolean => functions.has(/^ +(?:- )?\.symbol: +'?(.*)\.kd/m.exec(entry)?.[1] ?? '');
    return {
      ...header,
      functions,
      kernels: header.kernels.filter((name) => functions.has(name)),
      metadata: header.metadata.map((yaml) => yaml.replace(KERNEL_ENTRY, (entry) => (isOwn(entry) ? entry : ''))),
      range: [index === 0 ? 0 : run[0][1], runs[index + 1]?.[0][1]],
    };
  });
}

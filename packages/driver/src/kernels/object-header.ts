// What llvm-readelf says of a code object, and how a large one is cut into pieces that are read one by one.
import { InputError } from '../errors.js';
import type { Tools } from './tools.js';

export interface ObjectHeader {
  /** The processor, with the features of its target ID. */
  readonly target: string;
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

const SECTION = /^ *\[ *\d+\] (\S+) +\w+ +[\da-f]{16} [\da-f]+ ([\da-f]+) [\da-f]+ +([A-Za-z]*) /gm;
const SYMBOL = /^ *\d+: ([\da-f]{16}) +\w+ (FUNC|OBJECT) +\w+ +\w+ +\d+ (.+)$/gm;
const METADATA = /^ +---\n([\s\S]*?)^\.\.\.$/gm;
const KERNEL_ENTRY = /^ {2}- \..*\n(?: {4}.*\n)*/gm;

/** The disassembly of this much code stays well within the limits on assembly. */
const PIECE_BYTES = 2 ** 21;

function targetIn(text: string, file: string): string {
  const [flags, cpu, ...features] = /^ *Flags: +(.*)/m.exec(text)?.[1].split(', ') ?? [];
  const settings = features.filter((name) => /^(xnack|sramecc)[+-]$/.test(name)).sort();
  if (cpu?.startsWith('gfx')) return [cpu, ...settings].join(':');
  throw new InputError(`${file}: this code object is for no processor that this LLVM knows (its flags are ${flags})`);
}

export async function readHeader(path: string, file: string, tools: Tools): Promise<ObjectHeader> {
  const text = await tools('llvm-readelf', ['--file-header', '--sections', '--symbols', '--notes', '--wide', path]);
  const sections = Array.from(text.matchAll(SECTION), ([, name, size, flags]) => ({ name, size, flags }));
  if (sections.length === 0) throw new InputError(`${file}: this code object has no sections; is it cut short?`);
  const functions = new Map<string, number>();
  const kernels = new Set<string>();
  for (const [, address, type, name] of text.matchAll(SYMBOL)) {
    if (type === 'FUNC') functions.set(name, Number.parseInt(address, 16));
    else if (name.endsWith('.kd')) kernels.add(name.slice(0, -'.kd'.length));
  }
  return {
    target: targetIn(text, file),
    functions,
    kernels: [...kernels],
    metadata: Array.from(text.matchAll(METADATA), ([, yaml]) => yaml).filter((yaml) => yaml.includes('amdhsa.')),
    hasLineTable: sections.some(({ name }) => name === '.debug_line'),
    codeSizes: sections.flatMap(({ size, flags }) => (flags.includes('X') ? Number.parseInt(size, 16) : [])),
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

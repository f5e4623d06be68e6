// Assembly of the same kernels from another compiler, which the result of tuning has to beat.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { readAssembly } from '@ms/assembly';
import type { Metadata } from '@ms/assembly/internal';
import { assemble } from '@ms/llvm/internal';
import type { Figures } from '@ms/search/internal';
import { timeCode } from '../build/final-code.js';
import { makeSafe } from '../build/safety.js';
import { InputError } from '../errors.js';
import { readSource } from '../input/mir.js';
import type { IrRequest } from '../input/request.js';
import type { Product } from './candidate.js';
import { timeFigures } from './figures.js';

export interface Baseline {
  /** Of each kernel. */
  readonly figures: ReadonlyMap<string, Figures>;
  readonly product: Product;
  /** Nothing in assembly says what it computes, so only code that is known to come from the input may be delivered. */
  readonly isSameCompile: boolean;
}

/** Files that are copied together get their times in any order. */
const COPYING_MS = 2000;

/** Triton leaves its assembly beside its IR, under the same name. IR that was edited since is the newer. */
function isTritonsOwn(path: string, { file, isTriton }: IrRequest): boolean {
  if (!isTriton || resolve(path) !== resolve(file.replace(/\.\w+$/, '.amdgcn'))) return false;
  return statSync(file).mtimeMs <= statSync(path).mtimeMs + COPYING_MS;
}

type Fields = Readonly<Record<string, unknown>>;

/** What a host must agree with. Compilers differ in the hidden arguments that they ask for, and the runtime fills those. */
function argumentsOf(kernel: Fields): string[] {
  const all = (kernel['.args'] ?? []) as Fields[];
  return all
    .filter((each) => !String(each['.value_kind']).startsWith('hidden_'))
    .map((each) => `${each['.size']} bytes at ${each['.offset']} (${each['.value_kind']})`);
}

interface Listing {
  readonly cpu: string | undefined;
  readonly metadata: ReadonlyMap<string, Metadata>;
}

function readListing(text: string, file: string, { ir: { cpu } }: IrRequest): Listing {
  const { compiledFor, functions } = readAssembly(text, { file, cpu });
  const metadata = new Map(functions.flatMap((fn) => (fn.metadata ? [[fn.name, fn.metadata]] : [])));
  return { cpu: compiledFor, metadata };
}

function checkSameKernels(path: string, theirs: Listing, ours: Listing, { file, ir }: IrRequest): void {
  const refuse = (cause: string): never => {
    throw new InputError(`${path} is no baseline for ${file}: ${cause}`);
  };
  if (theirs.cpu !== undefined && theirs.cpu !== ir.cpu) refuse(`it is for ${theirs.cpu}, not ${ir.cpu}`);
  if (theirs.metadata.size === 0) refuse('it has no .amdgpu_metadata, by which its kernels could be compared');
  for (const name of theirs.metadata.keys()) if (!ours.metadata.has(name)) refuse(`only it has the kernel '${name}'`);
  for (const [name, kernel] of ours.metadata) {
    const other = theirs.metadata.get(name) ?? refuse(`it lacks the kernel '${name}'`);
    const [given, wanted] = [other, kernel].map(argumentsOf);
    if (given.length !== wanted.length) refuse(`its '${name}' has ${given.length} arguments, not ${wanted.length}`);
    const at = given.findIndex((each, index) => each !== wanted[index]);
    if (at >= 0) refuse(`argument ${at + 1} of its '${name}' is ${given[at]}, not ${wanted[at]}`);
    const size = '.wavefront_size';
    if (other[size] !== kernel[size]) refuse(`its '${name}' has waves of ${other[size]} lanes, not ${kernel[size]}`);
  }
}

export async function readBaseline(
  path: string,
  request: IrRequest,
  plain: Product,
  object: boolean,
): Promise<Baseline> {
  const { text } = await readSource({ file: path });
  const listing = readListing(text, path, request);
  checkSameKernels(path, listing, readListing(plain.assembly, request.file, request), request);
  // It is ranked, run and delivered as any candidate is.
  const { cpu, features } = request.ir;
  const { text: assembly, remarks, unjudged } = await makeSafe(text, { file: path, cpu, features }, request.ir);
  const { functions } = timeCode(request, assembly, { file: path, doubts: true }).timing;
  const figures = new Map<string, Figures>();
  for (const [name, kernel] of listing.metadata) {
    const timing = functions.find((fn) => fn.name === name);
    if (timing === undefined)
      throw new InputError(`${path}: it describes the kernel '${name}', but has no code for it`);
    const [vgprs, sgprs, spills] = ['.vgpr_count', '.sgpr_count', '.vgpr_spill_count'].map(
      (key) => Number(kernel[key]) || 0,
    );
    figures.set(name, { vgprs, sgprs, spills, waves: timing.waves, ...timeFigures(timing) });
  }
  const product = {
    assembly,
    object: object ? await assemble(request.llvm, assembly, request.ir, path) : undefined,
    remarks,
    unjudged,
  };
  return { figures, product, isSameCompile: isTritonsOwn(path, request) };
}

// Assembly of the same kernels from another compiler, which the result of tuning has to beat.
import { type Metadata, readAssembly } from '@ms/assembly';
import { assemble } from '@ms/llvm/internal';
import type { Figures } from '@ms/search';
import { InputError } from '../errors.js';
import { readText } from '../time/assembly.js';
import type { Product, Subject } from './build.js';
import { timeFigures, timeFunctions } from './figures.js';

export interface Baseline {
  /** Of each kernel. */
  readonly figures: ReadonlyMap<string, Figures>;
  readonly product: Product;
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

function readListing(text: string, file: string, { llc: { cpu } }: Subject): Listing {
  const { compiledFor, functions } = readAssembly(text, { file, cpu });
  const metadata = new Map(functions.flatMap((fn) => (fn.metadata ? [[fn.name, fn.metadata]] : [])));
  return { cpu: compiledFor, metadata };
}

function checkSameKernels(path: string, theirs: Listing, ours: Listing, { file, llc }: Subject): void {
  const refuse = (cause: string): never => {
    throw new InputError(`${path} is no baseline for ${file}: ${cause}`);
  };
  if (theirs.cpu !== undefined && theirs.cpu !== llc.cpu) refuse(`it is for ${theirs.cpu}, not ${llc.cpu}`);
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

/** `plain` is the assembly of a plain compile. */
export async function readBaseline(
  path: string,
  subject: Subject,
  plain: string,
  wantsObject: boolean,
): Promise<Baseline> {
  const { text: assembly } = await readText(path);
  const listing = readListing(assembly, path, subject);
  checkSameKernels(path, listing, readListing(plain, subject.file, subject), subject);
  const timings = timeFunctions(subject, assembly, path, true);
  const figures = new Map<string, Figures>();
  for (const [name, kernel] of listing.metadata) {
    const timing = timings.get(name);
    if (timing === undefined)
      throw new InputError(`${path}: it describes the kernel '${name}', but has no code for it`);
    const [vgprs, sgprs, spills] = ['.vgpr_count', '.sgpr_count', '.vgpr_spill_count'].map(
      (key) => Number(kernel[key]) || 0,
    );
    figures.set(name, { vgprs, sgprs, spills, waves: timing.waves, ...timeFigures(timing) });
  }
  const content = wantsObject ? await assemble(subject.llvm, assembly, subject.llc) : assembly;
  return { figures, product: { assembly, content, warnings: '' } };
}

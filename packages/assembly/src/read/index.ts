import { type GcnSubtarget, processorNames } from '@ms/machine-model';
import { AssemblyError } from '../error.js';
import { inPlainDialect } from './dialects.js';
import { type FunctionFlow, findFunctions } from './functions.js';
import type { ExpandedLine } from './lines.js';
import { type Listing, type Metadata, readListing } from './listing.js';
import { countsOf, featuresOf, type Resources, resourcesOf, subtargetsOf } from './resources.js';

/** Options of {@link readAssembly}. */
export interface ReadOptions {
  /** The file's name, for messages. */
  readonly file?: string;
  /** By default what the file says. */
  readonly cpu?: string;
  /** As for llc's `-mattr`. They come after those that the file gives, such as a kernel's wave size. */
  readonly features?: string;
  /** Reads only this function, or these. */
  readonly function?: string | readonly string[];
  /** What an assembler made of the text, to be read in its place. Macros and raw words need it. */
  readonly expansion?: readonly ExpandedLine[];
}

/** One function, or a snippet. */
export interface AssemblyFunction extends FunctionFlow {
  readonly subtarget: GcnSubtarget;
  /** XNACK is on, or the code does not say and so must also run with it on. */
  readonly mayReplay: boolean;
  readonly resources: Resources;
  /** The fields of its `.amdhsa_kernel` block, without the prefix. */
  readonly descriptor: ReadonlyMap<string, number> | undefined;
  readonly metadata: Metadata | undefined;
  /** The counts of registers that its metadata and llc's symbols give, such as `.vgpr_count` and `.num_vgpr`. */
  readonly counts: ReadonlyMap<string, number>;
  /** The figures in llc's comments after its code, such as `NumVgprs`. */
  readonly summary: ReadonlyMap<string, number> | undefined;
}

/** A file of assembly. */
export interface Assembly {
  readonly cpu: string;
  /** The processor that the file names itself. */
  readonly compiledFor: string | undefined;
  readonly functions: readonly AssemblyFunction[];
  /** About the whole file, each with its name. A function's own are its `gaps`. */
  readonly warnings: readonly string[];
}

/** Without `-mcpu`, llc names one of these in the file, whatever processor its functions were compiled for. */
const LLC_DEFAULT = /^gfx[67]00$/;
const GPU_MNEMONIC = /^(\.|[sv]_|ds_|t?buffer_|global_|flat_|scratch_|image_|exp(ort)?$|lds_|tensor_|cluster_)/;

/** LLVM 20 dropped gfx940 and gfx941, the early steppings of gfx942. They have its instructions. */
export const successorOf = <Name extends string | undefined>(cpu: Name) =>
  cpu?.replace(/\bgfx94[01]\b/, 'gfx942') as Name;

function checkIsAssembly({ statements }: Listing, file: string): void {
  if (statements.length === 0) throw new AssemblyError(`${file}: there is no instruction in it`, 'not-assembly');
  const foreign = statements.filter(({ mnemonic }) => !GPU_MNEMONIC.test(mnemonic));
  if (2 * foreign.length <= statements.length) return;
  const [{ line, mnemonic }] = foreign;
  throw new AssemblyError(
    `${file}:${line}: this is not AMD GPU assembly: most lines, like '${mnemonic.slice(0, 40)}', are no instructions`,
    'not-assembly',
  );
}

function processorOf(
  { statements }: Listing,
  own: string | undefined,
  given: string | undefined,
  file: string,
): string {
  const cpu = successorOf(given ?? own);
  if (cpu === undefined) {
    throw new AssemblyError(`${file}: it names no processor; give one, as with --mcpu gfx942`, 'no-processor');
  }
  if (!processorNames('amdgcn').includes(cpu)) throw new AssemblyError(`${file}: '${cpu}' is not a known AMD GPU`);
  if (given !== undefined || !LLC_DEFAULT.test(cpu)) return cpu;
  const later = statements.find(({ mnemonic }) =>
    /^(global_|v_s?mfma|v_wmma|v_pk_|s_delay_alu|v_add_co_)/.test(mnemonic),
  );
  if (later === undefined) return cpu;
  throw new AssemblyError(
    `${file}:${later.line}: it says that it is for ${cpu}, which has no ${later.mnemonic}; give the real processor with --mcpu`,
    'no-processor',
  );
}

/**
 * Reads AMD GPU assembly: a compiler's, a disassembly, or a pasted loop. Every instruction ends in a block, a gap or the
 * padding of some function. Throws an {@link AssemblyError}, with the file and line, for text that it cannot read.
 */
export function readAssembly(text: string, options: ReadOptions = {}): Assembly {
  const { file = '<assembly>', features = '' } = options;
  if (text.includes('\0')) throw new AssemblyError(`${file}: this is not UTF-8 text; save it as that`, 'not-assembly');
  const listing = readListing(options.expansion ?? inPlainDialect(text, file, options.cpu), file);
  checkIsAssembly(listing, file);
  const compiledFor = listing.target?.split(':')[0];
  const cpu = processorOf(listing, compiledFor, options.cpu, file);
  const isOther = compiledFor !== undefined && compiledFor !== cpu && !LLC_DEFAULT.test(compiledFor);
  const warnings = isOther ? [`${file}: it was compiled for ${compiledFor}, but is read as code for ${cpu}`] : [];

  const found = findFunctions(listing, file);
  const wanted = new Set([options.function ?? []].flat());
  const chosen = found.filter(({ name }) => options.function === undefined || wanted.has(name));
  if (chosen.length === 0) {
    const names = found.map(({ name }) => name).join(', ');
    throw new AssemblyError(`${file} has no function '${options.function}'; it has ${names}`);
  }
  const subtargetWith = subtargetsOf(cpu);
  const functions = chosen.map((fn) => {
    const all = [...featuresOf(listing, fn), features].filter(Boolean).join();
    const subtarget = subtargetWith(all);
    return {
      ...fn,
      subtarget,
      mayReplay: subtarget.features.has('xnack-support') && all.match(/[+-]xnack\b/g)?.at(-1) !== '-xnack',
      resources: resourcesOf(listing, fn, subtarget),
      descriptor: listing.descriptors.get(fn.name),
      metadata: listing.metadata.get(fn.name),
      counts: countsOf(listing, fn),
      summary: listing.summaries.get(fn.name),
    };
  });
  return { cpu, compiledFor, functions, warnings };
}

// What a module of IR says of how it is to be compiled. llc takes little of that from it, and makes wrong code in silence.
import { readFile } from 'node:fs/promises';
import { areAliases } from '@ms/machine-model/internal';
import { LlvmError } from './error.js';
import { type Llvm, runTool } from './install.js';
import type { RunLimits } from './process.js';

/** What to tell llc. Whatever is left out comes from the input, and what contradicts the input is refused. */
export interface LlcOptions extends RunLimits {
  readonly triple?: string;
  readonly cpu?: string;
  /** As for `-mattr`, such as `+wavefrontsize64,-xnack`. */
  readonly features?: string;
  /** Further arguments, such as `-misched=gcn-max-ilp`. */
  readonly flags?: readonly string[];
}

/** A module of IR, and all that llc is told about it. Plain data. */
export interface Input extends LlcOptions {
  readonly file: string;
  /** To compile in place of what the file holds. */
  readonly text?: string;
  /** The functions named `llvm.*` that it declares. */
  readonly intrinsics: readonly string[];
}

/** How bitcode starts, bare or in a wrapper, when read as Latin-1. */
const BITCODE = /^(?:BC\xc0\xde|\xde\xc0\cW\v)/;

/** From `define` to where a function's attributes start, with its name. Parentheses nest three deep in parameters. */
const DEFINITION =
  /^[ \t]*define\b[^@]*@("[^"]*"|[-\w.$]+)\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)(?:\s+(?:local_)?unnamed_addr)?(?:\s+addrspace\(\d+\))?(?=(.*))/gm;

/** The text of a file of IR or bitcode. It is empty if the file can't be read, for which llc has the better message. */
export async function readIr(llvm: Llvm, file: string, limits: RunLimits = {}): Promise<string> {
  const bytes = await readFile(file).catch(() => Buffer.alloc(0));
  const start = bytes.toString('latin1', 0, 4);
  if (/^(\xff\xfe|\xfe\xff)/.test(start)) throw new LlvmError(`${file}: this is UTF-16; save it as UTF-8`);
  if (!BITCODE.test(start)) return bytes.toString();
  return (await runTool(llvm, 'llvm-dis', ['-preserve-ll-uselistorder', '-o', '-', '--', file], limits)).stdout;
}

/** Text leaves out the order of each value's uses, unless it is asked for. The code that llc makes can depend on that. */
export async function lacksUseOrder(input: Input): Promise<boolean> {
  const text = input.text ?? (await readFile(input.file, 'latin1'));
  return !BITCODE.test(text) && !/^[ \t]*uselistorder/m.test(text);
}

/** As the assembly spells them. */
export const definedNames = (ir: string): string[] =>
  Array.from(ir.matchAll(DEFINITION), ([, name]) =>
    Buffer.from(name.replace(/^"(\\01)?|"$/g, ''))
      .toString('latin1')
      .replace(/\\(\w\w)/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16))),
  ).map((bytes) => Buffer.from(bytes, 'latin1').toString());

/** Gives an attribute to each function that is defined, but for those that have the attribute `unless`. */
export function withAttribute(ir: string, attribute: string, unless?: string): string {
  const groups = new Map(Array.from(ir.matchAll(/^attributes (#\d+) = (.*)/gm), ([, id, list]) => [id, list]));
  return ir.replace(DEFINITION, (head, _name, rest: string) => {
    const own = rest.replace(/#\d+/g, (id) => groups.get(id) ?? '').split(/\s/);
    return unless && own.includes(unless) ? head : `${head} ${attribute}`;
  });
}

const valuesOf = (ir: string, attribute: string): string[] => [
  ...new Set(Array.from(ir.matchAll(new RegExp(`^[^;\\n]*?"${attribute}"="([^"]+)"`, 'gm')), ([, value]) => value)),
];

export const namedProcessors = (ir: string): string[] => valuesOf(ir, 'target-cpu');

const moduleFlag = (ir: string, name: string): string | undefined =>
  new RegExp(`^!\\d+ = !\\{i32 \\d+, !"${name}", (?:i32 |!")([^"}]*)`, 'm').exec(ir)?.[1];

/** The name of one of llc's flags. That of `-O2` is `O`. */
export const flagName = (flag: string): string => /^--?(O(?==?\d)|[^=]*)/.exec(flag)?.[1] ?? flag;

/** Gives each of llc's flags as one word, and takes those that name the target out of them. */
export function foldFlags<Options extends LlcOptions>(options: Options): Options {
  const words = (options.flags ?? []).join('\0').replace(/\0(?=[^-])/g, '=');
  const flags = words.split('\0').filter(Boolean);
  const values = (name: string): string[] =>
    flags.filter((flag) => flagName(flag) === name).map((flag) => flag.slice(flag.indexOf('=') + 1));
  return {
    ...options,
    triple: values('mtriple').at(-1) ?? options.triple ?? values('march').at(-1)?.replace('x86-64', 'x86_64'),
    cpu: values('mcpu').at(-1) ?? options.cpu,
    features: [options.features, ...values('mattr')].filter(Boolean).join() || undefined,
    flags: flags.filter((flag) => !['mtriple', 'mcpu', 'mattr'].includes(flagName(flag))),
  };
}

/** Adds the flags that `source` demands, and refuses a given one that says otherwise. */
export function withDemands(given: readonly string[], demands: readonly string[], source: string): string[] {
  const added = demands.filter((demand) => {
    const rival = given.findLast((flag) => flagName(flag) === flagName(demand));
    if (rival === undefined || rival.split('=')[1] === demand.split('=')[1]) return rival === undefined;
    throw new LlvmError(`${source} calls for ${demand}, which ${rival} contradicts; leave that out`);
  });
  return [...added, ...given];
}

function tripleFor(file: string, ir: string, given: string | undefined): string | undefined {
  const own = /^\ufeff?[ \t]*target\s+triple\s*=\s*"(.+)"/m.exec(ir)?.[1];
  if (own === undefined || given === undefined) return own ?? given;
  const partsOf = (triple: string): string[] =>
    triple
      .replace(/^arm64\b/, 'aarch64')
      .replace(/^x86-64/, 'x86_64')
      .split('-')
      .map((part, at) => (at > 0 ? part.replace(/[\d.]+$/, '') : part))
      .filter((part) => !['', 'unknown', 'pc'].includes(part));
  const [ours, theirs] = [own, given].map(partsOf);
  if (theirs.every((part) => ours.includes(part))) return own;
  if (ours.every((part) => theirs.includes(part))) return given;
  throw new LlvmError(`${file} is for ${own}, not ${given}; make the IR for that target, or leave out --mtriple`);
}

/** llc labels an object by `-mcpu` alone, and compiles each function for the processor that it names. */
function processorFor(file: string, ir: string, given: string | undefined, isGpu: boolean): string | undefined {
  const named = namedProcessors(ir);
  if (isGpu && named.length > 1) {
    throw new LlvmError(`${file} has functions for ${named.join(' and ')}, and an object is for one GPU; split it`);
  }
  const own = given && named.find((name) => name === given || areAliases(name, given));
  if (given !== undefined && named.length > 0 && !own) {
    const remedy = `make the IR for that processor, or leave out --mcpu${isGpu ? '' : ' and give --mtune'}`;
    throw new LlvmError(`${file} is for ${named.join(' and ')}, not ${given}; ${remedy}`);
  }
  if (isGpu && given === undefined && named.length === 0) {
    throw new LlvmError(`${file}: this AMD GPU code names no processor; give --mcpu, such as --mcpu gfx942`);
  }
  return own ?? given ?? (named.length === 1 ? named[0] : undefined);
}

/** Those that every function has. */
function commonFeatures(ir: string): string[] {
  const [first = [], ...rest] = valuesOf(ir, 'target-features').map((list) => list.split(','));
  return first.filter((feature) => feature.startsWith('+') && rest.every((list) => list.includes(feature)));
}

/** Completes the options with what the IR says, and refuses those that contradict it. */
export function followIr(file: string, ir: string, given: LlcOptions): Input {
  const options = foldFlags(given);
  const triple = tripleFor(file, ir, options.triple);
  const isGpu = triple?.startsWith('amdgcn') === true;
  const abi = moduleFlag(ir, 'target-abi');
  const demands = [
    ...(!isGpu && Number(moduleFlag(ir, 'PIC Level')) > 0 ? ['-relocation-model=pic'] : []),
    ...(abi ? [`-target-abi=${abi}`] : []),
  ];
  return {
    ...options,
    file,
    triple,
    cpu: processorFor(file, ir, options.cpu, isGpu),
    // An ABI is held against the features of the module, which llc takes from its flags alone.
    features: [...(abi ? commonFeatures(ir) : []), options.features].filter(Boolean).join() || undefined,
    flags: withDemands(options.flags ?? [], demands, file),
    // llc cannot read past a byte-order mark.
    text: ir.startsWith('\ufeff') ? ir.slice(1) : undefined,
    intrinsics: Array.from(ir.matchAll(/^[ \t]*declare\b[^@]*@(llvm\.[\w.]+)/gm), ([, name]) => name),
  };
}

export async function readInput(llvm: Llvm, file: string, options: LlcOptions): Promise<Input> {
  return followIr(file, await readIr(llvm, file, options), options);
}

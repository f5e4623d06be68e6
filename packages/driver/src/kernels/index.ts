// Whatever holds a GPU kernel becomes assembly here, and is read.

import type { Assembly, ReadOptions } from '@ms/assembly';
import { runJob } from '@ms/llvm/internal';
import type { ThreadTrace } from '@ms/timing';
import { makeSafe } from '../build/safety.js';
import { InputError } from '../errors.js';
import { irRequestFor } from '../input/request.js';
import type { Options } from '../options.js';
import { readCodeObject } from './code-object.js';
import { printCodeObject } from './disassembly.js';
import { kernelFilesAt, type Opened, openFile } from './files.js';
import { demangled, selectSymbols, shortNames } from './names.js';
import { piecesOf, readHeader } from './object-header.js';
import { lossOnRebuilding } from './rebuilding.js';
import { readText } from './text.js';
import { type Tools, toolsOf } from './tools.js';
import { readTrace } from './traces.js';
import { type Leaf, type UnpackOptions, withLeaves } from './unpack.js';

export interface LoadOptions extends UnpackOptions {
  /** A function's name, or a pattern for several. */
  readonly function?: string;
  /** IR then gives the code that a compile would write, and not llc's own with any wait that it lacks. */
  readonly repairs?: boolean;
}

/** For a command that also schedules, and so shows IR as a compile would write it. */
export function loadOptionsOf(options: Options & Pick<LoadOptions, 'function'>): LoadOptions {
  const { mcpu, mattr, mtriple, llcFlags: flags, timeout, function: pattern } = options;
  return { mcpu, mattr, mtriple, flags, timeoutMs: timeout && timeout * 1000, function: pattern, repairs: true };
}

/** Assembly for one processor. Most files hold one of these, and a library many. */
export interface KernelFile {
  /** The file that it is from. */
  readonly path: string;
  readonly text: string;
  /** The text is that file's own, so an edited copy can take its place. */
  readonly isOwnText: boolean;
  /**
   * There if the text is a code object's. Says why it does not assemble and link to the same instructions, descriptors,
   * metadata and symbols, or gives undefined if it does. Ask before writing the text, edited or not, as code to be built.
   */
  readonly whyNotRebuildable?: () => Promise<string | undefined>;
  /** The options with which the text is read. `file` is its name in messages. */
  readonly reading: ReadOptions & { readonly file: string };
  /** With the functions that were asked for. */
  readonly assembly: Assembly;
  readonly trace?: ThreadTrace;
  /** By symbol: the name demangled. */
  readonly names: ReadonlyMap<string, string>;
}

type Text = Pick<KernelFile, 'text' | 'reading' | 'whyNotRebuildable' | 'trace'> & {
  readonly warnings?: readonly string[];
  readonly chosen?: ReadonlySet<string>;
};

const NAMES_SHOWN = 20;

/** A large object gives several. One without code gives none: a library has one for each file that has no kernel. */
async function* disassemblies(
  path: string,
  name: string,
  options: LoadOptions,
  others: Set<string>,
): AsyncGenerator<Text> {
  const { mcpu: cpu, mattr: features, function: pattern } = options;
  const tools: Tools = (...call) =>
    toolsOf(options)(...call).catch((error: Error) => {
      throw error.name === 'LlvmError'
        ? new InputError(`${name}: cannot read this code object: ${error.message}`)
        : error;
    });
  const header = await readHeader(path, name, tools);
  const pieces = piecesOf(header);
  const names =
    pattern !== undefined && pieces.length > 1 ? await demangled([...header.functions.keys()], tools) : undefined;
  const chosen = names && selectSymbols(names, pattern ?? '');
  for (const each of names?.values() ?? []) others.add(each);
  for (const [index, piece] of pieces.entries()) {
    if (chosen && ![...piece.functions.keys()].some((symbol) => chosen.has(symbol))) continue;
    const object = await readCodeObject(path, name, piece, tools, features);
    if (object.instructions.length === 0) continue;
    const file = `${name} (as assembly${pieces.length > 1 ? `, part ${index + 1}` : ''})`;
    const text = await printCodeObject(path, object, tools);
    const whyNotRebuildable = () => lossOnRebuilding(object, text, toolsOf(options), features);
    yield { text, reading: { file, cpu, features }, warnings: object.warnings, chosen, whyNotRebuildable };
  }
}

async function textOf(leaf: Leaf, options: LoadOptions): Promise<Text> {
  const { mcpu: cpu, mattr: features } = options;
  if (leaf.kind === 'assembly')
    return { text: leaf.text, reading: { file: leaf.file, cpu, features, expansion: leaf.expansion } };
  const file = `${leaf.file} (as assembly)`;
  const { mtriple, timeoutMs, signal } = options;
  const given = { mtriple, mcpu: cpu, mattr: features, llcFlags: leaf.isPart ? [] : options.flags };
  const { llvm, ir } = await irRequestFor(leaf.path, given);
  const { assembly } = await runJob(llvm, { ...ir, timeoutMs, signal }, {});
  const reading = { file, cpu: ir.cpu, features: ir.features };
  const safe = options.repairs ? await makeSafe(assembly, reading, options) : undefined;
  const notes = safe?.remarks.filter(({ level }) => level === 'note');
  return { text: safe?.text ?? assembly, reading, warnings: notes?.map(({ message }) => message) };
}

function tracedText(opened: Opened, options: LoadOptions): Text {
  const trace = readTrace(opened, options);
  return {
    trace,
    whyNotRebuildable: async () => 'a thread trace has no descriptor',
    text: `${trace.text}.amdgcn_target "amdgcn-amd-amdhsa--${trace.assembly.cpu}"\n`,
    reading: { file: opened.file, cpu: trace.assembly.cpu, features: options.mattr },
  };
}

async function load(path: string, leaf: Leaf | undefined, found: Text, options: LoadOptions): Promise<KernelFile> {
  const { trace } = found;
  const { reading, assembly } = trace ? { ...found, ...trace } : await readText(found.text, found.reading, options);
  const names = await demangled(
    assembly.functions.map(({ name }) => name),
    toolsOf(options),
  );
  const chosen = found.chosen ?? (options.function === undefined ? undefined : selectSymbols(names, options.function));
  const functions = assembly.functions.filter(
    ({ name, owner }) => !chosen || chosen.has(name) || chosen.has(owner ?? name),
  );
  return {
    path,
    text: found.text,
    whyNotRebuildable: found.whyNotRebuildable,
    trace,
    isOwnText: leaf?.kind === 'assembly' && (!leaf.isPart || leaf.expansion !== undefined),
    reading: { ...reading, function: chosen && functions.map(({ name }) => name) },
    assembly: { ...assembly, functions, warnings: [...assembly.warnings, ...(found.warnings ?? [])] },
    names,
  };
}

/**
 * Hands the kernels at a path to `use`, one file of assembly after another. The path is a file of any kind that holds
 * some, a folder of such files, or `-` for standard input. What fails in a folder or a library goes to `onFailure`, and the
 * rest is still read.
 */
export async function eachKernelFile(
  input: string | Opened,
  options: LoadOptions,
  use: (kernels: KernelFile) => unknown,
  onFailure: (error: unknown) => void = (error) => {
    throw error;
  },
): Promise<void> {
  const path = typeof input === 'string' ? input : input.path;
  const others = new Set<string>();
  let hasAnswered = false;
  const fail = (error: unknown): void => {
    options.signal?.throwIfAborted();
    hasAnswered = true;
    onFailure(error);
  };
  const take = async (file: string, texts: Iterable<Text> | AsyncIterable<Text>, leaf?: Leaf): Promise<void> => {
    for await (const text of texts) {
      const kernels = await load(file, leaf, text, options);
      for (const name of kernels.names.values()) others.add(name);
      if (kernels.assembly.functions.length === 0) continue;
      hasAnswered = true;
      await use(kernels);
    }
  };
  async function* textsOf(leaf: Leaf): AsyncGenerator<Text> {
    yield* leaf.kind === 'code-object'
      ? disassemblies(leaf.path, leaf.file, options, others)
      : [await textOf(leaf, options)];
  }
  for (const file of await kernelFilesAt(path)) {
    const takeAll = async (leaves: Leaf[]): Promise<void> => {
      for (const leaf of leaves) await take(file, textsOf(leaf), leaf).catch(fail);
    };
    await (typeof input === 'string' ? openFile(file) : Promise.resolve(input))
      .then((opened) =>
        opened.kind === 'trace'
          ? take(file, [tracedText(opened, options)])
          : withLeaves(opened, { ...options, wants: 'assembly' }, takeAll),
      )
      .catch(fail);
  }
  if (hasAnswered) return;
  if (others.size === 0) throw new InputError(`${path}: there is no GPU function in it`);
  const names = [...new Set(shortNames([...others]).values())];
  const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : '';
  throw new InputError(
    `${path} has no function '${options.function}'; it has ${names.slice(0, NAMES_SHOWN).join(', ')}${more}`,
  );
}

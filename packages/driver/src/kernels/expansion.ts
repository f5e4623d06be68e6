// Assembly with macros, included files, raw words or distances goes through llvm-mc, and comes back as a disassembly.
// To keep the user's line numbers, each line is preceded by a relocation that does nothing and has the number as its value.
import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { ASSEMBLY_LIMITS } from '@ms/assembly';
import { CommentCutter, type ExpandedLine, Symbols, splitLines, successorOf } from '@ms/assembly/internal';
import type { RunLimits } from '@ms/llvm/internal';
import { InputError } from '../errors.js';
import { type CodeObject, readCodeObject } from './code-object.js';
import { headOf, instructionLine, labelLine, tailOf } from './disassembly.js';
import { checkAssemblerIncludes, checkingHeaders, includedPath } from './included.js';
import { readHeader } from './object-header.js';
import { inScratchFolder, toolsOf } from './tools.js';

/** What the assembler needs to know besides the text. */
export interface ExpandOptions extends RunLimits {
  readonly file: string;
  readonly cpu?: string;
  readonly features?: string;
  /** As for clang. Those that start with `-I` and `-D` apply. */
  readonly flags?: readonly string[];
}

const MARK = 'R_AMDGPU_NONE';
const LABELS = /^(?:([\w.$]+)\s*:\s*)+/;
const EMITS_CODE =
  /^(?:[a-z_][\w.$]*(?![\w.$]|\s*=)|\.(?:long|int|word|short|hword|byte|quad|octa|[248]byte|inst|include|incbin|rept?|irpc?)\b)/i;
/** No mark may stand inside these. */
const OPENS = /^\.(macro|amdhsa_kernel|amdgpu_(pal_)?metadata|amd_kernel_code_t)(\s|$)/i;
const CLOSES = /^\.(endm|endmacro|end_amd\w+)\b/i;
const PREPROCESSED = /^[ \t]*#\s*(ifn?def|if|define|include)\b/m;

/** Macros can expand without end. Other text takes llvm-mc a small part of this. */
const assemblerLimitMs = (text: string): number => 1000 * (20 + 10 * Math.floor(text.length / 2 ** 20));

interface Marked {
  readonly lines: string[];
  /** For each of them, the user's line. */
  readonly origins: number[];
  /** By the user's line: its first word, unless it is repeated. */
  readonly words: Map<number, string>;
  readonly labels: Map<string, number>;
}

/** llvm-objdump decodes a descriptor only if it is aligned, which llvm-mc leaves to the author. */
function assembledAs(word: string, line: string): string[] {
  if (word === '.amdhsa_kernel') return ['.pushsection .rodata', '.p2align 6', line];
  if (word === '.end_amdhsa_kernel') return [line, '.popsection'];
  return [word === '.amdgcn_target' ? successorOf(line) : line];
}

function mark(text: string, file: string): Marked {
  const marked: Marked = { lines: [], origins: [], words: new Map(), labels: new Map() };
  const comments = new CommentCutter();
  const symbols = new Symbols(() => file);
  /** How often the lines at hand are repeated, last. */
  const repeats = [1];
  let depth = 0;
  splitLines(text.replace(/^\uFEFF/, ''), file).forEach((source, index, all) => {
    const line = index + 1;
    const isContinued = comments.isInComment || all[index - 1]?.endsWith('\\');
    const { code } = comments.cut(source);
    const [labels = '', label] = LABELS.exec(code) ?? [];
    const rest = code.slice(labels.length);
    const [word, argument = ''] = rest.split(/\s+(.*)/);
    if (depth === 0 && label) marked.labels.set(label, line);
    if (depth === 0 && !isContinued && EMITS_CODE.test(rest)) {
      marked.lines.push(`.reloc ., ${MARK}, ${line}`);
      marked.origins.push(line);
      if (repeats.length === 1) marked.words.set(line, word.toLowerCase());
    }
    for (const each of assembledAs(word, source)) {
      marked.lines.push(each);
      marked.origins.push(line);
    }
    depth = Math.max(0, depth + Number(OPENS.test(rest)) - Number(CLOSES.test(rest)));
    if (word === '.set') symbols.define(argument.split(',')[0].trim(), argument.slice(argument.indexOf(',') + 1));
    if (word === '.endr' && repeats.length > 1) repeats.pop();
    if (/^\.(rept?|irpc?)$/.test(word)) repeats.push(repeats[repeats.length - 1] * (symbols.valueOf(argument) ?? 1));
    const filled = /^\.(fill|zero|space|skip)$/.test(word) ? (symbols.valueOf(argument.split(',')[0]) ?? 1) : 1;
    if (repeats[repeats.length - 1] * Math.ceil(filled / 4) > ASSEMBLY_LIMITS.lines) {
      throw new InputError(`${file}:${line}: this repeats to more than ${ASSEMBLY_LIMITS.lines} lines, the limit`);
    }
  });
  return marked;
}

/** llvm-mc would go on until memory ends. A file with conditions may include itself and still end. */
function checkIncludes(text: string, chain: readonly string[], folders: readonly string[]): void {
  if (/^[ \t]*\.if/m.test(text)) return;
  for (const name of new Set(Array.from(text.matchAll(/^[ \t]*\.include\s+"(.+)"/gm), ([, name]) => name))) {
    const path = includedPath(name, folders);
    if (path === undefined) continue;
    if (chain.some((each) => resolve(each) === path)) throw new InputError(`${chain[0]}: '${name}' includes itself`);
    checkIncludes(readFileSync(path, 'utf8'), [...chain, path], folders);
  }
}

/** llvm-mc refuses a file whose own target and wave size differ from those of its command line. */
export function targetFlags(text: string, { file, cpu: given, features }: ExpandOptions): string[] {
  const [, triple = 'amdgcn-amd-amdhsa', id] = /^[ \t]*\.amdgcn_target\s+"(\S*?)-?-(gfx[^"]+)"/m.exec(text) ?? [];
  const [cpu = given, ...settings] = id?.split(':') ?? [];
  if (cpu === undefined) throw new InputError(`${file}: it names no processor; give one, as with --mcpu gfx942`);
  const isWave64 = /\.amdhsa_wavefront_size32\s+0\b/.test(text);
  const mattr = [
    ...settings.map((each) => each.slice(-1) + each.slice(0, -1)),
    isWave64 && '+wavefrontsize64',
    features,
  ];
  return [`-triple=${triple}`, `-mcpu=${successorOf(cpu)}`, `-mattr=${mattr.filter(Boolean).join()}`];
}

/** The first error of llvm-mc or of the preprocessor, at the user's own line. */
function atOwnLine({ message }: Error, { origins }: Marked, file: string): Error {
  const places = [...message.matchAll(/<stdin>:(\d+)/g)].map(([, line]) => origins[Number(line) - 1]);
  const [, place, cause] = /(\S*?)(?::\d+)?: (?:fatal )?error: (.*)/.exec(message) ?? [];
  if (message.includes(' was stopped '))
    return new InputError(`${file}: ${message}; does one of its macros never end?`);
  const within = place === undefined || place.startsWith('<') ? '' : ` (in ${place})`;
  return new InputError(`${file}${places.length > 0 ? `:${places.at(-1)}` : ''}: ${cause ?? message}${within}`);
}

function expandedLines(object: CodeObject, { words, labels }: Marked, text: string): ExpandedLine[] {
  const own = text.split(/\r\n?|\n/);
  const added = (line: number) => (text: string) => ({ text, line, isExpanded: true });
  const marks = object.instructions.map(({ relocations }) =>
    relocations.flatMap(([offset, type, value]) =>
      type === MARK ? { offset, line: Number(value.split('+')[1]) } : [],
    ),
  );
  let latest = 1;
  const origins = object.instructions.map(({ address }, index) => {
    const line = marks[index].findLast(({ offset }) => offset === address)?.line ?? latest;
    latest = marks[index].at(-1)?.line ?? latest;
    return line;
  });
  const lines = [...own.filter((line) => /^\s*\.amdgcn_target\s/.test(line)), ...headOf(object)].map(added(1));
  let read = 0;
  object.instructions.forEach((instruction, index) => {
    const line = origins[index];
    const named = instruction.labels.map((name) => added(labels.get(name) ?? line)(labelLine(name)));
    lines.push(...named.sort((a, b) => a.line - b.line));
    for (; read < line; read++) if (/^\s*\.(loc|file)\s/.test(own[read])) lines.push(added(read + 1)(own[read]));
    // Aligning the next line may add to this one, which stays the user's to edit.
    const isOwn =
      origins[index - 1] !== line && instruction.text.startsWith(words.get(line)?.replace(/_e(32|64)$/, '') ?? '.');
    const comment = isOwn ? (/;.*Folded.*/.exec(own[line - 1]) ?? '') : '';
    lines.push({
      text: instructionLine(instruction) + comment,
      line,
      isExpanded: !isOwn || instruction.text[0] === '.',
    });
  });
  return lines.concat(tailOf(object).map(added(1)));
}

/** What the assembler makes of a text, for `readAssembly`. */
export async function expand(text: string, options: ExpandOptions): Promise<ExpandedLine[]> {
  const { file, features, flags = [] } = options;
  const tools = toolsOf({ ...options, timeoutMs: Math.min(options.timeoutMs ?? Infinity, assemblerLimitMs(text)) });
  const marked = mark(text, file);
  const target = targetFlags(text, options);
  const given = flags.flatMap((flag, at) => (/^-[ID]/.test(flag) ? flag + (flag.length > 2 ? '' : flags[at + 1]) : []));
  const includes = [`-I${dirname(file)}`, ...given.filter((flag) => flag.startsWith('-I'))];
  const folders = includes.map((flag) => flag.slice(2));
  checkIncludes(text, [file], folders);
  const defines = given.filter((flag) => flag.startsWith('-D'));
  const symbols = defines.map((flag) => `--defsym=${flag.slice(2)}${flag.includes('=') ? '' : '=1'}`);
  return inScratchFolder(async (folder) => {
    const path = join(folder, 'expanded.o');
    const isPreprocessed = PREPROCESSED.test(text);
    try {
      let source = `${marked.lines.join('\n')}\n`;
      if (isPreprocessed) {
        const clang = (more: readonly string[]) =>
          tools('clang', ['-E', ...more, '-undef', '-xassembler-with-cpp', ...includes, ...defines, '-'], source);
        source = await checkingHeaders(clang);
      }
      checkAssemblerIncludes(source, folders);
      const output = ['-filetype=obj', '--save-temp-labels', '-o', path];
      await tools('llvm-mc', [...target, ...includes, ...(isPreprocessed ? [] : symbols), ...output], source);
    } catch (error) {
      throw (error as Error).name === 'LlvmError' ? atOwnLine(error as Error, marked, file) : error;
    }
    const header = await readHeader(path, file, tools);
    return expandedLines(await readCodeObject(path, file, header, toolsOf(options), features), marked, text);
  });
}

// Splits assembly into instructions, labels and what its directives say. It knows no instruction.
import { load } from 'js-yaml';
import { AssemblyError } from '../error.js';
import { resolveOperands, Symbols } from './expression.js';
import { CommentCutter, type ExpandedLine } from './lines.js';
import { SourceLines } from './source-lines.js';

/** One instruction. Data among instructions is a statement too, with its directive, such as `.long`, as its mnemonic. */
export interface Statement {
  /** In the user's text, from 1. */
  readonly line: number;
  /** In lower case. */
  readonly mnemonic: string;
  /** With symbols and expressions replaced by their values. */
  readonly operands: string;
  readonly comment: string;
  /** The labels just before it, with their lines. */
  readonly labels: readonly { readonly name: string; readonly line: number }[];
  /** Known in a disassembly. */
  readonly address: number | undefined;
  /** The line of the user's program that it was compiled from, as `file:line`. */
  readonly source: string | undefined;
  /** It comes from a macro, a repetition, an included file or raw words, so its line cannot be edited in its place. */
  readonly isExpanded: boolean;
}

/** A kernel's entry in `.amdgpu_metadata`. */
export type Metadata = Readonly<Record<string, unknown>>;

export interface Listing {
  readonly statements: readonly Statement[];
  /** The processor that a directive names, with the features of its target ID: `gfx942:xnack-`. */
  readonly target: string | undefined;
  /** The labels that directives call functions. */
  readonly functions: ReadonlySet<string>;
  /** The functions whose end is marked, by their size. */
  readonly closed: ReadonlySet<string>;
  /** The labels at the end of a function or of the file, with no instruction after them. */
  readonly exits: ReadonlySet<string>;
  /** By kernel: the fields of its `.amdhsa_kernel` block that have a value, without the prefix. */
  readonly descriptors: ReadonlyMap<string, ReadonlyMap<string, number>>;
  readonly metadata: ReadonlyMap<string, Metadata>;
  /** As the end of the file leaves them. */
  readonly symbols: Symbols;
  /** By function: the figures in llc's comments after its code. */
  readonly summaries: ReadonlyMap<string, ReadonlyMap<string, number>>;
}

const NAME = String.raw`"(?:[^"\\]|\\.)*"|[\w.$@\u0080-\uffff]+`;
const LABEL = new RegExp(String.raw`^(?:(?:[0-9a-f]+ )?<(.+)>|(${NAME}))\s*:(?!:)\s*`);
/** Compiler Explorer shows C++ names demangled, and without quotes. */
const DEMANGLED_LABEL = /^([^.].*\)(?: const| \[clone [^\]]*\])?):$/;
const FUNCTION_TYPE = /^(.*[^\s,])\s*,\s*[@%]function$/;
const SUMMARY_START = /^ (Kernel|Function) info:/;
const SUMMARY_FIGURE = /^ (\w+)(?::| =) (.+?)(?: bytes\/workgroup.*)?$/;
const PREPROCESSOR = /^\s*#\s*(ifn?def\s+\w+\s*$|include\s*["<]|endif\b)|^#(define|if)\s/;
const ASSIGNMENT = new RegExp(String.raw`^(?:\.(?:set|equ|equiv)\s+(${NAME})\s*,|([\w.$]+)\s*=)(.+)`);
const NOT_EXPANDED = /^\.(macro|rept?|irpc?|if\w*|include|incbin)$/;
const DATA = /^\.(long|int|word|short|hword|byte|quad|octa|[248]byte|inst|fill|zero|space|skip)$/;
/** `s_nop 0` and `s_code_end`, with which compilers pad code. */
const PADDING = new Set([0xbf800000, 0xbf9f0000]);
const FOREIGN_BLOCK = /^\.(amdgpu_(pal_)?metadata|amd_kernel_code_t|amd_amdgpu_hsa_metadata)$/;
const DISASSEMBLY_HEADING = /file format elf|^Disassembly of section|^\.\.\.$/;
const TARGET = /gfx\d[\da-z]*(?:-\d+)?(?:-generic)?(?::\w+[+-])*/;
const NO_LABELS: Statement['labels'] = [];

const unquoted = (name: string): string =>
  name.replace(/^"(.*)"$/, (_, inner: string) => inner.replace(/\\(["\\])/g, '$1'));

const labelIn = (code: string): RegExpExecArray | null =>
  LABEL.exec(code) ?? (code.endsWith(':') ? DEMANGLED_LABEL.exec(code) : null);

const REGISTER = /(?<![\w.$:])(?:a(?:cc)?|[vs])(?:(\d+)|\[(?:\d+:)?(\d+)\])(?![\w$])/gi;

/** By file: one more than the highest register that the code names. */
export function namedRegisters(statements: readonly Statement[]): Record<string, number> {
  const counts: Record<string, number> = { v: 0, a: 0, s: 0 };
  for (const { operands } of statements) {
    for (const [name, single, last] of operands.matchAll(REGISTER)) {
      const file = name[0].toLowerCase();
      counts[file] = Math.max(counts[file], Number(single ?? last) + 1);
    }
  }
  return counts;
}

/** With `vgpr` or `sgpr`, a symbol that the assembler raises past each such register that it meets. */
const NEXT_FREE = '.amdgcn.next_free_';

class ListingReader {
  private readonly statements: Statement[] = [];
  private readonly functions = new Set<string>();
  private readonly closed = new Set<string>();
  private readonly exits = new Set<string>();
  private readonly descriptors = new Map<string, Map<string, string>>();
  private readonly metadata = new Map<string, Metadata>();
  private readonly symbols = new Symbols(
    () => this.where(),
    () => this.target,
  );
  private readonly comments = new CommentCutter();
  private readonly sources = new SourceLines();
  private readonly summaries = new Map<string, Map<string, string>>();
  private summary: Map<string, string> | undefined;
  /** The latest label that is not a local one. */
  private function = '';
  private descriptor: Map<string, string> | undefined;
  private target: string | undefined;
  private labels: { name: string; line: number }[] = [];
  /** A block that is not assembly, while it is being read. */
  private block: { name: string; line: number; lines: string[] } | undefined;
  /** Whether the section at hand holds code, last, and the same of those to return to. */
  private readonly sections = [true];
  private wasCode = true;
  /** The statements whose registers are in the assembler's counts. */
  private counted = 0;
  private line = 0;
  private isExpanded = false;

  constructor(private readonly file: string) {}

  read(text: string, line: number, isExpanded: boolean): void {
    this.line = line;
    this.isExpanded = isExpanded;
    if (this.block) {
      if (text.trimStart().startsWith(`.end_${this.block.name}`)) this.endBlock(this.block);
      else this.block.lines.push(text);
      return;
    }
    let { code, comment } = this.comments.cut(text);
    if (code === '') {
      if (comment !== '') this.readComment(text, comment);
      return;
    }
    if (DISASSEMBLY_HEADING.test(code)) return;
    for (let label = code.includes(':') && labelIn(code); label; label = labelIn(code)) {
      const name = unquoted(label[1] ?? label[2]);
      if (this.sections.at(-1)) this.labels.push({ name, line });
      if (this.functions.size === 0 ? name[0] !== '.' : this.functions.has(name)) this.function = name;
      if (name.startsWith('.Lfunc_end')) this.closeFunction(this.function, true);
      code = code.slice(label[0].length);
    }
    if (code === '') return;
    if (code.includes(NEXT_FREE)) this.countRegisters();
    const assignment = code[0] === '.' || code.includes('=') ? ASSIGNMENT.exec(code) : null;
    const space = code.search(/\s|$/);
    const [word, rest] = [code.slice(0, space).toLowerCase(), code.slice(space).trimStart()];
    if (assignment) this.symbols.define(assignment[1] ?? assignment[2], assignment[3]);
    else if (word[0] === '.') this.readDirective(word, rest, comment);
    else this.add(word, resolveOperands(rest, this.symbols), comment);
  }

  finish(): Listing {
    const { statements, target, functions, metadata, block, file } = this;
    if (block) throw new AssemblyError(`${file}:${block.line}: .${block.name} has no end; is the file cut short?`);
    if (this.comments.isInComment) throw new AssemblyError(`${file}: a comment that starts with /* has no end`);
    const [descriptors, summaries] = [this.descriptors, this.summaries].map(
      (all) => new Map(Array.from(all, ([name, fields]) => [name, this.valuesOf(fields)])),
    );
    for (const { name } of this.labels) this.exits.add(name);
    const { closed, exits, symbols } = this;
    return { statements, target, functions, closed, exits, descriptors, metadata, symbols, summaries };
  }

  private countRegisters(): void {
    const named = namedRegisters(this.statements.slice(this.counted));
    this.counted = this.statements.length;
    for (const file of 'vs') {
      const name = `${NEXT_FREE}${file}gpr`;
      this.symbols.define(name, String(Math.max(this.symbols.valueOf(name) ?? 0, named[file])));
    }
  }

  /** llc's figures may name symbols that only the end of the file defines. */
  private valuesOf(fields: ReadonlyMap<string, string>): Map<string, number> {
    const values = Array.from(fields, ([field, expression]) => [field, this.symbols.valueOf(expression)] as const);
    return new Map(values.filter((pair): pair is [string, number] => pair[1] !== undefined));
  }

  private readComment(text: string, comment: string): void {
    if (PREPROCESSOR.test(text)) {
      throw new AssemblyError(
        `${this.where()}: this line is for the C preprocessor; run that first`,
        'needs-assembler',
      );
    }
    if (comment.startsWith(' at ')) this.sources.readPlace(comment.slice(' at '.length));
    if (SUMMARY_START.test(comment)) {
      this.summary = new Map();
      this.summaries.set(this.function, this.summary);
    }
    const figure = this.summary && SUMMARY_FIGURE.exec(comment);
    if (figure) this.summary?.set(figure[1], figure[2]);
  }

  /** The labels at hand belong to the function that ends, and not to the next. A size may also come before the code. */
  private closeFunction(name: string, isSure: boolean): void {
    this.closed.add(name);
    if (!isSure && (name !== this.function || this.labels.some((label) => label.name === name))) return;
    for (const label of this.labels) this.exits.add(label.name);
    this.labels = [];
  }

  private where(): string {
    return `${this.file}:${this.line}`;
  }

  private add(mnemonic: string, operands: string, comment: string): void {
    const address = /^\s*([0-9A-F]{8,16}):/i.exec(comment)?.[1];
    const labels = this.labels.length > 0 ? this.labels : NO_LABELS;
    if (labels.length > 0) this.labels = [];
    this.summary = undefined;
    this.statements.push({
      line: this.line,
      mnemonic,
      operands,
      comment,
      labels,
      address: address ? Number.parseInt(address, 16) : undefined,
      source: this.sources.current,
      isExpanded: this.isExpanded,
    });
  }

  private readDirective(name: string, rest: string, comment: string): void {
    if (name === '.loc') this.sources.readLoc(rest, comment);
    else if (DATA.test(name)) {
      const isPadding = name === '.fill' && PADDING.has(Number(rest.split(',')[2]));
      if (this.sections.at(-1) && !isPadding) this.add(name, rest, comment);
    } else if (name === '.amdhsa_kernel' || name === '.amdgpu_hsa_kernel') {
      this.descriptor = new Map();
      this.descriptors.set(unquoted(rest), this.descriptor);
      this.functions.add(unquoted(rest));
    } else if (name.startsWith('.amdhsa_')) {
      this.descriptor?.set(name.slice('.amdhsa_'.length), String(this.symbols.valueOf(rest) ?? rest));
    } else if (name === '.type') {
      const declared = FUNCTION_TYPE.exec(rest);
      if (declared) this.functions.add(unquoted(declared[1]));
      this.sources.current = undefined;
    } else if (name === '.size') this.closeFunction(unquoted(rest.replace(/\s*,[^,]*$/, '')), false);
    else if (name === '.file') this.sources.readFile(rest);
    else if (name === '.amdgcn_target' || name === '.amd_amdgpu_isa') this.target ??= TARGET.exec(rest)?.[0];
    else if (FOREIGN_BLOCK.test(name)) this.block = { name: name.slice(1), line: this.line, lines: [] };
    else if (NOT_EXPANDED.test(name)) {
      throw new AssemblyError(
        `${this.where()}: ${name} is not expanded here; run the file through llvm-mc first`,
        'needs-assembler',
      );
    } else this.readSection(name, rest);
  }

  private readSection(name: string, rest: string): void {
    const { sections } = this;
    const isNamed = name === '.section' || name === '.pushsection';
    if (name === '.popsection' && sections.length > 1) sections.pop();
    if (!isNamed && !/^\.(text|data|rodata|bss|previous)$/.test(name)) return;
    const isCode = isNamed ? /^"?\.text|,\s*("\w*x\w*"|#execinstr)/.test(rest) : name === '.text';
    const next = name === '.previous' ? this.wasCode : isCode;
    this.wasCode = sections[sections.length - 1];
    if (name !== '.pushsection') sections.pop();
    sections.push(next);
  }

  private endBlock({ name, line, lines }: { name: string; line: number; lines: string[] }): void {
    this.block = undefined;
    if (name !== 'amdgpu_metadata') return;
    try {
      const yaml = lines.filter((text) => !/^(---|\.\.\.)$/.test(text.trim())).join('\n');
      const document = load(yaml, { json: true }) as
        | { 'amdhsa.kernels'?: Metadata[]; 'amdhsa.target'?: string }
        | undefined;
      for (const kernel of document?.['amdhsa.kernels'] ?? []) {
        const symbol = kernel['.symbol'] ?? kernel['.name'];
        if (typeof symbol === 'string')
          this.metadata.set(symbol.replace(/\.kd$| \(\.kd\)$| \[clone \.kd\]$/, ''), kernel);
      }
      this.target ??= TARGET.exec(String(document?.['amdhsa.target']))?.[0];
    } catch (error) {
      const [cause] = (error as Error).message.split('\n');
      throw new AssemblyError(`${this.file}:${line}: the metadata that starts here is not valid: ${cause}`);
    }
  }
}

export function readListing(lines: readonly (string | ExpandedLine)[], file: string): Listing {
  const reader = new ListingReader(file);
  lines.forEach((each, index) => {
    if (typeof each === 'string') reader.read(each, index + 1, false);
    else reader.read(each.text, each.line, each.isExpanded);
  });
  return reader.finish();
}

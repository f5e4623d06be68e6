// What stands around the body of a reduced function: its YAML keys, and its IR or a stub in that place.
import type { ParsedFunction } from '@ms/mir/internal';
import type { TargetOptions } from '@ms/targets';

const IR_DOCUMENT = /^---\s+\|.*\n(?:(?:[ \t].*)?\n)*/m;
/** These speak of registers and instructions by number. */
const STALE_KEY = /^(body|registers|liveins|callSites|calledGlobals|debugValueSubstitutions) *:/;
/** A key that says what llc would assume. Those of `mode`, which are true by default, lie deeper. */
const IDLE_KEY = /^(?: {2})?(?!isSSA|noVRegs|noPhis|returnsVoid)\w+: +(?:false|0|''|\[\])\n/gm;
const NAME = String.raw`(?:"[^"\n]*"|[\w.$-]+)`;
const GLOBAL = new RegExp(`"[^"\\n]*"|@(${NAME})`, 'g');
const DEFINITION = new RegExp(`^( *)define [^@\\n]*@(${NAME})\\((?:.*\\}|[^]*?^ *\\})(?= *$)`, 'gm');
const POINTER = new RegExp(` (?:from|into|on) (?:(?:%ir\\.|@)${NAME}|\`[^\`]*\`)(?: [+-] \\d+)?`, 'g');
const METADATA = /"[^"\n]*"|(?:,| (?=debug-location))(?: ?[!\w.-]+)? !(?:\d+|\w+\([^)]*\))|, basealign \d+/g;
/** The attributes that are words, and that bear on scheduling. */
const KEYWORDS = new Set(['optsize', 'minsize', 'strictfp', 'nounwind', 'vscale_range']);

/** A line of MIR that no longer names values, blocks or metadata of the IR. */
export const withoutIr = (text: string): string =>
  text
    .replace(POINTER, '')
    .replace(METADATA, (found) => (found.startsWith('"') ? found : ''))
    .replace(/(%(?:bb|stack)\.\d+)\.[\w.$-]+/g, '$1');

const quoted = (text: string): string =>
  `"${text.replace(/["\\\n]/g, (char) => `\\${char.charCodeAt(0).toString(16).padStart(2, '0')}`)}"`;

export class Surroundings {
  private readonly ir: string | undefined;
  private readonly keys: readonly string[];

  constructor(
    private readonly fn: ParsedFunction,
    private readonly target: TargetOptions,
  ) {
    const { source } = fn.operands;
    // llc crashes on a definition that has no MIR.
    this.ir = IR_DOCUMENT.exec(source)?.[0].replace(DEFINITION, (text, indent, name) =>
      this.isOwn(name) ? text : `${indent}@${name} = external global i8`,
    );
    const rest = source.split('\n').slice(fn.line - 1);
    const [document] = `${rest.join('\n').replace(/^---.*\n/, '')}\n`.split(/^(?:---|\.\.\.)/m);
    this.keys = document
      .replace(/^ *(?:#|scavengeFI:).*\n/gm, '')
      .split(/^(?=\w+ *:)/m)
      .filter((entry) => !STALE_KEY.test(entry));
  }

  /** The label and the lists of a block, as they were written. */
  headerOf(index: number, hasIr: boolean): string[] {
    const { start, headerEnd } = this.fn.blocks[index];
    const [label, ...lists] = this.fn.operands.source
      .slice(start, headerEnd)
      .trim()
      .split(/\s*\n\s*/);
    return hasIr ? [label, ...lists] : [label.replace(/^(bb\.\d+).*/, '$1:'), ...lists.map(withoutIr)];
  }

  around(body: string, hasIr: boolean, hasGraph: boolean): string {
    const dropped = [...(hasIr ? [] : ['machineMetadataNodes']), ...(hasGraph ? [] : ['jumpTable'])];
    let keys = this.keys.filter((entry) => !dropped.includes(entry.split(':')[0])).join('');
    if (!hasIr)
      keys = withoutIr(keys.replace(IDLE_KEY, '').replace(/(?<=[ {,]\s*)(name|debug-info-\w+): [^,}]+/g, "$1: ''"));
    const text = `---\n${keys}body: |\n${body}...\n`;
    return `${(hasIr && this.ir) || this.stub(text)}...\n${text}`;
  }

  private isOwn(global: string): boolean {
    return global === this.fn.name || global.toLowerCase() === quoted(this.fn.name).toLowerCase();
  }

  /** It names the target, so that the file needs no flags. */
  private stub(text: string): string {
    const { name, attributes, callingConvention } = this.fn;
    const { triple, cpu, tuneCpu, features } = this.target;
    const own = Object.entries({ 'target-cpu': cpu, 'tune-cpu': tuneCpu, 'target-features': features });
    const words = [...new Map([...attributes, ...own.filter(([, value]) => value)])].flatMap(([key, value]) => {
      if (KEYWORDS.has(key)) return value ? `${key}(${value})` : key;
      return key.includes('-') ? `${quoted(key)}${value ? `=${quoted(value)}` : ''}` : [];
    });
    const globals = new Set(Array.from(text.matchAll(GLOBAL), ([, global]) => global));
    const others = [...globals].filter((global) => global && !this.isOwn(global));
    const convention = callingConvention === 'ccc' ? '' : `${callingConvention} `;
    const lines = [
      `target triple = ${quoted(triple)}`,
      ...others.map((global) => `@${global} = external global i8`),
      `define ${convention}void @${/^[a-z_][\w.]*$/i.test(name) ? name : quoted(name)}() #0 { unreachable }`,
      `attributes #0 = { ${words.join(' ')} }`,
    ];
    return `--- |\n${lines.map((line) => `  ${line}\n`).join('')}`;
  }
}

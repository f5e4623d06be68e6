// Puts a block's new order and a kernel's new count of registers into the text. Every other line stays as it is.
import type { AssemblyFunction } from '@ms/assembly/internal';
import { File, type Span, type Subject } from '@ms/assembly/internal';
import type { Item } from './body.js';
import { operandsOf, type Pool } from './rename.js';

export const LOCATION = /^\s*\.loc\s/;
/** A label for the debugger, a comment or nothing. */
const INERT = /^\s*([\w.$]+:)?\s*((;|\/\/).*)?$/;

/** Whether each instruction of a block has a line to itself, with nothing between them that its meaning depends on. */
export function isRewritable(lines: readonly string[], { statements }: AssemblyFunction['blocks'][number]): boolean {
  const own = new Map(statements.map((statement) => [statement.line, statement]));
  if (own.size < statements.length) return false;
  for (let line = statements[0].line; line <= statements[statements.length - 1].line; line++) {
    const [text = '', statement] = [lines[line - 1], own.get(line)];
    const isPlain = statement
      ? !statement.isExpanded &&
        text.trimStart().startsWith(statement.mnemonic) &&
        !/\/\*|\*\//.test(text.replace(/\/\*.*?\*\//g, '')) &&
        !/\[\s*[va]\d/.test(statement.operands)
      : LOCATION.test(text) || INERT.test(text);
    if (!isPlain) return false;
  }
  return true;
}

/** Changes `lines` in place and keeps their number: an entry may become several lines, or undefined for none. */
export function rewriteBlock(
  lines: (string | undefined)[],
  { statements }: AssemblyFunction['blocks'][number],
  content: readonly (Item | string)[],
): void {
  const original = [...lines];
  const [first, last] = [statements[0].line - 1, statements[statements.length - 1].line - 1];
  const indent = /^\s*/.exec(original[first] ?? '')?.[0];
  // Each instruction takes its place in the source along.
  const locations = new Map<number, string | undefined>();
  let location = original.slice(0, first).findLast((line) => LOCATION.test(line ?? ''));
  let stated = location;
  for (let at = first; at <= last; at++) {
    if (LOCATION.test(original[at] ?? '')) [location, lines[at]] = [original[at], undefined];
    locations.set(at, location);
  }
  const texts = content.map((each) => {
    if (typeof each === 'string') return `${indent}${each}`;
    const [{ line, mnemonic, operands }, present] = [each.written.statement, operandsOf(each)];
    const text = present === operands ? original[line - 1] : `${indent}${mnemonic} ${present}`;
    const own = locations.get(line - 1);
    const isNew = own !== undefined && own !== stated;
    stated = own ?? stated;
    return isNew ? `${own}\n${text}` : text;
  });
  for (const [at, { line }] of statements.entries()) lines[line - 1] = texts[at];
  if (texts.length > statements.length) lines[last] = texts.slice(statements.length - 1).join('\n');
}

const alignUp = (count: number, unit: number): number => Math.ceil(count / unit) * unit;

/** AGPRs start at a multiple of this. */
const ACCUMULATOR_UNIT = 4;
const MOST_VGPRS = 256;

export function registersUsed(spans: readonly Span[]): Pool {
  const top = (file: number, next: number): number =>
    spans.reduce(
      (most, { first, count }) => (first >= file && first < next ? Math.max(most, first + count - file) : most),
      0,
    );
  return { vgprs: top(File.v, File.a), agprs: top(File.a, File.s) };
}

export const ownRegisters = ({ flow }: Subject): Pool =>
  registersUsed(flow.blocks.flat().flatMap(({ sources, results }) => [...sources, ...results]));

const totalOf = ({ vgprs, agprs }: Pool): number => (agprs > 0 ? alignUp(vgprs, ACCUMULATOR_UNIT) + agprs : vgprs);

/** The registers that a kernel can have and still keep `waves`, and still fit its largest workgroup. */
export function poolOf(subject: Subject, waves: number): Pool {
  const { subtarget, descriptor, resources } = subject.fn;
  const own = ownRegisters(subject);
  if (!descriptor?.has('accum_offset') || !descriptor.has('next_free_vgpr')) return own;
  const forWorkgroup = Math.ceil(resources.workgroupSizes[1] / (4 * subtarget.wavefrontSize));
  const kept = Math.min(subtarget.wavesWithVgprs(resources.vgprs), Math.max(waves, forWorkgroup));
  const fits = (vgprs: number): boolean => subtarget.wavesWithVgprs(totalOf({ ...own, vgprs })) >= kept;
  let { vgprs } = own;
  while (vgprs < MOST_VGPRS && fits(vgprs + 1)) vgprs++;
  return { ...own, vgprs };
}

/** The assembler's own count runs on from one kernel to the next, so more VGPRs for one could cost another its waves. */
export function sharedCountWarnings(text: string, file = '<assembly>'): string[] {
  const isShared = text.includes('.amdgcn.next_free_vgpr') && text.split(/^\s*\.amdhsa_kernel\s/m).length > 2;
  const message = 'no kernel gets more VGPRs, as .amdgcn.next_free_vgpr counts across them; give each a number';
  return isShared ? [`${file}: ${message}`] : [];
}

/** The lines of a kernel's entry in the metadata, whose keys may come in any order. */
function entryOf(lines: readonly (string | undefined)[], name: string): [from: number, to: number] {
  const symbol = lines.findIndex((line) => line?.replace(/^\s*- |\s+|['"]/g, '') === `.symbol:${name}.kd`);
  const column = lines[symbol]?.indexOf('.symbol') ?? 0;
  const isOutdented = (line = ''): boolean => /^\s*[^\s#]/.test(line.slice(0, column));
  const next = lines.findIndex((line, at) => at > symbol && isOutdented(line));
  return [lines.findLastIndex((line, at) => at <= symbol && isOutdented(line)), next < 0 ? lines.length : next];
}

/** What stands before a key, the key, the gap, and the value up to a comment. */
const COUNT = /^([\s;]*(?:- |\.set\s+)?)(\S+?)([:,]?\s+)(.+?)(?=\s*(?:[;#]|\/[/*]|$))/;

/**
 * Raises the counts of a kernel in its descriptor, its metadata, its symbols and llc's comments. A number takes the place
 * of an expression, whose symbols may have other uses.
 */
export function declareRegisters(
  lines: (string | undefined)[],
  { name, descriptor }: AssemblyFunction,
  used: Pool,
): void {
  if (!descriptor?.has('accum_offset')) return;
  const offset = alignUp(used.vgprs, ACCUMULATOR_UNIT);
  const total = totalOf(used);
  const find = (from: number, holds: (line: string) => boolean): number =>
    lines.findIndex((line, at) => at >= from && holds(line?.trim() ?? ''));
  const raise = (from: number, to: number, counts: Readonly<Record<string, number>>): void => {
    for (let at = from; from >= 0 && at < to; at++) {
      lines[at] = lines[at]?.replace(COUNT, (all, start, key, gap, value) => {
        if (!Object.hasOwn(counts, key)) return all;
        const count = descriptor.get(key.replace('.amdhsa_', '')) ?? Number(value);
        return count < counts[key] ? `${start}${key}${gap}${counts[key]}` : all;
      });
    }
  };
  const start = find(0, (line) => line.split(/\s+/, 2).join(' ') === `.amdhsa_kernel ${name}`);
  const next = find(start + 1, (line) => /^\.(amdhsa_kernel\s|amdgpu_metadata)/.test(line));
  const end = next < 0 ? lines.length : next;
  raise(start, end, {
    '.amdhsa_next_free_vgpr': total,
    '.amdhsa_accum_offset': offset,
    [`${name}.num_vgpr`]: used.vgprs,
    [`.L${name}.num_vgpr`]: used.vgprs,
  });
  // Later comments are of the functions that follow.
  const summaryEnd = find(start, (line) => line.startsWith('; Occupancy'));
  raise(start, Math.min(end, summaryEnd), {
    NumVgprs: used.vgprs,
    TotalNumVgprs: total,
    NumVGPRsForWavesPerEU: total,
    AccumOffset: offset,
  });
  raise(...entryOf(lines, name), { '.vgpr_count': total });
}

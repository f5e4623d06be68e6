import type { IrFunction } from '../ir/function.js';
import * as Char from './chars.js';
import type { Frame } from './frame.js';
import { endOfComment, InstrReader } from './instructions.js';
import { MemOperandReader } from './mem-operands.js';
import type { OperandTable } from './operand-table.js';
import { OperandReader } from './operands.js';
import { oldSyntaxReason, type VirtualRegisters } from './registers.js';
import type { Scanner } from './scanner.js';
import type { ParsedBlock, ParsedInstr } from './spans.js';

const LOWER_B = 98;

interface BlockDraft {
  readonly number: number;
  readonly line: number;
  readonly start: number;
  headerEnd: number;
  /** Block numbers; undefined without a `successors:` line. */
  listed: { readonly number: number; readonly line: number }[] | undefined;
  readonly weights: number[];
  readonly liveIns: { name: string; lanes?: bigint }[];
  readonly slots: ParsedInstr[];
}

/** Reads a function's `body`. */
export function readBody(
  scanner: Scanner,
  table: OperandTable,
  registers: VirtualRegisters,
  frame: Frame,
  ir: IrFunction,
): ParsedBlock[] {
  const operands = new OperandReader(scanner, table, registers, frame);
  const instrs = new InstrReader(scanner, operands, new MemOperandReader(scanner, frame, ir));
  const drafts: BlockDraft[] = [];
  let block: BlockDraft | undefined;

  while (scanner.pos < scanner.end) {
    if (scanner.atLineEnd()) scanner.nextLine();
    else if (scanner.char === LOWER_B && scanner.text.startsWith('bb.', scanner.pos)) {
      block = readLabel(scanner);
      drafts.push(block);
    } else if (scanner.char === Char.HASH) scanner.fail("a comment inside 'body' starts with ';', not '#'");
    else if (block === undefined) scanner.expected("a label such as 'bb.0:' before the first instruction");
    else if (block.slots.length > 0 || !readList(scanner, operands, block)) block.slots.push(instrs.read());
  }
  registers.checkNamed(scanner);

  const indexOf = indexBlocks(scanner, drafts);
  for (const { form, line } of operands.blockReferences) form.value = indexOf(form.value, line);
  return Array.from(drafts, ({ number, line, start, headerEnd, listed, weights, liveIns, slots }) => ({
    number,
    successors: listed ? Array.from(listed, (it) => indexOf(it.number, it.line)) : namedBlocks(slots),
    weights: weights.length === listed?.length ? weights : [],
    mayFallThrough: listed === undefined,
    liveIns,
    instructions: slots.slice(),
    line,
    slots,
    start,
    headerEnd,
  }));
}

function readLabel(scanner: Scanner): BlockDraft {
  const start = scanner.pos;
  scanner.acceptText('bb.');
  const number = scanner.unsigned();
  const isNamed = scanner.char === Char.DOT;
  scanner.skipSuffix();
  // llc prints an IR block's name unquoted, even with spaces or punctuation in it.
  const rest = scanner.text.slice(scanner.pos, Char.endOfLine(scanner.text, scanner.pos)).trimEnd();
  if (isNamed && rest.endsWith(':') && !/^:(?:$|[\s;])/.test(rest)) scanner.pos += rest.length - 1;
  if (scanner.peek() === Char.OPEN_PAREN) scanner.skipBrackets();
  scanner.expect(Char.COLON);
  const headerEnd = scanner.atLineEnd() ? endOfComment(scanner) : scanner.tokenEnd;
  return { number, line: scanner.line, start, headerEnd, listed: undefined, weights: [], liveIns: [], slots: [] };
}

/** Reads a `successors:` or `liveins:` line, if one starts here. */
function readList(scanner: Scanner, operands: OperandReader, block: BlockDraft): boolean {
  const isSuccessors = scanner.acceptText('successors');
  if (!isSuccessors && !scanner.acceptText('liveins')) return false;
  scanner.expect(Char.COLON);
  if (isSuccessors) block.listed ??= [];
  if (!scanner.atLineEnd()) {
    do {
      if (isSuccessors) {
        block.listed?.push({ number: operands.readBlockNumber(), line: scanner.line });
        if (scanner.peek() === Char.OPEN_PAREN) block.weights.push(readWeight(scanner));
      } else block.liveIns.push(readLiveIn(scanner));
    } while (scanner.accept(Char.COMMA));
  }
  if (!scanner.atLineEnd()) scanner.expected("',' or the end of the line");
  block.headerEnd = endOfComment(scanner);
  return true;
}

function readWeight(scanner: Scanner): number {
  const start = scanner.pos;
  scanner.skipBrackets();
  return Number(scanner.text.slice(start + 1, scanner.pos - 1)) || 0;
}

function readLiveIn(scanner: Scanner): { name: string; lanes?: bigint } {
  if (scanner.peek() === Char.PERCENT && !Char.isDigit(scanner.text.charCodeAt(scanner.pos + 1))) {
    scanner.pos++;
    scanner.fail(oldSyntaxReason(scanner.name()));
  }
  if (!scanner.accept(Char.DOLLAR)) scanner.expected('a physical register');
  const name = scanner.word(Char.REGISTER_NAME).text || scanner.expected('a register');
  if (!scanner.accept(Char.COLON)) return { name };
  scanner.peek();
  const mask = scanner.name();
  if (!/^(?:0x[0-9a-f]{1,16}|\d{1,20})$/i.test(mask)) scanner.fail(`'${mask}' is not a lane mask such as 0x3`);
  return { name, lanes: BigInt(mask) };
}

function indexBlocks(scanner: Scanner, drafts: readonly BlockDraft[]): (number: number, line: number) => number {
  const indices = new Map<number, number>();
  for (const [index, { number, line }] of drafts.entries()) {
    if (indices.has(number)) scanner.fail(`bb.${number} is defined twice: give each block its own number`, line);
    indices.set(number, index);
  }
  return (number, line) => indices.get(number) ?? scanner.fail(`%bb.${number} is not a block of this function`, line);
}

function namedBlocks(instrs: readonly ParsedInstr[]): number[] {
  const blocks = new Set<number>();
  for (const { opcode, table, firstSlot, endSlot } of instrs) {
    if (opcode === 'PHI' || opcode === 'G_PHI') continue;
    for (const { kind, value } of table.forms.slice(firstSlot, endSlot)) if (kind === 'block') blocks.add(value);
  }
  return [...blocks];
}

import { MirError } from './error.js';
import { IrFunction } from './ir/function.js';
import { IrModule } from './ir/module.js';
import type { MirModule } from './model.js';
import { readBody } from './text/body.js';
import { DocumentSplitter, type FunctionDocument } from './text/documents.js';
import { Frame } from './text/frame.js';
import { OperandTable } from './text/operand-table.js';
import { MAKE_MIR, refuseOtherFormats } from './text/other-formats.js';
import { readProperties } from './text/properties.js';
import { Scanner } from './text/scanner.js';
import type { ParsedFunction, ParsedModule } from './text/spans.js';
import { WordTable } from './text/words.js';

/** The most characters that {@link parseMir} accepts: about half a million instructions with their IR. */
export const MAX_MIR_LENGTH = 256 * 2 ** 20;

/** Short instructions would fill the memory long before their text reached the other limit. */
const MAX_LINES = 2_000_000;

/** A little under what llc's output has, so that a table of operands seldom grows. */
const CHARS_PER_OPERAND = 14;

function refuseTooLarge(text: string, file: string): void {
  const refuse = (limit: string): never => {
    throw new MirError(`the file is over the limit of ${limit}: split it by function`, { file });
  };
  if (text.length > MAX_MIR_LENGTH) refuse(`${MAX_MIR_LENGTH / 2 ** 20} MiB`);
  if (text.length <= MAX_LINES) return;
  let lines = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) {
    if (++lines > MAX_LINES) refuse(`${MAX_LINES} lines`);
  }
}

/** What the functions of one file share. */
interface FileContext {
  readonly source: string;
  readonly file: string;
  readonly module: IrModule;
  readonly words: WordTable;
  /** Found when first asked for, which few functions do. */
  syncScopes: readonly string[] | undefined;
}

/**
 * Reads a MIR file. `file` names it in messages.
 * @throws {MirError} for anything that is not MIR, with the line and the cause.
 */
export function parseMir(text: string, { file = '<input>' }: { readonly file?: string } = {}): MirModule {
  refuseTooLarge(text, file);
  refuseOtherFormats(text, file);
  const source = text.endsWith('\n') ? text : `${text}\n`;
  const words = WordTable.shared();
  const documents = new DocumentSplitter(source, file, words).split();
  if (documents.functions.length === 0) {
    const reason = documents.ir
      ? `the file holds IR but no machine function: ${MAKE_MIR}`
      : 'the file is empty: expected MIR, as `llc -stop-before=machine-scheduler` writes it';
    throw new MirError(reason, { file, line: 1 });
  }
  const ir = new IrModule(documents.ir ? source.slice(documents.ir.start, documents.ir.end) : '');
  const shared: FileContext = { source, file, module: ir, words, syncScopes: undefined };
  const names = new Set<string>();
  const functions = documents.functions.map((document) => {
    const fn = readFunction(document, shared);
    if (names.has(fn.name)) throw new MirError(`the function '${fn.name}' is defined twice: rename one`, fn);
    names.add(fn.name);
    return fn;
  });
  const module: ParsedModule = { functions, source, end: documents.end ?? text.length };
  return module;
}

function readFunction(document: FunctionDocument, context: FileContext): ParsedFunction {
  const { source, file, module, words } = context;
  const properties = readProperties(document, file);
  const { registers } = document;
  const frame = new Frame(properties);
  const ir = new IrFunction(module, properties.name, properties.machineMetadataNodes);
  const { start, end, line } = document.body ?? { start: 0, end: 0, line: 0 };
  const operands = new OperandTable(source, Math.ceil((end - start) / CHARS_PER_OPERAND));
  const blocks = readBody(new Scanner(source, start, end, line, file, words), operands, registers, frame, ir);
  const written = (properties.machineFunctionInfo as { occupancy?: unknown } | null | undefined)?.occupancy;
  const occupancy = typeof written === 'number' ? written : undefined;
  return {
    name: ir.name,
    file,
    line: document.line,
    blocks,
    get virtualRegisters() {
      return registers.list;
    },
    properties,
    attributes: ir.attributes,
    callingConvention: ir.callingConvention,
    writtenBy: releaseOf(properties, operands),
    triple: module.triple,
    get syncScopes() {
      context.syncScopes ??= syncScopesOf(source);
      return context.syncScopes;
    },
    occupancy,
    frameObject: (index) => frame.object(index),
    operands,
    registers,
    ir,
    writtenOccupancy: occupancy,
    occupancySpan: occupancy === undefined ? undefined : document.occupancy,
  };
}

/** MIR does not name its release. But llc prints every key of `frameInfo`, and 23 has one more. */
function releaseOf({ frameInfo }: Record<string, unknown>, { hasAsmWords }: OperandTable): 22 | 23 | undefined {
  const keys = Object.keys(frameInfo ?? {});
  if (hasAsmWords || keys.includes('framePointerPolicy')) return 23;
  return keys.includes('isFrameAddressTaken') && keys.includes('stackProtector') ? 22 : undefined;
}

function syncScopesOf(source: string): string[] {
  const named = Array.from(source.matchAll(/syncscope\("([^"\n]*)"/g), (match) => match[1]);
  return [...new Set(['singlethread', '', ...named])];
}

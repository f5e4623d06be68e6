import { CORE_SCHEMA, load, type YAMLException } from 'js-yaml';
import { MirError, type Place } from './error.js';
import { IrFunction } from './ir/function.js';
import { IrModule } from './ir/module.js';
import type { MirModule } from './model.js';
import { readBody } from './text/body.js';
import { DocumentSplitter, type FunctionDocument } from './text/documents.js';
import { entriesOf, Frame } from './text/frame.js';
import { oldSyntaxReason, type VirtualRegisters } from './text/registers.js';
import { Scanner } from './text/scanner.js';
import type { ParsedFunction, ParsedModule } from './text/spans.js';
import { WordTable } from './text/words.js';

/** The most characters that {@link parseMir} accepts: about a million instructions with their IR. */
export const MAX_MIR_LENGTH = 256 * 2 ** 20;

const MAKE_MIR = 'make MIR from it with `llc -stop-before=machine-scheduler`';
const IR_LINE = /^(?:define |declare |source_filename *=|target (?:triple|datalayout) *=|; ModuleID)/m;

type Properties = Record<string, unknown>;

/** What the functions of one file share. */
interface FileContext {
  readonly source: string;
  readonly file: string;
  readonly module: IrModule;
  readonly words: WordTable;
  readonly syncScopes: readonly string[];
}

/**
 * Reads a MIR file. `file` names it in messages.
 * @throws {MirError} for anything that is not MIR, with the line and the cause.
 */
export function parseMir(text: string, { file = '<input>' }: { readonly file?: string } = {}): MirModule {
  refuseOtherFormats(text, file);
  const source = text.endsWith('\n') ? text : `${text}\n`;
  const documents = new DocumentSplitter(source, file).split();
  if (documents.functions.length === 0) {
    const reason = documents.ir
      ? `the file holds IR but no machine function: ${MAKE_MIR}`
      : 'the file is empty: expected MIR, as `llc -stop-before=machine-scheduler` writes it';
    throw new MirError(reason, { file, line: 1 });
  }
  const ir = new IrModule(documents.ir ? source.slice(documents.ir.start, documents.ir.end) : '');
  const shared = { source, file, module: ir, words: new WordTable(), syncScopes: syncScopesOf(source) };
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

function refuseOtherFormats(text: string, file: string): void {
  const fail = (reason: string, line = 1): never => {
    throw new MirError(reason, { file, line });
  };
  if (text.length > MAX_MIR_LENGTH) fail(`the file is over ${MAX_MIR_LENGTH / 2 ** 20} MiB: split it by function`);
  const head = text.slice(0, 4096).replace('\ufeff', '');
  if (head.includes('\0')) {
    fail(
      head.startsWith('BC')
        ? `this is LLVM bitcode, not MIR: ${MAKE_MIR}`
        : 'this is not UTF-8 text: save MIR as UTF-8',
    );
  }
  if (head.includes('\r') && !head.includes('\n')) fail('lines end in a bare carriage return: save with LF or CRLF');
  if (/^(?:---|name *:)/m.test(text) || /^\ufeff(?:---|name *:)/.test(text)) return;
  const irLine = text.replace('\ufeff', '').search(IR_LINE);
  if (irLine >= 0) fail(`this is LLVM IR, not MIR: ${MAKE_MIR}`, text.slice(0, irLine).split('\n').length);
  if (head.includes('# Machine code for function')) {
    fail('this is a debug dump, not MIR: use `llc -stop-before=machine-scheduler` in place of -print-before');
  }
}

function readFunction(document: FunctionDocument, context: FileContext): ParsedFunction {
  const { source, file, module, words, syncScopes } = context;
  const place = { file, line: document.line };
  const { name, registers: listed, body, ...rest } = readYaml(document, file);
  if (name === undefined || typeof name === 'object')
    throw new MirError("this function has no name: add 'name: NAME'", place);
  if (!document.body && body) {
    throw new MirError("'body' must be a block of text: write 'body: |' and indent the blocks below it", place);
  }
  const properties: Properties = { name: String(name), ...rest };
  const { registers } = document;
  declareRegisters(registers, listed, properties.liveins, place);

  const frame = new Frame(properties);
  const ir = new IrFunction(module, String(name), properties.machineMetadataNodes);
  const { start, end, line } = document.body ?? { start: 0, end: 0, line: 0 };
  const blocks = readBody(new Scanner(source, start, end, line, file, words), registers, frame, ir);
  const written = (properties.machineFunctionInfo as Properties | null | undefined)?.occupancy;
  const occupancy = typeof written === 'number' ? written : undefined;
  return {
    name: ir.name,
    ...place,
    blocks,
    virtualRegisters: registers.list,
    properties,
    attributes: ir.attributes,
    callingConvention: ir.callingConvention,
    triple: module.triple,
    syncScopes,
    occupancy,
    frameObject: (index) => frame.object(index),
    ir,
    writtenOccupancy: occupancy,
    occupancySpan: occupancy === undefined ? undefined : document.occupancy,
  };
}

function syncScopesOf(source: string): string[] {
  const named = Array.from(source.matchAll(/syncscope\("([^"\n]*)"/g), (match) => match[1]);
  return [...new Set(['singlethread', '', ...named])];
}

function readYaml(document: FunctionDocument, file: string): Properties {
  let parsed: unknown;
  try {
    parsed = load(document.yaml, { schema: CORE_SCHEMA });
  } catch (error) {
    const { reason = 'it is nested too deeply', mark } = error as Partial<YAMLException>;
    throw new MirError(`not valid YAML: ${reason}`, { file, line: document.line + (mark?.line ?? 0) });
  }
  if (typeof parsed === 'object' && parsed !== null && !Array.isArray(parsed)) return parsed as Properties;
  throw new MirError("expected a machine function, with keys such as 'name:' and 'body:'", {
    file,
    line: document.line,
  });
}

function declareRegisters(
  registers: VirtualRegisters,
  listed: unknown,
  liveIns: unknown,
  place: Place & { line: number },
): void {
  for (const { id, class: regClass, 'preferred-register': preferred } of entriesOf(listed)) {
    if (!Number.isInteger(id) || typeof regClass !== 'string') {
      throw new MirError("each entry of 'registers' needs an 'id' and a 'class'", place);
    }
    if (!registers.declare(id as number, regClass)) throw new MirError(`%${id} is listed twice in 'registers'`, place);
    registers.mention(preferred, place.line);
  }
  for (const { reg, 'virtual-reg': virtual } of entriesOf(liveIns)) {
    if (typeof reg === 'string' && reg.startsWith('%')) throw new MirError(oldSyntaxReason(reg.slice(1)), place);
    registers.mention(virtual, place.line);
  }
}

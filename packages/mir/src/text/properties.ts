import { CORE_SCHEMA, load, type YAMLException } from 'js-yaml';
import { MirError } from '../error.js';
import type { FunctionDocument } from './documents.js';
import { entriesOf } from './frame.js';
import { oldSyntaxReason } from './registers.js';

type Mapping = Record<string, unknown>;

/** Reads a function's YAML, and adds the virtual registers that it names to the document's. */
export function readProperties(document: FunctionDocument, file: string): Mapping & { name: string } {
  const { yaml, registers } = document;
  /** Reports at the first line that holds `needle`. */
  const fail = (reason: string, needle = ''): never => {
    const line = document.line + yaml.slice(0, Math.max(yaml.indexOf(needle), 0)).split('\n').length - 1;
    throw new MirError(reason, { file, line });
  };

  const parsed = loadYaml(document, file);
  if (typeof parsed !== 'object' || parsed === null || Array.isArray(parsed)) {
    fail("expected a machine function, with keys such as 'name:' and 'body:'");
  }
  const { name, registers: listed, body, ...rest } = parsed as Mapping;
  if (name === undefined || typeof name === 'object') fail("this function has no name: add 'name: NAME'");
  if (body && !document.body)
    fail("'body' must be a block of text: write 'body: |' and indent the blocks below it", 'body');

  for (const { id, class: regClass, 'preferred-register': preferred } of entriesOf(listed)) {
    if (!Number.isInteger(id) || (id as number) < 0 || typeof regClass !== 'string') {
      fail("each entry of 'registers' needs an 'id', 0 or more, and a 'class'", 'registers:');
    }
    if (!registers.declare(id as number, regClass as string)) fail(`%${id} is listed twice: remove one`, `id: ${id}`);
    registers.mention(preferred, document.line);
  }
  for (const { reg, 'virtual-reg': virtual } of entriesOf(rest.liveins)) {
    if (typeof reg === 'string' && reg.startsWith('%')) fail(oldSyntaxReason(reg.slice(1)), reg);
    registers.mention(virtual, document.line);
  }
  return { name: String(name), ...rest };
}

function loadYaml({ yaml, line }: FunctionDocument, file: string): unknown {
  try {
    return load(yaml, { schema: CORE_SCHEMA });
  } catch (error) {
    const { reason, mark } = error as YAMLException;
    if (reason === undefined) throw error;
    throw new MirError(`not valid YAML: ${reason}`, { file, line: line + (mark?.line ?? 0) });
  }
}

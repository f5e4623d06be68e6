import type { MachineFunction, MachineInstr } from './model.js';
import { unescapeString } from './text/chars.js';
import type { ParsedFunction, ParsedInstr } from './text/spans.js';

/** A place in the program that was compiled. */
export interface SourceLocation {
  /** As the compiler was given it; empty if the debug information names none. */
  readonly file: string;
  /** From 1. */
  readonly line: number;
  /** From 1; 0 when unknown. */
  readonly column: number;
}

const MAX_SCOPE_DEPTH = 1000;

/** The source line that an instruction of `fn` came from, if it was compiled with `-g` and has one. */
export function sourceLocation(fn: MachineFunction, instr: MachineInstr): SourceLocation | undefined {
  const { metadata } = (fn as ParsedFunction).ir;
  let node = metadata.get((instr as ParsedInstr).debugLocation);
  const line = Number(node.field('line'));
  const column = Number(node.field('column') ?? 0);
  if (!(line > 0)) return undefined;
  for (let depth = 0; depth < MAX_SCOPE_DEPTH && node.text !== ''; depth++) {
    const file = node.field('filename');
    if (file !== undefined) return { file: unescapeString(file.slice(1, -1)), line, column };
    node = metadata.get(node.field('file') ?? node.field('scope') ?? '');
  }
  return { file: '', line, column };
}

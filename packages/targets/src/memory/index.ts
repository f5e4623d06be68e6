import type { Code, Instr } from '../code.js';

export function memoryObjects(
  _code: Code,
  _instr: Instr,
): readonly { object: object; mayAlias: boolean }[] | undefined {
  return undefined;
}

export function mayAlias(_code: Code, a: Instr, b: Instr): boolean {
  return a.isCall || b.isCall || ((a.mayStore || b.mayStore) && (a.mayLoad || a.mayStore) && (b.mayLoad || b.mayStore));
}

export function sameUnderlyingObject(_a: Instr, _b: Instr): boolean {
  return false;
}

export function explainAlias(code: Code, a: Instr, b: Instr): string | undefined {
  return mayAlias(code, a, b) ? 'nothing shows that they access different memory' : undefined;
}

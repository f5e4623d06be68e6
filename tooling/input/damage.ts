// Damages MIR as a slip in an editor would, but mostly so that it still parses and reaches the scheduler.

/** A seeded whole number below `bound`. */
export type Draw = (bound: number) => number;

const ODD_OPERANDS = [
  '0',
  '-1',
  '9'.repeat(25),
  '$noreg',
  'undef %0',
  '%bb.0',
  '&name',
  '%stack.0',
  'float 1.0',
  'implicit-def %1',
];
const ODD_OPCODES = [
  'COPY',
  'IMPLICIT_DEF',
  'KILL',
  'BUNDLE',
  'DBG_VALUE',
  'REG_SEQUENCE',
  'INSERT_SUBREG',
  'SUBREG_TO_REG',
  'INLINEASM',
  'SCHED_BARRIER',
  'SCHED_GROUP_BARRIER',
  'IGLP_OPT',
  'ATOMIC_FENCE',
  'EXP',
];
const ODD_NUMBERS = ['0', '-1', '1', '3', '65536', '4294967296', '1e99', 'x', '[]', '{}', 'true', ''];
const FLAGS = ['undef ', 'dead ', 'killed ', 'implicit ', 'implicit-def ', 'def ', 'early-clobber ', 'internal '];

const INSTRUCTION = /^( {4,})(?:(.*?) = )?((?:[a-z-]+ )*[A-Z]\w*) ?(.*?)( ::.*| \{)?$/;

/** Makes `count` edits, each to one line. */
export function damage(text: string, draw: Draw, count: number): string {
  const oneOf = <T>(items: readonly T[]): T => items[draw(items.length)];
  const lines = text.split('\n');
  const linesLike = (pattern: RegExp): number[] => lines.flatMap((line, at) => (pattern.test(line) ? [at] : []));
  const instructions = linesLike(INSTRUCTION);
  const settings = linesLike(/^ *(?:- \{ )?\w+: +[^ |]|^attributes|^ {2}bb\./);
  const partsAt = (at: number) => {
    const [, indent = '    ', defs, opcode = 'KILL', uses, tail = ''] = INSTRUCTION.exec(lines[at]) ?? [];
    return { indent, defs: defs?.split(', ') ?? [], opcode, uses: uses ? uses.split(', ') : [], tail };
  };

  function editInstruction(at: number): string {
    const own = partsAt(at);
    const other = partsAt(oneOf(instructions));
    const { uses } = own;
    const index = draw(uses.length + 1);
    oneOf([
      () => uses.splice(index),
      () => uses.splice(0),
      () => uses.splice(index, 1),
      () => uses.reverse(),
      () => uses.splice(index, draw(2), oneOf([...other.defs, ...other.uses, '0'])),
      () => uses.splice(index, draw(2), oneOf(ODD_OPERANDS)),
      () => uses.splice(index, 1, `${oneOf(FLAGS)}${uses[index] ?? '%0'}`),
      () => Object.assign(own, { defs: [] }),
      () => Object.assign(own, { defs: [], uses: [] }),
      () => Object.assign(own, { defs: other.defs }),
      () => Object.assign(own, { defs: [...own.defs, ...other.defs] }),
      () => Object.assign(own, { opcode: other.opcode }),
      () => Object.assign(own, { opcode: oneOf(ODD_OPCODES) }),
      () => Object.assign(own, { tail: other.tail }),
    ])();
    return `${own.indent}${own.defs.length > 0 ? `${own.defs.join(', ')} = ` : ''}${own.opcode} ${own.uses.join(', ')}${own.tail}`;
  }

  function editSetting(at: number): string {
    const values = [...lines[at].matchAll(/\b(?:\d+|true|false)\b/g)];
    if (values.length === 0) return '';
    const { 0: value, index } = oneOf(values);
    return lines[at].slice(0, index) + oneOf(ODD_NUMBERS) + lines[at].slice(index + value.length);
  }

  for (let edit = 0; edit < count; edit++) {
    const kind = draw(10);
    const at = oneOf(kind === 0 ? settings : instructions);
    if (kind === 0) lines[at] = editSetting(at);
    else if (kind === 1) lines[at] = '';
    else if (kind === 2) lines[at] = lines[oneOf(instructions)];
    else lines[at] = editInstruction(at);
  }
  return lines.join('\n');
}

// Writes a list of instructions as the MIR that the scheduler reads.
import type { Target } from '@ms/targets';
import { type BlockInstruction, type BlockValues, instructionProblem, type MemoryEffect } from './block-input.js';

const isValue = (operand: string | number): operand is string =>
  typeof operand === 'string' && !operand.startsWith('$');

/** Numbers names as they are met, so that none of the user's text reaches the MIR. */
function numbering(): { readonly names: string[]; of(name: string): number } {
  const numbers = new Map<string, number>();
  const names: string[] = [];
  return {
    names,
    of(name) {
      if (!numbers.has(name)) numbers.set(name, names.push(name) - 1);
      return numbers.get(name) as number;
    },
  };
}

/** The instructions are the second block. The others define and read what crosses it, each in one instruction, which is never picked. */
export function blockText(
  target: Target,
  instructions: readonly BlockInstruction[],
  { liveOut, classes = {} }: BlockValues,
): string {
  const [values, objects] = [numbering(), numbering()];
  const [entering, unread] = [new Set<string>(), new Set<string>()];
  const [first] = target.registers.regClasses();
  const classOf = (name: string): string => (Object.hasOwn(classes, name) ? classes[name] : first.name);
  const operand = (it: string | number): string => (isValue(it) ? `%${values.of(it)}:${classOf(it)}` : `${it}`);
  const access = (kind: string, { object, offset, bytes, isVolatile }: MemoryEffect): string => {
    const size = offset === undefined || bytes === undefined ? 'unknown-size' : `(s${8 * bytes})`;
    const place = object === undefined ? '' : ` ${kind === 'load' ? 'from' : 'into'} %ir.o${objects.of(object)}`;
    const shift = place && offset ? ` ${offset < 0 ? '-' : '+'} ${Math.abs(offset)}` : '';
    return `(${isVolatile ? 'volatile ' : ''}${kind} ${size}${place}${shift})`;
  };
  const defined = new Set<string>();
  const lines = instructions.map((instruction, index) => {
    const { opcode, defs = [], uses = [], reads, writes } = instruction;
    const problem = instructionProblem(target, instruction);
    if (problem) throw new RangeError(`instruction ${index} (${opcode}): ${problem}`);
    for (const name of uses.filter(isValue)) {
      if (!defined.has(name)) entering.add(name);
      unread.delete(name);
    }
    for (const name of defs.filter(isValue)) for (const set of [defined, unread]) set.add(name);
    const accesses = [reads && access('load', reads), writes && access('store', writes)].filter(Boolean).join(', ');
    return `${defs.map(operand).join(', ')}${defs.length > 0 ? ' = ' : ''}${opcode} ${uses.map(operand).join(', ')}${accesses && ` :: ${accesses}`}`;
  });
  for (const name of [...(liveOut ?? []), ...Object.keys(classes)]) {
    if (!defined.has(name) && !entering.has(name)) throw new RangeError(`no instruction names the value '${name}'`);
    if (!target.registers.regClass(classOf(name)))
      throw new RangeError(`there is no register class '${classOf(name)}'`);
  }
  const naming = (flag: string, names: Iterable<string>): string =>
    `KILL ${[...names].map((name) => `${flag} ${operand(name)}`).join(', ')}`;
  const blocks = [
    [naming('implicit-def', entering)],
    ['successors: %bb.2', ...lines],
    [naming('implicit', liveOut ?? unread)],
  ];
  return [
    '--- |',
    `  define void @block(${objects.names.map((_, at) => `ptr noalias %o${at}`).join(', ')}) { ret void }`,
    '...\n---\nname: block\nbody: |',
    ...blocks.flatMap((block, at) => [`  bb.${at}:`, ...block.map((line) => `    ${line}`)]),
    '',
  ].join('\n');
}

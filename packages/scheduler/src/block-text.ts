// Writes a list of instructions as the MIR that the scheduler reads.
import type { Target } from '@ms/targets';

/** What an instruction reads or writes in memory. */
export interface MemoryEffect {
  /** Accesses to objects of different names never overlap. Without a name, it may overlap any. */
  readonly object?: string;
  /** With both, two accesses to one object overlap only if their bytes do. */
  readonly offset?: number;
  readonly bytes?: number;
  /** It keeps its order with every other access. */
  readonly isVolatile?: boolean;
}

/** One instruction of a block. A name is a value's, or with a leading `$` a register's. A number is an immediate. */
export interface BlockInstruction {
  readonly opcode: string;
  readonly defs?: readonly string[];
  readonly uses?: readonly (string | number)[];
  /** Without these, an opcode that loads or stores keeps its order with every other access. */
  readonly reads?: MemoryEffect;
  readonly writes?: MemoryEffect;
}

/** What a block's instructions do not say of their values. */
export interface BlockValues {
  /** The values that are read after the block. By default, those whose last definition nothing in it reads. */
  readonly liveOut?: readonly string[];
  /** The register class of each value, where that is not the processor's first. */
  readonly classes?: Readonly<Record<string, string>>;
}

const isValue = (operand: string | number): operand is string =>
  typeof operand === 'string' && !operand.startsWith('$');

function checkInstruction(
  target: Target,
  { opcode, defs = [], uses = [], reads, writes }: BlockInstruction,
): string | undefined {
  const desc = target.instructions.get(opcode);
  if (desc === undefined) return `${target.cpu} has no such opcode`;
  const useCount = desc.operands.length - desc.numDefs;
  if (!desc.isVariadic && (defs.length !== desc.numDefs || uses.length !== useCount)) {
    return `it takes ${desc.numDefs} defs and ${useCount} uses, not ${defs.length} and ${uses.length}`;
  }
  const odd = [...defs, ...uses].find((it) =>
    typeof it === 'number' ? !Number.isSafeInteger(it) : it.startsWith('$') && !target.registers.lookup(it.slice(1)),
  );
  if (odd !== undefined) return `${odd} is neither a whole number nor a register`;
  if (reads && !desc.mayLoad) return 'it has `reads`, but its opcode lacks `mayLoad`';
  if (writes && !desc.mayStore) return 'it has `writes`, but its opcode lacks `mayStore`';
  const isPartial = (reads || writes) && ((desc.mayLoad && !reads) || (desc.mayStore && !writes));
  return isPartial ? 'its opcode loads and stores, so give both `reads` and `writes`' : undefined;
}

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

/** The instructions are the second block, one on each line from `firstLine`. The others define and read what crosses it. */
export function blockText(
  target: Target,
  instructions: readonly BlockInstruction[],
  { liveOut, classes = {} }: BlockValues,
): { text: string; firstLine: number } {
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
    const problem = checkInstruction(target, instruction);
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
  const indented = (block: readonly string[]): string[] => block.map((line) => `    ${line}`);
  const head = [
    '--- |',
    `  define void @block(${objects.names.map((_, at) => `ptr noalias %o${at}`).join(', ')}) { ret void }`,
    '...\n---\nname: block\nbody: |\n  bb.0:',
    ...indented([...entering].map((name) => `${operand(name)} = IMPLICIT_DEF`)),
    '  bb.1:\n    successors: %bb.2',
  ].join('\n');
  const tail = ['  bb.2:', ...indented([...(liveOut ?? unread)].map((name) => `KILL ${operand(name)}`)), ''];
  return { text: [head, ...indented(lines), ...tail].join('\n'), firstLine: head.split('\n').length + 1 };
}

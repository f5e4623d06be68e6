// A block as programs give it. JavaScript has no types to catch a slip, and one could free a dependence, so each is refused.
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

const EFFECT_FIELDS: Readonly<Record<string, (value: unknown) => boolean>> = {
  object: (value) => typeof value === 'string',
  offset: Number.isSafeInteger,
  bytes: (value) => Number.isSafeInteger(value) && (value as number) > 0,
  isVolatile: (value) => typeof value === 'boolean',
};

/** An instruction may carry fields of its owner's, but these are surely meant for us. */
const NEAR_MISSES = ['def', 'use', 'read', 'write', 'volatile', ...Object.keys(EFFECT_FIELDS)];

function effectProblem(effect: unknown): string | undefined {
  if (effect === undefined) return undefined;
  if (typeof effect !== 'object' || effect === null) return '`reads` and `writes` are objects, such as { object: "x" }';
  const [key, value] =
    Object.entries(effect).find(([key, value]) => value !== undefined && !EFFECT_FIELDS[key]?.(value)) ?? [];
  if (key === undefined) return undefined;
  return key in EFFECT_FIELDS
    ? `${key} cannot be ${String(value)}`
    : `an access has no '${key}'; it has ${Object.keys(EFFECT_FIELDS).join(', ')}`;
}

function operandProblem({ registers }: Target, operand: unknown, isDef: boolean): string | undefined {
  if (typeof operand !== 'string') {
    return !isDef && Number.isSafeInteger(operand)
      ? undefined
      : `${String(operand)} is not a name${isDef ? '' : ' or a whole number'}`;
  }
  if (operand.startsWith('$'))
    return registers.lookup(operand.slice(1)) ? undefined : `there is no register ${operand}`;
  return registers.lookup(operand) ? `write $${operand} for the register, or give the value another name` : undefined;
}

export function instructionProblem(target: Target, instruction: BlockInstruction): string | undefined {
  const { opcode, defs = [], uses = [], reads, writes } = instruction;
  const desc = target.instructions.get(opcode);
  if (desc === undefined) return `${target.cpu} has no such opcode`;
  const useCount = desc.operands.length - desc.numDefs;
  const slip = NEAR_MISSES.find((key) => key in instruction);
  return [
    slip && `it has '${slip}', but we read only opcode, defs, uses, reads and writes`,
    !desc.isVariadic &&
      (defs.length !== desc.numDefs || uses.length !== useCount) &&
      `it takes ${desc.numDefs} defs and ${useCount} uses, not ${defs.length} and ${uses.length}`,
    ...[...defs, ...uses].map((operand, at) => operandProblem(target, operand, at < defs.length)),
    ...[reads, writes].map(effectProblem),
    reads && !desc.mayLoad && 'it has `reads`, but its opcode lacks `mayLoad`',
    writes && !desc.mayStore && 'it has `writes`, but its opcode lacks `mayStore`',
    desc.mayLoad &&
      desc.mayStore &&
      !reads !== !writes &&
      'its opcode loads and stores, so give both `reads` and `writes`',
  ].find((problem) => typeof problem === 'string');
}

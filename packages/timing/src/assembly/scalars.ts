// Runs the instructions whose operands are known to be the same in all lanes. Any other makes its results unknown.
import { type Instruction, Special } from '@ms/assembly/internal';

/** By register: its 32 bits, as a signed number. EXEC is taken to have every lane on. */
export type Values = Map<number, number>;

type Operation = (a: bigint, b: bigint, carry: bigint) => bigint;

const OPERATIONS: readonly (readonly [RegExp, Operation])[] = [
  [/^[sv]_movk?_/, (a) => a],
  [/^s_(addc|add_co_ci)_/, (a, b, carry) => a + b + carry],
  [/^s_(subb|sub_co_ci)_/, (a, b, carry) => a - b - carry],
  [/^[sv]_addk?(_co|_nc)?_[iu]\d+$/, (a, b) => a + b],
  [/^[sv]_sub(_co|_nc)?_[iu]\d+$/, (a, b) => a - b],
  [/^s_mulk?_i32/, (a, b) => a * b],
  [/^s_lshl_/, (a, b) => a << (b & 63n)],
  [/^s_lshr_/, (a, b) => a >> (b & 63n)],
  [/^s_and_b/, (a, b) => a & b],
  [/^s_and(n2|_not1)_b/, (a, b) => a & ~b],
  [/^s_or_b/, (a, b) => a | b],
  [/^s_xor_b/, (a, b) => a ^ b],
  [/^s_cselect_/, (a, b, carry) => (carry ? a : b)],
];
const COMPARISON = /^[sv]_cmpk?_(eq|lg|ne|gt|ge|lt|le)_([iu])(32|64)$/;

const compare = (relation: string, a: bigint, b: bigint): boolean =>
  ({ eq: a === b, lg: a !== b, ne: a !== b, gt: a > b, ge: a >= b, lt: a < b, le: a <= b })[relation] as boolean;

/** An instruction that can be run. `inputs` has a number for a constant, and the first register of any other source. */
interface Runnable {
  readonly bits: number;
  readonly inputs: readonly (bigint | number)[];
  readonly operation: Operation | undefined;
  readonly relation: string | undefined;
  readonly isSigned: boolean;
}

function runnableOf({ opcode: { name, is, results }, operands, sources }: Instruction): Runnable | undefined {
  const [, relation, sign, width = /(32|64)$/.exec(name)?.[1]] = COMPARISON.exec(name) ?? [];
  const operation = OPERATIONS.find(([pattern]) => pattern.test(name))?.[1];
  if (!width || (!relation && !operation) || is.dpp || /_sel|clamp/.test(operands)) return undefined;
  const parts = operands.split(',').map((part) => part.trim());
  const isShort = /^s_\w+k_/.test(name);
  const inputs = parts.slice(results).map((part, at) => {
    if (!/^-?(\d+|0x[\da-f]+)$/.test(part)) return sources.find((it) => it.at === at)?.first ?? Number.NaN;
    const value = part[0] === '-' ? -BigInt(part.slice(1)) : BigInt(part);
    return isShort && sign !== 'u' ? BigInt.asIntN(16, value) : value;
  });
  const tied = is.tied ? [sources[0].first] : [];
  return { bits: Number(width), inputs: [...tied, ...inputs], operation, relation, isSigned: sign === 'i' };
}

export class Interpreter {
  private readonly known = new Map<Instruction, Runnable | undefined>();

  run(instruction: Instruction, values: Values): void {
    const { opcode, results } = instruction;
    if (opcode.is.call) values.clear();
    if (results.length === 0) return;
    const outputs =
      opcode.is.salu || (opcode.is.valu && values.size > 0) ? this.outputsOf(instruction, values) : undefined;
    for (const [index, { first, count }] of results.entries()) {
      const output = outputs?.[first === Special.scc || index > 0 ? 1 : 0];
      for (let at = 0; at < count; at++) {
        if (output === undefined || first === Special.exec) values.delete(first + at);
        else values.set(first + at, Number(BigInt.asIntN(32, output >> BigInt(32 * at))));
      }
    }
  }

  /** Whether a branch is taken, where that is known. */
  isTaken({ opcode: { name } }: Instruction, values: Values): boolean | undefined {
    const [, test] = /^s_cbranch_(scc[01]|vccn?z)/.exec(name) ?? [];
    const value = test && values.get(test[0] === 's' ? Special.scc : Special.vcc);
    return typeof value === 'number' ? (value !== 0) === /1|nz/.test(test) : undefined;
  }

  /** The result, and then SCC or the carries. */
  private outputsOf(instruction: Instruction, values: Values): (bigint | undefined)[] | undefined {
    if (!this.known.has(instruction)) this.known.set(instruction, runnableOf(instruction));
    const runnable = this.known.get(instruction);
    if (runnable === undefined) return undefined;
    const { bits, operation, relation, isSigned } = runnable;
    const { is, name } = instruction.opcode;
    const inputs = runnable.inputs.map((input) => {
      if (typeof input === 'bigint') return input;
      if (input === Special.exec) return -1n;
      const [low, high = bits === 32 ? 0 : undefined] = [values.get(input), bits === 32 ? 0 : values.get(input + 1)];
      return low === undefined || high === undefined ? undefined : BigInt(low >>> 0) | (BigInt(high) << 32n);
    });
    const carry = is.readsScc ? values.get(Special.scc) : 0;
    if (carry === undefined || inputs.includes(undefined)) return undefined;
    const [a, b = 0n] = (inputs as bigint[]).map((it) => (isSigned ? BigInt.asIntN : BigInt.asUintN)(bits, it));
    const truth = (holds: boolean): bigint => (!holds ? 0n : is.valu ? -1n : 1n);
    if (relation) return [truth(compare(relation, a, b)), truth(compare(relation, a, b))];
    const exact = (operation as Operation)(a, b, BigInt(carry));
    const result = BigInt.asUintN(bits, exact);
    // The signed sums set SCC on an overflow, which no loop tests.
    const flag = /_i32$/.test(name) ? undefined : truth(/add|sub/.test(name) ? exact !== result : result !== 0n);
    return [result, flag];
  }
}

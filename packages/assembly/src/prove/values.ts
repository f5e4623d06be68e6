// Runs a block on symbols. A value is a number, the same for the same instruction on the same values.
import { type Effects, Space } from '../isa/effects.js';
import { File, isVector, type Span, Special } from '../isa/registers.js';
import type { Step } from './side.js';

/** Of each file. gfx9 has no more. */
export const REGISTERS = 256;
const VECTORS = 2 * REGISTERS;
/** A vector register has a second slot, whose value it is known to hold only in the lanes that are on. */
const ACTIVE = 3 * REGISTERS;
export const SLOTS = ACTIVE + VECTORS;

/** The value with every bit set. */
export const ONES = 0;

export const slotOf = (register: number): number =>
  Math.floor(register / File.a) * REGISTERS + Math.min(register % File.a, REGISTERS - 1);

export const EXEC_SLOT = slotOf(Special.exec);

/** One thing that an instruction depends on, and the instruction of its block that last changed that. */
export interface Input {
  /** A register, or what must keep its order with the instruction. */
  readonly from: number | 'memory' | 'fixed';
  readonly value: number;
  readonly writer: Step | undefined;
}

export interface Evaluated {
  readonly step: Step;
  readonly inputs: readonly Input[];
  readonly value: number;
}

/** Both versions of a block take their values from one of these. */
export class Values {
  private readonly known = new Map<string, number>();

  /** The numbers below `first` stand for what the registers hold at the start. */
  constructor(private readonly first: number) {}

  of(key: string): number {
    const value = this.known.get(key) ?? this.first + this.known.size;
    this.known.set(key, value);
    return value;
  }
}

/** The values of a scalar result that follow from those of the sources. They tell when all lanes are on again. */
function knownResult({ instruction }: Step, read: (span: Span, at: number) => number, at: number): number | undefined {
  const { opcode, sources, operands } = instruction;
  const named = sources.filter((source) => source.count === 2);
  if (opcode.name.endsWith('_saveexec_b64')) return read({ first: Special.exec, count: 2 }, at);
  if (opcode.name === 's_or_b64') return named.some((source) => read(source, at) === ONES) ? ONES : undefined;
  if (opcode.name !== 's_mov_b64') return undefined;
  if (/,\s*-1$/.test(operands)) return ONES;
  return named.length === 1 ? read(named[0], at) : undefined;
}

/** Changes `slots` from what they hold before the steps to what they hold after them. */
export function evaluate(steps: readonly Step[], slots: Int32Array, values: Values): Evaluated[] {
  const writers = new Map<number, Step>();
  const latest: Record<number, Input> = {
    0: { from: 'fixed', value: -1, writer: undefined },
    [Space.lds]: { from: 'memory', value: -1, writer: undefined },
    [Space.memory]: { from: 'memory', value: -1, writer: undefined },
  };
  const spacesIn = (bits: number): number[] => [Space.lds, Space.memory].filter((space) => bits & space);
  const read = ({ first }: Span, at: number): number => slots[slotOf(first + at)];

  function inputsOf({ sources, results }: Step['instruction'], effects: Effects): Input[] {
    const inputs = [latest[0], ...spacesIn(effects.loads | effects.stores).map((space) => latest[space])];
    for (const span of [...sources, ...effects.hidden, ...(effects.keepsResult ? results : [])]) {
      const offset = isVector(span) && !effects.crossesLanes ? ACTIVE : 0;
      for (let from = span.first; from < span.first + span.count; from++)
        inputs.push({ from, value: slots[slotOf(from) + offset], writer: writers.get(from) });
    }
    return inputs;
  }

  function write(step: Step, value: number): void {
    const { results } = step.instruction;
    const isWhole = slots[EXEC_SLOT] === ONES && slots[EXEC_SLOT + 1] === ONES;
    const known = results[0]?.count === 2 ? [0, 1].map((at) => knownResult(step, read, at)) : [];
    let changesLanes = false;
    results.forEach((span, index) => {
      for (let at = 0; at < span.count; at++) {
        const slot = slotOf(span.first + at);
        const own = (index === 0 ? known[at] : undefined) ?? values.of(`${value}.${index}.${at}`);
        if (isVector(span)) slots[slot + ACTIVE] = own;
        slots[slot] = isWhole || !isVector(span) ? own : values.of(`${own} over ${slots[slot]}`);
        writers.set(span.first + at, step);
        changesLanes ||= slot === EXEC_SLOT || slot === EXEC_SLOT + 1;
      }
    });
    if (changesLanes) slots.copyWithin(ACTIVE, 0, VECTORS);
  }

  return steps
    .filter(({ effects }) => effects.role !== 'padding')
    .map((step) => {
      const { instruction, effects, shape } = step;
      const inputs = inputsOf(instruction, effects);
      const value = values.of(`${shape}|${inputs.map((input) => input.value).join()}`);
      write(step, value);
      for (const space of spacesIn(effects.stores)) latest[space] = { from: 'memory', value, writer: step };
      // A branch takes effect at the end of its block, wherever it reads its condition.
      if (effects.role === 'fixed' && !instruction.opcode.is.branch) latest[0] = { from: 'fixed', value, writer: step };
      return { step, inputs, value };
    });
}

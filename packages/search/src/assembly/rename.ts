// Gives the values that live and die inside a block the vector registers that lie idle longest, so that fewer
// instructions wait for a register. One group moves at a time and only to a free place, so no step can fail.
import { File, isVector, nameOf, replaceRegisters, type Span } from '@ms/assembly/internal';
import type { Random } from '../random.js';
import type { Item } from './body.js';
import { registersIn } from './graph.js';

/** What one register holds from one place to another. */
interface Value {
  register: number;
  readonly start: number;
  end: number;
  /** Those that share an operand with it, and so move with it. */
  group: Value[];
}

/** How many registers of each file there are to use. */
export interface Pool {
  readonly vgprs: number;
  readonly agprs: number;
}

/** More idle places than this before or after a value free nothing more. */
const FAR = 96;

function join(values: readonly Value[]): void {
  const { group } = values[0];
  for (const other of values) {
    for (const member of other.group === group ? [] : other.group) {
      group.push(member);
      member.group = group;
    }
  }
}

function valuesOf(order: readonly Item[], liveAfter: ReadonlySet<number>) {
  const all: Value[] = [];
  const current = new Map<number, Value>();
  const define = (register: number, start: number): Value => {
    const value: Value = { register, start, end: start, group: [] };
    value.group.push(value);
    all.push(value);
    current.set(register, value);
    return value;
  };
  const held = (register: number): Value => current.get(register) ?? define(register, -Infinity);
  const uses = order.map(({ reads, effects, instruction }, place) => {
    const [read, written] = [new Map<number, Value>(), new Map<number, Value>()];
    for (const span of reads.filter(isVector)) {
      const values = registersIn([span]).map(held);
      for (const value of values) read.set(value.register, Object.assign(value, { end: place }));
      join(values);
    }
    for (const span of instruction.results.filter(isVector)) {
      const values = registersIn([span]).map((register) => define(register, place));
      for (const value of values) written.set(value.register, value);
      // A chain of MFMAs runs without a pause only in one place.
      const isInPlace = effects.keepsResult || instruction.opcode.is.mfma;
      join([...values, ...values.flatMap(({ register }) => (isInPlace && read.get(register)) || [])]);
    }
    return { read, written };
  });
  for (const register of liveAfter) held(register).end = Infinity;
  return { all, uses };
}

/** How much idle time the group would have around it, so many registers further on; -1 if that place is taken. */
function roomAt(group: readonly Value[], shift: number, tenants: ReadonlyMap<number, ReadonlySet<Value>>): number {
  let [before, after] = [FAR, FAR];
  for (const { register, start, end } of group) {
    for (const other of tenants.get(register + shift) ?? []) {
      // A result may stay in the register of one of its sources, but never comes to share one.
      if (shift !== 0 && other.start <= end && start <= other.end) return -1;
      if (other.end <= start) before = Math.min(before, start - other.end);
      else after = Math.min(after, Math.max(0, other.start - end));
    }
  }
  return Math.sqrt(before) + Math.sqrt(after);
}

/** `random` leaves some groups where they are. */
export function renamed(order: readonly Item[], liveAfter: ReadonlySet<number>, pool: Pool, random: Random): Item[] {
  const { all, uses } = valuesOf(order, liveAfter);
  const tenants = new Map<number, Set<Value>>();
  const settle = (value: Value): unknown =>
    tenants.set(value.register, (tenants.get(value.register) ?? new Set()).add(value));
  for (const value of all) settle(value);
  const isLocal = ({ start, end }: Value): boolean => start >= 0 && end < order.length;
  const groups = [...new Set(all.map(({ group }) => group))].filter((group) => group.every(isLocal));
  const share = 0.5 + random.fraction();
  for (const group of groups.sort((a, b) => b.length - a.length)) {
    if (random.fraction() > share) continue;
    const registers = group.map(({ register }) => register);
    const [low, high] = [Math.min(...registers), Math.max(...registers)];
    const [first, count] = low < File.a ? [File.v, pool.vgprs] : [File.a, pool.agprs];
    for (const value of group) tenants.get(value.register)?.delete(value);
    let [best, most] = [0, roomAt(group, 0, tenants)];
    // Ranges of registers start at even numbers.
    const stride = high > low ? 2 : 1;
    for (let shift = first - low + ((low - first) % stride); high + shift < first + count; shift += stride) {
      const room = roomAt(group, shift, tenants);
      if (room > most) [best, most] = [shift, room];
    }
    for (const value of group) settle(Object.assign(value, { register: value.register + best }));
  }
  const isMoved = ([register, value]: [number, Value]): boolean => register !== value.register;
  return order.map((item, place) => {
    const { read, written } = uses[place];
    if (![...read].some(isMoved) && ![...written].some(isMoved)) return item;
    const moved = <T extends Span>(spans: readonly T[], values: ReadonlyMap<number, Value>): T[] =>
      spans.map((span) => ({ ...span, first: values.get(span.first)?.register ?? span.first }));
    const { sources, results } = item.instruction;
    const instruction = { ...item.instruction, sources: moved(sources, read), results: moved(results, written) };
    return { ...item, instruction, reads: moved(item.reads, read) };
  });
}

/** The text of its operands, with its present registers. */
export function operandsOf({ written, instruction }: Item): string {
  if (written === instruction) return written.statement.operands;
  // Results are written first.
  const results = instruction.results.filter(isVector);
  const source = ({ first, count }: Span): Span => ({
    first: instruction.sources[written.sources.findIndex((each) => each.first === first && each.count === count)].first,
    count,
  });
  return replaceRegisters(written.statement.operands, (span) =>
    nameOf(isVector(span) ? (results.shift() ?? source(span)) : span),
  );
}

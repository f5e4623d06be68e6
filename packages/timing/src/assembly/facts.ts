// What the constants in a function say of its branches: how often a loop repeats, and which arms exclude each other.
import { type Instruction, Special } from '@ms/assembly/internal';
import type { FlowGraph, Loop, LoopNest } from '../loops.js';
import type { FlowFacts } from '../program.js';
import { Interpreter, type Values } from './scalars.js';

/** A loop is run for about this many instructions to count its trips. */
const MOST_STEPS = 20_000;
const LEAST_TRIPS = 33;
const MOST_TRIPS = 1e9;
const FLAG_TEST = /^s_(and|andn2|and_not1)_b(32|64)$/;

/** Keeps what both know alike. */
function meet(into: Values, other: Values): void {
  for (const [register, value] of into) if (other.get(register) !== value) into.delete(register);
}

/**
 * The trips that a long loop has left, if its counters go up or down in equal steps. It can only end about where one of them
 * meets a constant or another register, so those trips are tried.
 */
function tripsByStride(
  start: Values,
  leaves: (state: Values) => boolean | undefined,
  constants: number[],
): number | undefined {
  const next = new Map(start);
  if (leaves(next)) return 1;
  const strides = new Map(
    [...start].map(([register, value]) => [register, ((next.get(register) ?? value) - value) | 0]),
  );
  const after = (trips: number): Values =>
    new Map([...start].map(([register, value]) => [register, (value + trips * (strides.get(register) ?? 0)) | 0]));
  const bounds = [...new Set([0, ...constants, ...start.values()])];
  const meetings = [...strides].flatMap(([register, stride]) =>
    stride === 0 ? [] : bounds.map((bound) => Math.floor(((bound | 0) - (start.get(register) ?? 0)) / stride)),
  );
  const tried = meetings
    .flatMap((trips) => [trips - 1, trips, trips + 1])
    .filter((trips) => trips > 0 && trips < MOST_TRIPS);
  const last = tried.sort((a, b) => a - b).find((trips) => leaves(after(trips)) && leaves(after(trips - 1)) === false);
  return last && last + 1;
}

export class Facts implements FlowFacts {
  private readonly interpreter = new Interpreter();
  /** Compilers turn the two arms of a uniform branch into two branches, of which the second tests one of these. */
  private readonly flags = new Set<number>();
  /** By header. */
  private before: (Values | undefined)[] | undefined;

  constructor(
    private readonly blocks: readonly (readonly Instruction[])[],
    private readonly graph: FlowGraph,
  ) {
    for (const { opcode, results, sources } of blocks.flat()) {
      if (results[0]?.first !== Special.vcc || !FLAG_TEST.test(opcode.name)) continue;
      for (const { first, count } of sources) for (let at = 0; at < count; at++) this.flags.add(first + at);
    }
  }

  over(graph: FlowGraph): Facts {
    return new Facts(
      graph.blocks.map((_, at) => this.blocks[at] ?? []),
      graph,
    );
  }

  passBlock(block: number, flags: string): { flags: string; isTaken: boolean | undefined } {
    if (this.flags.size === 0) return { flags, isTaken: undefined };
    const values: Values = new Map(JSON.parse(flags || '[]'));
    const isTaken = this.run(this.blocks[block], values);
    return { flags: this.flagsIn(values), isTaken };
  }

  flagsAfter(loop: Loop, flags: string): string {
    const values: Values = new Map(JSON.parse(flags || '[]'));
    for (const block of values.size > 0 ? loop.blocks : []) this.forget(this.blocks[block], values);
    return this.flagsIn(values);
  }

  tripsOf(loop: Loop, nest: LoopNest): number | undefined {
    const values = this.valuesBefore(loop, nest);
    const inside = new Set(loop.blocks);
    const everyTime = this.runEveryTime(loop, nest);
    const steps = loop.blocks.map((block) => ({
      block,
      isSure: everyTime.has(block),
      instructions: this.blocks[block].filter(({ opcode, results }) => results.length > 0 || opcode.is.branch),
    }));
    const length = steps.reduce((sum, { instructions }) => sum + instructions.length, 1);
    /** Runs one iteration. Undefined if no known value decides whether there is another. */
    const leaves = (state: Values): boolean | undefined => {
      let result: false | undefined;
      for (const { block, isSure, instructions } of steps) {
        if (!isSure) this.forget(instructions, state);
        const isTaken = isSure ? this.run(instructions, state) : undefined;
        const { successors } = this.graph.blocks[block];
        if (isTaken === undefined || successors.every((next) => inside.has(next))) continue;
        if (!inside.has(successors[Number(isTaken)])) return true;
        result = false;
      }
      return result;
    };
    if (values === undefined) return undefined;
    let done = 0;
    for (; done < LEAST_TRIPS || done * length < MOST_STEPS; done++) {
      const isLast = leaves(values);
      if (isLast !== false) return isLast ? done + 1 : undefined;
    }
    const texts = steps.flatMap(({ instructions }) =>
      instructions.flatMap((it) => (it.opcode.is.salu ? it.operands.split(',') : [])),
    );
    const more = tripsByStride(values, leaves, texts.map(Number).filter(Number.isInteger));
    return more && done + more;
  }

  private run(instructions: readonly Instruction[], values: Values): boolean | undefined {
    for (const instruction of instructions) this.interpreter.run(instruction, values);
    const last = instructions.at(-1);
    return last?.opcode.is.branch ? this.interpreter.isTaken(last, values) : undefined;
  }

  private forget(instructions: readonly Instruction[], values: Values): void {
    for (const { results } of instructions)
      for (const { first, count } of results) for (let at = 0; at < count; at++) values.delete(first + at);
  }

  private flagsIn(values: Values): string {
    const kept = [...values].filter(([register, value]) => this.flags.has(register) && (value === 0 || value === -1));
    return kept.length === 0 ? '' : JSON.stringify(kept.sort(([a], [b]) => a - b));
  }

  /** The loop's own blocks that every iteration passes: those that no edge in the loop leads past. */
  private runEveryTime(loop: Loop, { innermost }: LoopNest): Set<number> {
    const places = new Map(loop.blocks.map((block, at) => [block, at]));
    const sure = new Set<number>();
    let reach = 0;
    loop.blocks.forEach((block, at) => {
      if (reach <= at && innermost[block] === loop) sure.add(block);
      for (const next of this.graph.blocks[block].successors)
        reach = Math.max(reach, next === loop.header ? Infinity : (places.get(next) ?? 0));
    });
    return sure;
  }

  /** The constants on every way into a loop. Whatever a loop writes is unknown at its header, so one pass is enough. */
  private valuesBefore(loop: Loop, { order, innermost }: LoopNest): Values | undefined {
    if (this.before === undefined) {
      const entries: (Values | undefined)[] = [new Map()];
      this.before = [];
      for (const block of order) {
        const values = entries[block] ?? new Map();
        const headed = innermost[block]?.header === block ? innermost[block] : undefined;
        if (headed) this.before[block] = new Map(values);
        for (const each of headed && values.size > 0 ? headed.blocks : []) this.forget(this.blocks[each], values);
        this.run(this.blocks[block], values);
        for (const next of this.graph.blocks[block].successors) {
          if (entries[next] === undefined) entries[next] = new Map(values);
          else if (this.before[next] === undefined) meet(entries[next], values);
        }
      }
    }
    return this.before[loop.header] && new Map(this.before[loop.header]);
  }
}

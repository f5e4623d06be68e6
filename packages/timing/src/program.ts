// What assembly and MIR are both turned into.
import { Counter, type Limits } from '@ms/assembly/internal';
import { type Cost, FREE, Role } from './cost.js';
import type { FlowGraph, Loop, LoopNest } from './loops.js';
import type { Machine } from './machine.js';

/** One instruction as the hardware sees it. */
export interface Op {
  readonly cost: Cost;
  readonly line: number;
  readonly text: string;
  /** Registers of 32 bits, numbered as in `@ms/assembly`. */
  readonly reads: readonly number[];
  readonly writes: readonly number[];
  /** What a wait waits for. */
  readonly limits?: Limits;
  /** What `s_setprio` sets. */
  readonly priority?: number;
  readonly isSpill?: boolean;
}

export interface BasicBlock {
  readonly line: number;
  readonly ops: readonly Op[];
  readonly successors: readonly number[];
}

/** One function. Its first block is its entry. */
export interface Program {
  readonly blocks: readonly BasicBlock[];
  /** Whether going from one block to another takes a branch. In MIR only a back edge is known to. */
  isJump(from: number, to: number, isBackEdge: boolean): boolean;
  readonly facts?: FlowFacts;
}

/** What the constants in the code say of its branches. `flags` is what is known on one way, and empty at first. */
export interface FlowFacts {
  passBlock(block: number, flags: string): { readonly flags: string; readonly isTaken: boolean | undefined };
  flagsAfter(loop: Loop, flags: string): string;
  tripsOf(loop: Loop, nest: LoopNest): number | undefined;
  /** The same, for a graph with other edges and with empty blocks added at its end. */
  over(graph: FlowGraph): FlowFacts;
}

export const NOTHING: readonly number[] = [];

export function waitOp(limits: Limits, line: number, { issueClocks }: Machine): Op {
  const cost = { ...FREE, role: Role.wait, issue: issueClocks };
  const text = limits.flatMap((limit, counter) => (limit < Infinity ? `${Counter[counter]}(${limit})` : [])).join(' ');
  return { cost, line, text: `wait for ${text}`, reads: NOTHING, writes: NOTHING, limits };
}

export function nopOp(waitStates: number, line: number, { issueClocks }: Machine): Op {
  const cost = { ...FREE, role: Role.nop, issue: waitStates * issueClocks };
  return { cost, line, text: `s_nop ${waitStates - 1}`, reads: NOTHING, writes: NOTHING };
}

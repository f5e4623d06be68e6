// A quick stand-in for the simulator, for searches that time millions of orders.
//
// One wave runs through one stretch of code. The other waves show only in that every unit is slower by their number, as if
// all ran in step. That number, and how late to take results to be, are the *assumptions*. None is right for every loop, so a
// search tries several, and lets the simulator choose among the results.
//
// This file turns the instructions into a table of *steps*: what each takes, and what it must wait for, whatever the
// order. ends.ts adds what the code around the stretch does to it. clock.ts times an order, and keeps the wave's state after
// each position. After a move it starts at the first position that changed, and stops once the wave is in its old state again.
import { Counter } from '@ms/assembly/internal';
import type { Instr } from '@ms/targets';
import { type Cost, Pipe, Port, Role } from '../cost.js';
import type { Machine } from '../machine.js';
import { Producers } from '../mir/hazards.js';
import type { MirOp } from '../mir/lower.js';
import { canUnpack, mayPair, shadowOf } from '../mir/peepholes.js';
import type { CodeTimer } from '../mir/timer.js';
import { isUnordered, waitsForAll } from '../mir/waits.js';
import { isInterlocked } from '../stream.js';

/** What a need counts: clocks after a step is done, wait states after it has issued, or an access on a counter. */
export enum Need {
  clocks,
  memory,
  local,
  waitStates = 4,
}

/** A need is four consecutive items: the step, the amount, the {@link Need}, and which of the step's accesses it is. */
export const NEED_FIELDS = 4;

/** The accesses of one bundle are told apart by this many bits. */
export const MEMBER_BITS = 6;

export enum Trait {
  /** Its access may end after later ones on its counter. */
  unordered = 1,
  packed = 2,
  /** Packed, but split in two when a matrix instruction has just issued. */
  splits = 4,
  mayPair = 8,
}

/** What one instruction or bundle takes. A step is *done* when its pipe has served it or, without one, when it starts. */
export interface StepCost {
  /** The clocks for which it holds its wave, and the vector unit. */
  readonly issue: number;
  readonly hold: number;
  /** The wait states that it counts as. */
  readonly slots: number;
  readonly pipe: Pipe;
  readonly service: number;
  /** Its wave goes on at most this long before it is done: a queue holds no more. */
  readonly lead: number;
  /** From when it is done until its accesses end. */
  readonly latency: number;
  /** The {@link Need} bits of the counters that it raises, and of those that must be zero before it. */
  readonly posts: number;
  readonly drains: number;
  readonly traits: number;
  /** For a matrix instruction, the slots after it in which packed ones split. */
  readonly shadow: number;
}

/** The steps of a stretch as columns, numbered in the order of the input. */
export interface StepTable extends Readonly<Record<keyof StepCost, Int32Array>> {
  readonly size: number;
  /** The clocks of one issue slot. */
  readonly slot: number;
  readonly packedGap: number;
  /** What step `i` waits for is `needs` from `needStart[i]` up to `needStart[i + 1]`. */
  readonly needStart: Int32Array;
  readonly needs: Int32Array;
  /** Whether the second issues with the first, if it follows directly. Asked only of steps that `mayPair`. */
  pairs(first: number, second: number): boolean;
}

/** How the wave is taken to fare. */
export interface Assumptions {
  /** How many waves take turns on each unit. */
  readonly share: number;
  /** Multiplies the latency of every access, so that orders are found which leave it some room. */
  readonly caution: number;
}

const LOCAL_COUNTERS = (1 << Counter.lds) | (1 << Counter.scalar) | (1 << Counter.export);

export const postsOf = (counters: number): number =>
  (counters & LOCAL_COUNTERS ? Need.local : 0) | (counters & ~LOCAL_COUNTERS ? Need.memory : 0);

export const latencyOf = ({ counters, latency }: Cost, { caution }: Assumptions): number =>
  Math.round(counters === 0 ? latency : latency * caution);

function drainsOf(op: MirOp, machine: Machine): number {
  if (op.cost.role === Role.drain || waitsForAll(op, machine)) return Need.memory | Need.local;
  return postsOf(op.limits?.reduce((bits, limit, counter) => bits | (limit === 0 ? 1 << counter : 0), 0) ?? 0);
}

export function stepOf(ops: readonly MirOp[], { code, machine }: CodeTimer, assumed: Assumptions): StepCost {
  const step = {
    issue: 0,
    hold: 0,
    slots: 0,
    service: 0,
    lead: 0,
    latency: 0,
    posts: 0,
    drains: 0,
    traits: 0,
    shadow: 0,
  };
  const pipe = ops.find(({ cost }) => cost.pipe !== Pipe.none)?.cost.pipe ?? Pipe.none;
  for (const op of ops) {
    const { cost } = op;
    const drains = drainsOf(op, machine);
    step.drains |= drains;
    // The clock adds the slot of a wait itself, when there is something to wait for.
    if (cost.role === Role.free || (cost.role === Role.wait && drains !== 0)) continue;
    step.issue += cost.issue + (cost.role === Role.barrier ? machine.barrierClocks : 0);
    step.slots += cost.role === Role.nop ? cost.issue / machine.issueClocks : 1;
    step.hold +=
      assumed.share * (cost.port === Port.vector ? cost.hold : cost.port >= Port.lds ? machine.operandClocks : 0);
    step.posts |= postsOf(cost.counters);
    if (cost.counters !== 0) step.latency = Math.max(step.latency, latencyOf(cost, assumed));
    if (isUnordered(op) && (code.gcn?.subtarget.generation ?? 0) < 12) step.traits |= Trait.unordered;
    if (cost.role === Role.packed) step.traits |= Trait.packed | (canUnpack(op) ? Trait.splits : 0);
    if (cost.role === Role.matrix) step.shadow = shadowOf(op, machine);
    if (pipe === Pipe.none || cost.pipe !== pipe) continue;
    const queue = pipe === Pipe.lds ? machine.ldsQueue : pipe === Pipe.memory ? machine.memoryQueue : 1;
    step.service += cost.service * assumed.share;
    step.lead = cost.service * Math.max(queue, assumed.share) - cost.issue;
  }
  // Before allocation it is not known which instructions will pair.
  if (ops.length === 1 && code.virtualRegs.length === 0 && mayPair(code, ops[0])) step.traits |= Trait.mayPair;
  return { ...step, pipe };
}

/** Which step an instruction is part of, and how long before that is done the instruction itself is. */
interface Member {
  readonly step: number;
  readonly index: number;
  readonly early: number;
}

export function membersOf(ops: readonly MirOp[], step: number, { share }: Assumptions): Member[] {
  let early = ops.reduce((sum, { cost }) => sum + cost.service * share, 0);
  return ops.map(({ cost }, index) => {
    early -= cost.service * share;
    return { step, index: Math.min(index, (1 << MEMBER_BITS) - 1), early };
  });
}

/** Adds a need to a step's list, or raises the one of that kind which the same step already causes. */
function addNeed(list: number[], from: Member, amount: number, kind: Need): void {
  for (let i = 0; i < list.length; i += NEED_FIELDS) {
    if (list[i] !== from.step || list[i + 2] !== kind) continue;
    list[i + 1] = Math.max(list[i + 1], amount);
    list[i + 3] = Math.max(list[i + 3], from.index);
    return;
  }
  list.push(from.step, amount, kind, from.index);
}

/** Whether `op` waits for the access `earlier`, whose register it reads or overwrites. Loads write in order. */
export const awaits = (op: MirOp, earlier: MirOp, isRead: boolean): boolean =>
  earlier.cost.counters !== 0 && (isRead || op.cost.port !== Port.memory || op.cost.counters !== earlier.cost.counters);

function needsOf(
  lowered: readonly (readonly MirOp[])[],
  { hazards, machine }: CodeTimer,
  assumed: Assumptions,
): number[][] {
  const producers = new Producers<Member>(hazards);
  let signal: Member | undefined;
  return lowered.map((ops, step) => {
    const list: number[] = [];
    membersOf(ops, step, assumed).forEach((member, index) => {
      const op = ops[index];
      producers.forEach(op, (earlier, from, waitStates, isRead) => {
        if (from.step === step) return;
        const clocks = latencyOf(earlier.cost, assumed) - from.early;
        if (waitStates > 0) addNeed(list, from, waitStates, Need.waitStates);
        if (awaits(op, earlier, isRead)) {
          for (const kind of [Need.memory, Need.local])
            if (postsOf(earlier.cost.counters) & kind) addNeed(list, from, clocks, kind);
        } else if (isRead && isInterlocked(earlier.cost, machine)) addNeed(list, from, clocks, Need.clocks);
      });
      if (op.cost.role === Role.barrierWait && signal) addNeed(list, signal, machine.barrierClocks, Need.clocks);
      if (op.cost.role === Role.barrierSignal) signal = member;
      producers.add(op, member);
    });
    return list;
  });
}

export function packSteps(
  steps: readonly StepCost[],
  needs: readonly (readonly number[])[],
  rest: Pick<StepTable, 'slot' | 'packedGap' | 'pairs'>,
): StepTable {
  const column = (key: keyof StepCost): Int32Array => new Int32Array(steps.length).map((_, at) => steps[at][key]);
  const needStart = new Int32Array(steps.length + 1);
  for (let at = 0; at < steps.length; at++) needStart[at + 1] = needStart[at] + needs[at].length;
  return {
    size: steps.length,
    needStart,
    needs: Int32Array.from(needs.flat()),
    ...rest,
    issue: column('issue'),
    hold: column('hold'),
    slots: column('slots'),
    pipe: column('pipe'),
    service: column('service'),
    lead: column('lead'),
    latency: column('latency'),
    posts: column('posts'),
    drains: column('drains'),
    traits: column('traits'),
    shadow: column('shadow'),
  };
}

/** `instrs` are in any legal order. */
export function stepTableOf(instrs: readonly Instr[], timer: CodeTimer, assumed: Assumptions): StepTable {
  const { lowering, machine, code } = timer;
  const lowered = instrs.map((instr) => lowering.opsOf(instr));
  const known = new Map<number, boolean>();
  const pairs = (first: number, second: number): boolean => {
    const key = first * instrs.length + second;
    if (!known.has(key)) known.set(key, code.target.canDualIssue?.(instrs[first], instrs[second]) ?? false);
    return known.get(key) as boolean;
  };
  const steps = lowered.map((ops) => stepOf(ops, timer, assumed));
  return packSteps(steps, needsOf(lowered, timer, assumed), {
    slot: machine.issueClocks,
    packedGap: machine.packedGap,
    pairs,
  });
}

// A loop's time in a trace, in the terms of the estimate.
import { Counter } from '@ms/assembly/internal';
import { CAUSES, causeOfPipe, causeOfPort, causeOfSlowIssue, type StallCause } from '../causes.js';
import { Pipe, Role } from '../cost.js';
import type { Loop } from '../loops.js';
import type { Machine } from '../machine.js';
import type { Op } from '../program.js';
import type { Shape } from '../shape.js';
import type { ThreadTrace } from './trace.js';

/** All for one iteration, and divided by the resident waves. */
export interface MeasuredLoop {
  readonly clocks: number;
  /** By line. */
  readonly stalls: ReadonlyMap<number, { readonly op: Op; readonly clocks: number; readonly cause: StallCause }>;
  readonly byCause: Partial<Record<StallCause, number>>;
}

/** A trace does not say what a stall was for, so that goes by the instruction. */
function causeAt({ cost: { role, pipe, port }, limits }: Op): StallCause {
  if (role === Role.wait) {
    const waited = (...counters: Counter[]): boolean =>
      counters.some((counter) => (limits?.[counter] ?? Infinity) < Infinity);
    if (waited(Counter.load, Counter.store, Counter.sample, Counter.bvh)) return 'memory';
    return waited(Counter.scalar) ? 'scalar-memory' : waited(Counter.lds) ? 'lds' : 'export';
  }
  if (role >= Role.barrier && role <= Role.barrierWait) return 'barrier';
  if (role === Role.nop || role === Role.branch) return CAUSES[causeOfSlowIssue(role === Role.nop ? role : Role.jump)];
  return CAUSES[pipe === Pipe.none ? causeOfPort(port) : causeOfPipe(pipe)];
}

export function measuredLoop(
  loop: Loop,
  iterations: number,
  shape: Shape,
  { counts }: ThreadTrace,
  machine: Machine,
): MeasuredLoop {
  const { blocks } = shape.program;
  const scale = 1 / (iterations * machine.waves);
  const stalls = new Map<number, { op: Op; clocks: number; cause: StallCause }>();
  const byCause: MeasuredLoop['byCause'] = {};
  const jumps = new Map<number, Op>();
  for (const block of loop.blocks) {
    const last = blocks[block].ops.at(-1);
    if (last?.cost.role === Role.branch) jumps.set(blocks[block].successors.at(-1) as number, last);
  }
  const add = (op: Op, clocks: number): void => {
    const cause = causeAt(op);
    stalls.set(op.line, { op, cause, clocks: (stalls.get(op.line)?.clocks ?? 0) + clocks * scale });
    byCause[cause] = (byCause[cause] ?? 0) + clocks * scale;
  };
  let total = 0;
  for (const block of loop.blocks) {
    blocks[block].ops.forEach((op, at) => {
      const { hits = 0, clocks = 0, idle = 0 } = counts.get(op.line) ?? {};
      total += clocks;
      // A wave is idle at the target of a branch, which the estimate puts down to the branch.
      const jump = at === 0 ? jumps.get(block) : undefined;
      if (jump) add(jump, idle);
      add(op, Math.max(0, clocks - (jump ? idle : 0) - (op.cost.role === Role.nop ? 0 : hits * machine.issueClocks)));
    });
  }
  return { clocks: total * scale, stalls, byCause };
}

// Why no order makes a loop without forks repeat faster, even with its iterations overlapped.
import { RegFlag } from '@ms/mir';
import type { Code, Instr } from '@ms/targets';
import { resourceLoads } from './bounds.js';

/** In cycles for each iteration. */
export interface LoopBounds {
  /** What the busiest unit needs, or the issue width. */
  readonly resource: number;
  /** The longest chain of registers from one iteration into the next. Chains through memory are left out. */
  readonly recurrence: number;
}

/** A chain may close only after several iterations. This many is a multiple of all the usual periods. */
const PERIOD = 12;

/** Runs the loop on a machine without limits. Only a recurrence then makes an iteration start later than the one before. */
function recurrenceOf({ target }: Code, instrs: readonly Instr[]): number {
  const writers = new Map<number, { instr: Instr; operand: number; start: number }>();
  let starts: number[] = [];
  let earlier: number[] = [];
  for (let iteration = 1; iteration <= 3 * PERIOD; iteration++) {
    starts = instrs.map((instr) => {
      const operands = instr.operands.flatMap(({ physReg, flags }, index) =>
        physReg ? { index, units: target.registers.units(physReg), isDef: (flags & RegFlag.def) !== 0 } : [],
      );
      let start = 0;
      for (const { index, units } of operands.filter(({ isDef }) => !isDef)) {
        for (const writer of units.flatMap((unit) => writers.get(unit) ?? [])) {
          start = Math.max(start, writer.start + target.dataLatency(writer.instr, writer.operand, instr, index));
        }
      }
      for (const { index, units } of operands.filter(({ isDef }) => isDef))
        for (const unit of units) writers.set(unit, { instr, operand: index, start });
      return start;
    });
    if (iteration === 2 * PERIOD) earlier = starts;
  }
  return starts.reduce((most, start, at) => Math.max(most, (start - earlier[at]) / PERIOD), 0);
}

/** `body` is after register allocation. */
export function loopBounds(code: Code, body: readonly Instr[]): LoopBounds {
  const instrs = body.filter(({ isDebug, desc }) => !isDebug && !desc.isMeta);
  const issue = instrs.reduce((sum, { microOps }) => sum + microOps, 0) / code.target.model.issueWidth;
  const loads = resourceLoads({ code, instrs }).map(({ share }) => share);
  return { resource: Math.max(issue, ...loads), recurrence: recurrenceOf(code, instrs) };
}

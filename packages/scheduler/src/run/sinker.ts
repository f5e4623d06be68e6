import { RegFlag } from '@ms/mir';
import { type Block, type Code, type Instr, operandsOf } from '@ms/targets';
import type { Region } from '../region.js';
import type { Layout } from './layout.js';

/** Whether an instruction is worth computing again at another place. Unlike LLVM, this counts copies. */
function isCheap(code: Code, instr: Instr): boolean {
  const isCopy = instr.isCopy && instr.operands.every(({ virtualReg }) => virtualReg >= 0);
  return isCopy || code.target.isRematerializable(code, instr);
}

/** Decides whether an instruction can move to the start of a later region that holds all its readers. */
export class Sinker {
  /** By virtual register. */
  private readonly writers: Instr[][];
  private readonly readers: Instr[][];
  private readonly reached = new Map<string, Set<number>>();

  constructor(private readonly layout: Layout) {
    const { code } = layout;
    this.writers = code.virtualRegs.map(() => []);
    this.readers = code.virtualRegs.map(() => []);
    for (const instr of code.instrs) {
      if (instr.isDebug) continue;
      for (const { virtualReg, flags } of operandsOf(code, instr)) {
        if (virtualReg >= 0) (flags & RegFlag.def ? this.writers : this.readers)[virtualReg].push(instr);
      }
    }
  }

  /** Whether `instr` would give the same value at the start of `region`. */
  canRecompute(instr: Instr, region: Region): boolean {
    const { layout } = this;
    const { code } = layout;
    const result =
      instr.operands.length > 0 && instr.operands[0].flags & RegFlag.def ? instr.operands[0].virtualReg : -1;
    if (result < 0 || this.writers[result].length !== 1 || instr.bundled.length > 0 || !isCheap(code, instr))
      return false;
    // Fewer lanes may be active at the new place, and these readers look at other lanes than their own.
    if (this.readers[result].some(({ desc }) => desc.isConvergent)) return false;

    const from = layout.positionOf(instr);
    const to = layout.regions[region.index];
    if (layout.regionAt(from)?.instrs.includes(instr) !== true || layout.regionAt(from) === to) return false;
    const isWithinBlock = from.block === to.block;
    const crossed = isWithinBlock ? new Set<number>() : this.reach(to.block, 'predecessors', from.block);
    if (isWithinBlock ? to.start < from.index : to.block.index === 0 || crossed.has(0)) return false;

    return instr.operands.slice(1).every(({ virtualReg }) => {
      if (virtualReg < 0) return true;
      // Lanes leave a loop at different times, and a scalar keeps only the value of the last to leave.
      const mustBeFinal = code.virtualRegs[virtualReg].file === 'sgpr' && !isWithinBlock;
      return this.writers[virtualReg].every((writer) => {
        const { block, index } = layout.positionOf(writer);
        const isAfterOrigin = block === from.block && index > from.index;
        const isBeforeGoal = block === to.block && index < to.start;
        if (isWithinBlock) return !(isAfterOrigin && isBeforeGoal);
        if (mustBeFinal && this.reach(from.block, 'successors', to.block).has(block.index)) return false;
        return !isAfterOrigin && !isBeforeGoal && !crossed.has(block.index);
      });
    });
  }

  /** The region that holds every reader of the result of `instr`, if `instr` can be computed at its start. */
  destination(instr: Instr): Region | undefined {
    const { layout } = this;
    const readers = this.readers[instr.operands.length > 0 ? instr.operands[0].virtualReg : -1] ?? [];
    const region = readers.length > 0 ? layout.regionAt(layout.positionOf(readers[0])) : undefined;
    if (region === undefined || !readers.every((reader) => region.instrs.includes(reader))) return undefined;
    return this.canRecompute(instr, region) ? region : undefined;
  }

  /** The blocks that one or more steps from `start` lead to without entering `stop`. */
  private reach(start: Block, along: 'predecessors' | 'successors', stop: Block): Set<number> {
    const key = `${start.index} ${along} ${stop.index}`;
    let reached = this.reached.get(key);
    if (reached === undefined) {
      reached = new Set(start[along]);
      for (const index of reached) {
        if (index !== stop.index) for (const next of this.layout.code.blocks[index][along]) reached.add(next);
      }
      reached.delete(stop.index);
      this.reached.set(key, reached);
    }
    return reached;
  }
}

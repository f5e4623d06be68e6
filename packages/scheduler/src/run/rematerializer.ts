import { RegFlag } from '@ms/mir';
import type { References } from '@ms/regpressure';
import type { Block, Instr, Lanes } from '@ms/targets';
import type { Layout, Position } from './layout.js';
import type { RegionState } from './regions.js';

const SEVERAL = -2;

/** Moves instructions that are cheap to recompute to their only user, and back. */
export class Rematerializer {
  /** The region that each moved instruction came from. */
  readonly homes = new Map<Instr, RegionState>();
  /** Those instructions, by the register that they define. */
  private readonly moved = new Map<number, Instr>();
  /** By register: the id of the one instruction that mentions it as an input, -1 or SEVERAL. */
  private readonly users: Int32Array;
  private readonly references: References;
  private readonly lanesLeaving: (block: Block, virtualReg: number) => Lanes;

  constructor(private readonly layout: Layout) {
    const { code, liveness } = layout;
    this.references = liveness.references;
    // A move extends no value, so liveness from before any move errs only on the side of the moved results.
    this.lanesLeaving = (block, virtualReg) => liveness.lanesLeaving(virtualReg).get(block.index) ?? 0;
    this.users = new Int32Array(code.virtualRegs.length).fill(-1);
    const { start, reg, slot, flags } = code.mentions;
    for (let id = 0; id < code.instrs.length; id++) {
      if (code.instrs[id].isDebug) continue;
      for (let at = start[id]; at < start[id + 1]; at++) {
        if (reg[at] < 0 || flags[slot[at]] & RegFlag.def) continue;
        const user = this.users[reg[at]];
        this.users[reg[at]] = user === -1 || user === id ? id : SEVERAL;
      }
    }
  }

  /** The only user of what `instr` defines, if that is outside its region and `instr` gives the same value there. */
  destination(instr: Instr): Instr | undefined {
    const { layout } = this;
    const { code } = layout;
    const { start, reg, position, slot, flags } = code.mentions;
    const at = start[instr.id];
    if (instr.id < 0 || at === start[instr.id + 1] || position[at] !== 0) return undefined;
    const result = reg[at];
    if (result < 0 || (flags[slot[at]] & RegFlag.def) === 0 || this.references.defCounts[result] !== 1)
      return undefined;
    if (this.users[result] < 0 || layout.areTogether(instr.id, this.users[result])) return undefined;
    if (instr.bundled.length > 0 || !code.target.isRematerializable(code, instr)) return undefined;
    const user = code.instrs[this.users[result]];
    if (this.homes.has(instr) || this.homes.has(user)) return undefined;
    const from = layout.positionOf(instr);
    const to = layout.positionOf(user);
    const home = layout.regionAt(from);
    if (home === undefined || from.index === home.end) return undefined;
    if (layout.regionAt(to) === home && (to.index < home.end || to.index < from.index)) return undefined;
    let above = to.index - 1;
    while (above >= 0 && to.block.instrs[above].isDebug) above--;
    if (above >= 0 && to.block.instrs[above].isTerminator) return undefined;
    return this.hasInputsAt(instr, to) ? user : undefined;
  }

  /** Notes that an instruction has left `home` or, without one, that it is back. */
  setHome(instr: Instr, home: RegionState | undefined): void {
    const result = instr.operands[0].virtualReg;
    if (home === undefined) {
      this.homes.delete(instr);
      this.moved.delete(result);
    } else {
      this.homes.set(instr, home);
      this.moved.set(result, instr);
    }
  }

  /** Another instruction that has moved, and whose result `instr` reads. */
  movedInput(instr: Instr): Instr | undefined {
    return instr.operands.map(({ virtualReg }) => this.moved.get(virtualReg)).find((it) => it && it !== instr);
  }

  private hasInputsAt(instr: Instr, to: Position): boolean {
    const { start, reg, read } = this.references;
    for (let ref = start[instr.id]; ref < start[instr.id + 1]; ref++) {
      if (read[ref] === 0) continue;
      if (read[ref] & ~this.liveLanes(reg[ref], to)) return false;
      if (this.isWrittenOnTheWay(reg[ref], instr, to)) return false;
    }
    return this.movedInput(instr) === undefined;
  }

  private liveLanes(virtualReg: number, { block, index }: Position): Lanes {
    const { start, reg, read, written } = this.references;
    let lanes = this.lanesLeaving(block, virtualReg);
    for (let at = block.instrs.length - 1; at >= index; at--) {
      const { id } = block.instrs[at];
      for (let ref = start[id]; ref < start[id + 1]; ref++) {
        if (reg[ref] === virtualReg) lanes = (lanes & ~written[ref]) | read[ref];
      }
    }
    return lanes;
  }

  /** Whether some path from `origin` to a position writes the register. */
  private isWrittenOnTheWay(virtualReg: number, origin: Instr, to: Position): boolean {
    const { start, reg, written } = this.references;
    const { blocks } = this.layout.code;
    const visited = new Set<number>();
    const work: Position[] = [to];
    for (let position = work.pop(); position !== undefined; position = work.pop()) {
      const { instrs, predecessors } = position.block;
      let at = position.index - 1;
      for (; at >= 0 && instrs[at] !== origin; at--) {
        for (let ref = start[instrs[at].id]; ref < start[instrs[at].id + 1]; ref++) {
          if (reg[ref] === virtualReg && written[ref] !== 0) return true;
        }
      }
      for (const pred of at < 0 ? predecessors : []) {
        if (!visited.has(pred)) work.push({ block: blocks[pred], index: blocks[pred].instrs.length });
        visited.add(pred);
      }
    }
    return false;
  }
}

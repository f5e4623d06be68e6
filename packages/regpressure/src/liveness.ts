import { RegFlag } from '@ms/mir';
import type { Block, Code, Instr, Lanes } from '@ms/targets';
import { solveBlocks } from './block-liveness.js';
import { LiveLanes, type LiveSet } from './live-set.js';
import { operandsOf } from './operands.js';
import { collectReferences, InstrTrait, type References, RefFlag } from './references.js';

/**
 * Which lanes of which virtual registers are live where. It stays true under any legal reordering within blocks, but
 * not once an instruction has moved to another block.
 */
export class Liveness {
  readonly references: References;
  private readonly liveIns: readonly LiveSet[];
  private readonly liveOuts: readonly LiveSet[];
  private readonly scratch: LiveLanes;
  private numbers: Int32Array | undefined = undefined;

  constructor(readonly code: Code) {
    this.references = collectReferences(code);
    const { liveIn, liveOut } = solveBlocks(code, this.references);
    this.liveIns = liveIn;
    this.liveOuts = liveOut;
    this.scratch = new LiveLanes(code.virtualRegs.length);
    for (const block of code.blocks) this.dropReadsOfNothing(block);
  }

  liveIn(block: Block): LiveSet {
    return this.liveIns[block.index];
  }

  liveOut(block: Block): LiveSet {
    return this.liveOuts[block.index];
  }

  /** What is live before a stretch of instructions, given what is live after it. */
  liveBefore(instrs: readonly Instr[], liveAfter: LiveSet): LiveSet {
    this.scratch.load(liveAfter);
    for (let i = instrs.length - 1; i >= 0; i--) this.stepUp(instrs[i]);
    return this.scratch.snapshot();
  }

  /**
   * Calls `visit` for each reference of a stretch, last first, with the lanes of its register that are live after it.
   * `visit` must not use this object.
   */
  walkUp(instrs: readonly Instr[], liveAfter: LiveSet, visit: (instr: Instr, ref: number, live: Lanes) => void): void {
    const { start, reg } = this.references;
    this.scratch.load(liveAfter);
    for (let i = instrs.length - 1; i >= 0; i--) {
      const instr = instrs[i];
      for (let ref = start[instr.id]; ref < start[instr.id + 1]; ref++) visit(instr, ref, this.scratch.lanes[reg[ref]]);
      this.stepUp(instr);
    }
  }

  /** @internal Marks the definitions that nothing reads as dead, and takes the kill flags off virtual registers. */
  normalizeFlags(): void {
    const { reg, flags, traits } = this.references;
    // A subregister definition without `undef` keeps the register alive above it, even when no lane is.
    const extendedIn = new Int32Array(this.code.virtualRegs.length).fill(-1);
    for (const block of this.code.blocks) {
      this.walkUp(block.instrs, this.liveOut(block), (instr, ref, live) => {
        if (flags[ref] & RefFlag.def && live === 0 && extendedIn[reg[ref]] !== block.index) {
          flags[ref] = (flags[ref] & ~RefFlag.def) | RefFlag.deadDef;
          for (const operand of operandsOf(this.code, instr)) {
            if (operand.virtualReg === reg[ref] && operand.flags & RegFlag.def) operand.flags |= RegFlag.dead;
          }
        }
        if (flags[ref] & RefFlag.endsAll) extendedIn[reg[ref]] = -1;
        else if (flags[ref] & RefFlag.subRegDef) extendedIn[reg[ref]] = block.index;
      });
    }
    for (let id = 0; id < traits.length; id++)
      if (traits[id] & InstrTrait.mayKill) clearVirtualKills(this.code.instrs[id]);
  }

  /** @internal Sets `undef` on exactly those subregister definitions of a stretch through which no other lane stays live. */
  repairUndefFlags(instrs: readonly Instr[], liveAfter: LiveSet): void {
    const { reg, read, written, flags } = this.references;
    if (!this.code.target.tracksLanes || !instrs.some((instr) => this.definesSubReg(instr))) return;
    this.walkUp(instrs, liveAfter, (instr, ref, live) => {
      if ((flags[ref] & RefFlag.subRegDef) === 0) return;
      for (const operand of operandsOf(this.code, instr)) {
        if (operand.virtualReg !== reg[ref] || !operand.hasSubReg || (operand.flags & RegFlag.def) === 0) continue;
        const kept = (live & ~written[ref]) | (operand.isHalfLane ? read[ref] : 0);
        operand.flags = kept === 0 ? operand.flags | RegFlag.undef : operand.flags & ~RegFlag.undef;
      }
    });
  }

  /** @internal Scratch space, loaded with `set`, that the next call on this object overwrites. */
  borrowLanes(set: LiveSet): LiveLanes {
    this.scratch.load(set);
    return this.scratch;
  }

  /** @internal Scratch space with any contents, and an entry for each virtual register and each physical unit. */
  borrowNumbers(): Int32Array {
    this.numbers ??= new Int32Array(this.code.virtualRegs.length + this.code.target.registers.unitCount);
    return this.numbers;
  }

  private definesSubReg({ id }: Instr): boolean {
    const { start, flags } = this.references;
    for (let ref = start[id]; ref < start[id + 1]; ref++) if (flags[ref] & RefFlag.subRegDef) return true;
    return false;
  }

  private stepUp(instr: Instr): void {
    const { start, reg, read, written } = this.references;
    for (let ref = start[instr.id]; ref < start[instr.id + 1]; ref++) {
      this.scratch.set(reg[ref], (this.scratch.lanes[reg[ref]] & ~written[ref]) | read[ref]);
    }
  }

  /** Without these reads, liveness within a block no longer depends on `undef` flags, which reordering changes. */
  private dropReadsOfNothing(block: Block): void {
    const { start, reg, read, written, flags } = this.references;
    const defined = this.scratch;
    defined.load(this.liveIn(block));
    for (let i = 0; i < block.instrs.length; i++) {
      const { id } = block.instrs[i];
      for (let ref = start[id]; ref < start[id + 1]; ref++) {
        const lanes = defined.lanes[reg[ref]];
        read[ref] &= lanes;
        if (written[ref] !== 0) defined.set(reg[ref], (flags[ref] & RefFlag.endsAll ? 0 : lanes) | written[ref]);
      }
    }
  }
}

function clearVirtualKills(instr: Instr): void {
  const { operands, bundled } = instr;
  for (let i = 0; i < operands.length; i++) if (operands[i].virtualReg >= 0) operands[i].flags &= ~RegFlag.kill;
  for (let i = 0; i < bundled.length; i++) clearVirtualKills(bundled[i]);
}

import { type GcnPressure, Liveness, type LiveSet, peakPressure } from '@ms/regpressure';
import { checkLiveValues } from '@ms/regpressure/internal';
import type { Block, Code, Instr } from '@ms/targets';
import type { Region } from '../region.js';
import { findRegions, type RegionState } from './regions.js';

/** Where an instruction stands. */
export interface Position {
  readonly block: Block;
  readonly index: number;
}

/** A function's regions and what is live around them, kept true while instructions move. */
export class Layout {
  readonly regions: readonly RegionState[];
  /** By block, from the bottom up. */
  private readonly regionsByBlock: RegionState[][];
  private readonly blockOf: Int32Array;
  private solved: Liveness | undefined = undefined;
  /** The sum of the sizes of the regions' live sets. */
  private liveValues = 0;

  constructor(readonly code: Code) {
    this.regions = findRegions(code);
    this.regionsByBlock = code.blocks.map((): RegionState[] => []);
    for (const region of this.regions) this.regionsByBlock[region.block.index].push(region);
    this.blockOf = new Int32Array(code.instrs.length);
    for (const { index, instrs } of code.blocks) for (const instr of instrs) this.blockOf[instr.id] = index;
  }

  get liveness(): Liveness {
    this.solved ??= new Liveness(this.code);
    return this.solved;
  }

  liveOut({ index }: Region): LiveSet {
    return this.withLiveSets(this.regions[index]).liveOut as LiveSet;
  }

  liveAfterBoundary({ index }: Region): LiveSet {
    return this.withLiveSets(this.regions[index]).liveAfterBoundary as LiveSet;
  }

  pressure({ index }: Region): GcnPressure {
    const region = this.regions[index];
    region.pressure ??= peakPressure(this.liveness, region.instrs, this.liveOut(region));
    return region.pressure;
  }

  positionOf(instr: Instr): Position {
    const block = this.code.blocks[this.blockOf[instr.id]];
    return { block, index: block.instrs.indexOf(instr) };
  }

  /** The region that holds a position, or would hold an instruction inserted there. */
  regionAt({ block, index }: Position): RegionState | undefined {
    return this.regionsByBlock[block.index].find(({ start, end }) => start <= index && index <= end);
  }

  /** Moves an instruction that is no boundary to just before what now stands at `to`. */
  move(instr: Instr, to: Position): void {
    const from = this.positionOf(instr);
    const changed = [this.regionAt(from), this.regionAt(to)];
    const index = from.block === to.block && from.index < to.index ? to.index - 1 : to.index;
    from.block.instrs.splice(from.index, 1);
    this.shiftRegions(from.block, from.index + 1, from.index + 1, -1);
    to.block.instrs.splice(index, 0, instr);
    this.shiftRegions(to.block, index + 1, index, 1);
    this.blockOf[instr.id] = to.block.index;
    for (const region of changed) region?.forgetInstrs();
    if (this.solved === undefined) return;
    this.solved = undefined;
    this.liveValues = 0;
    for (const region of this.regions) region.liveOut = region.liveAfterBoundary = region.pressure = undefined;
  }

  private shiftRegions(block: Block, startsFrom: number, endsFrom: number, by: number): void {
    for (const region of this.regionsByBlock[block.index]) {
      if (region.start >= startsFrom) region.start += by;
      if (region.end >= endsFrom) region.end += by;
    }
  }

  private withLiveSets(wanted: RegionState): RegionState {
    if (wanted.liveOut !== undefined) return wanted;
    const { liveness } = this;
    const { block } = wanted;
    let live = liveness.liveOut(block);
    let position = block.instrs.length;
    const walkUpTo = (index: number): LiveSet => {
      if (index < position) live = liveness.liveBefore(block.instrs.slice(index, position), live);
      position = Math.min(position, index);
      return live;
    };
    for (const region of this.regionsByBlock[block.index]) {
      region.liveAfterBoundary = walkUpTo(region.end + 1);
      region.liveOut = walkUpTo(region.end);
      this.liveValues += region.liveOut.regs.length;
      checkLiveValues(this.code, this.liveValues);
    }
    return wanted;
  }
}

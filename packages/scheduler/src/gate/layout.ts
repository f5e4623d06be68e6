import { NO_INTS, resized } from '@ms/mir/internal';
import { type GcnPressure, Liveness, type LiveSet } from '@ms/regpressure';
import { checkLiveValues, PressureWalk, RegionEnds } from '@ms/regpressure/internal';
import type { Block, Code, Instr } from '@ms/targets';
import type { Region } from '../region.js';
import type { RegionCrossing } from '../strategy.js';
import { firstWhere, LaneHistory } from './lane-history.js';
import { findRegions, type RegionState } from './regions.js';
import { UseDefChains } from './use-def.js';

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
  /** By block: its instructions as they were last put here. Anything else in `block.instrs` is a plug-in's doing. */
  private readonly approved: Instr[][];
  /** By instruction of the input: 1 for a boundary. */
  readonly boundaries: Uint8Array;
  private blockOf: Int32Array;
  /** By instruction: the index of the region that it is in, or -1. */
  private regionOf: Int32Array;
  /** By instruction: where in its block it was last seen. */
  private lastSeenAt: Int32Array = NO_INTS;
  /** By register and block, for the lists as they stand. */
  private readonly histories = new Map<number, { liveness: Liveness; byBlock: Map<number, LaneHistory> }>();
  private chains: UseDefChains | undefined = undefined;
  private solved: Liveness | undefined = undefined;
  private ends: RegionEnds | undefined = undefined;
  /** The sum of the sizes of the regions' live sets. */
  private liveValues = 0;

  /** `boundaries` marks instructions, by id, that end a region besides those of the target. */
  constructor(
    readonly code: Code,
    boundaries?: Uint8Array,
  ) {
    this.boundaries = boundaries ?? new Uint8Array(code.instrs.length);
    this.regions = findRegions(code, (block, index) => {
      const { id } = block.instrs[index];
      if (code.target.isBoundary(code, block, index)) this.boundaries[id] = 1;
      return this.boundaries[id] === 1;
    });
    this.approved = Array.from(code.blocks, ({ instrs }) => instrs.slice());
    this.regionsByBlock = Array.from(code.blocks, (): RegionState[] => []);
    for (const region of this.regions) this.regionsByBlock[region.block.index].push(region);
    this.blockOf = new Int32Array(code.instrs.length);
    this.regionOf = new Int32Array(code.instrs.length).fill(-1);
    for (let index = 0; index < code.blocks.length; index++) this.indexBlock(code.blocks[index]);
  }

  get liveness(): Liveness {
    this.solved ??= new Liveness(this.code);
    return this.solved;
  }

  get useDef(): UseDefChains {
    this.chains ??= new UseDefChains(this.code);
    return this.chains;
  }

  liveOut({ index }: Region): LiveSet {
    return this.withLiveSets(this.regions[index]).liveOut as LiveSet;
  }

  /** By register: the lanes after the region or, if given, its boundary. See `RegionEnds.lanesAfter` for the limits. */
  lanesAfter({ index, instrs }: Region, boundary?: Instr): Int32Array {
    return this.withEnds(this.regions[index]).lanesAfter(instrs, boundary);
  }

  /** The peak of the region's current order. */
  pressure({ index }: Region): GcnPressure {
    const region = this.regions[index];
    region.pressure ??= this.pressureOf(region, region.instrs);
    return region.pressure;
  }

  /** The peak of any order of the region. */
  pressureOf({ index }: Region, instrs: readonly Instr[]): GcnPressure {
    const region = this.regions[index];
    const lanes = this.withEnds(region).lanesAfter(instrs);
    const atEnd = (region.endPressure as GcnPressure).copy();
    return new PressureWalk(this.liveness, lanes, atEnd, 'downward').peakOver(instrs);
  }

  /** By block, for those that the register is live or named in. `liveness` may be from before moves that extend nothing. */
  historiesOf(virtualReg: number, liveness = this.liveness): ReadonlyMap<number, LaneHistory> {
    const known = this.histories.get(virtualReg);
    if (known?.liveness === liveness) return known.byBlock;
    const named = new Map<number, number[]>();
    for (const instr of this.useDef.writers(virtualReg).concat(this.useDef.readers(virtualReg))) {
      const { block, index } = this.positionOf(instr);
      (named.get(block.index) ?? named.set(block.index, []).get(block.index))?.push(index);
    }
    const leaving = liveness.lanesLeaving(virtualReg);
    const byBlock = new Map<number, LaneHistory>();
    for (const block of new Set([...leaving.keys(), ...named.keys()])) {
      const { instrs } = this.code.blocks[block];
      byBlock.set(
        block,
        new LaneHistory(liveness, virtualReg, leaving.get(block) ?? 0, instrs, named.get(block) ?? []),
      );
    }
    this.histories.set(virtualReg, { liveness, byBlock });
    return byBlock;
  }

  crossings(virtualReg: number): RegionCrossing[] {
    const crossings: RegionCrossing[] = [];
    for (const [block, history] of this.historiesOf(virtualReg)) {
      const regions = this.regionsByBlock[block];
      for (let at = 0; at < regions.length; ) {
        const region = regions[at++];
        const [lanesIn, lanesOut] = [history.above(region.start), history.above(region.end)];
        if ((lanesIn | lanesOut) !== 0) crossings.push({ region, lanesIn, lanesOut });
        const previous = history.previous(region.start);
        if (lanesIn === 0) at = firstWhere(regions, ({ start }) => start <= previous);
      }
    }
    // There may be many such registers, each live in many blocks.
    this.histories.delete(virtualReg);
    return crossings.sort((a, b) => a.region.index - b.region.index);
  }

  /** Undefined for a boundary, and for an instruction that was moved to between two boundaries. */
  regionHolding({ id }: Instr): RegionState | undefined {
    return this.regionOf[id] >= 0 ? this.regions[this.regionOf[id]] : undefined;
  }

  blockHolding({ id }: Instr): Block {
    return this.code.blocks[this.blockOf[id]];
  }

  /** Whether the region's part of its block's list is as it was last put here. */
  isIntact({ block, start, end }: RegionState): boolean {
    const approved = this.approved[block.index];
    const { instrs } = block;
    if (instrs?.length !== approved.length) return false;
    for (let at = start; at < end; at++) if (instrs[at] !== approved[at]) return false;
    return true;
  }

  /** Throws if a plug-in has changed the list of any block. */
  checkLists(): void {
    const { blocks } = this.code;
    const isKept = (approved: readonly Instr[], index: number): boolean => {
      const { instrs } = blocks[index];
      if (instrs?.length !== approved.length) return false;
      for (let at = 0; at < approved.length; at++) if (instrs[at] !== approved[at]) return false;
      return true;
    };
    const changed = blocks.find(({ index }) => !isKept(this.approved[index], index));
    if (changed === undefined) return;
    throw new Error(
      `it changed the instrs of bb.${changed.mir.number}, which are only to read; give run.schedule an \`order\` instead`,
    );
  }

  reorder(region: RegionState, instrs: readonly Instr[]): void {
    region.reorder(instrs);
    this.forgetHistories();
    const approved = this.approved[region.block.index];
    for (let at = region.start; at < region.end; at++) approved[at] = region.block.instrs[at];
  }

  positionOf(instr: Instr): Position {
    const block = this.blockHolding(instr);
    const { instrs } = block;
    if (instrs[this.lastSeenAt[instr.id]] !== instr) {
      if (this.lastSeenAt.length < this.blockOf.length) this.lastSeenAt = new Int32Array(this.blockOf.length);
      for (let at = 0; at < instrs.length; at++) this.lastSeenAt[instrs[at].id] = at;
    }
    const index = this.lastSeenAt[instr.id];
    return { block, index: instrs[index] === instr ? index : -1 };
  }

  /** The region that holds a position, or would hold an instruction inserted there. */
  regionAt({ block, index }: Position): RegionState | undefined {
    const regions = this.regionsByBlock[block.index];
    const region = regions.at(firstWhere(regions, ({ start }) => start <= index));
    return region !== undefined && index <= region.end ? region : undefined;
  }

  /** Moves an instruction that is no boundary to just before what now stands at `to`. */
  move(instr: Instr, to: Position): void {
    const from = this.positionOf(instr);
    const index = from.block === to.block && from.index < to.index ? to.index - 1 : to.index;
    this.remove(instr);
    this.insert(instr, { block: to.block, index });
  }

  /** Makes many moves in one pass over their blocks. The positions are those before any of them. */
  moveAll(moves: ReadonlyMap<Instr, Position>): void {
    const arrivals = new Map<Block, Instr[][]>();
    for (const [instr, to] of moves) {
      for (const block of [this.blockHolding(instr), to.block]) if (!arrivals.has(block)) arrivals.set(block, []);
      const byIndex = arrivals.get(to.block) as Instr[][];
      byIndex[to.index] ??= [];
      byIndex[to.index].push(instr);
      this.blockOf[instr.id] = to.block.index;
      this.regionOf[instr.id] = this.regionAt(to)?.index ?? -1;
    }
    for (const [block, byIndex] of arrivals) {
      const old = block.instrs.splice(0);
      const { instrs } = block;
      const starts: number[] = [];
      for (let at = 0; at <= old.length; at++) {
        starts.push(instrs.length);
        for (const instr of byIndex[at] ?? []) instrs.push(instr);
        if (at < old.length && !moves.has(old[at])) instrs.push(old[at]);
      }
      this.approved[block.index] = instrs.slice();
      for (const region of this.regionsByBlock[block.index]) {
        region.end = starts[region.end] + (byIndex[region.end]?.length ?? 0);
        region.start = starts[region.start];
        region.forgetInstrs();
      }
    }
    if (moves.size > 0) this.forgetLiveness();
  }

  insert(instr: Instr, to: Position): void {
    const { block, index } = to;
    const region = this.regionAt(to);
    if (instr.id >= this.blockOf.length) {
      this.blockOf = resized(this.blockOf, 2 * instr.id);
      this.regionOf = resized(this.regionOf, 2 * instr.id);
    }
    block.instrs.splice(index, 0, instr);
    this.approved[block.index].splice(index, 0, instr);
    this.shiftRegions(block, index + 1, index, 1);
    this.blockOf[instr.id] = block.index;
    this.regionOf[instr.id] = region?.index ?? -1;
    region?.forgetInstrs();
    this.forgetLiveness();
  }

  remove(instr: Instr): void {
    const { block, index } = this.positionOf(instr);
    block.instrs.splice(index, 1);
    this.approved[block.index].splice(index, 1);
    this.shiftRegions(block, index + 1, index + 1, -1);
    this.regionHolding(instr)?.forgetInstrs();
    this.forgetLiveness();
  }

  /** To be called when the function has gained or lost a register. */
  forgetUseDef(): void {
    this.chains = undefined;
  }

  private forgetHistories(): void {
    if (this.histories.size > 0) this.histories.clear();
  }

  private forgetLiveness(): void {
    this.forgetHistories();
    if (this.solved === undefined) return;
    this.solved = this.ends = undefined;
    this.liveValues = 0;
    for (const region of this.regions) region.liveOut = region.endPressure = region.pressure = undefined;
  }

  private indexBlock({ index, instrs }: Block): void {
    const regions = this.regionsByBlock[index];
    for (let at = 0; at < instrs.length; at++) this.blockOf[instrs[at].id] = index;
    for (let i = 0; i < regions.length; i++) {
      for (let at = regions[i].start; at < regions[i].end; at++) this.regionOf[instrs[at].id] = regions[i].index;
    }
  }

  private withEnds({ block, endPressure }: RegionState): RegionEnds {
    this.ends ??= new RegionEnds(this.liveness);
    if (endPressure === undefined) {
      const regions = this.regionsByBlock[block.index];
      const pressures = this.ends.survey(block, regions);
      for (let i = 0; i < regions.length; i++) regions[i].endPressure = pressures[i];
    }
    return this.ends;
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
    for (const region of this.regionsByBlock[block.index]) {
      if (region.end < position) live = liveness.liveBefore(block.instrs.slice(region.end, position), live);
      position = region.end;
      region.liveOut = live;
      this.liveValues += region.liveOut.regs.length;
      checkLiveValues(this.code, this.liveValues);
    }
    return wanted;
  }
}

import { type Liveness, RefFlag } from '@ms/regpressure';
import { type Code, type Instr, isSmem, isVmem, type VirtualReg } from '@ms/targets';
import { lowestBit, piecesOf } from '../region/values.js';

/** Where the 32-bit pieces of one virtual register are live: triples of piece, first position and end. */
export type Segments = number[];
export const SEGMENT_FIELDS = 3;

/** By virtual register. Each block's start and each instruction is one position. */
export interface LiveRanges {
  readonly positions: number;
  readonly segments: readonly Segments[];
  readonly start: Int32Array;
  /** The positions at which any piece is live. */
  readonly size: Int32Array;
  readonly crossesBlocks: Uint8Array;
}

export const widthOf = ({ regClass }: VirtualReg): number => Math.ceil((regClass?.sizeInBits ?? 0) / 32);

const MAX_CLAUSE_LENGTH = 15;

function clauseKind(instr: Instr): number {
  if (!instr.mayLoad || instr.mayStore) return 0;
  return isSmem(instr) ? 1 : isVmem(instr) ? 2 : 0;
}

/**
 * Where a faulting load may be replayed, LLVM keeps the addresses of adjacent loads live until the last has issued, but
 * only below these vector and scalar pressures.
 */
function clauseLimits({ gcn }: Code): [number, number] {
  if (!gcn?.subtarget.features.has('xnack-support')) return [0, 0];
  const waves = gcn.isMemoryBound || gcn.needsWaveLimiter ? Math.min(gcn.occupancy, 4) : gcn.occupancy;
  return [Math.min(gcn.allocatableVgprs / 2, gcn.subtarget.maxVgprs(waves)), gcn.allocatableSgprs / 2];
}

/** The ranges that the allocator would see. `blocks` holds the instructions of each block, in any legal order. */
export function liveRanges(liveness: Liveness, blocks: readonly (readonly Instr[])[]): LiveRanges {
  const { code } = liveness;
  const { virtualRegs } = code;
  const { start: refStart, reg, read, written, flags } = liveness.references;
  const count = virtualRegs.length;
  const firstPiece = new Int32Array(count + 1);
  for (let i = 0; i < count; i++) firstPiece[i + 1] = firstPiece[i] + widthOf(virtualRegs[i]);
  const segments: Segments[] = virtualRegs.map(() => []);
  const livePieces = new Int32Array(count);
  const pieceEnd = new Int32Array(firstPiece[count]);
  const rangeEnd = new Int32Array(count);
  const start = new Int32Array(count);
  const size = new Int32Array(count);
  const crossesBlocks = new Uint8Array(count);
  const pressure = [0, 0];
  const limits = clauseLimits(code);

  const revive = (index: number, pieces: number, end: number): void => {
    if (livePieces[index] === 0) rangeEnd[index] = end;
    for (let bits = pieces & ~livePieces[index]; bits !== 0; bits &= bits - 1) {
      pieceEnd[firstPiece[index] + lowestBit(bits)] = end;
      pressure[virtualRegs[index].file === 'sgpr' ? 1 : 0]++;
    }
    livePieces[index] |= pieces;
  };
  const close = (index: number, pieces: number, from: number): void => {
    if (pieces === 0) return;
    for (let bits = pieces; bits !== 0; bits &= bits - 1) {
      segments[index].push(lowestBit(bits), from, pieceEnd[firstPiece[index] + lowestBit(bits)]);
      pressure[virtualRegs[index].file === 'sgpr' ? 1 : 0]--;
    }
    livePieces[index] &= ~pieces;
    start[index] = from;
    if (livePieces[index] === 0) size[index] += rangeEnd[index] - from;
  };
  /** The position until which the operands of each instruction of a block stay live, counted from the instruction. */
  const clauseRest = (instrs: readonly Instr[], i: number): number => {
    const kind = clauseKind(instrs[i]);
    if (kind === 0) return 0;
    let first = i;
    let last = i;
    while (first > 0 && clauseKind(instrs[first - 1]) === kind) first--;
    first += i - first - ((i - first) % MAX_CLAUSE_LENGTH);
    while (last + 1 < Math.min(instrs.length, first + MAX_CLAUSE_LENGTH) && clauseKind(instrs[last + 1]) === kind)
      last++;
    return last > first && pressure[0] < limits[0] && pressure[1] < limits[1] ? last - i + 1 : 0;
  };

  const positions = blocks.reduce((total, instrs) => total + instrs.length + 1, 0);
  let at = positions;
  for (let b = blocks.length - 1; b >= 0; b--) {
    const liveOut = liveness.liveOut(code.blocks[b]);
    liveOut.regs.forEach((index, i) => {
      revive(index, piecesOf(virtualRegs[index], liveOut.lanes[i]), at);
      crossesBlocks[index] = 1;
    });
    for (let i = blocks[b].length - 1; i >= 0; i--) {
      const { id } = blocks[b][i];
      const readUntil = --at + clauseRest(blocks[b], i);
      for (let ref = refStart[id]; ref < refStart[id + 1]; ref++) {
        const virtual = virtualRegs[reg[ref]];
        if (written[ref] !== 0) {
          const pieces = piecesOf(virtual, written[ref]);
          const halves = flags[ref] & RefFlag.endsAll ? 0 : piecesOf(virtual, virtual.allLanes & ~written[ref]);
          revive(reg[ref], pieces, at + 1);
          close(reg[ref], pieces & ~halves, flags[ref] & RefFlag.earlyClobber ? at - 1 : at);
          if (flags[ref] & RefFlag.endsAll) close(reg[ref], livePieces[reg[ref]], at);
        }
        if (read[ref] !== 0) revive(reg[ref], piecesOf(virtual, read[ref]), written[ref] === 0 ? readUntil : at);
      }
    }
    at--;
    for (const index of liveness.liveIn(code.blocks[b]).regs) close(index, livePieces[index], at);
  }
  return { positions, segments, start, size, crossesBlocks };
}

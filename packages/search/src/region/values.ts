import type { Liveness, LiveSet } from '@ms/regpressure';
import { lowestBit, piecesOf, RefFlag, type Registers, registers } from '@ms/regpressure/internal';
import type { Code, Instr, Lanes, VirtualReg } from '@ms/targets';
import { type Orders, packLists } from './problem.js';

const PIECES_PER_REGISTER = 32;
export const LIVE_IN = -1;

/** One 32-bit register's worth of a definition. */
export interface Piece {
  readonly definer: number;
  readonly weight: Registers;
  readonly readers: number[];
  isLiveOut: boolean;
}

export type Values = Pick<Orders, 'entry' | 'defined' | 'transient' | 'reads' | 'readers' | 'weights'>;

/** How virtual registers count towards the two files of {@link Registers}. */
export interface Files {
  /** One bit for each part of a register that can be live alone. */
  piecesOf(reg: VirtualReg, lanes: Lanes): number;
  weightOf(reg: VirtualReg): Registers;
}

export const gcnFiles = ({ gcn }: Code): Files => ({
  piecesOf,
  weightOf({ file }) {
    if (file === 'sgpr') return registers(0, 1);
    return file === undefined || (file === 'agpr' && !gcn?.subtarget.hasUnifiedRegisterFile) ? 0 : registers(1, 0);
  },
});

export function collectPieces(
  liveness: Liveness,
  instrs: readonly Instr[],
  liveOut: LiveSet,
  { piecesOf, weightOf }: Files,
): Piece[] {
  const { virtualRegs } = liveness.code;
  const { start, reg, read, written } = liveness.references;
  const pieces: Piece[] = [];
  const current = new Map<number, Piece>();
  const define = (index: number, bit: number, definer: number): Piece => {
    const piece = { definer, weight: weightOf(virtualRegs[index]), readers: [], isLiveOut: false };
    pieces.push(piece);
    current.set(index * PIECES_PER_REGISTER + bit, piece);
    return piece;
  };
  const pieceAt = (index: number, bit: number): Piece =>
    current.get(index * PIECES_PER_REGISTER + bit) ?? define(index, bit, LIVE_IN);

  instrs.forEach(({ id }, node) => {
    for (let ref = start[id]; ref < start[id + 1]; ref++) {
      const virtual = virtualRegs[reg[ref]];
      const overwritten = piecesOf(virtual, written[ref]);
      // Writing 16 bits continues the value that holds the other 16.
      const halves = overwritten & piecesOf(virtual, virtual.allLanes & ~written[ref]);
      for (let bits = piecesOf(virtual, read[ref]); bits !== 0; bits &= bits - 1) {
        pieceAt(reg[ref], lowestBit(bits)).readers.push(node);
      }
      for (let bits = overwritten; bits !== 0; bits &= bits - 1) {
        const bit = lowestBit(bits);
        if (!((halves >>> bit) & 1 && current.has(reg[ref] * PIECES_PER_REGISTER + bit))) define(reg[ref], bit, node);
      }
    }
  });
  liveOut.regs.forEach((index, i) => {
    for (let bits = piecesOf(virtualRegs[index], liveOut.lanes[i]); bits !== 0; bits &= bits - 1) {
      pieceAt(index, lowestBit(bits)).isLiveOut = true;
    }
  });
  return pieces;
}

/** Splits a region's virtual registers into values: pieces that have the same readers, and so die together. */
export function collectValues(liveness: Liveness, instrs: readonly Instr[], liveOut: LiveSet, files: Files): Values {
  const { start, flags } = liveness.references;
  const clobbersEarly = instrs.map(({ id }) =>
    flags.slice(start[id], start[id + 1]).some((flag) => flag & RefFlag.earlyClobber),
  );
  const defined = new Int32Array(instrs.length);
  const transient = new Int32Array(instrs.length);
  const reads: number[][] = instrs.map(() => []);
  const readers: number[][] = [];
  const weights: number[] = [];
  const valueByReaders = new Map<string, number>();
  let entry = 0;

  for (const piece of collectPieces(liveness, instrs, liveOut, files)) {
    if (piece.definer === LIVE_IN) entry += piece.weight;
    else if (piece.isLiveOut || piece.readers.length > 0) defined[piece.definer] += piece.weight;
    else transient[piece.definer] += piece.weight;
    if (piece.isLiveOut || piece.readers.length === 0) continue;
    if (piece.readers.length === 1 && clobbersEarly[piece.readers[0]]) transient[piece.readers[0]] += piece.weight;

    const key = piece.readers.join();
    let value = valueByReaders.get(key);
    if (value === undefined) {
      value = weights.push(0) - 1;
      valueByReaders.set(key, value);
      readers.push(piece.readers);
      for (const node of piece.readers) reads[node].push(value);
    }
    weights[value] += piece.weight;
  }
  return {
    entry,
    defined,
    transient,
    reads: packLists(reads),
    readers: packLists(readers),
    weights: Int32Array.from(weights),
  };
}

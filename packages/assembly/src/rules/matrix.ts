// The wait states around MFMAs and dot products. Most depend on the passes of the first instruction.
import type { GcnSubtarget } from '@ms/machine-model';
import { type Operation, reads, touches, writes } from '../isa/decode.js';
import type { Mfma } from '../isa/opcode.js';
import { ADDEND, areSame, isAgpr, isVector, isVgpr, NO_REGISTERS, overlap, type Span } from '../isa/registers.js';
import { NONE, Source } from './rule.js';
import { isExec, valuResults, type WaitStateRow } from './wait-states.js';

const mfmaOf = ({ opcode }: Operation): Mfma => opcode.mfma as Mfma;
const mfmaResults = ({ opcode, results }: Operation): readonly Span[] => (opcode.mfma ? results : NONE);
const addendOf = ({ sources }: Operation): readonly Span[] => sources.filter((it) => it.at === ADDEND && isVector(it));
const multiplies = ({ sources }: Operation, span: Span): boolean =>
  sources.some((it) => it.at !== ADDEND && overlap(it, span));
const isMemory = ({ opcode: { is, unit } }: Operation): boolean => is.vmem || unit === 'lds' || unit === 'export';
const isPlain = (it: Operation): boolean => (it.opcode.is.valu && !it.opcode.mfma) || isMemory(it);
const isAccumulatorWrite = ({ opcode }: Operation): boolean => opcode.name === 'v_accvgpr_write_b32';
const isSmall = ({ kind }: Mfma): boolean => kind.includes('_4X4X4');

const GFX908: readonly WaitStateRow[] = [
  {
    name: 'mfma-exec',
    reason: 'the matrix unit does not wait for EXEC from the vector ALU',
    source: Source.hazards,
    most: 4,
    first: valuResults(isExec),
    needs: (second) => second.opcode.is.mfma || isAccumulatorWrite(second),
  },
  {
    name: 'mfma-source',
    reason: 'the matrix unit does not wait for a result of the vector ALU',
    source: Source.hazards,
    most: 2,
    first: valuResults(isVgpr),
    needs: (second, span) => (second.opcode.is.mfma || isAccumulatorWrite(second)) && reads(second, span),
  },
  {
    name: 'mfma-result',
    reason: "an MFMA's result comes late",
    source: Source.hazards,
    most: 18,
    first: mfmaResults,
    needs(second, span, first) {
      const { passes } = mfmaOf(first);
      if (second.opcode.is.accumulator) return reads(second, span) ? passes + 2 : writes(second, span) && passes - 1;
      if (!second.opcode.mfma) return 0;
      return multiplies(second, span) ? 4 : addendOf(second).some((it) => overlap(it, span) && !areSame(it, span)) && 2;
    },
  },
  {
    name: 'mfma-addend',
    reason: 'an MFMA reads its addend late',
    source: Source.hazards,
    most: 13,
    first: (first) => (first.opcode.mfma ? addendOf(first) : NONE),
    needs: (second, span, first) => writes(second, span) && isAccumulatorWrite(second) && mfmaOf(first).passes - 3,
  },
  {
    name: 'accumulator-write',
    reason: 'an AGPR is written late',
    source: Source.hazards,
    most: 3,
    first: valuResults(isAgpr),
    needs: (second, span) => reads(second, span) && (second.opcode.mfma && !multiplies(second, span) ? 1 : 3),
  },
  {
    name: 'accumulator-read',
    reason: 'a memory instruction does not wait for the copy of an AGPR',
    source: Source.hazards,
    most: 2,
    first: ({ opcode, results }) => (opcode.is.accumulator ? results.filter(isVgpr) : NONE),
    needs: (second, span) => isMemory(second) && reads(second, span),
  },
  {
    name: 'across-accumulator',
    reason: 'past a copy of an AGPR, a memory instruction does not wait for the vector ALU',
    source: Source.hazards,
    most: 2,
    first: valuResults(isVgpr),
    across: ({ opcode }) => opcode.is.accumulator,
    needs: (second, span) => isMemory(second) && reads(second, span),
  },
];

/** From gfx90a on. `era` is 0 for that, 1 for gfx942 and 2 for gfx950. */
function unifiedRows(era: number): WaitStateRow[] {
  /** Until the vector ALU or a memory instruction may overwrite the result. */
  function beforeWrite(mfma: Mfma): number {
    if (mfma.pipe === 'double') return isSmall(mfma) ? 6 : 11;
    return mfma.passes + (mfma.pipe === 'single' ? 2 : era === 2 && mfma.passes > 2 ? 4 : 3);
  }

  function beforeRead(mfma: Mfma, byMemory: boolean): number {
    if (mfma.pipe !== 'double') return beforeWrite(mfma);
    if (byMemory) return isSmall(mfma) ? 9 : 18;
    return era === 2 && !isSmall(mfma) ? 19 : beforeWrite(mfma);
  }

  /** Until another MFMA may add to the result, where that is not handed from one to the next. */
  function beforeAdding(mfma: Mfma, next: Mfma): number {
    const { pipe, passes } = mfma;
    if (pipe !== 'xdl' && next.pipe === 'xdl') return 0;
    if (pipe === 'double') return isSmall(mfma) ? 4 : era === 2 ? 17 : 9;
    if (era === 0) return passes + Number(next.pipe === 'double');
    if (pipe === 'single') return passes;
    return passes + (era === 2 && (passes > 2 || next.pipe === 'xdl') ? 2 : 1);
  }

  const addsExactlyTo = (second: Operation, span: Span): boolean => addendOf(second).some((it) => areSame(it, span));
  const rows: (WaitStateRow | false)[] = [
    { ...GFX908[0], needs: ({ opcode }) => opcode.is.mfma },
    {
      ...GFX908[1],
      first: valuResults(isVector),
      needs: (second, span) => second.opcode.is.mfma && reads(second, span),
    },
    {
      name: 'mfma-result',
      reason: "an MFMA's result comes late",
      source: `${Source.hazards}; ${Source.pull(222040)}`,
      most: 20,
      first: mfmaResults,
      needs(second, span, first) {
        if (!touches(second, span)) return 0;
        const [mfma, next] = [mfmaOf(first), second.opcode.mfma];
        if (next === undefined) {
          return isPlain(second) && (reads(second, span) ? beforeRead(mfma, isMemory(second)) : beforeWrite(mfma));
        }
        if (multiplies(second, span)) return beforeRead(mfma, false);
        if (!addsExactlyTo(second, span)) return reads(second, span) && beforeAdding(mfma, next);
        if (mfma.pipe === 'double') return isSmall(mfma) && next.kind === mfma.kind && 4;
        return era > 0 && mfma.passes === 2 && 2;
      },
    },
    {
      name: 'mfma-chain',
      reason: 'an accumulator is handed on only between MFMAs of one kind',
      source: Source.pull(218363),
      most: 18,
      first: mfmaResults,
      needs(second, span, first) {
        const [mfma, next] = [mfmaOf(first), second.opcode.mfma];
        const isOther = next !== undefined && (next.kind !== mfma.kind || next.passes !== mfma.passes);
        return isOther && addsExactlyTo(second, span) && beforeAdding(mfma, next);
      },
    },
    {
      name: 'mfma-addend',
      reason: 'an MFMA reads its addend late',
      source: Source.hazards,
      most: 15,
      first: (first) => (first.opcode.mfma?.pipe === 'xdl' ? addendOf(first) : NONE),
      needs: (second, span, first) => writes(second, span) && isPlain(second) && mfmaOf(first).passes - 1,
    },
    {
      name: 'dot-result',
      reason: "a dot product's result is forwarded only to the addend of another of its kind",
      source: `${Source.hazards}; ${Source.manual}`,
      most: 3,
      first: ({ opcode, results }) => (opcode.is.dot ? results : NONE),
      needs: (second, span, first) =>
        second.opcode.name === first.opcode.name ? multiplies(second, span) : touches(second, span),
    },
    {
      name: 'double-fma',
      reason: 'an MFMA of doubles shares its unit',
      source: Source.hazards,
      most: 2,
      first: ({ opcode }) => (opcode.mfma?.pipe === 'double' ? [NO_REGISTERS] : NONE),
      needs: ({ opcode }) => opcode.name === 'v_fma_f64' || opcode.name === 'v_fmac_f64',
    },
    era === 0 && {
      name: 'across-double',
      reason: 'past an MFMA of doubles, a memory instruction does not wait for the vector ALU',
      source: Source.hazards,
      most: 2,
      first: valuResults(isVector),
      across: ({ opcode }) => opcode.mfma?.pipe === 'double',
      needs: (second, span) => isMemory(second) && reads(second, span),
    },
  ];
  return rows.filter((row) => row !== false);
}

export function matrixRows({ features }: GcnSubtarget): readonly WaitStateRow[] {
  if (!features.has('gfx90a-insts')) return features.has('mai-insts') ? GFX908 : [];
  return unifiedRows(Number(features.has('gfx940-insts')) + Number(features.has('gfx950-insts')));
}

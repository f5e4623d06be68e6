// One table for each family of processors. docs/accuracy.md names the sources behind the keys in brackets.
import type { GcnSubtarget } from '@ms/machine-model';
import { TimingError } from './error.js';

/** The figures that a simulation rests on. Times are in shader clocks, and for the family's own wave size. */
export interface Hardware {
  /** From one instruction of a wave to its next, at best. */
  readonly issueClocks: number;
  /** From a vector instruction to one that reads its result, where wait states do not cover that. */
  readonly vectorLatency: number;
  readonly scalarLatency: number;
  /** How long each of these kinds holds the vector unit, or its own. */
  readonly transcendentalClocks: number;
  readonly wideIntegerClocks: number;
  readonly multiplyClocks: number;
  readonly doubleClocks: number;
  /** The start of a matrix instruction, during which the vector unit takes nothing else. */
  readonly matrixIssueClocks: number;
  /** How long after a matrix instruction's end a packed vector instruction can start; -1 if the two overlap. */
  readonly packedGap: number;
  /** How many different VGPRs one bank can deliver in a clock; 0 if banks do not matter. */
  readonly bankReads: number;
  /** What an LDS or memory access takes from the vector unit, with which it shares the register file. */
  readonly operandClocks: number;
  /** What a taken branch costs its wave. */
  readonly branchClocks: number;
  /** From when the last wave reaches a barrier until all go on. */
  readonly barrierClocks: number;
  /** The SIMDs that share one LDS and one first-level cache. */
  readonly simds: number;
  readonly ldsBytesPerClock: number;
  /** Between the LDS and each pair of SIMDs. */
  readonly ldsBusBytesPerClock: number;
  /** From when the LDS has served a read until its data can be used. */
  readonly ldsLatency: number;
  /** The accesses that one SIMD can have queued while all SIMDs are busy. One more stalls its wave. */
  readonly ldsQueue: number;
  readonly memoryQueue: number;
  readonly memoryBytesPerClock: number;
  readonly l1Latency: number;
  readonly l2Latency: number;
  /** Of an access that misses the L2 cache. */
  readonly memoryLatency: number;
  /** What each doubling of its width adds to an access that misses, while all compute units are at work. */
  readonly widthLatency: number;
  /** How far, in clocks, a compute unit's accesses can run ahead of its share of the bandwidth. One more stalls its wave. */
  readonly backlog: number;
  readonly scalarLoadLatency: number;
}

const CDNA2: Hardware = {
  issueClocks: 4, // [PROF, ATT]
  vectorLatency: 4, // [PROF]
  scalarLatency: 4, // [PROF]
  transcendentalClocks: 16, // [ACO]
  wideIntegerClocks: 4, // [LLVM]
  multiplyClocks: 4, // [LLVM]
  doubleClocks: 4, // [LLVM]
  matrixIssueClocks: 4, // [CALC]
  packedGap: -1,
  bankReads: 0,
  operandClocks: 0,
  branchClocks: 16, // estimate
  barrierClocks: 40, // [GLUON]: a mean of 37 in one trace
  simds: 4, // [PROF]
  ldsBytesPerClock: 128, // [PROF]
  ldsBusBytesPerClock: 128, // [GLUON]
  ldsLatency: 48, // [GLUON]: 50 to 70 on gfx950, with the 16 of a 128-bit read
  ldsQueue: 4, // [GLUON]: 8 for a pair of SIMDs
  memoryQueue: 3, // fitted
  memoryBytesPerClock: 64, // [GLUON]
  l1Latency: 125, // [BENCH], on MI210
  l2Latency: 240,
  memoryLatency: 615,
  widthLatency: 0, // no trace shows it
  backlog: 4000, // estimate
  scalarLoadLatency: 64, // estimate
};

// No latencies by cache level are published for these two. LLVM splits packed instructions beside an MFMA on both.
const CDNA3: Hardware = { ...CDNA2, packedGap: 0, widthLatency: 850, memoryQueue: 2 }; // the last two fitted to traces
const CDNA4: Hardware = {
  ...CDNA3,
  matrixIssueClocks: 8,
  packedGap: 12,
  ldsBytesPerClock: 256,
  transcendentalClocks: 8,
}; // [GLUON]

// [LLVM, CALC]
const GCN: Hardware = { ...CDNA2, wideIntegerClocks: 8, multiplyClocks: 16, doubleClocks: 32, matrixIssueClocks: 8 };

const RDNA2: Hardware = {
  issueClocks: 1, // [ACO], as are the next six
  vectorLatency: 5,
  scalarLatency: 2,
  transcendentalClocks: 4,
  wideIntegerClocks: 2,
  multiplyClocks: 4,
  doubleClocks: 16,
  matrixIssueClocks: 1,
  packedGap: -1,
  bankReads: 2, // fitted
  operandClocks: 1, // fitted
  branchClocks: 16, // estimate
  barrierClocks: 21, // [SQTT]
  simds: 2,
  ldsBytesPerClock: 128, // 32 banks of 4 bytes
  ldsBusBytesPerClock: 128,
  ldsLatency: 32, // [SQTT], on gfx1100
  ldsQueue: 4, // as on CDNA
  memoryQueue: 3, // as on CDNA
  memoryBytesPerClock: 64, // as on CDNA
  l1Latency: 73, // [BENCH], on an RX 6900 XT
  l2Latency: 208,
  memoryLatency: 365,
  widthLatency: 0, // no trace shows it
  backlog: 4000, // estimate
  scalarLoadLatency: 40, // estimate
};

const RDNA3: Hardware = { ...RDNA2, doubleClocks: 32 }; // [LLVM]

/** By the processor that stands for each family. Nothing published was checked against gfx900's. */
const FAMILIES = {
  gfx900: GCN,
  gfx90a: CDNA2,
  gfx942: CDNA3,
  gfx950: CDNA4,
  gfx1030: RDNA2,
  gfx1100: RDNA3,
  gfx1201: RDNA3,
};

export type Family = keyof typeof FAMILIES;

export function familyOf({ generation, features }: GcnSubtarget): Family {
  if (generation >= 10) return generation === 10 ? 'gfx1030' : generation === 11 ? 'gfx1100' : 'gfx1201';
  if (features.has('gfx950-insts')) return 'gfx950';
  if (features.has('gfx940-insts')) return 'gfx942';
  return features.has('gfx90a-insts') ? 'gfx90a' : 'gfx900';
}

/** Each figure must be at least 1, but for these. */
const LEAST: Partial<Hardware> = {
  packedGap: -1,
  bankReads: 0,
  operandClocks: 0,
  branchClocks: 0,
  barrierClocks: 0,
  widthLatency: 0,
};
const MOST_QUEUED = 32;
const MOST: Partial<Hardware> = { ldsQueue: MOST_QUEUED, memoryQueue: MOST_QUEUED, simds: 4, issueClocks: 64 };
const MOST_CLOCKS = 20_000;

/** The table of a processor's family, with some figures replaced. */
export function hardwareOf(subtarget: GcnSubtarget, overrides: Partial<Hardware> = {}): Hardware {
  const table = FAMILIES[familyOf(subtarget)];
  for (const [name, value] of Object.entries(overrides) as [keyof Hardware, number][]) {
    if (!Object.hasOwn(table, name)) {
      throw new TimingError(`there is no hardware figure '${name}'; there are ${Object.keys(table).join(', ')}`);
    }
    const [least, most] = [LEAST[name] ?? 1, MOST[name] ?? MOST_CLOCKS];
    if (Number.isInteger(value) && value >= least && value <= most) continue;
    throw new TimingError(`${name} must be a whole number from ${least} to ${most}, not ${value}`);
  }
  return { ...table, ...overrides };
}

import type { GcnFunction } from '@ms/targets';
import type { GcnPressure } from './gcn-pressure.js';

/** What a pressure costs a function. */
interface Cost {
  readonly waves: number;
  readonly isSgprBound: boolean;
  readonly sgprSpills: number;
  /** Counts the VGPRs that spilled SGPRs take up. */
  readonly vectorSpills: number;
  /** Does not count them, nor AGPRs. */
  readonly ownVgprSpills: number;
}

function costOf(pressure: GcnPressure, gcn: GcnFunction, maxWaves: number): Cost {
  const { subtarget } = gcn;
  const over = (count: number, limit: number): number => Math.max(0, count - limit);
  const vectors = pressure.vectorRegisters(subtarget);
  const largerFile = Math.max(pressure.vgprs, pressure.agprs);
  const vgprSpills = (extra: number): number =>
    over(vectors + extra, gcn.maxVgprs) + over(largerFile + extra, subtarget.addressableArchVgprs);
  const agprLimit = subtarget.hasUnifiedRegisterFile ? subtarget.addressableArchVgprs : gcn.maxVgprs;
  const { ranksSpillsInOneFile } = gcn.llvmRules;
  const sgprSpills = over(pressure.sgprs, ranksSpillsInOneFile ? gcn.conservativeMaxSgprs : gcn.maxSgprs);
  const forSgprs = Math.ceil(sgprSpills / subtarget.wavefrontSize);
  const oneFile = Math.min(gcn.maxVgprs, subtarget.addressableArchVgprs);
  const archSpills = ranksSpillsInOneFile
    ? over(vectors + forSgprs, oneFile) + over(pressure.vgprs + forSgprs, agprLimit)
    : vgprSpills(forSgprs);
  const sgprWaves = Math.min(maxWaves, subtarget.wavesWithSgprs(pressure.sgprs));
  const vgprWaves = Math.min(maxWaves, subtarget.wavesWithVgprs(vectors, gcn.dynamicVgprBlockSize));
  return {
    waves: Math.min(sgprWaves, vgprWaves),
    isSgprBound: sgprWaves < vgprWaves,
    sgprSpills,
    vectorSpills: archSpills + over(pressure.agprs, agprLimit),
    ownVgprSpills: vgprSpills(0),
  };
}

/**
 * Negative if `a` is the better pressure for a function, and positive if `b` is. As in LLVM, it ranks by waves (up to
 * `maxWaves`), then spills, then the weight of tuples, then the count in the file that limits waves.
 */
export function comparePressure(a: GcnPressure, b: GcnPressure, gcn: GcnFunction, maxWaves = Infinity): number {
  const costA = costOf(a, gcn, maxWaves);
  const costB = costOf(b, gcn, maxWaves);
  // At equal vector spills, the side that owes them to spilled SGPRs is the cheaper.
  const sgprSpillSign = costA.ownVgprSpills === costB.ownVgprSpills ? 1 : -1;
  const sgprTuples = a.sgprTupleWeight - b.sgprTupleWeight;
  const vgprTuples = a.vgprTupleWeight - b.vgprTupleWeight;
  return (
    costB.waves - costA.waves ||
    costA.vectorSpills - costB.vectorSpills ||
    (costA.sgprSpills - costB.sgprSpills) * sgprSpillSign ||
    (costA.isSgprBound && costB.isSgprBound
      ? sgprTuples || vgprTuples || a.sgprs - b.sgprs
      : vgprTuples || sgprTuples || a.vectorRegisters(gcn.subtarget) - b.vectorRegisters(gcn.subtarget))
  );
}

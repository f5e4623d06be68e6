import type { GcnSubtarget } from '@ms/machine-model';
import type { Launch, Residency } from '@ms/regpressure';
import { TimingError } from './error.js';
import { type Family, familyOf, type Hardware, hardwareOf } from './hardware.js';

/** What a time depends on that the code does not say. */
export interface TimingOptions extends Launch {
  /** Simulates this many waves on the SIMD, whatever the launch allows. */
  readonly waves?: number;
  /** How often each loop repeats; 10 by default. It weighs a loop in the code around it, and changes no loop itself. */
  readonly trips?: number;
  /** The same for single loops, by their `line`. */
  readonly tripsByLine?: ReadonlyMap<number, number>;
  /** The share of vector accesses that the first-level cache serves; 0 by default. */
  readonly l1Hits?: number;
  /** The share of the rest that the L2 cache serves; 0.5 by default. */
  readonly l2Hits?: number;
  /** How many times longer bank conflicts make each LDS access; 1 by default, for none. */
  readonly bankConflicts?: number;
  readonly hardware?: Partial<Hardware>;
  /** Keeps a `timeline` of each loop. */
  readonly timeline?: boolean;
  /** Also gives `longRun`. */
  readonly doubts?: boolean;
}

/** A processor under those assumptions. */
export interface Machine extends Hardware {
  readonly subtarget: GcnSubtarget;
  readonly family: Family;
  readonly residency: Residency;
  /** On the simulated SIMD. */
  readonly waves: number;
  /** How many of those belong to one workgroup, and so meet at its barriers. */
  readonly wavesPerGroup: number;
  /** How many of the `simds` have waves. Each is taken to do what the simulated one does. */
  readonly busySimds: number;
  /** Of a vector access, by the hit rates. */
  readonly loadLatency: number;
  readonly bankConflicts: number;
}

function checkRange(what: string, value: number, least: number, most: number): void {
  if (!(value >= least && value <= most))
    throw new TimingError(`${what} must be from ${least} to ${most}, not ${value}`);
}

export function machineOf(subtarget: GcnSubtarget, resident: Residency, options: TimingOptions): Machine {
  const { waves = resident.waves, l1Hits = 0, l2Hits = 0.5, bankConflicts = 1, trips = 1 } = options;
  checkRange(`the waves on ${subtarget.cpu}`, Number.isInteger(waves) ? waves : Number.NaN, 1, subtarget.maxWaves);
  for (const rate of [l1Hits, l2Hits]) checkRange('a hit rate', rate, 0, 1);
  for (const count of [trips, ...(options.tripsByLine?.values() ?? [])]) checkRange('a trip count', count, 1, 1e9);
  checkRange('bank conflicts', bankConflicts, 1, 64);
  const hardware = hardwareOf(subtarget, options.hardware);
  const groupWaves = Math.ceil(resident.workgroupSize / subtarget.wavefrontSize);
  const busyShare = waves > 1 ? 1 : Math.min(1, (groupWaves * resident.workgroups) / subtarget.eusPerCu);
  const missLatency = l2Hits * hardware.l2Latency + (1 - l2Hits) * hardware.memoryLatency;
  return {
    ...hardware,
    subtarget,
    family: familyOf(subtarget),
    residency: resident,
    waves,
    wavesPerGroup: Math.min(waves, Math.ceil(groupWaves / subtarget.eusPerCu)),
    busySimds: Math.ceil(busyShare * hardware.simds),
    loadLatency: Math.round(l1Hits * hardware.l1Latency + (1 - l1Hits) * missLatency),
    bankConflicts,
  };
}

/** What to tell the user of a processor that has no table of its own. */
export function familyWarning(subtarget: GcnSubtarget): string | undefined {
  const family = familyOf(subtarget);
  if (family === 'gfx900') return `${subtarget.cpu} is timed by the table for GCN, which no measurement has checked`;
  return subtarget.cpu === family ? undefined : `${subtarget.cpu} is timed by the table of ${family}`;
}

/** Where LDS of unknown size may be the limit, shedding anything else may gain nothing. */
export const withUnsizedLds = (resident: Residency): Residency => ({ ...resident, nextWave: undefined });

export const unsizedLdsWarning = (name: string): string =>
  `${name} uses LDS whose size only its launch knows; give it with --lds, or the waves may be too many`;

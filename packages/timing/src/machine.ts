import type { GcnSubtarget } from '@ms/machine-model';
import type { Launch, Residency } from '@ms/regpressure';

import { type Device, deviceOf } from './devices.js';
import { TimingError } from './error.js';
import { type Family, familyOf, type Hardware, hardwareOf } from './hardware.js';
import type { Fit } from './measured/lend.js';
import type { Trips } from './timings.js';

/** What a time depends on that the code does not say. */
export interface TimingOptions extends Launch {
  /** Simulates this many waves on the SIMD, whatever the launch allows. */
  readonly waves?: number;
  /** The GPU, or the name of one of `DEVICES`. By default the first of those with the code's processor. */
  readonly device?: string | Device;
  /** The workgroups of the launch. Without it they are taken to fill the device, and there is no time in microseconds. */
  readonly grid?: number;
  /** How often each loop repeats, which weighs it in the code around it. By default the code's constant, or else 10. */
  readonly trips?: number;
  /** The same for single loops, by their `line`. */
  readonly tripsByLine?: ReadonlyMap<number, number>;
  /** Those of each loop in another order of the same function, so that none gains by hiding its counter. */
  readonly sameTrips?: readonly Trips[];
  /** The `fits` of a thread trace of another version of the code. A function takes the one of its name, or the only one. */
  readonly measured?: readonly Fit[];
  /** By the line of a branch in assembly: the share of its runs in which it is taken. Others go the way with more work. */
  readonly branches?: ReadonlyMap<number, number>;
  /** What single accesses take, by their line. */
  readonly accesses?: ReadonlyMap<number, AccessFigures>;
  /** The share of vector accesses that the first-level cache serves; 0 by default. */
  readonly l1Hits?: number;
  /** The share of the rest that the L2 cache serves. By default 0.5; 0.8 with matrix instructions, and 0 if non-temporal. */
  readonly l2Hits?: number;
  /** How many times longer bank conflicts make each LDS access; 1 by default, for none. */
  readonly bankConflicts?: number;
  readonly hardware?: Partial<Hardware>;
  /** Keeps a `timeline` of each loop. */
  readonly timeline?: boolean;
  /** Gives each loop its `range`, which takes about twice as long. `timeAssembly` does unless this is false. */
  readonly ranges?: boolean;
  /** Also gives `longRun`, and each loop's `doubted`. */
  readonly doubts?: boolean;
}

/** One access's own figures, in place of those that all have. */
export interface AccessFigures {
  /** In clocks. */
  readonly latency?: number;
  /** Of an LDS access: how many times longer it takes than it would by the other options. */
  readonly conflicts?: number;
  /** Of a vector access: how many times more of the bandwidth it takes. */
  readonly traffic?: number;
}

/** What a vector access moves. `streamed` is marked as not worth caching, and a wave's `scratch` stays in L2. */
export type Data = 'plain' | 'streamed' | 'scratch';

/** What the code says of its workgroups' data. */
export interface Sharing {
  /** It has matrix instructions. */
  readonly hasProducts: boolean;
  /** It never asks which workgroup it is in, so all touch the same data, and that takes no bandwidth to speak of. */
  readonly hasSameData: boolean;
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
  readonly device: Device;
  /** Of a vector access of so many bytes, by the hit rates. */
  loadLatency(bytes: number, data: Data): number;
  /** What a byte takes of one compute unit's share of L2 and memory. */
  clocksPerByte(data: Data): number;
  readonly bankConflicts: number;
}

function checkRange(what: string, value: number, least: number, most: number): void {
  if (!(value >= least && value <= most))
    throw new TimingError(`${what} must be from ${least} to ${most}, not ${value}`);
}

/** So many bytes of an access are taken to hit or miss together. */
const PIECE_BYTES = 256;
/** Workgroups of a matrix product read the same tiles at about the same time. */
const L2_HITS = { plain: 0.5, tiled: 0.8 };

/** With a grid, no more workgroups are resident than it has for each compute unit. */
export function withGrid(resident: Residency, subtarget: GcnSubtarget, { grid, device }: TimingOptions): Residency {
  if (grid === undefined) return resident;
  checkRange('the workgroups of a grid', Number.isInteger(grid) ? grid : Number.NaN, 1, 2 ** 40);
  const workgroups = Math.ceil(grid / groupHomesOf(subtarget, deviceOf(subtarget, device)));
  if (workgroups >= resident.workgroups) return resident;
  const waves = Math.ceil(
    (workgroups * Math.ceil(resident.workgroupSize / subtarget.wavefrontSize)) / subtarget.eusPerCu,
  );
  return { ...resident, workgroups, waves, ...(waves < resident.waves && { limiter: 'grid', nextWave: undefined }) };
}

/** The places that workgroups go to: compute units or, from gfx10, pairs of them. */
export const groupHomesOf = ({ generation, eusPerCu }: GcnSubtarget, { computeUnits }: Device): number =>
  generation >= 10 ? (computeUnits * 2) / eusPerCu : computeUnits;

export function machineOf(
  subtarget: GcnSubtarget,
  allowed: Residency,
  options: TimingOptions,
  { hasProducts, hasSameData }: Sharing = { hasProducts: false, hasSameData: false },
): Machine {
  const resident = withGrid(allowed, subtarget, options);
  const { waves = resident.waves, l1Hits = 0, l2Hits, bankConflicts = 1, trips = 1, grid = Infinity } = options;
  checkRange(`the waves on ${subtarget.cpu}`, Number.isInteger(waves) ? waves : Number.NaN, 1, subtarget.maxWaves);
  for (const rate of [l1Hits, l2Hits ?? 0]) checkRange('a hit rate', rate, 0, 1);
  for (const share of options.branches?.values() ?? []) checkRange("a branch's share", share, 0, 1);
  for (const count of [trips, ...(options.tripsByLine?.values() ?? [])]) checkRange('a trip count', count, 1, 1e9);
  checkRange('bank conflicts', bankConflicts, 1, 64);
  const hardware = hardwareOf(subtarget, options.hardware);
  const device = deviceOf(subtarget, options.device);
  const groupWaves = Math.ceil(resident.workgroupSize / subtarget.wavefrontSize);
  const busyShare = waves > 1 ? 1 : Math.min(1, (groupWaves * resident.workgroups) / subtarget.eusPerCu);
  const busyUnits = device.computeUnits * Math.min(1, grid / groupHomesOf(subtarget, device));
  const memoryBytesPerClock = (1000 * device.memoryGigabytesPerSecond) / device.megahertz;
  const missesOf = (data: Data): number =>
    1 - (l2Hits ?? (data === 'streamed' ? 0 : L2_HITS[hasProducts && data === 'plain' ? 'tiled' : 'plain']));
  return {
    ...hardware,
    subtarget,
    family: familyOf(subtarget),
    device,
    residency: resident,
    waves,
    wavesPerGroup: Math.min(waves, Math.ceil(groupWaves / subtarget.eusPerCu)),
    busySimds: Math.ceil(busyShare * hardware.simds),
    loadLatency(bytes, data) {
      // An access ends with the slowest of its pieces, on the processors whose traces show that.
      const pieces = data === 'scratch' || hardware.widthLatency === 0 ? 1 : Math.max(1, bytes / PIECE_BYTES);
      const missLatency =
        hardware.memoryLatency + Math.log2(pieces) * hardware.widthLatency * (busyUnits / device.computeUnits);
      const beyond = missLatency - (1 - missesOf(data)) ** pieces * (missLatency - hardware.l2Latency);
      return Math.round(l1Hits * hardware.l1Latency + (1 - l1Hits) * beyond);
    },
    clocksPerByte: (data) =>
      (hasSameData && l2Hits === undefined ? 0 : 1 - l1Hits) *
      busyUnits *
      Math.max(1 / device.l2BytesPerClock, data === 'scratch' ? 0 : missesOf(data) / memoryBytesPerClock),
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

import type { GcnSubtarget } from '@ms/machine-model';
import { vectorRegisters } from './gcn-pressure.js';
import type { Limiter, OccupancyQuery } from './occupancy.js';
import { amountToShed } from './shedding.js';

/** What only the host knows of a kernel. */
export interface Launch {
  /** Dynamic LDS for each workgroup, in bytes, on top of the kernel's own. */
  readonly lds?: number;
  /** In work-items. By default the most that the kernel allows, or 256 if it allows any. */
  readonly workgroupSize?: number;
}

/** A launch that the processor or the kernel would refuse. */
export class LaunchError extends Error {
  override name = 'LaunchError';
}

/** The waves that the hardware really holds at a launch. */
export interface Residency {
  /** On the fullest SIMD. */
  readonly waves: number;
  /** Of the limits that allow no more workgroups, the one that is hardest to lift. Only timing knows a `grid`. */
  readonly limiter: Limiter | 'grid';
  readonly workgroupSize: number;
  /** The kernel's own and the launch's, for each workgroup. */
  readonly ldsBytes: number;
  /** Those that share a compute unit. */
  readonly workgroups: number;
  /** How much of each to give up for more resident waves; undefined where that would not be enough. */
  readonly nextWave: { readonly vgprs: number; readonly sgprs: number; readonly ldsBytes: number } | undefined;
}

const MAX_WORKGROUP_SIZE = 1024;
const USUAL_WORKGROUP_SIZE = 256;
const BARRIERS_PER_CU = 16;

/** The LDS of one compute unit, which is the most that a workgroup can have, and the bytes in which it is handed out. */
const LDS_GRANULES = new Map([
  [32768, 256],
  [65536, 512],
  [163840, 1280],
  [327680, 2048],
]);

/** From gfx10 the workgroups of two compute units share their LDS and barriers, unless `cumode` keeps them apart. */
const computeUnitsOf = ({ generation, features }: GcnSubtarget): number =>
  generation >= 10 && !features.has('cumode') ? 2 : 1;

/** On gfx8 and gfx9 a SIMD hands out its 800 SGPRs in 16s, which LLVM's steps do not reflect. */
const wavesWithSgprs = (subtarget: GcnSubtarget, count: number): number =>
  subtarget.generation === 8 || subtarget.generation === 9
    ? Math.floor(800 / (16 * Math.ceil(count / 16)))
    : subtarget.wavesWithSgprs(count);

function workgroupSizeOf({ workgroupSizes = [1, MAX_WORKGROUP_SIZE] }: OccupancyQuery, launch: Launch): number {
  const [least, most] = workgroupSizes;
  const { workgroupSize = most === MAX_WORKGROUP_SIZE ? Math.max(least, USUAL_WORKGROUP_SIZE) : most } = launch;
  if (Number.isInteger(workgroupSize) && workgroupSize >= least && workgroupSize <= most) return workgroupSize;
  const allowed = least === most ? `${most}` : `${least} to ${most}`;
  throw new LaunchError(`the kernel was compiled for workgroups of ${allowed} work-items, not ${workgroupSize}`);
}

/**
 * Counts resident waves. Unlike LLVM's `occupancy` it knows the launch, rounds LDS up to its granule, and admits only
 * whole workgroups. Throws a {@link LaunchError} if not even one fits.
 */
export function residency(query: OccupancyQuery, launch: Launch = {}): Residency {
  const { subtarget, sgprs = 0, dynamicVgprBlockSize } = query;
  const { eusPerCu: simds, maxWaves } = subtarget;
  const workgroupSize = workgroupSizeOf(query, launch);
  const ldsBytes = (query.ldsBytes ?? 0) + (launch.lds ?? 0);
  const mostLds = subtarget.ldsBytes / computeUnitsOf(subtarget);
  if (launch.lds !== undefined && !(launch.lds >= 0 && ldsBytes <= mostLds)) {
    throw new LaunchError(`a workgroup on ${subtarget.cpu} can have at most ${mostLds} bytes of LDS, not ${ldsBytes}`);
  }
  // [Mesa, ac_gpu_info.c]
  const granule = Math.max(LDS_GRANULES.get(mostLds) ?? 512, subtarget.features.has('gfx10-3-insts') ? 1024 : 0);
  const groupWaves = Math.ceil(workgroupSize / subtarget.wavefrontSize);
  // Before allocation the counts may be more than one workgroup can have. The allocator then spills.
  const groupsOf = (waves: number): number => Math.max(1, Math.floor((Math.min(waves, maxWaves) * simds) / groupWaves));
  const wavesOf = (groups: number): number => Math.min(maxWaves, Math.ceil((groups * groupWaves) / simds));
  const byLds = (bytes: number): number =>
    Math.max(1, Math.floor(subtarget.ldsBytes / (Math.ceil(bytes / granule) * granule)));
  const byVgprs = (count: number): number => groupsOf(subtarget.wavesWithVgprs(count, dynamicVgprBlockSize));
  const bySgprs = (count: number): number => groupsOf(wavesWithSgprs(subtarget, count));
  const vectors = vectorRegisters(subtarget, query.vgprs ?? 0, query.agprs ?? 0);
  const barriers = groupWaves > 1 ? BARRIERS_PER_CU * computeUnitsOf(subtarget) : Infinity;
  const bySize = Math.min(groupsOf(maxWaves), barriers);
  const limits: [Limiter, number][] = [
    [wavesOf(bySize) === maxWaves ? 'hardware' : 'workgroup-size', bySize],
    ['lds', byLds(ldsBytes)],
    // LLVM enforces the attribute by reserving VGPRs, of which a wave can have only so many.
    ['waves-per-eu', Math.max(groupsOf(query.wavesPerEu?.[1] ?? maxWaves), byVgprs(subtarget.maxVgprs(1)))],
    ['vgprs', byVgprs(vectors)],
    ['sgprs', bySgprs(sgprs)],
  ];
  const [limiter, workgroups] = limits.reduce((tightest, next) => (next[1] < tightest[1] ? next : tightest));
  const waves = wavesOf(workgroups);
  const shed = (used: number, groupsWith: (amount: number) => number): number =>
    amountToShed(used, waves, (amount) => wavesOf(groupsWith(amount)));
  const isCapped = wavesOf(bySize) <= waves || (wavesOf(limits[2][1]) <= waves && limiter !== 'lds');
  const nextWave = isCapped
    ? undefined
    : { vgprs: shed(vectors, byVgprs), sgprs: shed(sgprs, bySgprs), ldsBytes: shed(ldsBytes, byLds) };
  return { waves, limiter, workgroupSize, ldsBytes, workgroups, nextWave };
}

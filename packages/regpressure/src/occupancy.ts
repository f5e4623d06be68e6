import type { GcnSubtarget } from '@ms/machine-model';
import { vectorRegisters } from './gcn-pressure.js';

/** What a kernel uses. Whatever is left out limits nothing. */
export interface OccupancyQuery {
  readonly subtarget: GcnSubtarget;
  readonly vgprs?: number;
  readonly agprs?: number;
  readonly sgprs?: number;
  /** Per workgroup. */
  readonly ldsBytes?: number;
  /** The fewest and most work-items in a workgroup; by default 1 and 1024. */
  readonly workgroupSizes?: readonly [number, number];
  /** The `amdgpu-waves-per-eu` attribute. */
  readonly wavesPerEu?: readonly [number, number];
  readonly dynamicVgprBlockSize?: number;
}

/** Something that bounds occupancy. `hardware` is the processor's own maximum. */
export type Limiter = 'hardware' | 'workgroup-size' | 'lds' | 'waves-per-eu' | 'vgprs' | 'sgprs';

/** The waves that one execution unit can hold, and why no more. */
export interface Occupancy {
  readonly waves: number;
  /** Of the limits that allow no more than `waves`, the one that is hardest to lift. */
  readonly limiter: Limiter;
  /** The waves that each limit allows by itself. */
  readonly limits: Readonly<Record<Limiter, number>>;
  /** How much of each to give up for one more wave; undefined where that would not be enough. */
  readonly nextWave: { readonly vgprs: number; readonly sgprs: number; readonly ldsBytes: number } | undefined;
}

const HARDEST_FIRST: readonly Limiter[] = ['hardware', 'workgroup-size', 'lds', 'waves-per-eu', 'vgprs', 'sgprs'];

/** Works out the occupancy of a kernel. */
export function occupancy(query: OccupancyQuery): Occupancy {
  const { subtarget, sgprs = 0, ldsBytes = 0, workgroupSizes = [1, 1024], dynamicVgprBlockSize } = query;
  const vectors = vectorRegisters(subtarget, query.vgprs ?? 0, query.agprs ?? 0);
  const byLds = (bytes: number): number => subtarget.wavesWithWorkgroups(bytes, workgroupSizes)[1];
  const byVgprs = (count: number): number => subtarget.wavesWithVgprs(count, dynamicVgprBlockSize);
  const bySgprs = (count: number): number => subtarget.wavesWithSgprs(count);
  const limits: Record<Limiter, number> = {
    hardware: subtarget.maxWaves,
    'workgroup-size': byLds(0),
    lds: byLds(ldsBytes),
    'waves-per-eu': query.wavesPerEu?.[1] ?? subtarget.maxWaves,
    vgprs: byVgprs(vectors),
    sgprs: bySgprs(sgprs),
  };
  const limiter = HARDEST_FIRST.reduce((tightest, next) => (limits[next] < limits[tightest] ? next : tightest));
  const waves = limits[limiter];
  // LLVM lowers the attribute's default to what LDS allows, so then it falls together with LDS.
  const isCapped = limits['workgroup-size'] <= waves || (limits['waves-per-eu'] <= waves && limiter !== 'lds');
  const nextWave = isCapped
    ? undefined
    : {
        vgprs: amountToShed(vectors, waves, byVgprs),
        sgprs: amountToShed(sgprs, waves, bySgprs),
        ldsBytes: amountToShed(ldsBytes, waves, byLds),
      };
  return { waves, limiter, limits, nextWave };
}

/** The least reduction of `used` that gives more than `waves`. `wavesWith` never rises with its argument. */
function amountToShed(used: number, waves: number, wavesWith: (amount: number) => number): number {
  let enough = 0;
  for (let tooMuch = used + 1; tooMuch - enough > 1; ) {
    const middle = Math.floor((enough + tooMuch) / 2);
    if (wavesWith(middle) > waves) enough = middle;
    else tooMuch = middle;
  }
  return used - enough;
}

import type { Mutation } from '@ms/scheduler';
import { barrierLatency } from './barrier-latency.js';
import { copyConstraint } from './copy-constraint.js';
import { exportCluster } from './export-cluster.js';
import { hazardLatency } from './hazard-latency.js';
import { iglp } from './iglp/index.js';
import { macroFusion } from './macro-fusion.js';
import { loadCluster, storeCluster } from './memory-cluster.js';
import { mfmaShadow } from './mfma-shadow.js';
import { vectorMask } from './vector-mask.js';
import { vopdPairing } from './vopd-pairing.js';

/** The built-in mutations, by the names that `--mutation` takes. */
export const MUTATIONS: ReadonlyMap<string, { readonly summary: string; create(): Mutation }> = new Map(
  (
    [
      [loadCluster, 'Keeps loads from one base together'],
      [storeCluster, 'Keeps stores to one base together'],
      [macroFusion, 'Keeps pairs that the processor fuses back to back'],
      [copyConstraint, "Keeps a copy's two registers from being live at once"],
      [exportCluster, 'Keeps exports together, positions first (AMDGPU)'],
      [barrierLatency, 'Leaves time between a load and a fence (AMDGPU)'],
      [hazardLatency, 'Leaves more time after a lane mask is written (AMDGPU, wave64, LLVM 23)'],
      [iglp, 'Follows sched_barrier, sched_group_barrier and iglp_opt hints (AMDGPU)'],
      [vopdPairing, 'Keeps dual-issue pairs together (AMDGPU, wave32, after allocation)'],
      [mfmaShadow, 'Fills the cycles after an MFMA with scalar work (AMDGPU, after allocation)'],
      [vectorMask, 'Keeps the next mask from being computed while $v0 is in use (RISC-V)'],
    ] as const
  ).map(([create, summary]) => [create().name, { summary, create: () => create() }]),
);

import { processorNames, resolveFeatures } from './features.js';
import { wavesWithWorkgroups } from './gcn-workgroups.js';
import type { CatalogData } from './tables/format.js';

/** The register files and limits of a GCN processor. Loading one needs no opcode table. */
export interface GcnSubtarget {
  readonly cpu: string;
  /** The major version: 6 to 13. */
  readonly generation: number;
  readonly features: ReadonlySet<string>;
  readonly wavefrontSize: 32 | 64;
  /** VGPRs and AGPRs share one file, as on gfx90a. */
  readonly hasUnifiedRegisterFile: boolean;
  readonly maxWaves: number;
  /** The SIMDs that the waves of one workgroup are spread over. */
  readonly eusPerCu: number;
  /** The LDS, in bytes, that the workgroups on those SIMDs share. */
  readonly ldsBytes: number;
  readonly addressableSgprs: number;
  readonly totalVgprs: number;
  readonly addressableArchVgprs: number;
  /** A `blockSize` other than 0 is the function's dynamic VGPR block size. */
  addressableVgprs(blockSize?: number): number;
  vgprGranule(blockSize?: number): number;
  wavesWithVgprs(count: number, blockSize?: number): number;
  wavesWithSgprs(count: number): number;
  /** The same as LLVM 23 counts: SGPRs come in blocks, and a trap handler takes its own. */
  wavesWithSgprBlocks(count: number): number;
  /** The fewest and most waves that workgroups of these sizes, each with this much LDS, can reach. */
  wavesWithWorkgroups(ldsBytes: number, workgroupSizes: readonly [number, number]): [number, number];
  /** The fewest registers that keep a function from having more than `waves`; 0 where nothing does. */
  minVgprs(waves: number, blockSize?: number): number;
  minSgprs(waves: number): number;
  maxVgprs(waves: number, blockSize?: number): number;
  maxSgprs(waves: number, addressable: boolean): number;
}

const GENERATIONS = ['southern-islands', 'sea-islands', 'volcanic-islands', 'gfx9', 'gfx10', 'gfx11', 'gfx12', 'gfx13'];
const LDS_SIZES = [32768, 65536, 163840, 327680];
const TRAP_HANDLER_SGPRS = 16;
const SGPRS_WITH_INIT_BUG = 96;
/** The most SGPRs that allow 10 waves, then 9, and so on. From gfx10 SGPRs limit nothing. */
const SGPR_STEPS = { beforeGfx8: [48, 56, 64, 72, 80], fromGfx8: [80, 88, 100] };
/** A wave with dynamic VGPRs holds at most this many blocks. */
const MAX_VGPR_BLOCKS = 8;

const roundDown = (value: number, granule: number): number => Math.floor(value / granule) * granule;

function gcnFeatures(cpu: string, mattr: string, isHsa: boolean, catalog: CatalogData | undefined): Set<string> {
  const defaults = ['+promote-alloca', '+load-store-opt', '+enable-ds128', '+enable-prt-strict-null'];
  if (isHsa) defaults.push('+flat-for-global', '+unaligned-access-mode', '+trap-handler');
  // Asking for one wave size turns the others off, and with them the features that imply them.
  if (/\+wavefrontsize/i.test(mattr)) {
    const unmentioned = [16, 32, 64].filter((size) => !mattr.toLowerCase().includes(`wavefrontsize${size}`));
    defaults.push(...unmentioned.map((size) => `-wavefrontsize${size}`));
  }
  const features = resolveFeatures('amdgcn', { cpu, mattr: [...defaults, mattr].join(), catalog });
  const hasGeneration = GENERATIONS.some((name) => features.has(name));
  if (hasGeneration && !features.has('wavefrontsize64')) features.add('wavefrontsize32');
  // Global memory needs flat instructions from gfx8, and can't have them before gfx7.
  if (hasGeneration && !mattr.includes('flat-for-global')) {
    if (features.has('southern-islands')) features.delete('flat-for-global');
    else if (!features.has('sea-islands')) features.add('flat-for-global');
  }
  return features;
}

type VgprFile = Pick<
  GcnSubtarget,
  | 'totalVgprs'
  | 'addressableArchVgprs'
  | 'addressableVgprs'
  | 'vgprGranule'
  | 'wavesWithVgprs'
  | 'minVgprs'
  | 'maxVgprs'
>;

function vgprFile(features: ReadonlySet<string>, generation: number, maxWaves: number): VgprFile {
  const isUnified = features.has('gfx90a-insts');
  // A wave32 register is half as wide, so the same file holds twice as many.
  const scale = features.has('wavefrontsize32') ? 2 : 1;
  const isEnlarged = features.has('allocate1_5xvgprs');
  const fixedGranule = scale * (isEnlarged ? 12 : features.has('gfx10-3-insts') ? 8 : 4);
  const totalVgprs = isUnified ? 512 : generation < 10 ? 256 : scale * (isEnlarged ? 768 : 512);
  const addressableArchVgprs = features.has('1024-addressable-vgprs') ? scale * 512 : 256;

  const vgprGranule = (blockSize = 0): number => (isUnified ? 8 : blockSize || fixedGranule);
  const addressableVgprs = (blockSize = 0): number =>
    isUnified ? 512 : blockSize * MAX_VGPR_BLOCKS || addressableArchVgprs;
  const share = (waves: number, blockSize: number): number => roundDown(totalVgprs / waves, vgprGranule(blockSize));

  function wavesWithVgprs(count: number, blockSize = 0): number {
    const granule = vgprGranule(blockSize);
    if (count < granule) return maxWaves;
    return Math.min(Math.max(Math.floor(totalVgprs / (Math.ceil(count / granule) * granule)), 1), maxWaves);
  }

  function minVgprs(waves: number, blockSize = 0): number {
    const addressable = addressableVgprs(blockSize);
    const reachable = Math.max(waves, wavesWithVgprs(addressable, blockSize));
    const own = share(reachable, blockSize);
    if (reachable >= maxWaves || own === share(maxWaves, blockSize)) return 0;
    return Math.min(1 + Math.min(own - vgprGranule(blockSize), share(reachable + 1, blockSize)), addressable);
  }

  const maxVgprs = (waves: number, blockSize = 0): number =>
    Math.min(share(waves, blockSize), addressableVgprs(blockSize));
  return { totalVgprs, addressableArchVgprs, addressableVgprs, vgprGranule, wavesWithVgprs, minVgprs, maxVgprs };
}

type SgprFile = Pick<
  GcnSubtarget,
  'addressableSgprs' | 'wavesWithSgprs' | 'wavesWithSgprBlocks' | 'minSgprs' | 'maxSgprs'
>;

function sgprFile(features: ReadonlySet<string>, generation: number, maxWaves: number): SgprFile {
  const fromGfx8 = generation >= 8;
  const named = generation >= 10 ? 106 : fromGfx8 ? 102 : 104;
  const addressableSgprs = features.has('sgpr-init-bug') ? SGPRS_WITH_INIT_BUG : named;
  if (generation >= 10) {
    return {
      addressableSgprs,
      wavesWithSgprs: () => maxWaves,
      wavesWithSgprBlocks: () => maxWaves,
      minSgprs: () => 0,
      maxSgprs: (_waves, addressable) => (addressable ? addressableSgprs : 108),
    };
  }
  const steps = fromGfx8 ? SGPR_STEPS.fromGfx8 : SGPR_STEPS.beforeGfx8;
  const withheld = features.has('trap-handler') ? TRAP_HANDLER_SGPRS : 0;
  const [total, block] = fromGfx8 ? [800, 16] : [512, 8];
  const share = (waves: number): number => roundDown(Math.max(Math.floor(total / waves) - withheld, 0), block);
  return {
    addressableSgprs,
    // As in LLVM, this is not capped at `maxWaves`, and `maxSgprs` is not its inverse.
    wavesWithSgprs(count) {
      let exceeded = 0;
      while (exceeded < steps.length && count > steps[exceeded]) exceeded++;
      return 10 - exceeded;
    },
    wavesWithSgprBlocks: (count) =>
      Math.max(1, Math.min(maxWaves, Math.floor(total / (Math.ceil(count / block) * block + withheld)))),
    minSgprs: (waves) => (waves >= maxWaves ? 0 : Math.min(share(waves + 1) + 1, addressableSgprs)),
    maxSgprs: (waves, addressable) => Math.min(share(waves), fromGfx8 && !addressable ? 112 : addressableSgprs),
  };
}

/**
 * Describes a GCN processor under `llc -mattr` features. The triple matters because HSA keeps SGPRs for a trap handler.
 * Throws a `ModelError` for an unknown processor.
 */
export function gcnSubtarget(cpu: string, mattr = '', triple = 'amdgcn-amd-amdhsa'): GcnSubtarget {
  return gcnSubtargetIn(undefined, cpu, mattr, triple);
}

/** The same with another LLVM's catalog, which serves only for a processor that LLVM 22 lacks: rules go by 22's features. */
export function gcnSubtargetIn(
  catalog: CatalogData | undefined,
  cpu: string,
  mattr: string,
  triple = 'amdgcn-amd-amdhsa',
): GcnSubtarget {
  const isHsa = triple.includes('amdhsa');
  const features = gcnFeatures(cpu, mattr, isHsa, processorNames('amdgcn').includes(cpu) ? undefined : catalog);
  const newest = GENERATIONS.findLastIndex((name) => features.has(name));
  const generation = newest >= 0 ? 6 + newest : isHsa ? 7 : 6;
  const hasUnifiedRegisterFile = features.has('gfx90a-insts');
  const maxWaves = hasUnifiedRegisterFile ? 8 : generation < 10 ? 10 : features.has('gfx10-3-insts') ? 16 : 20;
  const wavefrontSize = features.has('wavefrontsize32') ? 32 : 64;

  // From gfx10 a workgroup spans two compute units of two SIMDs each, unless `cumode` confines it to one.
  const isCuMode = features.has('cumode');
  const computeUnits = generation >= 10 && !isCuMode ? 2 : 1;
  const eusPerCu = generation >= 10 && isCuMode && !features.has('gfx1250-insts') ? 2 : 4;
  const ldsPerCu = LDS_SIZES.findLast((size) => features.has(`addressablelocalmemorysize${size}`)) ?? LDS_SIZES[0];
  const shared = { wavefrontSize, maxWaves, eusPerCu, ldsBytes: ldsPerCu * computeUnits } as const;
  const slots = { ...shared, barriers: 16 * computeUnits };

  return {
    cpu,
    generation,
    features,
    hasUnifiedRegisterFile,
    ...shared,
    ...vgprFile(features, generation, maxWaves),
    ...sgprFile(features, generation, maxWaves),
    wavesWithWorkgroups: (ldsBytes, sizes) => wavesWithWorkgroups(slots, ldsBytes, sizes),
  };
}

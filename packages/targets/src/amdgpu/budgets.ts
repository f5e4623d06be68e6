import type { GcnSubtarget } from '@ms/machine-model';
import type { GcnFunction, TargetOptions } from '../target.js';
import type { FunctionInfo } from './function-info.js';

type Range = readonly [number, number];

/** A function's limits, before it is known which registers are reserved. */
export type Budgets = Omit<GcnFunction, 'allocatableSgprs' | 'allocatableVgprs' | 'llvmRules'>;

const MAX_WORKGROUP_SIZE = 1024;
const AGPR_COUNT = 256;
/** Processors with the SGPR initialization bug always allocate this many. */
const INIT_BUG_SGPRS = 96;
/** The most SGPRs that the hardware and runtime fill before a kernel starts. */
const MAX_PRELOADED_SGPRS = 22;

const ONE_WAVE_SHADERS = new Set(['vs', 'ls', 'hs', 'es', 'gs', 'ps'].map((stage) => `amdgpu_${stage}`));
const KERNELS = new Set(['amdgpu_kernel', 'spir_kernel']);

/** The SGPRs that each entry of `argumentInfo` takes. */
const ARGUMENT_SGPRS: Readonly<Record<string, number>> = {
  privateSegmentBuffer: 4,
  dispatchPtr: 2,
  queuePtr: 2,
  kernargSegmentPtr: 2,
  dispatchID: 2,
  flatScratchInit: 2,
  implicitBufferPtr: 2,
  LDSKernelId: 1,
  workGroupIDX: 1,
  workGroupIDY: 1,
  workGroupIDZ: 1,
  workGroupInfo: 1,
  privateSegmentWaveByteOffset: 1,
};

function workgroupSizesOf(info: FunctionInfo, subtarget: GcnSubtarget): Range {
  const [min, max] = info.attribute('amdgpu-flat-work-group-size');
  if (min >= 1 && min <= max && max <= MAX_WORKGROUP_SIZE) return [min, max];
  return [1, ONE_WAVE_SHADERS.has(info.fn.callingConvention) ? subtarget.wavefrontSize : MAX_WORKGROUP_SIZE];
}

/** The requested range if the workgroup size and LDS allow it, and otherwise the range that they imply. */
function wavesPerEuOf(info: FunctionInfo, subtarget: GcnSubtarget, workgroupSizes: Range): Range {
  const [ldsBytes = 0] = info.attribute('amdgpu-lds-size');
  const most = subtarget.wavesWithWorkgroups(ldsBytes, workgroupSizes)[1];
  const fewest = Math.min(Math.ceil(workgroupSizes[1] / subtarget.wavefrontSize / subtarget.eusPerCu), most);
  const [min = 1, max = subtarget.maxWaves] = info.attribute('amdgpu-waves-per-eu');
  if (min < fewest || min > most || min > max || max > subtarget.maxWaves) return [fewest, most];
  return [min, Math.min(max, most)];
}

function dynamicBlockSizeOf(info: FunctionInfo, { features }: GcnSubtarget): number {
  const [size] = info.attribute('amdgpu-dynamic-vgpr-block-size');
  if (size === 16 || size === 32) return size;
  if (!features.has('dynamic-vgpr')) return 0;
  return features.has('dynamic-vgpr-block-size-32') ? 32 : 16;
}

function vgprBudget(info: FunctionInfo, subtarget: GcnSubtarget, waves: Range, blockSize: number): number {
  const max = subtarget.maxVgprs(waves[0], blockSize);
  const [requested = max] = info.attribute('amdgpu-num-vgpr');
  if (requested === max) return max;
  const wanted = subtarget.hasUnifiedRegisterFile ? 2 * requested : requested;
  return Math.min(Math.max(wanted, subtarget.minVgprs(waves[1], blockSize)), max);
}

function splitVectorBudget(info: FunctionInfo, subtarget: GcnSubtarget, total: number): Range {
  if (!subtarget.hasUnifiedRegisterFile) return [total, subtarget.features.has('mai-insts') ? total : 0];
  const [requestedMin, requestedMax = Number.POSITIVE_INFINITY] = info.attribute('amdgpu-agpr-alloc');
  const half = Math.floor(total / 2);
  const min = Math.min(requestedMin === undefined ? half : Math.ceil(requestedMin / 4) * 4, AGPR_COUNT, total);
  const max = requestedMin === undefined ? half : Math.max(min, requestedMax);
  const archVgprs = Math.min(total - min, subtarget.addressableArchVgprs);
  return [archVgprs, subtarget.features.has('mai-insts') ? Math.min(total - archVgprs, max, AGPR_COUNT) : 0];
}

function initializesFlatScratch({ fn }: FunctionInfo, { features, generation }: GcnSubtarget, triple: string): boolean {
  const isKernel = KERNELS.has(fn.callingConvention);
  const isShader = ONE_WAVE_SHADERS.has(fn.callingConvention) || fn.callingConvention === 'amdgpu_cs';
  if (!features.has('flat-address-space') || !(isKernel || isShader)) return false;
  if (features.has('enable-flat-scratch') && generation >= 9) return true;
  return isKernel && /amdhsa|mesa3d/.test(triple) && !fn.attributes.has('amdgpu-no-flat-scratch-init');
}

/** Whether a faulting access may be replayed. Code allows for that unless the feature is switched off by name. */
export function usesXnack(subtarget: GcnSubtarget, { features = '' }: TargetOptions): boolean {
  const setting = features.split(',').findLast((feature) => feature.slice(1) === 'xnack');
  return subtarget.features.has('xnack-support') && setting !== '-xnack';
}

/** The SGPRs that stand in for `$vcc`, `$xnack_mask` and `$flat_scr`. */
function specialSgprs({ generation, features }: GcnSubtarget, usesFlatScratch: boolean, xnack: boolean): number {
  if (generation >= 10) return 2;
  if (generation >= 7 && (usesFlatScratch || features.has('architected-flat-scratch'))) return generation >= 8 ? 6 : 4;
  return xnack ? 4 : 2;
}

function sgprBudget(
  info: FunctionInfo,
  subtarget: GcnSubtarget,
  waves: Range,
  preloaded: number,
  special: number,
): number {
  let budget = subtarget.maxSgprs(waves[0], false);
  const [requested = 0] = info.attribute('amdgpu-num-sgpr');
  const wanted = Math.max(requested, preloaded);
  if (requested > special && wanted <= budget && wanted >= subtarget.minSgprs(waves[1])) budget = wanted;
  if (subtarget.features.has('sgpr-init-bug')) budget = INIT_BUG_SGPRS;
  return Math.min(budget - special, subtarget.maxSgprs(waves[0], true));
}

function preloadedSgprs({ fn }: FunctionInfo): number {
  const info = fn.properties.machineFunctionInfo as { argumentInfo?: object } | undefined;
  return Object.keys(info?.argumentInfo ?? {}).reduce((sum, key) => sum + (ARGUMENT_SGPRS[key] ?? 0), 0);
}

/** As llc sees a function loaded from MIR: a missing `machineFunctionInfo` field takes its default, not the IR's value. */
export function budgetsOf(info: FunctionInfo, subtarget: GcnSubtarget, options: TargetOptions): Budgets {
  const workgroupSizes = workgroupSizesOf(info, subtarget);
  const wavesPerEu = wavesPerEuOf(info, subtarget, workgroupSizes);
  const dynamicVgprBlockSize = dynamicBlockSizeOf(info, subtarget);
  const ldsBytes = info.count('ldsSize', 0);
  const maxVgprs = vgprBudget(info, subtarget, wavesPerEu, dynamicVgprBlockSize);
  const [maxArchVgprs, maxAgprs] = splitVectorBudget(info, subtarget, maxVgprs);
  const sgprs = (preloaded: number, usesFlatScratch: boolean) =>
    sgprBudget(
      info,
      subtarget,
      wavesPerEu,
      preloaded,
      specialSgprs(subtarget, usesFlatScratch, usesXnack(subtarget, options)),
    );
  return {
    subtarget,
    occupancy: info.fn.occupancy || subtarget.wavesWithWorkgroups(ldsBytes, workgroupSizes)[1],
    wavesPerEu,
    workgroupSizes,
    ldsBytes,
    isMemoryBound: info.flag('memoryBound'),
    needsWaveLimiter: info.flag('waveLimiter'),
    dynamicVgprBlockSize,
    maxMemoryClusterDwords: info.count('maxMemoryClusterDWords', 8),
    maxSgprs: sgprs(preloadedSgprs(info), initializesFlatScratch(info, subtarget, options.triple)),
    conservativeMaxSgprs: sgprs(MAX_PRELOADED_SGPRS, subtarget.features.has('flat-address-space')),
    maxVgprs,
    maxArchVgprs,
    maxAgprs,
  };
}

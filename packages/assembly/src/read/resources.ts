import { type GcnSubtarget, gcnSubtarget } from '@ms/machine-model';
import type { FunctionFlow } from './functions.js';
import { type Listing, namedRegisters } from './listing.js';

/** What a function holds while it runs. */
export interface Resources {
  /** Where they were declared, with the AGPRs among them. */
  readonly vgprs: number;
  readonly agprs: number;
  readonly sgprs: number;
  readonly ldsBytes: number;
  /** The fewest and the most lanes that a workgroup may have. */
  readonly workgroupSizes: readonly [number, number];
  /** False if the listing has no count of VGPRs, so that those which the code names were counted. */
  readonly isDeclared: boolean;
}

/** VCC and the like, which the descriptor's count leaves out. */
const RESERVED_SGPRS = 6;
/** A binary descriptor counts SGPRs in blocks of this many. */
const SGPR_GRANULE = 8;

function declarationsOf(listing: Listing, fn: FunctionFlow) {
  const metadata = listing.metadata.get(fn.owner ?? fn.name);
  const said = (key: string): number | undefined => (typeof metadata?.[key] === 'number' ? metadata[key] : undefined);
  return { descriptor: listing.descriptors.get(fn.owner ?? fn.name), metadata, said };
}

/** The counts of registers that the metadata and llc's symbols give, by their keys and the ends of their names. */
export function countsOf({ metadata, symbols }: Listing, { name }: FunctionFlow): Map<string, number> {
  const counts = [
    ...['.vgpr_count', '.agpr_count', '.sgpr_count'].map((key) => [key, metadata.get(name)?.[key]]),
    ...['.num_vgpr', '.num_agpr', '.numbered_sgpr'].map((key) => {
      const symbol = [name + key, `.L${name}${key}`].find((each) => symbols.has(each));
      return [key, symbol && symbols.valueOf(symbol)];
    }),
  ];
  return new Map(counts.filter((pair): pair is [string, number] => typeof pair[1] === 'number'));
}

/** The features that a function's own declarations give it, as for llc's `-mattr`. */
export function featuresOf(listing: Listing, fn: FunctionFlow): string[] {
  // A function that is called runs in the waves of the kernels beside it.
  const [kernel = fn.name] = listing.descriptors.keys();
  const { descriptor, said } = declarationsOf(listing, fn.isKernel || fn.owner ? fn : { ...fn, name: kernel });
  const isWave32 =
    descriptor?.get('wavefront_size32') ?? (said('.wavefront_size') && Number(said('.wavefront_size') === 32));
  const isWgpMode = descriptor?.get('workgroup_processor_mode') ?? said('.workgroup_processor_mode');
  const ofTarget = (listing.target ?? '')
    .split(':')
    .slice(1)
    .map((feature) => feature.slice(-1) + feature.slice(0, -1));
  const own = [
    isWave32 === 0 && '+wavefrontsize64',
    isWgpMode === 0 && '+cumode',
    descriptor?.get('tg_split') === 1 && '+tgsplit',
  ];
  return [...ofTarget, ...own.filter((feature) => feature !== false)];
}

/** Makes each subtarget once, as a library has hundreds of kernels. */
export function subtargetsOf(cpu: string): (features: string) => GcnSubtarget {
  const made = new Map<string, GcnSubtarget>();
  return (features) =>
    made.get(features) ?? (made.set(features, gcnSubtarget(cpu, features)).get(features) as GcnSubtarget);
}

/** A binary descriptor counts VGPRs in blocks of this many. */
function encodedGranule({ features, hasUnifiedRegisterFile, wavefrontSize }: GcnSubtarget): number {
  if (features.has('1024-addressable-vgprs')) return wavefrontSize === 32 ? 16 : 8;
  return hasUnifiedRegisterFile || wavefrontSize === 32 ? 8 : 4;
}

/**
 * What a function says that it needs: in its descriptor, which is all that the hardware reads; else in its metadata or in
 * llc's comments; else by the registers that it names.
 */
export function resourcesOf(listing: Listing, fn: FunctionFlow, subtarget: GcnSubtarget): Resources {
  const { descriptor, metadata, said } = declarationsOf(listing, fn);
  const summary = fn.isKernel ? listing.summaries.get(fn.name) : undefined;
  const isBinary = fn.blocks[0].statements[0].address !== undefined;
  const [reserved, used] = [descriptor?.get('next_free_vgpr'), said('.vgpr_count')];
  // The metadata tells where in its last block a binary's count lies.
  const isRounded = isBinary && reserved !== undefined && used !== undefined && used <= reserved;
  const declared = isRounded
    ? Math.max(used, reserved - encodedGranule(subtarget) + 1)
    : (reserved ?? used ?? summary?.get('NumVGPRsForWavesPerEU'));
  const nextFree = descriptor?.get('next_free_sgpr');
  // llvm-objdump reserves none, and counts them among the others.
  const isTotal = isBinary && descriptor?.get('reserve_vcc') === 0;
  const held = nextFree === undefined || isTotal ? nextFree : nextFree + RESERVED_SGPRS;
  const counted = said('.sgpr_count') ?? summary?.get('TotalNumSgprs');
  const named =
    declared === undefined || (counted ?? held) === undefined
      ? namedRegisters(fn.blocks.flatMap(({ statements }) => statements))
      : {};
  const vgprs = declared ?? named.v;
  const sgprs = counted ?? held ?? named.s + RESERVED_SGPRS;
  // A count in a descriptor is padded or rounded, so it stands only where it costs a wave.
  const least = isBinary && held !== undefined ? held - SGPR_GRANULE + 1 : (nextFree ?? 0);
  const costsWave =
    subtarget.wavesWithSgprs(least) < Math.min(subtarget.wavesWithSgprs(sgprs), subtarget.wavesWithVgprs(vgprs));
  const required = metadata?.['.reqd_workgroup_size'];
  const size = Array.isArray(required) ? required.reduce((product, extent) => product * extent, 1) : undefined;
  const ldsBytes =
    descriptor?.get('group_segment_fixed_size') ?? said('.group_segment_fixed_size') ?? summary?.get('LDSByteSize');
  return {
    vgprs,
    agprs: declared === undefined ? named.a : 0,
    sgprs: costsWave ? least : sgprs,
    ldsBytes: ldsBytes ?? 0,
    workgroupSizes: [size ?? 1, size ?? said('.max_flat_workgroup_size') ?? 1024],
    isDeclared: declared !== undefined,
  };
}

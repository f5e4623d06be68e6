/** The register files and limits of a GCN processor. Loading one needs no opcode table. */
export interface GcnSubtarget {
  readonly cpu: string;
  /** The major version: 6 to 12. */
  readonly generation: number;
  readonly features: ReadonlySet<string>;
  readonly wavefrontSize: 32 | 64;
  /** VGPRs and AGPRs share one file, as on gfx90a. */
  readonly hasUnifiedRegisterFile: boolean;
  readonly maxWaves: number;
  readonly totalVgprs: number;
  readonly addressableArchVgprs: number;
  /** A `blockSize` other than 0 is the function's dynamic VGPR block size. */
  addressableVgprs(blockSize?: number): number;
  vgprGranule(blockSize?: number): number;
  wavesWithVgprs(count: number, blockSize?: number): number;
  wavesWithSgprs(count: number): number;
  /** The fewest and most waves that workgroups of these sizes, each with this much LDS, can reach. */
  wavesWithWorkgroups(ldsBytes: number, workgroupSizes: readonly [number, number]): [number, number];
  maxVgprs(waves: number, blockSize?: number): number;
  maxSgprs(waves: number, addressable: boolean): number;
}

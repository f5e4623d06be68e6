/** What the workgroups on one compute unit have to share. */
interface ComputeUnit {
  readonly wavefrontSize: number;
  /** Per SIMD. */
  readonly maxWaves: number;
  readonly eusPerCu: number;
  readonly ldsBytes: number;
  /** Each workgroup of more than one wave needs one. */
  readonly barriers: number;
}

/** The fewest and most waves per SIMD over a range of workgroup sizes. */
export function wavesWithWorkgroups(
  unit: ComputeUnit,
  ldsBytes: number,
  workgroupSizes: readonly [number, number],
): [number, number] {
  const groupsByLds = Math.floor(unit.ldsBytes / Math.max(ldsBytes, 1));
  if (groupsByLds === 0) return [1, 1];

  const slots = unit.maxWaves * unit.eusPerCu;
  const [small, large] = workgroupSizes.map((size) => {
    const waves = Math.ceil(size / unit.wavefrontSize);
    const groups = Math.min(Math.floor(slots / waves), waves > 1 ? unit.barriers : slots, groupsByLds);
    return { waves, groups, total: waves * groups };
  });

  // Small groups fill the slots best, unless LDS or barriers limit their number.
  let fewest = small.total;
  let most = large.total;
  if (large.total < small.total) {
    // A size inside the range can be worse than the largest, or better than the smallest, with as many groups.
    const shrunk = Math.max(Math.ceil(slots / (large.groups + 1)), small.waves);
    const grown = Math.min(Math.floor(slots / small.groups), large.waves);
    fewest = large.groups * Math.min(large.waves, shrunk);
    most = small.groups * grown;
  }
  const clamp = (waves: number): number => Math.min(Math.max(waves, 1), unit.maxWaves);
  return [clamp(Math.floor(fewest / unit.eusPerCu)), clamp(Math.ceil(most / unit.eusPerCu))];
}

/** Metrics that are worked out together. `effort` is of the scheduling, and the rest are of its result. */
export type MetricGroup = 'size' | 'registers' | 'clocks' | 'regions' | 'effort' | 'final';

export interface MetricKind {
  /** Absent where neither way is better in itself. */
  readonly better?: 'lower' | 'higher';
  /** For a mean: the metric that counts what it is a mean of. Its total is then the mean over all of those. */
  readonly meanOver?: string;
  /** `--fail-on-regression` looks at it unless told otherwise. */
  readonly gates?: boolean;
  /** A truer measure of the same thing. Where the records have that, it gates instead. */
  readonly yieldsTo?: string;
}

const LOWER = { better: 'lower' } as const;
const HIGHER = { better: 'higher' } as const;

const GROUPS: Record<MetricGroup, Record<string, MetricKind>> = {
  size: { instructions: {} },
  registers: {
    waves: { ...HIGHER, gates: true },
    vgprs: LOWER,
    agprs: LOWER,
    sgprs: LOWER,
    excessVgprs: LOWER,
    residentWaves: HIGHER,
  },
  clocks: { clocks: { ...LOWER, gates: true } },
  regions: {
    pressure: LOWER,
    weightedCycles: { ...LOWER, gates: true, yieldsTo: 'clocks' },
    weightedStalls: LOWER,
    loadRuns: {},
    longLoadRuns: {},
    meanLoadRun: { ...HIGHER, meanOver: 'loadRuns' },
    usedLoads: {},
    meanLoadToUse: { ...HIGHER, meanOver: 'usedLoads' },
  },
  effort: { reverts: {}, milliseconds: LOWER },
  final: {
    finalWaves: { ...HIGHER, gates: true },
    finalVgprs: LOWER,
    finalAgprs: LOWER,
    finalSgprs: LOWER,
    finalSpills: { ...LOWER, gates: true },
    finalResidentWaves: HIGHER,
    finalClocks: { ...LOWER, gates: true },
    finalCycles: { ...LOWER, gates: true, yieldsTo: 'finalClocks' },
  },
};

const KINDS = new Map(Object.values(GROUPS).flatMap((kinds) => Object.entries(kinds)));

export const METRIC_NAMES = [...KINDS.keys()];

/** Records without `measures` have these by the peak of pressure, and `finalCycles` without the weights of loops. */
export const REDEFINED = [...Object.keys(GROUPS.registers), 'clocks', 'finalCycles'];

/** A name such as `pressure.GPR32` is of the kind before its dot. */
export const kindOf = (metric: string): MetricKind => KINDS.get(metric.split('.')[0]) ?? {};

export const groupOf = (metric: string): MetricGroup | undefined =>
  (Object.keys(GROUPS) as MetricGroup[]).find((group) => Object.hasOwn(GROUPS[group], metric.split('.')[0]));

/** Those that a gate looks at unless told otherwise. */
export const gatesAmong = (metrics: readonly string[]): string[] =>
  metrics.filter((metric) => kindOf(metric).gates && !metrics.includes(kindOf(metric).yieldsTo as string));

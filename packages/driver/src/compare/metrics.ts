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

const KINDS = new Map<string, MetricKind>([
  ['waves', { better: 'higher', gates: true }],
  ['vgprs', { better: 'lower' }],
  ['agprs', { better: 'lower' }],
  ['sgprs', { better: 'lower' }],
  ['pressure', { better: 'lower' }],
  ['residentWaves', { better: 'higher' }],
  ['clocks', { better: 'lower', gates: true }],
  ['weightedCycles', { better: 'lower', gates: true, yieldsTo: 'clocks' }],
  ['weightedStalls', { better: 'lower' }],
  ['meanLoadRun', { better: 'higher', meanOver: 'loadRuns' }],
  ['meanLoadToUse', { better: 'higher', meanOver: 'usedLoads' }],
  ['milliseconds', { better: 'lower' }],
  ['finalWaves', { better: 'higher', gates: true }],
  ['finalVgprs', { better: 'lower' }],
  ['finalAgprs', { better: 'lower' }],
  ['finalSgprs', { better: 'lower' }],
  ['finalSpills', { better: 'lower', gates: true }],
  ['finalResidentWaves', { better: 'higher' }],
  ['finalClocks', { better: 'lower', gates: true }],
  ['finalCycles', { better: 'lower', gates: true, yieldsTo: 'finalClocks' }],
]);

/** A name such as `pressure.GPR32` is of the kind before its dot. */
export function kindOf(metric: string): MetricKind {
  return KINDS.get(metric.split('.')[0]) ?? {};
}

/** Those that a gate looks at unless told otherwise. */
export const gatesAmong = (metrics: readonly string[]): string[] =>
  metrics.filter((metric) => kindOf(metric).gates && !metrics.includes(kindOf(metric).yieldsTo as string));

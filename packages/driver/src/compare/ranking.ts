// The best of many settings looks good by luck alone. So it is chosen on half of the files, and judged on the others.
import { createHash } from 'node:crypto';
import { UsageError } from '../errors.js';
import { type Comparison, compareSeries, pairsOf, type Series } from './comparison.js';
import { kindOf } from './metrics.js';
import { compareMetric, type Pair } from './statistics.js';

/** One setting against the baseline, on the files that choose. */
export interface Rank {
  readonly strategy: string;
  /** Null if it has no result. */
  readonly geomean: number | null;
  readonly helped: number;
  readonly hurt: number;
  /** The baseline's functions that it has no result for. */
  readonly lost: number;
}

/** The settings of a sweep, the best first. */
export interface Sweep {
  readonly metric: string;
  readonly baseline: string;
  readonly choosingFiles: number;
  readonly judgingFiles: number;
  readonly ranking: readonly Rank[];
}

/** Without a word from the user, the first of these that the records have. */
const TRUEST_FIRST = ['finalClocks', 'finalCycles', 'clocks', 'weightedCycles'];

/** Names that sort together are often alike, so they are dealt out by a hash. It leaves the folder out, which may move. */
function choosingAmong(files: ReadonlySet<string>): Set<string> {
  const hashOf = (file: string): string => createHash('sha256').update(file.replace(/.*\//, '')).digest('hex');
  const shuffled = [...files].map((file) => hashOf(file) + file).sort();
  return new Set(shuffled.filter((_, at) => at % 2 === 0).map((text) => text.slice(hashOf('').length)));
}

const within = (series: Series, isIn: (file: string) => boolean): Series => ({
  ...series,
  measurements: new Map([...series.measurements].filter(([, { file }]) => isIn(file))),
  failures: series.failures.filter(({ file }) => isIn(file)),
});

/** Also gives the winner's comparison on the files that had no part in choosing it, if there are any. */
export function rankSweep(
  baseline: Series,
  settings: readonly Series[],
  wanted: readonly string[] | undefined,
  worstCount: number,
): { sweep: Sweep; winner?: { comparison: Comparison; pairs: Pair[] } } {
  const records = [...baseline.measurements.values()];
  const present = [...new Set(records.flatMap(({ metrics }) => Object.keys(metrics)))];
  const ranks = (name: string): boolean => present.includes(name) && kindOf(name).better !== undefined;
  const asked = records[0]?.options.metric as string[] | undefined;
  const metric = wanted?.[0] ?? settings[0].sweep?.metric ?? [...(asked ?? []), ...TRUEST_FIRST].find(ranks);
  if (metric === undefined || !ranks(metric)) {
    const choices = present.filter(ranks).join(', ');
    throw new UsageError(`a sweep cannot be ranked by ${metric ?? 'these metrics'}; the records have ${choices}`);
  }
  const files = new Set(records.map(({ file }) => file));
  const choosing = choosingAmong(files);
  const chooser = within(baseline, (file) => choosing.has(file));
  const ranking = settings.map((setting): Rank => {
    const pairs = pairsOf(chooser, setting);
    const { geomean = null, helped, hurt } = compareMetric(pairs, metric, 0) ?? {};
    const lost = chooser.measurements.size - pairs.length;
    return { strategy: setting.name, geomean, helped: helped ?? 0, hurt: hurt ?? 0, lost };
  });
  const sign = kindOf(metric).better === 'lower' ? 1 : -1;
  ranking.sort((a, b) => a.lost - b.lost || sign * ((a.geomean ?? 1) - (b.geomean ?? 1)));
  const judgingFiles = files.size - choosing.size;
  const sweep = { metric, baseline: baseline.name, choosingFiles: choosing.size, judgingFiles, ranking };
  if (judgingFiles === 0) return { sweep };
  const best = settings.find(({ name }) => name === ranking[0].strategy) as Series;
  const [before, after] = [baseline, best].map((series) => within(series, (file) => !choosing.has(file)));
  const { metrics, ...comparison } = compareSeries(before, after, wanted, worstCount);
  const leading = metrics.toSorted((a, b) => Number(b.metric === metric) - Number(a.metric === metric));
  return { sweep, winner: { comparison: { ...comparison, metrics: leading }, pairs: pairsOf(before, after) } };
}

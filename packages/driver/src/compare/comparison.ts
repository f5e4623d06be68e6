import { type BatchRecord, type Measurement, parseRecord, readLines } from '../batch/records.js';
import { nameOf } from '../batch/variants.js';
import { InputError, UsageError } from '../errors.js';
import type { StrategyChoice } from '../options.js';
import { warn } from '../warnings.js';
import { matchFolders } from './folders.js';
import { gatesAmong, kindOf, REDEFINED } from './metrics.js';
import { compareMetric, type MetricComparison, type Pair } from './statistics.js';

/** The records of one strategy in one run. */
export interface Series {
  readonly name: string;
  readonly measurements: Map<string, Measurement>;
  readonly failures: { readonly file: string; readonly error: string }[];
  readonly sweep?: BatchRecord['sweep'];
}

/** One strategy against another. */
export interface Comparison {
  readonly baseline: string;
  readonly strategy: string;
  /** How many functions both sides measured. Only these enter the figures. */
  readonly functions: number;
  readonly onlyInBaseline: number;
  readonly onlyInStrategy: number;
  readonly failures: readonly { readonly strategy: string; readonly file: string; readonly error: string }[];
  readonly metrics: readonly MetricComparison[];
  /** The picks that each heuristic decided in those functions; null on a side that lacks it. Absent if neither has any. */
  readonly picks?: readonly {
    readonly heuristic: string;
    readonly before: number | null;
    readonly after: number | null;
  }[];
}

/** The path of a run's file, `-` for standard input, or its records. */
export type Run = string | readonly BatchRecord[];

/** Each by its label, or as the value that was measured. */
export interface Selection {
  readonly baseline?: StrategyChoice;
  readonly strategy?: StrategyChoice | readonly StrategyChoice[];
}

async function* recordsIn(source: Run, path: string): AsyncGenerator<[BatchRecord, string]> {
  if (typeof source !== 'string') return yield* source.map((record): [BatchRecord, string] => [record, path]);
  for await (const { text, where } of readLines(source)) if (text) yield [parseRecord(text, where), where];
}

const keyOf = ({ file, function: name, cpu, options }: Measurement): string =>
  JSON.stringify([file, name, cpu, options.postRa ?? false]);

/** The later side, so that its functions are found by the baseline's paths. */
function underPathsOf(baseline: Series, other: Series): Series {
  const filesOf = (side: Series): string[] => [...side.measurements.values(), ...side.failures].map(({ file }) => file);
  const paths = matchFolders(filesOf(baseline), filesOf(other));
  const keyed = (one: Measurement) => [keyOf({ ...one, file: paths.get(one.file) ?? one.file }), one] as const;
  return { ...other, measurements: new Map([...other.measurements.values()].map(keyed)) };
}

/** By strategy, in order of first mention. `prefix` tells the series of two runs apart. */
async function readRun(source: Run, path: string, prefix: string): Promise<Map<string, Series>> {
  const run = new Map<string, Series>();
  for await (const [record, where] of recordsIn(source, path)) {
    const series: Series = run.get(record.strategy) ?? {
      name: prefix + record.strategy,
      measurements: new Map(),
      failures: [],
      sweep: record.sweep,
    };
    run.set(record.strategy, series);
    if ('error' in record) {
      series.failures.push({ file: record.file, error: record.error });
      continue;
    }
    const key = keyOf(record);
    if (series.measurements.has(key)) {
      throw new InputError(
        `${where}: a second record of ${record.function} in ${record.file} under '${record.strategy}'; ` +
          'join only shards of one run, and give two runs as two files',
      );
    }
    series.measurements.set(key, record);
  }
  if (run.size === 0) throw new InputError(`${path}: no records`);
  return run;
}

const listOf = (run: Map<string, Series>): string => [...run.keys()].map((name) => `'${name}'`).join(', ');

function pick(run: Map<string, Series>, path: string, name: string): Series {
  const series = run.get(name);
  if (!series) throw new UsageError(`${path} has no strategy '${name}'; it has ${listOf(run)}`);
  return series;
}

/** What to compare with what, the baseline first. */
export async function matchSeries(
  source: Run,
  laterSource: Run | undefined,
  chosen: Selection,
): Promise<[Series, Series][]> {
  const baseline = chosen.baseline && nameOf(chosen.baseline);
  const strategy = chosen.strategy === undefined ? undefined : [chosen.strategy].flat().map(nameOf);
  const path = typeof source === 'string' ? source : 'the run';
  const laterPath = typeof laterSource === 'string' ? laterSource : 'the later run';
  if (laterSource === undefined) {
    const run = await readRun(source, path, '');
    const base = pick(run, path, baseline ?? [...run.keys()][0]);
    const others = strategy?.map((name) => pick(run, path, name)) ?? [...run.values()].filter((one) => one !== base);
    if (others.length > 0) return others.map((other) => [base, other]);
    throw new InputError(`${path} has only the strategy ${listOf(run)}; give a second run to compare it with`);
  }

  const run = await readRun(source, path, `${path}: `);
  const later = await readRun(laterSource, laterPath, `${laterPath}: `);
  const common = [...later.keys()].filter((name) => run.has(name));
  const sole = run.size === 1 ? [...run.keys()][0] : undefined;
  const names = strategy ?? (baseline === undefined && common.length > 0 ? common : [...later.keys()]);
  if (baseline === undefined && sole === undefined && common.length === 0) {
    throw new UsageError(`the runs have no strategy in common; choose a --baseline from ${listOf(run)}`);
  }
  return names.map((name) => {
    const base = pick(run, path, baseline ?? sole ?? name);
    return [base, underPathsOf(base, pick(later, laterPath, name))];
  });
}

/** The functions that both sides measured. */
export function pairsOf(baseline: Series, other: Series): Pair[] {
  const pairs: Pair[] = [];
  for (const [key, { file, function: name, cpu, metrics, measures }] of baseline.measurements) {
    const later = other.measurements.get(key);
    if (later === undefined) continue;
    const unlike = measures === later.measures ? [] : REDEFINED.filter((it) => it in metrics && it in later.metrics);
    if (unlike.length > 0) warn(`an earlier release counted ${unlike.join(', ')} otherwise, so those are not compared`);
    const before = Object.fromEntries(Object.entries(metrics).filter(([metric]) => !unlike.includes(metric)));
    pairs.push({ file, function: name, cpu, before, after: later.metrics });
  }
  return pairs;
}

function picksOf(baseline: Series, other: Series): Comparison['picks'] {
  const [before, after] = [baseline, other].map(({ measurements }) => {
    const sums = new Map<string, number>();
    for (const [key, { picks = {} }] of measurements) {
      if (!baseline.measurements.has(key) || !other.measurements.has(key)) continue;
      for (const [name, count] of Object.entries(picks)) sums.set(name, (sums.get(name) ?? 0) + count);
    }
    return sums;
  });
  const names = [...new Set([...after.keys(), ...before.keys()])];
  if (names.length === 0) return undefined;
  return names.map((name) => ({ heuristic: name, before: before.get(name) ?? null, after: after.get(name) ?? null }));
}

export function compareSeries(
  baseline: Series,
  other: Series,
  wanted: readonly string[] | undefined,
  worstCount: number,
): Comparison {
  const pairs = pairsOf(baseline, other);
  const present = [...new Set(pairs.flatMap(({ before, after }) => Object.keys(before).filter((key) => key in after)))];
  const absent = wanted?.find((metric) => !present.includes(metric));
  if (absent !== undefined && pairs.length > 0) {
    throw new UsageError(`the records have no metric '${absent}'; they have ${present.join(', ')}`);
  }
  return {
    baseline: baseline.name,
    strategy: other.name,
    functions: pairs.length,
    onlyInBaseline: baseline.measurements.size - pairs.length,
    onlyInStrategy: other.measurements.size - pairs.length,
    failures: [baseline, other].flatMap(({ name, failures }) => failures.map((one) => ({ strategy: name, ...one }))),
    metrics: (wanted ?? present).flatMap((metric) => compareMetric(pairs, metric, worstCount) ?? []),
    picks: picksOf(baseline, other),
  };
}

/** Why a gate should fail. `tolerance` is a fraction of the baseline's total. */
export function regressionsOf(
  comparison: Comparison,
  wanted: readonly string[] | undefined,
  tolerance: number,
): string[] {
  const { strategy, onlyInBaseline } = comparison;
  const found = onlyInBaseline > 0 ? [`${strategy}: no result for ${onlyInBaseline} of the baseline's functions`] : [];
  const gates = wanted ?? gatesAmong(comparison.metrics.map(({ metric }) => metric));
  if (wanted && !wanted.some((metric) => kindOf(metric).better)) {
    throw new InputError(`'${strategy}' has no metric to gate on; name one that can get worse with --metric`);
  }
  for (const { metric, all } of comparison.metrics) {
    const { better } = kindOf(metric);
    if (!better || !gates.includes(metric)) continue;
    const loss = better === 'lower' ? all.after - all.before : all.before - all.after;
    if (loss > tolerance * all.before) found.push(`${strategy}: ${metric} went from ${all.before} to ${all.after}`);
  }
  return found;
}

import type { Comparison } from '@ms/driver/internal/compare/comparison';
import { kindOf } from '@ms/driver/internal/compare/metrics';
import type { MetricComparison, Pair, Totals } from '@ms/driver/internal/compare/statistics';
import { comparisonPage } from '@ms/report/internal';
import { stringify } from 'csv-stringify/sync';
import { formatJson } from '../output.js';
import { formatTable } from '../table.js';

const FAILURES_SHOWN = 5;

const HEADINGS = [
  ...['metric', 'verdict', 'before', 'after', 'change', 'affected', 'change there', 'helped', 'hurt'],
  ...['geomean', '95% interval', 'sign test'],
];

const figure = (value: number): string => String(Number.isInteger(value) ? value : value.toFixed(value < 100 ? 3 : 0));

const percent = (ratio: number): string => `${ratio > 1 ? '+' : ''}${((ratio - 1) * 100).toFixed(2)}%`;

const changeOf = ({ before, after }: Pick<Totals, 'before' | 'after'>): string =>
  before > 0 ? percent(after / before) : after > 0 ? 'from 0' : percent(1);

const chanceOf = ({ signTest }: MetricComparison): string =>
  signTest < 0.001 ? 'p<0.001' : `p=${signTest.toFixed(3)}`;

function rowOf(row: MetricComparison): string[] {
  const { metric, verdict, all, affected, helped, hurt, geomean, interval } = row;
  const totals = [metric, verdict, figure(all.before), figure(all.after)];
  if (affected.functions === 0) return [...totals, ...HEADINGS.slice(totals.length).map(() => '')];
  return [
    ...totals,
    ...[changeOf(all), String(affected.functions), changeOf(affected), String(helped ?? ''), String(hurt ?? '')],
    ...[percent(geomean), interval ? interval.map(percent).join(' to ') : '', chanceOf(row)],
  ];
}

function titleOf({ strategy, baseline, functions }: Comparison): string {
  return `${strategy} against ${baseline}, over ${functions} function${functions === 1 ? '' : 's'}`;
}

function leftOutOf(comparison: Comparison, shown: number): string[] {
  const { baseline, strategy, onlyInBaseline, onlyInStrategy, failures } = comparison;
  return [
    ...(onlyInBaseline > 0 ? [`functions measured only under ${baseline}: ${onlyInBaseline}`] : []),
    ...(onlyInStrategy > 0 ? [`functions measured only under ${strategy}: ${onlyInStrategy}`] : []),
    ...failures.slice(0, shown).map((one) => `${one.file} under ${one.strategy}: ${one.error.split('\n')[0]}`),
    ...(failures.length > shown ? [`and ${failures.length - shown} more failures`] : []),
  ];
}

/** The lists under the table, each with its heading. */
function notesOf(comparison: Comparison): [heading: string, items: string[]][] {
  const notes = comparison.metrics
    // Which function took longer is mostly noise.
    .filter(({ metric }) => metric !== 'milliseconds')
    .map(({ metric, worst }): [string, string[]] => [
      `Most hurt in ${metric}`,
      worst.map(
        (one) => `${one.file} ${one.function}: ${figure(one.before)} to ${figure(one.after)} (${changeOf(one)})`,
      ),
    ]);
  notes.push(['Left out', leftOutOf(comparison, FAILURES_SHOWN)]);
  return notes.filter(([, items]) => items.length > 0);
}

function asTable(comparison: Comparison): string {
  const notes = notesOf(comparison).map(([heading, items]) => `${heading}:\n${items.map((i) => `  ${i}\n`).join('')}`);
  const table = formatTable([HEADINGS, ...comparison.metrics.map(rowOf)], 2);
  return [`${titleOf(comparison)}\n`, table, ...notes].join('\n');
}

function asMarkdown(comparison: Comparison): string {
  const escaped = (text: string): string => text.replace(/[\\`*_|<[]/g, '\\$&');
  const line = (cells: readonly string[]): string => `| ${cells.map(escaped).join(' | ')} |\n`;
  const rule = HEADINGS.map((_, column) => (column < 2 ? '---' : '---:'));
  const table = [HEADINGS, rule, ...comparison.metrics.map(rowOf)].map(line).join('');
  const notes = notesOf(comparison).map(
    ([heading, items]) => `${heading}:\n\n${items.map((item) => `- ${escaped(item)}\n`).join('')}`,
  );
  return [`### ${escaped(titleOf(comparison))}\n`, table, ...notes].join('\n');
}

function asCsv(comparisons: readonly Comparison[]): string {
  const rows = comparisons.flatMap(({ baseline, strategy, metrics }) =>
    metrics.map(({ metric, verdict, all, affected, helped, hurt, geomean, interval, worst, signTest }) => ({
      baseline,
      strategy,
      metric,
      verdict,
      ...all,
      affected: affected.functions,
      affectedBefore: affected.before,
      affectedAfter: affected.after,
      helped,
      hurt,
      geomean,
      intervalLow: interval?.[0],
      intervalHigh: interval?.[1],
      worstFile: worst[0]?.file,
      worstFunction: worst[0]?.function,
      signTest,
    })),
  );
  return stringify(rows, { header: true, escape_formulas: true });
}

function asHtml(comparisons: readonly Comparison[], pairs: readonly (readonly Pair[])[]): string {
  return comparisonPage(
    comparisons.map((comparison, i) => ({
      title: titleOf(comparison),
      strategy: comparison.strategy,
      baseline: comparison.baseline,
      table: [HEADINGS, ...comparison.metrics.map(rowOf)],
      leftOut: leftOutOf(comparison, Infinity),
      metrics: comparison.metrics.map(({ metric, verdict, all, helped, hurt }) => ({
        name: metric,
        better: kindOf(metric).better,
        verdict,
        change: changeOf(all),
        helped,
        hurt,
        functions: pairs[i]
          .filter(({ before, after }) => metric in before && metric in after)
          .map(({ file, function: name, before, after }) => ({
            file,
            name,
            before: before[metric],
            after: after[metric],
          })),
      })),
    })),
  );
}

/** `pairs` holds the functions behind each comparison. */
type Format = (comparisons: readonly Comparison[], pairs: readonly (readonly Pair[])[]) => string;

export const FORMATS = {
  table: (comparisons) => comparisons.map(asTable).join('\n'),
  markdown: (comparisons) => comparisons.map(asMarkdown).join('\n'),
  csv: asCsv,
  html: asHtml,
  json: (comparisons) => formatJson({ version: 1, comparisons }),
} satisfies Record<string, Format>;

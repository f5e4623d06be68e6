import { comparisonPage } from '@ms/report/internal';
import { stringify } from 'csv-stringify/sync';
import { formatJson } from '../output.js';
import { formatTable } from '../table.js';
import type { Comparison } from './comparison.js';
import { kindOf } from './metrics.js';
import type { MetricComparison, Pair, Totals } from './statistics.js';

const FAILURES_SHOWN = 5;

const HEADINGS = [
  ...['metric', 'verdict', 'before', 'after', 'change', 'affected', 'change there', 'helped', 'hurt'],
  ...['geomean', '95% interval'],
];

const figure = (value: number): string => String(Number.isInteger(value) ? value : value.toFixed(value < 100 ? 3 : 0));

const percent = (ratio: number): string => `${ratio > 1 ? '+' : ''}${((ratio - 1) * 100).toFixed(2)}%`;

const changeOf = ({ before, after }: Pick<Totals, 'before' | 'after'>): string =>
  before > 0 ? percent(after / before) : after > 0 ? 'from 0' : percent(1);

function rowOf({ metric, verdict, all, affected, helped, hurt, geomean, interval }: MetricComparison): string[] {
  const totals = [metric, verdict, figure(all.before), figure(all.after)];
  if (affected.functions === 0) return [...totals, ...HEADINGS.slice(totals.length).map(() => '')];
  return [
    ...totals,
    ...[changeOf(all), String(affected.functions), changeOf(affected), String(helped ?? ''), String(hurt ?? '')],
    ...[percent(geomean), interval ? interval.map(percent).join(' to ') : ''],
  ];
}

function titleOf({ strategy, baseline, functions }: Comparison): string {
  return `${strategy} against ${baseline}, over ${functions} function${functions === 1 ? '' : 's'}`;
}

function leftOutOf({ baseline, strategy, onlyInBaseline, onlyInStrategy, failures }: Comparison): string[] {
  return [
    ...(onlyInBaseline > 0 ? [`functions measured only under ${baseline}: ${onlyInBaseline}`] : []),
    ...(onlyInStrategy > 0 ? [`functions measured only under ${strategy}: ${onlyInStrategy}`] : []),
    ...failures.slice(0, FAILURES_SHOWN).map((one) => `${one.file} under ${one.strategy}: ${one.error.split('\n')[0]}`),
    ...(failures.length > FAILURES_SHOWN ? [`and ${failures.length - FAILURES_SHOWN} more failures`] : []),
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
  notes.push(['Left out', leftOutOf(comparison)]);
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
    metrics.map(({ metric, verdict, all, affected, helped, hurt, geomean, interval, worst }) => ({
      ...{ baseline, strategy, metric, verdict, ...all },
      ...{ affected: affected.functions, affectedBefore: affected.before, affectedAfter: affected.after },
      ...{ helped, hurt, geomean, intervalLow: interval?.[0], intervalHigh: interval?.[1] },
      ...{ worstFile: worst[0]?.file, worstFunction: worst[0]?.function },
    })),
  );
  return stringify(rows, { header: true, escape_formulas: true });
}

function asHtml(comparisons: readonly Comparison[], pairs: readonly (readonly Pair[])[]): string {
  return comparisonPage(
    comparisons.map((comparison, i) => ({
      title: titleOf(comparison),
      table: [HEADINGS, ...comparison.metrics.map(rowOf)],
      notes: leftOutOf(comparison).map((item) => `Left out: ${item}`),
      metrics: comparison.metrics.map(({ metric, verdict }) => ({
        name: metric,
        better: kindOf(metric).better,
        verdict,
        functions: pairs[i]
          .filter(({ before, after }) => metric in before && metric in after)
          .map((pair) => ({
            name: `${pair.file} ${pair.function}`,
            before: pair.before[metric],
            after: pair.after[metric],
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

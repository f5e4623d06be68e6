import type { Compared } from '@ms/driver';
import type { Comparison } from '@ms/driver/internal/compare/comparison';
import { kindOf } from '@ms/driver/internal/compare/metrics';
import type { MetricComparison, Pair, Totals } from '@ms/driver/internal/compare/statistics';
import { comparisonPage } from '@ms/report/internal';
import { stringify } from 'csv-stringify/sync';
import { formatJson } from '../output.js';
import { formatTable } from '../table.js';

type Shown = Omit<Compared, 'regressions'>;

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
  const picks = comparison.picks?.map(({ heuristic, before, after }) => {
    const [was, is] = [before, after].map((count) => count ?? 'absent');
    return `${heuristic}: ${was === is ? is : `${was} to ${is}`}${after === 0 && before !== 0 ? ' (never fires)' : ''}`;
  });
  notes.push(['Picks that each heuristic decided', picks ?? []], ['Left out', leftOutOf(comparison, FAILURES_SHOWN)]);
  return notes.filter(([, items]) => items.length > 0);
}

/** A title, a table with two columns of text, and the lists under it. */
type Section = [title: string, rows: string[][], notes: [heading: string, items: string[]][]];

function sectionsOf({ comparisons, sweep }: Shown): Section[] {
  const sections = comparisons.map((it): Section => [titleOf(it), [HEADINGS, ...it.metrics.map(rowOf)], notesOf(it)]);
  if (sweep === undefined) return sections;
  const { metric, baseline, choosingFiles, judgingFiles, ranking } = sweep;
  const rows = ranking.map(({ strategy, geomean, helped, hurt, lost }, at) =>
    [at + 1, strategy, geomean === null ? '' : percent(geomean), helped, hurt, lost].map(String),
  );
  const title = `${ranking.length} settings against ${baseline}, by ${metric} on ${choosingFiles} of ${choosingFiles + judgingFiles} files`;
  const table = [['rank', 'setting', 'geomean', 'helped', 'hurt', 'no result'], ...rows];
  if (judgingFiles === 0) return [...sections, [`${title}, with none left to judge the winner on`, table, []]];
  const [heading, ...winner] = sections.pop() as Section;
  return [...sections, [title, table, []], [`The winner, on the other files: ${heading}`, ...winner]];
}

function asTable([title, rows, notes]: Section): string {
  const lists = notes.map(([heading, items]) => `${heading}:\n${items.map((item) => `  ${item}\n`).join('')}`);
  return [`${title}\n`, formatTable(rows, 2), ...lists].join('\n');
}

function asMarkdown([title, [headings, ...rows], notes]: Section): string {
  const escaped = (text: string): string => text.replace(/[\\`*_|<[]/g, '\\$&');
  const line = (cells: readonly string[]): string => `| ${cells.map(escaped).join(' | ')} |\n`;
  const rule = headings.map((_, column) => (column < 2 ? '---' : '---:'));
  const lists = notes.map(
    ([heading, items]) => `${heading}:\n\n${items.map((item) => `- ${escaped(item)}\n`).join('')}`,
  );
  return [`### ${escaped(title)}\n`, [headings, rule, ...rows].map(line).join(''), ...lists].join('\n');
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

const failedFiles = (comparison: Comparison, side: 'strategy' | 'baseline'): number =>
  new Set(comparison.failures.filter(({ strategy }) => strategy === comparison[side]).map(({ file }) => file)).size;

function asHtml(comparisons: readonly Comparison[], pairs: readonly (readonly Pair[])[]): string {
  return comparisonPage(
    comparisons.map((comparison, i) => ({
      title: titleOf(comparison),
      strategy: comparison.strategy,
      baseline: comparison.baseline,
      table: [HEADINGS, ...comparison.metrics.map(rowOf)],
      leftOut: leftOutOf(comparison, Infinity),
      functions: comparison.functions,
      failed: { strategy: failedFiles(comparison, 'strategy'), baseline: failedFiles(comparison, 'baseline') },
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

export const FORMATS = {
  table: (shown) => sectionsOf(shown).map(asTable).join('\n'),
  markdown: (shown) => sectionsOf(shown).map(asMarkdown).join('\n'),
  csv: ({ comparisons }) => asCsv(comparisons),
  html: ({ comparisons, pairs }) => asHtml(comparisons, pairs),
  json: ({ comparisons, sweep }) => formatJson({ version: 1, comparisons, sweep }),
} satisfies Record<string, (shown: Shown) => string>;

import { count } from '../text/words.js';
import { escapeHtml, htmlDocument } from './document.js';
import { shortNames, shortPaths } from './short-paths.js';

/** One function's figure under a baseline and under another strategy. */
export interface PlottedFunction {
  readonly file: string;
  readonly name: string;
  readonly before: number;
  readonly after: number;
}

/** One metric of a comparison. */
export interface PlottedMetric {
  readonly name: string;
  /** Absent where neither way is better in itself. */
  readonly better?: 'lower' | 'higher';
  readonly verdict: string;
  /** Of the total, in words. */
  readonly change: string;
  readonly helped: number | null;
  readonly hurt: number | null;
  readonly functions: readonly PlottedFunction[];
}

/** One strategy against a baseline. */
export interface PlottedComparison {
  readonly title: string;
  readonly strategy: string;
  readonly baseline: string;
  /** Its first row holds the headings. */
  readonly table: readonly (readonly string[])[];
  readonly metrics: readonly PlottedMetric[];
  readonly leftOut: readonly string[];
  /** How many functions the figures are of, and on how many files each side failed. */
  readonly functions: number;
  readonly failed: { readonly strategy: number; readonly baseline: number };
}

const WIDTH = 400;
const HEIGHT = 150;
const GUTTER = 48;
const MARGIN = 10;
/** More would not fit a narrow window, so they get another table. */
const STRATEGIES_ABREAST = 6;
/** A longer list of hurt functions starts folded. */
const OPEN_ROWS = 100;

/** The short form of each path, and of each function's name. */
type Paths = Readonly<Record<'files' | 'names', ReadonlyMap<string, string>>>;

const figure = (value: number): string => String(Number(value.toPrecision(Number.isInteger(value) ? 15 : 4)));

/** As a fraction of the baseline. Any rise from 0 is drawn as a doubling. */
const changeOf = ({ before, after }: PlottedFunction): number =>
  before === 0 ? Math.sign(after) : (after - before) / before;

const percent = (change: number): string => `${change > 0 ? '+' : ''}${Number((change * 100).toPrecision(3))}%`;

function describe(fn: PlottedFunction, paths: Paths): string {
  const change = fn.before === 0 ? '' : ` (${percent(changeOf(fn))})`;
  return escapeHtml(
    `${paths.files.get(fn.file)} ${paths.names.get(fn.name)}: ${figure(fn.before)} → ${figure(fn.after)}${change}`,
  );
}

function toneOf({ better }: PlottedMetric, change: number): string {
  return better === undefined ? 'neutral' : change < 0 === (better === 'lower') ? 'better' : 'worse';
}

/** A bar for each function, in order of change. */
function plot(metric: PlottedMetric, sorted: readonly PlottedFunction[], paths: Paths): string {
  const low = Math.min(0, changeOf(sorted[0]));
  const high = Math.max(0, changeOf(sorted[sorted.length - 1]));
  const y = (change: number): number => MARGIN + ((high - change) / (high - low)) * (HEIGHT - 2 * MARGIN);
  const step = (WIDTH - GUTTER) / sorted.length;
  const bars = sorted.map((fn, i) => {
    const change = changeOf(fn);
    if (change === 0) return '';
    const box = [
      GUTTER + i * step,
      Math.min(y(0), y(change)),
      step > 4 ? step - 1 : step,
      Math.max(1, Math.abs(y(change) - y(0))),
    ];
    const [x, top, width, height] = box.map((n) => n.toFixed(2));
    return `<rect class="${toneOf(metric, change)}" x="${x}" y="${top}" width="${width}" height="${height}"><title>${describe(fn, paths)}</title></rect>`;
  });
  const axes = [0, ...[low, high].filter((change) => Math.abs(y(change) - y(0)) > MARGIN)].map(
    (change) =>
      `<path class="step" d="M${GUTTER} ${y(change)}H${WIDTH}"/><text x="${GUTTER - 5}" y="${y(change) + 4}">${percent(change)}</text>`,
  );
  const label = escapeHtml(`Change in ${metric.name} for each function`);
  return `<svg class="bars" viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${label}">${axes.join('')}${bars.join('')}</svg>`;
}

const cellsOf = (cells: readonly string[], tag: string): string =>
  cells.map((cell) => `<${tag}>${cell}</${tag}>`).join('');

/** The cells are markup. */
function tableOf(kind: string, [headings, ...rows]: readonly (readonly string[])[]): string {
  const body = rows.map((cells) => `<tr>${cellsOf(cells, 'td')}</tr>`).join('\n');
  return `<table class="${kind}"><thead><tr>${cellsOf(headings, 'th')}</tr></thead><tbody>${body}</tbody></table>`;
}

const verdictOf = (verdict: string): string =>
  `<span class="verdict-${escapeHtml(verdict)}">${escapeHtml(verdict)}</span>`;

function functionList(word: string, functions: readonly PlottedFunction[], paths: Paths, isOpen: boolean): string {
  if (functions.length === 0) return '';
  const rows = functions.map((fn) => {
    const name = `${escapeHtml(paths.names.get(fn.name) ?? '')} <small>${escapeHtml(paths.files.get(fn.file) ?? '')}</small>`;
    return [
      `<div class="name" title="${escapeHtml(`${fn.file} ${fn.name}`)}">${name}</div>`,
      ...[figure(fn.before), figure(fn.after), fn.before === 0 ? 'from 0' : percent(changeOf(fn))],
    ];
  });
  const table = tableOf('functions', [['function', 'before', 'after', 'change'], ...rows]);
  return `<details${isOpen ? ' open' : ''}><summary>${word}: ${count(functions.length, 'function')}</summary>${table}</details>`;
}

/** A strategy that fails where it would do badly looks good on the rest. */
function failureNote({ failed, functions }: PlottedComparison): string {
  const sides = [
    ...(failed.strategy > 0 ? [`Failed on ${count(failed.strategy, 'file')}.`] : []),
    ...(failed.baseline > 0 ? [`The baseline failed on ${count(failed.baseline, 'file')}.`] : []),
  ];
  if (sides.length === 0) return '';
  return `<p class="failed">${sides.join(' ')} The figures are of the ${count(functions, 'function')} left.</p>`;
}

function metricCard(comparison: PlottedComparison, metric: PlottedMetric, id: string, paths: Paths): string {
  const { name, better, verdict, functions } = metric;
  const sorted = functions.toSorted((a, b) => changeOf(a) - changeOf(b));
  const fell = sorted.filter((fn) => changeOf(fn) < 0);
  const rose = sorted.filter((fn) => changeOf(fn) > 0).reverse();
  if (fell.length + rose.length === 0) return '';
  const [hurt, helped] = better === 'higher' ? [fell, rose] : [rose, fell];
  // Which function took longer is mostly noise.
  const isOpen = better !== undefined && name !== 'milliseconds' && hurt.length <= OPEN_ROWS;
  const lists =
    functionList(better ? 'Hurt' : 'Higher', hurt, paths, isOpen) +
    functionList(better ? 'Helped' : 'Lower', helped, paths, false);
  return `<section class="card" id="${id}"><h3>${escapeHtml(name)} <small>${verdictOf(verdict)}${better ? `; ${better} is better` : ''}</small></h3>
<p class="muted">${escapeHtml(`${comparison.strategy} against ${comparison.baseline}`)}</p>${failureNote(comparison)}
${plot(metric, sorted, paths)}${lists}</section>`;
}

const cardId = (comparison: number, metric: number): string => `strategy-${comparison}-metric-${metric}`;

function section(comparison: PlottedComparison, index: number, paths: Paths): string {
  const { title, table, metrics, leftOut } = comparison;
  // Deep loops give totals that no column could hold.
  const fitted = (cell: string): string => (/^\d{11,}$/.test(cell) ? Number(cell).toPrecision(5) : escapeHtml(cell));
  const [headings, ...rows] = table.map((cells) => cells.map(fitted));
  const marked = rows.map((cells, at) => cells.with(1, verdictOf(metrics[at].verdict)));
  const items = leftOut.map((item) => `<li>${escapeHtml(item)}</li>`).join('');
  return `<h2 id="strategy-${index}">${escapeHtml(title)}</h2>
<div class="card">${failureNote(comparison)}${tableOf('figures', [headings, ...marked])}
${items && `<details open><summary>Left out</summary><ul>${items}</ul></details>`}</div>
<p class="muted">Each bar is the change in one function: blue for the better, orange for the worse. Metrics that did not change have no plot.</p>
<div class="plots">${metrics.map((metric, at) => metricCard(comparison, metric, cardId(index, at), paths)).join('\n')}</div>`;
}

/** A column for each strategy, and a row for each metric that has a better way and that any of them changed. */
function overview(comparisons: readonly PlottedComparison[]): string {
  const changed = comparisons.flatMap(({ metrics }) =>
    metrics.filter((one) => one.better && one.verdict !== 'unchanged'),
  );
  const names = [...new Set(changed.map(({ name }) => name))];
  const columns = comparisons.map(({ strategy, baseline, metrics, failed }, index) => [
    `<a class="link" href="#strategy-${index}">${escapeHtml(strategy)}</a><br><small>against ${escapeHtml(baseline)}</small>${failureNote(comparisons[index])}`,
    ...names.map((name) => {
      const at = metrics.findIndex((metric) => metric.name === name);
      if (at < 0) return '';
      const { change, verdict, helped, hurt } = metrics[at];
      if (verdict === 'unchanged') return verdictOf(verdict);
      const link = `<a class="link" href="#${cardId(index, at)}">${escapeHtml(change)}</a>`;
      const said =
        failed.strategy > 0 ? `${escapeHtml(verdict)} <span class="failed">where it ran</span>` : verdictOf(verdict);
      return `${link} ${said} <small>${helped} helped, ${hurt} hurt</small>`;
    }),
  ]);
  const tables = Array.from({ length: Math.ceil(columns.length / STRATEGIES_ABREAST) }, (_, part) => {
    const shown = columns.slice(part * STRATEGIES_ABREAST, (part + 1) * STRATEGIES_ABREAST);
    const rows = ['metric', ...names].map((name, row) => [escapeHtml(name), ...shown.map((column) => column[row])]);
    return tableOf('overview', rows);
  });
  const note =
    names.length > 0
      ? 'The change in each total. Metrics that no strategy changed are left out.'
      : 'Nothing got better or worse.';
  return `<h1>Overview</h1><div class="card">${tables.join('\n')}</div><p class="muted">${note}</p>`;
}

/** Comparisons of a batch as one HTML file, with no script and no need of a network. */
export function comparisonPage(comparisons: readonly PlottedComparison[]): string {
  const all = comparisons.flatMap(({ metrics }) => metrics.flatMap(({ functions }) => functions));
  const paths = { files: shortPaths(all.map(({ file }) => file)), names: shortNames(all.map(({ name }) => name)) };
  const sections = comparisons.map((comparison, index) => section(comparison, index, paths));
  return htmlDocument(
    comparisons.length === 1 ? comparisons[0].title : `${comparisons.length} strategies compared`,
    `<main class="batch">${overview(comparisons)}\n${sections.join('\n')}</main>`,
  );
}

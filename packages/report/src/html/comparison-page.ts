import { count } from '../text/words.js';
import { escapeHtml, htmlDocument } from './document.js';

/** One function's figure under a baseline and under another strategy. */
export interface PlottedFunction {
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
  readonly functions: readonly PlottedFunction[];
}

/** One strategy against a baseline. */
export interface PlottedComparison {
  readonly title: string;
  /** Its first row holds the headings. */
  readonly table: readonly (readonly string[])[];
  readonly metrics: readonly PlottedMetric[];
  /** Such as what was left out. */
  readonly notes: readonly string[];
}

const WIDTH = 400;
const HEIGHT = 150;
const GUTTER = 48;
const MARGIN = 10;
const NAMED = 5;

const figure = (value: number): string => String(Number(value.toPrecision(Number.isInteger(value) ? 15 : 4)));

/** As a fraction of the baseline. Any rise from 0 is drawn as a doubling. */
const changeOf = ({ before, after }: PlottedFunction): number =>
  before === 0 ? Math.sign(after) : (after - before) / before;

const percent = (change: number): string => `${change > 0 ? '+' : ''}${Number((change * 100).toPrecision(3))}%`;

function describe(fn: PlottedFunction): string {
  const change = fn.before === 0 ? '' : ` (${percent(changeOf(fn))})`;
  return escapeHtml(`${fn.name}: ${figure(fn.before)} → ${figure(fn.after)}${change}`);
}

function toneOf({ better }: PlottedMetric, change: number): string {
  return better === undefined ? 'neutral' : change < 0 === (better === 'lower') ? 'better' : 'worse';
}

/** A bar for each function, in order of change. */
function plot(metric: PlottedMetric, sorted: readonly PlottedFunction[]): string {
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
    return `<rect class="${toneOf(metric, change)}" x="${x}" y="${top}" width="${width}" height="${height}"><title>${describe(fn)}</title></rect>`;
  });
  const axes = [0, ...[low, high].filter((change) => Math.abs(y(change) - y(0)) > MARGIN)].map(
    (change) =>
      `<path class="step" d="M${GUTTER} ${y(change)}H${WIDTH}"/><text x="${GUTTER - 5}" y="${y(change) + 4}">${percent(change)}</text>`,
  );
  const label = escapeHtml(`Change in ${metric.name} for each function`);
  return `<svg class="bars" viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${label}">${axes.join('')}${bars.join('')}</svg>`;
}

const list = (items: readonly string[]): string => `<ul>${items.map((item) => `<li>${item}</li>`).join('')}</ul>`;

function metricCard(metric: PlottedMetric): string {
  const sorted = metric.functions.toSorted((a, b) => changeOf(a) - changeOf(b));
  const fell = sorted.filter((fn) => changeOf(fn) < 0);
  const rose = sorted.filter((fn) => changeOf(fn) > 0).reverse();
  if (fell.length + rose.length === 0) return '';
  const extremes = (word: string, functions: readonly PlottedFunction[]): string =>
    functions.length === 0
      ? ''
      : `<details><summary>${word} in ${count(functions.length, 'function')}</summary>${list(functions.slice(0, NAMED).map(describe))}</details>`;
  const direction = metric.better ? `; ${metric.better} is better` : '';
  return `<section class="card"><h3>${escapeHtml(metric.name)} <small>${escapeHtml(metric.verdict)}${direction}</small></h3>
${plot(metric, sorted)}${extremes('Lower', fell)}${extremes('Higher', rose)}</section>`;
}

function section({ title, table: [headings, ...rows], metrics, notes }: PlottedComparison): string {
  const row = (cells: readonly string[], tag: string): string =>
    `<tr>${cells.map((cell) => `<${tag}>${escapeHtml(cell)}</${tag}>`).join('')}</tr>`;
  return `<h1>${escapeHtml(title)}</h1>
<div class="card"><table><thead>${row(headings, 'th')}</thead><tbody>${rows.map((cells) => row(cells, 'td')).join('\n')}</tbody></table>
${notes.length > 0 ? list(notes.map(escapeHtml)) : ''}</div>
<p class="muted">Each bar is the change in one function: blue for the better, orange for the worse. Metrics that did not change have no plot.</p>
<div class="plots">${metrics.map(metricCard).join('\n')}</div>`;
}

/** Comparisons of a batch as one HTML file, with no script and no need of a network. */
export function comparisonPage(comparisons: readonly PlottedComparison[]): string {
  return htmlDocument(
    comparisons[0]?.title ?? 'Comparison',
    `<main class="batch">${comparisons.map(section).join('\n')}</main>`,
  );
}

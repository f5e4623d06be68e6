import type { PageData, PageFunction } from '../src/html/page-data.js';
import { count } from '../src/text/words.js';
import { detailsPanel } from './details.js';
import { button, card, choice, html, small } from './dom.js';
import { orderLists } from './orders.js';
import { overview } from './overview.js';
import { peakOf, pressurePlot, rangePlot } from './register-plots.js';
import { timelinePlot } from './timeline-plot.js';
import type { Selection, Side, View } from './view.js';

interface State {
  readonly fn: PageFunction;
  readonly region: number;
  /** The left and the right, as indices into the function's. */
  readonly orders: readonly number[];
  readonly file: number;
  readonly zoom: number;
  readonly selection: Selection | undefined;
}

const ZOOMS = [1, 4, 16, 64];

const data: PageData = JSON.parse(document.getElementById('data')?.textContent ?? '');
const root = html('div', { class: 'report' });
let state: State;

function update(change: Partial<State>): void {
  const focused = document.activeElement?.id;
  const scrolled = root.querySelector('nav')?.scrollTop ?? 0;
  state = { ...state, ...change };
  render();
  root.querySelector('nav')?.scrollTo(0, scrolled);
  if (focused) document.getElementById(focused)?.focus();
}

function ranking(): HTMLElement {
  const totals = data.functions.map(({ regions }) => regions.reduce((sum, { cost }) => sum + cost, 0));
  const entry = (
    id: string,
    kind: string,
    texts: string[],
    share: number,
    isCurrent: boolean,
    go: () => void,
  ): HTMLElement =>
    button(
      { id, class: kind, title: texts[0], 'aria-current': String(isCurrent), style: `--share:${share * 100}%` },
      [html('span', { class: 'clipped' }, [texts[0]]), html('span', {}, [texts[1]]), small(texts[2])],
      go,
    );
  const entries = data.functions.flatMap((fn, i) => {
    const open = (): void => update({ fn, region: fn.regions[0].index, file: 0, selection: undefined });
    const regions = (fn === state.fn ? fn.regions : []).map(({ index, block, loopDepth, cost }) => {
      const size = count(fn.orders[1].regions[index].lines.length, 'instruction') + (loopDepth > 0 ? ', loop' : '');
      const texts = [`bb.${block}, region ${index}`, cost.toLocaleString('en'), size];
      const go = (): void => update({ region: index, selection: undefined });
      return entry(`region-${index}`, 'region', texts, cost / (totals[i] || 1), index === state.region, go);
    });
    const texts = [fn.name, totals[i].toLocaleString('en'), ''];
    return [entry(`function-${i}`, 'function', texts, totals[i] / (totals[0] || 1), false, open), ...regions];
  });
  const note = html('p', { class: 'muted' }, ['Estimated cycles, ten times over for each loop.']);
  return html('nav', { 'aria-label': 'Functions and regions' }, [html('h2', {}, ['By cost']), note, ...entries]);
}

function makeView(): View {
  const listeners: ((selection: Selection) => void)[] = [];
  const { fn } = state;
  const sides = state.orders.map((index): Side => {
    const order = fn.orders[index];
    const region = order.regions[state.region];
    return { order, region, positions: new Map(region.lines.map((line, position) => [line, position])) };
  });
  function select(line: number, wanted = state.selection?.side ?? 1): void {
    const side = [wanted, 1 - wanted].find((each) => sides[each].positions.has(line));
    if (side === undefined) {
      const region = sides[wanted].order.regions.findIndex(({ lines }) => lines.includes(line));
      if (region >= 0) update({ region, selection: { line, side: wanted } });
      return;
    }
    state = { ...state, selection: { line, side } };
    for (const listener of listeners) listener({ line, side });
  }
  return { fn, sides, select, onSelect: (listener) => listeners.push(listener) };
}

function registerCards(view: View): HTMLElement[] {
  const names = view.fn.files.map(({ name }) => name);
  if (names.length === 0) return [];
  const files = choice('Register file', names, state.file, (file) => update({ file }));
  const peaks = view.sides.map(({ region }, side) =>
    html('small', { class: `key side-${side}` }, [`peak ${peakOf(region.pressure[state.file])}`]),
  );
  const pressure = card(['Pressure ', files, ...peaks], [pressurePlot(view, state.file)]);
  const ranges = card(
    ['Live ranges ', small('coloured by definition; pale if live on entry')],
    [rangePlot(view, state.file)],
  );
  return [html('div', { class: 'pair' }, [pressure, ranges])];
}

function header({ name, about, orders }: PageFunction): HTMLElement {
  const labels = orders.map(({ label }) => label);
  const pickers = ['Left order', 'Right order'].map((label, side) =>
    html('span', { class: `key side-${side}` }, [
      choice(label, labels, state.orders[side], (index) => update({ orders: state.orders.with(side, index) })),
    ]),
  );
  const zooms = ZOOMS.map((zoom) => `zoom ×${zoom}`);
  return html('header', {}, [
    html('h1', { class: 'clipped' }, [name, ' ', small(`${data.title}, ${about}`)]),
    ...pickers,
    choice('Zoom', zooms, state.zoom, (zoom) => update({ zoom })),
  ]);
}

function render(): void {
  const view = makeView();
  const keys = view.sides.map(({ order }, side) => html('h3', { class: `key side-${side}` }, [order.label]));
  const main = html('main', { style: `--zoom:${ZOOMS[state.zoom]}` }, [
    overview(view),
    card(
      ['Orders ', small('line, cycle and instruction; the arrow keys move')],
      [html('div', { class: 'order-keys' }, keys), orderLists(view)],
    ),
    ...registerCards(view),
    card(['Timeline ', small('one thread, issued in order')], [timelinePlot(view, 0), timelinePlot(view, 1)]),
  ]);
  root.replaceChildren(header(state.fn), ranking(), main, detailsPanel(view));
  const { selection } = state;
  if (selection && view.sides.some(({ positions }) => positions.has(selection.line))) {
    view.select(selection.line, selection.side);
  }
}

document.body.append(root);
const [fn] = data.functions;
if (fn === undefined) root.append('There is nothing to schedule.');
else {
  const orders = [fn.orders.length > 2 ? 2 : 0, 1];
  update({ fn, region: fn.regions[0].index, orders, file: 0, zoom: 0, selection: undefined });
}

// The report's views, with what the playground adds to them.
import { button, html, Report, small, type View } from '@ms/report/internal/page';
import type { Figure } from '../protocol.js';
import { fieldsOf } from './address.js';
import { graphPanel } from './graph.js';
import { currentSide, Mover } from './moving.js';
import { Stepper } from './picks.js';
import type { Store } from './store.js';
import { idOf, redraw } from './widgets.js';

function score({ name, value, isHigherBetter = false }: Figure, before: number | undefined): HTMLElement {
  const change = value - (before ?? value);
  const percent = before && before >= 100 ? Math.abs((100 * change) / before) : 0;
  const share = percent >= 0.05 ? `${percent.toFixed(1)}%` : Math.abs(change).toLocaleString('en');
  const tone = change === 0 ? '' : change > 0 === isHigherBetter ? 'met' : 'unmet';
  return html('div', { class: 'score', id: idOf(`score ${name}`), title: `Pinned: ${before?.toLocaleString('en')}` }, [
    html('b', {}, [value.toLocaleString('en')]),
    html('small', {}, [
      value === 1 ? name.replace(/s$/, '') : name,
      ' ',
      html('span', { class: tone }, [change === 0 ? '' : `${change > 0 ? '+' : '−'}${share}`]),
    ]),
  ]);
}

function scoreboard(store: Store): HTMLElement {
  const { current = [], pinned = [] } = store.picture?.figures ?? {};
  const scores = current.map((figure) => score(figure, pinned.find(({ name }) => name === figure.name)?.value));
  const pin = button({ id: 'pin', class: 'action', title: 'Makes this order the baseline, on the left' }, ['Pin'], () =>
    store.change({ pinned: store.session.current }),
  );
  return html('div', { class: 'scores' }, [...scores, pin]);
}

let openTab = 'Reasons';

function tabs(store: Store, mover: Mover, view: View, reasons: readonly HTMLElement[]): HTMLElement[] {
  const graph = html('section', { class: 'card', id: 'graph' });
  const stepper = view.sides.length > 0 ? new Stepper(store, view) : undefined;
  const panels = new Map([
    ['Reasons', reasons],
    ['Graph', [graph]],
  ]);
  if (stepper) panels.set('Picks', [stepper.element]);
  const list = html('div', { class: 'tabs', role: 'tablist' });
  let line = view.state.selection?.line;

  function draw(): void {
    const open = panels.has(openTab) ? openTab : 'Reasons';
    for (const [name, cards] of panels) for (const card of cards) card.hidden = name !== open;
    for (const tab of list.children) tab.ariaSelected = String(tab.textContent === open);
    if (open === 'Graph') redraw(graph, graphPanel(view, currentSide(view), mover.around));
    if (open === 'Picks') stepper?.showLine(line);
  }

  const choose = (name: string): void => {
    openTab = name;
    stepper?.shade();
    draw();
  };
  list.append(
    ...[...panels.keys()].map((name) => button({ id: idOf(`tab ${name}`), role: 'tab' }, [name], () => choose(name))),
  );
  mover.onChange = () => openTab === 'Graph' && draw();
  view.onSelect((selection) => {
    line = selection.line;
    if (openTab === 'Picks') draw();
  });
  draw();
  return [list, ...[...panels.values()].flat()];
}

export function reportOf(store: Store): Report {
  const mover = new Mover(store);
  const report: Report = new Report({
    address: () => fieldsOf(store.session),
    title: () => scoreboard(store),
    arrange({ warnings, overview, orders, clocks, pressure, peak, cycles }, view) {
      const movable = (): HTMLElement[] => {
        const cards = orders();
        mover.attach(cards[0], view);
        return cards;
      };
      const note = (): HTMLElement[] => [
        small('Clocks and cycles are estimates. The main loop’s are for one iteration.'),
      ];
      return [warnings, movable, clocks, pressure, overview, peak, cycles, note];
    },
    panel: (reasons, view) => tabs(store, mover, view, reasons),
  });
  let shown: unknown;
  let subject: unknown[] = [];
  store.on('answer', () => {
    const { picture, job, about } = store;
    if (picture === undefined) report.close();
    if (picture === undefined || picture === shown) return;
    shown = picture;
    const isSame = subject[0] === job?.text && subject[1] === about.function;
    subject = [job?.text, about.function];
    const selection = report.state?.selection;
    const line = (mover.isFollowing && picture.followed) || selection?.line;
    if (isSame) report.update(picture.page, selection && line ? { ...selection, line } : undefined);
    else report.open(picture.page);
    if (!store.isBusy) mover.isFollowing = false;
  });
  return report;
}

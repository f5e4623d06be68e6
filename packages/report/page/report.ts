// Keeps the page, its state and its address in step.
import type { PageData } from '../src/html/page-data.js';
import { addressOf, isSamePlace, type State, settle, stateAt, ZOOMS } from './address.js';
import { clocksCard } from './clocks.js';
import { detailsPanel } from './details.js';
import { card, html, small } from './dom.js';
import { header, ranking } from './navigation.js';
import { ordersCard } from './orders.js';
import { hintsCard, overview, warningsCard } from './overview.js';
import { peakValues } from './peak-values.js';
import { registerCards } from './register-plots.js';
import { timelinePlot } from './timeline-plot.js';
import { type Go, type Listener, type Move, makeView, type View } from './view.js';

/** Makes some cards. */
type Part = () => HTMLElement[];

type Parts = Record<'warnings' | 'overview' | 'orders' | 'clocks' | 'pressure' | 'peak' | 'cycles', Part>;

/** A page that has a report inside it. */
export interface Host {
  /** Its own fields of the address, each after an `&`. */
  address(): string;
  /** The parts to show, in order. */
  arrange(parts: Parts, view: View): Part[];
  /** What stands in the place of the function's name. */
  title(): HTMLElement;
  /** What the panel at the side holds, given its own cards. */
  panel(cards: HTMLElement[], view: View): HTMLElement[];
}

/** Where the reader was: how far each of `SCROLLERS` was scrolled, and the focus, as a selector and which match. */
interface Spot {
  readonly scrolls: readonly (readonly number[])[];
  readonly focus?: readonly [selector: string, index: number];
}

const SCROLLERS = 'nav, main, aside, #instructions, .scroller';

/** Browsers drop changes of the address that come as fast as a key repeats. */
const STEP_MILLISECONDS = 250;

function partsOf(data: PageData, view: View): Parts {
  const ofMir = (part: Part): Part => (view.sides.length > 0 ? part : () => []);
  const timelines = (): HTMLElement[] => view.sides.map((_, side) => timelinePlot(view, side));
  return {
    warnings: () => warningsCard(data, view),
    overview: () => [...overview(view), ...hintsCard(view)],
    orders: () => [ordersCard(view)],
    clocks: () => clocksCard(view),
    pressure: ofMir(() => registerCards(view)),
    peak: ofMir(() => peakValues(view)),
    cycles: ofMir(() => [card(['Cycles ', small("one thread, issued in order, on LLVM's model")], timelines())]),
  };
}

const inOrder = (parts: Parts, { sides }: View): Part[] =>
  sides.length > 0 ? Object.values(parts) : [parts.warnings, parts.overview, parts.clocks, parts.orders];

const withoutSelection = (of: State): string => addressOf({ ...of, selection: undefined });

export class Report {
  readonly root = html('div', { class: 'report' });
  state: State | undefined;
  private data: PageData = { title: '', warnings: [], functions: [] };
  private listeners: Listener[] = [];
  private timer = 0;
  /** These bring the parts that were out of sight up to date. */
  private overdue: (() => void)[] = [];

  constructor(private readonly host?: Host) {
    this.root.addEventListener('click', (event) => this.followLink(event));
    this.root.addEventListener('scroll', ({ target }) => Object(target).id === 'cards' && this.catchUp(), true);
    addEventListener('beforeunload', () => this.remember());
    addEventListener('keydown', (event) => {
      if (event.key !== '/' || (event.target as Element).closest('input, textarea, [contenteditable]')) return;
      event.preventDefault();
      const search = this.root.querySelector<HTMLInputElement>('#search');
      search?.focus();
      search?.select();
    });
  }

  /** Shows the data at the place that the address names. */
  open(data: PageData): void {
    this.data = data;
    this.state = undefined;
    if (data.functions.length === 0) this.root.replaceChildren('There is nothing to schedule.');
    else this.restore();
  }

  close(): void {
    this.data = { ...this.data, functions: [] };
    this.state = undefined;
    this.overdue = [];
    this.root.replaceChildren();
  }

  /** Shows another schedule of the same code, and keeps the reader's place. */
  update(data: PageData, selection = this.state?.selection): void {
    if (this.state === undefined || data.functions.length === 0) return void this.open(data);
    this.data = data;
    const next = stateAt(data, addressOf({ ...this.state, selection }));
    this.render(next, true);
    this.notify(next, 'step');
    this.rememberSoon();
  }

  /** Follows the address, after Back or Forward. */
  restore(): void {
    clearTimeout(this.timer);
    if (this.data.functions.length === 0) return;
    const spot: Spot | undefined = history.state?.spot;
    this.show(stateAt(this.data, location.hash), spot ? 'click' : 'jump');
    if (spot) this.returnTo(spot);
  }

  /** Brings the present entry of the history up to date. */
  remember(): void {
    clearTimeout(this.timer);
    this.catchUp();
    if (this.state) history.replaceState({ ...history.state, spot: this.spot() }, '', this.address(this.state));
  }

  private rememberSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.remember(), STEP_MILLISECONDS);
  }

  private address(state: State): string {
    return addressOf(state) + (this.host?.address() ?? '');
  }

  private readonly go: Go = (change, move = 'click') => {
    const before = this.state as State;
    const next = settle({ ...before, ...change });
    if (move === 'step') this.rememberSoon();
    else if (addressOf(next) !== addressOf(before)) {
      this.remember();
      history.pushState({ ...history.state, spot: undefined }, '', this.address(next));
    }
    this.show(next, move);
  };

  private show(next: State, move: Move): void {
    const { state } = this;
    this.catchUp();
    if (!state || withoutSelection(state) !== withoutSelection(next) || (state.selection && !next.selection))
      this.render(next);
    this.notify(next, move);
  }

  private notify(next: State, move: Move): void {
    this.state = next;
    if (next.selection) for (const listener of this.listeners) listener(next.selection, move);
  }

  /** In an update, the parts that are out of sight wait until the changes pause. */
  private render(next: State, isUpdate = false): void {
    const { data, host, root, state } = this;
    const stays = state?.fn.name === next.fn.name && isSamePlace(state.place, next.place);
    const spot = this.spot();
    const kept = isUpdate && stays ? root.querySelector('main') : null;
    const isBelow = [...(kept?.children ?? [])].map((slot) => slot.getBoundingClientRect().top > innerHeight);
    const listTop = stays ? (root.querySelector('#instructions')?.scrollTop ?? 0) : 0;
    this.listeners = [];
    this.overdue = [];
    const view = makeView(next, this.go, (listener) => this.listeners.push(listener), listTop);
    const parts = (host?.arrange ?? inOrder)(partsOf(data, view), view);
    const slots = parts.map(() => html('div', { class: 'slot' }));
    const main = kept ?? html('main', { id: 'cards', tabindex: -1, style: `--zoom:${ZOOMS[next.zoom]}` }, slots);
    for (const [at, part] of parts.entries()) {
      const fill = (): void => main.children[at].replaceChildren(...part());
      if (isBelow[at]) this.overdue.push(fill);
      else fill();
    }
    const panes = [header(data, view, host?.title()), ranking(data, view), main, detailsPanel(view, host?.panel)];
    if (!kept) root.replaceChildren(...panes);
    for (const [at, pane] of panes.entries()) if (root.children[at] !== pane) root.children[at].replaceWith(pane);
    // In another region, only the ranking and the cards are where they were.
    this.returnTo({ ...spot, scrolls: stays ? spot.scrolls : spot.scrolls.slice(0, 2) });
    if (!stays) root.querySelector('[aria-current=true]')?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }

  private catchUp(): void {
    const known = this.listeners.length;
    for (const fill of this.overdue.splice(0)) fill();
    const selection = this.state?.selection;
    if (selection) for (const listener of this.listeners.slice(known)) listener(selection, 'step');
  }

  private spot(): Spot {
    const { root } = this;
    const scrolls = [...root.querySelectorAll(SCROLLERS)].map(({ scrollLeft, scrollTop }) => [scrollLeft, scrollTop]);
    const active = document.activeElement;
    if (!active || !root.contains(active)) return { scrolls };
    const selector = active.id ? `#${active.id}` : active.localName;
    return { scrolls, focus: [selector, [...root.querySelectorAll(selector)].indexOf(active)] };
  }

  private returnTo({ scrolls, focus }: Spot): void {
    const { root } = this;
    for (const [at, scroller] of root.querySelectorAll(SCROLLERS).entries()) {
      const [left = 0, top = 0] = scrolls[at] ?? [];
      if (left === scroller.scrollLeft && top === scroller.scrollTop) continue;
      scroller.scrollTo(left, top);
    }
    if (focus) root.querySelectorAll<HTMLElement>(focus[0])[focus[1]]?.focus({ preventScroll: true });
  }

  private followLink(event: MouseEvent): void {
    const link = (event.target as Element).closest('a');
    if (link === null || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    // One in the reasons leads to other reasons, and any other to the list.
    const destination = link.closest('#details') ? '#details' : '#instructions';
    this.go(stateAt(this.data, link.hash), 'jump');
    this.root.querySelector<HTMLElement>(destination)?.focus({ preventScroll: true });
  }
}

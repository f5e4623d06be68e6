// Moves the selected instruction by mouse or keyboard, and shows how far it may go.
import { button, html, ROW, sentence, type View } from '@ms/report/internal/page';
import type { Surroundings } from '../protocol.js';
import type { Store } from './store.js';
import { redraw } from './widgets.js';

/** The column that shows the current version, or -1. Only there can anything move. */
export const currentSide = ({ state, sides }: View): number =>
  sides.length > 0 ? state.orders.lastIndexOf(1) : state.place.kind === 'region' ? -1 : state.finals.lastIndexOf(0);

const KEYS: Readonly<Record<string, number>> = { ArrowUp: -1, ArrowDown: 1, PageUp: -Infinity, PageDown: Infinity };

/** A press that travels less is a click. */
const DRAG_PIXELS = 5;

const HINT = 'Drag an instruction of the right list, or select it and press Alt with ↑ or ↓.';

export class Mover {
  /** Of the selected instruction. A string says why it does not move. */
  around: Surroundings | string = HINT;
  /** The selection is to follow the instruction that has moved, whose line changes in assembly. */
  isFollowing = false;
  /** Where it is once the engine has caught up. Its own moves do not change its range. */
  private at = 0;
  private asked = 0;
  private arrival: Promise<void> = Promise.resolve();
  private draw = (): void => {};
  onChange = (): void => {};

  constructor(private readonly store: Store) {}

  /** Adds itself to the card of the lists. */
  attach(card: HTMLElement, view: View): void {
    const list = card.querySelector('#instructions') as HTMLElement;
    const side = currentSide(view);
    const bar = html('div', { class: 'move-bar', role: 'status' });
    const overlay = html('div', {
      class: 'reach',
      style: `grid-column:${side > 0 ? '3/4' : '1/2'}`,
      'aria-hidden': 'true',
    });
    const caret = html('div', { class: 'caret', hidden: '' });
    card.querySelector('.order-keys')?.before(bar);
    list.firstElementChild?.classList.add('reachable');
    list.firstElementChild?.append(overlay);
    list.querySelectorAll('[role=group]')[side]?.classList.add('movable');
    const topOf = (line: number): number => ROW * (view.columns[side]?.rowOf.get(line) ?? Number.NaN);

    this.draw = () => {
      const { around } = this;
      if (typeof around === 'string') {
        overlay.replaceChildren();
        return redraw(bar, [html('p', { class: 'muted' }, [around]), this.resetButton()]);
      }
      const { lines, first, last, above, below } = around;
      const top = above ? topOf(above.line) + ROW : topOf(lines[0]);
      const bottom = below ? topOf(below.line) : topOf(lines[last]) + ROW;
      const stops = [above, below].flatMap((stop) =>
        stop ? html('div', { class: 'stop', style: `top:${topOf(stop.line)}px` }) : [],
      );
      overlay.replaceChildren(
        html('div', { class: 'range', style: `top:${top}px;height:${bottom - top}px` }),
        ...stops,
        caret,
      );
      const way = (
        name: string,
        sign: string,
        step: number,
        room: number,
        stop: Surroundings['above'],
      ): HTMLElement => {
        const end = stop
          ? `line ${stop.line}: ${stop.why}`
          : `the ${step < 0 ? 'start' : 'end'} of the ${view.sides.length > 0 ? 'region' : 'block'}`;
        const text = room > 0 ? `It can go ${room} ${name}, as far as ${end}.` : `It cannot go ${name} past ${end}.`;
        const attributes = {
          id: `move-${name}`,
          class: 'arrow',
          'aria-label': `Move it ${name}`,
          title: `Alt+${sign}`,
        };
        return html('div', { class: 'way', title: text }, [
          button(attributes, [sign], () => this.moveBy(step)),
          sentence(view, text, side),
        ]);
      };
      const ways = [way('up', '↑', -1, around.at - first, above), way('down', '↓', 1, last - around.at, below)];
      redraw(bar, [html('div', {}, ways), this.resetButton()]);
    };
    // After a move the range is on its way, and the keys go on meanwhile.
    if (!this.isFollowing) this.around = HINT;
    this.asked++;
    this.draw();

    view.onSelect((selection) => {
      // The user has chosen another, while the engine is still at work on the last.
      if (selection !== view.state.selection && this.store.isBusy) {
        this.isFollowing = false;
        this.show(HINT);
      }
      // The orders of MIR share their lines.
      if (side >= 0 && (selection.side === side || view.sides.length > 0)) return this.select(selection.line, view);
      this.asked++;
      this.show(HINT);
    });
    list.addEventListener('keydown', (event) => {
      if (!event.altKey || !(event.key in KEYS)) return;
      event.preventDefault();
      void this.arrival.then(() => this.moveBy(KEYS[event.key]));
    });
    list.addEventListener('pointerdown', (down) => {
      const [, pressed, line] = (down.target as Element).closest('.row')?.id.split('-').map(Number) ?? [];
      if (pressed !== side || down.button !== 0 || down.pointerType === 'touch') return;
      list.focus({ preventScroll: true });
      view.select(line, side);
      const placeAt = (clientY: number, { lines, first, last }: Surroundings): number => {
        const y = clientY - overlay.getBoundingClientRect().top;
        return Math.max(
          first,
          Math.min(
            last,
            lines.findLastIndex((each) => topOf(each) <= y),
          ),
        );
      };
      this.drag(list, down, (clientY, isDropped) => {
        const { around } = this;
        if (typeof around === 'string') return;
        const to = placeAt(clientY, around);
        caret.hidden = false;
        caret.style.top = `${topOf(around.lines[to]) + (to > around.at ? ROW : 0)}px`;
        if (isDropped) this.moveTo(to);
      }).finally(() => {
        caret.hidden = true;
      });
    });
  }

  /** Escape gives up. Beyond the list's ends, the list scrolls. */
  private async drag(
    list: HTMLElement,
    down: PointerEvent,
    follow: (clientY: number, isDropped: boolean) => void,
  ): Promise<void> {
    const ending = new AbortController();
    const { signal } = ending;
    let y: number | undefined;
    const scroller = setInterval(() => {
      const { top, bottom } = list.getBoundingClientRect();
      if (y === undefined) return;
      list.scrollTop += y < top + ROW ? -ROW : y > Math.min(bottom, innerHeight) - ROW ? ROW : 0;
      follow(y, false);
    }, 50);
    const isDropped = await new Promise((resolve) => {
      const onMove = ({ clientY }: PointerEvent): void => {
        if (y === undefined && Math.abs(clientY - down.clientY) < DRAG_PIXELS) return;
        y = clientY;
        follow(y, false);
      };
      addEventListener('pointermove', onMove, { signal });
      addEventListener('pointerup', () => resolve(true), { signal });
      addEventListener('pointercancel', () => resolve(false), { signal });
      addEventListener('keydown', ({ key }) => key === 'Escape' && resolve(false), { signal });
    });
    ending.abort();
    clearInterval(scroller);
    await this.arrival;
    if (isDropped && y !== undefined) follow(y, true);
  }

  private resetButton(): HTMLElement | string {
    const { store } = this;
    const { found, moves = [] } = store.edits;
    if (!found && moves.length === 0) return '';
    const label =
      moves.length > 0
        ? `Drop ${moves.length === 1 ? 'the move' : `${moves.length} moves`}`
        : 'Drop the search’s order';
    return button({ id: 'drop-edits', class: 'action' }, [label], () => store.edit(moves.length > 0 ? { found } : {}));
  }

  private select(line: number, view: View): void {
    const { store } = this;
    const asked = ++this.asked;
    if (!store.job || store.failure || store.isBusy) return;
    this.arrival = store.engine
      .ask(store.job, 'surroundings', line, view.state.place.index)
      .then(({ value, failure }) => {
        if (asked === this.asked && !store.isBusy) this.show(value ?? failure?.message ?? '');
      });
  }

  private show(around: Surroundings | string): void {
    this.around = around;
    if (typeof around !== 'string') this.at = around.at;
    this.draw();
    this.onChange();
  }

  private moveBy(step: number): void {
    this.moveTo(this.at + step);
  }

  private moveTo(wanted: number): void {
    const { around, store } = this;
    if (typeof around === 'string') return;
    const to = Math.max(around.first, Math.min(around.last, wanted));
    if (to === this.at) return;
    const { found, moves = [] } = store.edits;
    const [unit, id] = moves.at(-1) ?? [];
    const earlier = unit === around.unit && id === around.id ? moves.slice(0, -1) : moves;
    this.at = to;
    this.isFollowing = true;
    store.edit({ found, moves: [...earlier, [around.unit, around.id, to]] });
  }
}

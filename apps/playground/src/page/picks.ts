// Steps through the picks of the open region.
import { button, html, lineLink, ROW, sentence, type View } from '@ms/report/internal/page';
import type { PickQuery, PickStep, Queue } from '../protocol.js';
import { currentSide } from './moving.js';
import type { Store } from './store.js';
import { menu, redraw } from './widgets.js';

function queueList(view: View, { zone, entries }: Queue): HTMLElement[] {
  const items = entries.map(({ line, state, note }) =>
    html('li', { class: state }, [
      html('div', { class: 'clipped' }, [lineLink(view, line, `line ${line}`), ' ', html('code', {}, [view.fn.instrs[line]?.[0] ?? ''])]),
      sentence(view, note),
    ]),
  );
  return [html('h3', {}, [`Ready at the ${zone}: ${entries.length}`]), html('ul', { class: 'edges queue' }, items)];
}

/** The step follows the selection, and the selection the step. */
export class Stepper {
  readonly element = html('section', { class: 'card', id: 'picks' });
  private readonly slider = html('input', { type: 'range', id: 'pick', min: 1, 'aria-label': 'Pick' });
  private readonly heading = html('div', { class: 'bar' });
  private readonly body = html('div', { 'aria-live': 'polite' });
  private shown: PickStep | undefined;
  private asked = 0;

  constructor(
    private readonly store: Store,
    private readonly view: View,
  ) {
    const step = (label: string, sign: string, by: number): HTMLElement =>
      button({ id: `pick-${by}`, class: 'arrow', 'aria-label': label }, [sign], () => this.goTo(this.slider.valueAsNumber - 1 + by));
    this.slider.addEventListener('input', () => this.goTo(this.slider.valueAsNumber - 1));
    this.element.append(this.heading, html('div', { class: 'bar' }, [step('Previous pick', '←', -1), this.slider, step('Next pick', '→', 1)]), this.body);
  }

  showLine(line: number | undefined): void {
    if (line === undefined || line !== this.shown?.line) void this.ask({ line, attempt: this.shown?.attempt });
    else this.shade(this.shown.placed);
  }

  /** Fades the rows that are still to be placed. */
  shade(placed?: readonly number[]): void {
    const { rows } = this.view.columns[currentSide(this.view)] ?? { rows: [] };
    const done = new Set([...(placed ?? rows), this.shown?.line]);
    const stripes = rows.flatMap((line, row) => (done.has(line) ? [] : `M0 ${row}h1v1h-1z`)).join('');
    const image = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 ${rows.length}" preserveAspectRatio="none"><path d="M0 0h1v${rows.length}h-1z${stripes}" fill-rule="evenodd"/><path d="${stripes}" opacity=".3"/></svg>`;
    const mask = stripes && `url("data:image/svg+xml,${encodeURIComponent(image)}") 0 0 / 100% ${rows.length * ROW}px no-repeat`;
    document.querySelector<HTMLElement>('.movable')?.style.setProperty('mask', mask);
  }

  private async goTo(step: number, attempt = this.shown?.attempt): Promise<void> {
    this.slider.value = String(step + 1);
    const line = (await this.ask({ step, attempt }))?.line;
    if (line !== undefined) this.view.select(line, Math.max(0, currentSide(this.view)), 'step');
  }

  private async ask(query: Omit<PickQuery, 'region'>): Promise<PickStep | undefined> {
    const { store, view, slider } = this;
    const asked = ++this.asked;
    if (!store.job || store.failure) return undefined;
    const { value, failure } = await store.engine.ask(store.job, 'pick', { ...query, region: view.state.place.index });
    if (asked !== this.asked) return undefined;
    this.shown = value;
    const { attempts = [], attempt, step = 0, steps = 0, verdict, queues = [] } = value ?? {};
    const options = attempts.map((text, at) => [String(at), text] as const);
    redraw(this.heading, [
      html('h2', {}, [steps > 0 ? `Pick ${step + 1} of ${steps}` : 'No picks']),
      options.length > 0 ? menu('Attempt', options, String(attempt), (at) => this.goTo(0, Number(at))) : '',
    ]);
    Object.assign(slider, { max: steps, value: step + 1, disabled: steps === 0 });
    const otherwise = failure?.message ?? 'This order did not come from the picking loop.';
    this.body.replaceChildren(sentence(view, verdict ?? otherwise), ...queues.flatMap((queue) => queueList(view, queue)));
    if (this.element.checkVisibility()) this.shade(value?.placed);
    return value;
  }
}

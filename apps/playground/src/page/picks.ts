// Steps through the picks of the open region.
import { button, html, lineLink, sentence, type View } from '@ms/report/internal/page';
import type { PickQuery, PickStep, Queue } from '../protocol.js';
import { currentSide } from './moving.js';
import type { Store } from './store.js';
import { menu, redraw } from './widgets.js';

function queueList(view: View, { zone, entries }: Queue): HTMLElement[] {
  const items = entries.map(({ line, state, note }) =>
    html('li', { class: state }, [
      html('div', { class: 'clipped' }, [
        lineLink(view, line, `line ${line}`),
        ' ',
        html('code', {}, [view.fn.instrs[line]?.[0] ?? '']),
      ]),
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
  /** Rows come and go as the list scrolls, so a rule marks them. */
  private readonly style = html('style');
  private shown: PickStep | undefined;
  private asked = 0;

  constructor(
    private readonly store: Store,
    private readonly view: View,
  ) {
    const step = (label: string, sign: string, by: number): HTMLElement =>
      button({ id: `pick-${by}`, class: 'arrow', 'aria-label': label }, [sign], () =>
        this.goTo(this.slider.valueAsNumber - 1 + by),
      );
    this.slider.addEventListener('input', () => this.goTo(this.slider.valueAsNumber - 1));
    this.element.append(
      this.style,
      this.heading,
      html('div', { class: 'bar' }, [step('Previous pick', '←', -1), this.slider, step('Next pick', '→', 1)]),
      this.body,
    );
  }

  showLine(line: number | undefined): void {
    if (line === undefined || line !== this.shown?.line) void this.ask({ line, attempt: this.shown?.attempt });
    else this.shade(this.shown.placed);
  }

  /** Fades the rows that are still to be placed, or none. */
  shade(placed?: readonly number[]): void {
    const side = currentSide(this.view);
    const done = new Set([...(placed ?? []), this.shown?.line]);
    const rest = placed ? (this.view.sides[side]?.region.lines ?? []).filter((line) => !done.has(line)) : [];
    this.style.textContent = [
      placed ? '.range,.stop{display:none}' : '',
      ...rest.map((line) => `#row-${side}-${Number(line)}{opacity:.35}`),
    ].join('');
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
    this.body.replaceChildren(
      sentence(view, verdict ?? otherwise),
      ...queues.flatMap((queue) => queueList(view, queue)),
    );
    if (this.element.checkVisibility()) this.shade(value?.placed);
    return value;
  }
}
